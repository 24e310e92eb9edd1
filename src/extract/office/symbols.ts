// Symbol fonts draw their own signs at the codes of ordinary letters. Read as a letter, the μ of "5 μg" would be an m.

const codesFrom = (first: number, signs: string): [number, string][] =>
  Array.from(signs, (sign, i) => [first + i, sign]);

const SYMBOL = new Map([
  ...codesFrom(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
  ...codesFrom(0xa0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"),
  ...codesFrom(0xf1, "⟩∫"),
]);

/** Those that carry meaning in forms and tables: ticks, boxes, bullets, arrows and faces. */
const WINGDINGS = new Map([
  ...codesFrom(0x20, " "),
  ...codesFrom(0x4a, "☺😐☹"),
  ...codesFrom(0x6c, "●○■□□❑❒"),
  ...codesFrom(0x9f, "•"),
  ...codesFrom(0xa7, "▪☐"),
  ...codesFrom(0xdf, "←→↑↓"),
  ...codesFrom(0xe7, "←→↑↓"),
  ...codesFrom(0xfb, "✗✓☒☑"),
]);

/** OpenDocument numbers the declarations of one font: Symbol, Symbol1. */
function signsOf(font: string | undefined): Map<number, string> | undefined {
  return /^Symbol\d*$/i.test(font ?? "") ? SYMBOL : /^Wingdings\d*$/i.test(font ?? "") ? WINGDINGS : undefined;
}

/** A file gives a sign's code as it is, or moved to U+F000 and up. With `onlyMoved`, the font is for the latter alone. */
export function asDrawn(text: string, font: string | undefined, { onlyMoved = false } = {}): string {
  const signs = signsOf(font);
  if (!signs) return text;
  const codes = onlyMoved ? /[\uf020-\uf0ff]/g : /[!-~\xa1-\xff\uf020-\uf0ff]/g;
  return text.replace(codes, (code) => signs.get(code.charCodeAt(0) & 0xff) ?? "\ufffd");
}
