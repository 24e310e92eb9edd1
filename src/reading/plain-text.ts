/** The `](destination "title")` that ends a Markdown link. */
const LINK_END = String.raw`\]\((?:[^()\n\\]|\\.|\([^()\n]{0,500}\)){0,2000}\)`;
const LINK_ENDS = new RegExp(LINK_END, "g");
const LINK = new RegExp(String.raw`(?<!\\)!?\[((?:[^[\]\\]|\\.|\[[^[\]]{0,200}\]){0,1000})${LINK_END}`, "g");
/** An escape, a code span, a run of emphasis marks or an anchor tag, whichever comes first. */
const INLINE_MARKUP =
  /\\([!-/:-@[-`{-~])|(`{1,4})(?!`)(.{1,500}?)\2|(?<=\S)(?:\*{1,3}|~~)|(?:\*{1,3}|~~)(?=\S)|<\/?a(?: [^<>]{0,200})?>/g;

/** The words of some Markdown as a reader sees them. */
export function stripMarkup(markdown: string): string {
  let text = markdown;
  // Twice, since an image can be the text of a link.
  for (let pass = 0; pass < 2 && text.includes("]("); pass++) text = text.replace(LINK, "$1");
  return text
    .replace(LINK_ENDS, "")
    .replace(INLINE_MARKUP, (_, escaped?: string, _ticks?: string, code?: string) => escaped ?? code ?? "");
}

export function linkTargets(markdown: string): string {
  return markdown.match(LINK_ENDS)?.join(" ") ?? "";
}

/** Accents, Hebrew and Arabic vowel points and unseen characters. Marks that spell, as in Hindi or Thai, stay. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|[\u0640\u00ad\u200b\u200c\u2060]|\u200d/g;
/** Letters and signs that Unicode does not decompose into what people type for them. */
const TYPED_AS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  "‘": "'",
  "’": "'",
  "“": '"',
  "”": '"',
  "‐": "-",
  "–": "-",
  "−": "-",
};
const HAS_TYPED_FORM = new RegExp(`[${Object.keys(TYPED_AS).join("")}]`, "g");

/** The form in which a query and a text are compared: blind to case, accents and width. */
export function fold(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED, "")
    .replace(HAS_TYPED_FORM, (character) => TYPED_AS[character] ?? character)
    .normalize("NFC");
}
