import type { Font } from "./fonts.js";

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
export const CJK = /[\u2e80-\ua4cf\uf900-\ufaff\uff00-\uffef]/;

/** Where TeX's fonts keep ligatures, in their old and their newer encoding. */
const TEX_LIGATURES: Record<number, string> = {
  11: "ff",
  12: "fi",
  14: "ffi",
  15: "ffl",
  27: "ff",
  28: "fi",
  29: "fl",
  30: "ffi",
  31: "ffl",
};

/** TeX draws an accent and its letter apart. */
const COMBINING: Record<string, string> = {
  "¨": "\u0308",
  "´": "\u0301",
  ˆ: "\u0302",
  "˜": "\u0303",
  ˇ: "\u030c",
  "˚": "\u030a",
  "¸": "\u0327",
};

/** The stroke of "≠", which TeX draws before its sign. */
const NEGATION = 0x338;

/** Most Latin, Greek, Cyrillic and East Asian characters: they need no mending, and stand beside the one before. */
export const isPlain = (code: number): boolean =>
  (code > 0x20 && code < 0x7f) ||
  (code > 0xb8 && code < 0x2b0) ||
  (code >= 0x370 && code < 0x590) ||
  (code > 0x3000 && code < 0xd800);

/** A right-to-left letter is a word by itself, since only its place tells its order. */
export const standsAlone = (code: number): boolean => code >= 0x590 && RIGHT_TO_LEFT.test(String.fromCharCode(code));

/** A vowel sign or an accent, which belongs to the letter before it wherever it is drawn. */
export const isMark = (code: number): boolean =>
  code >= 0x300 &&
  code !== NEGATION &&
  !isPlain(code) &&
  !standsAlone(code) &&
  /\p{M}/u.test(String.fromCharCode(code));

/** What two characters that were drawn in one place read as, if that is not the one after the other. */
export function overlaid(first: string, letter: string): string | undefined {
  // PDFium turns round the letters of a right-to-left ligature, and lam with alef is the one that every font has.
  if (letter === "ل" && /[اأإآ]/.test(first)) return letter + first;
  const mark = COMBINING[first];
  const composed = mark && `${letter === "ı" ? "i" : letter}${mark}`.normalize();
  return composed?.length === 1 ? composed : undefined;
}

export function characterOf(code: number, font: Font): string {
  if (code > 32 && code < 0x7f) return String.fromCharCode(code);
  // PDFium's sign for a hyphen at the end of a line.
  if (code === 2 || code === 0xfffe) return "-";
  if (code < 32) return (font.isBitmap && TEX_LIGATURES[code]) || "";
  // Word's bullets, from the Symbol and Wingdings fonts.
  if (code === 0xf0b7 || code === 0xf0a7) return "•";
  if (code > 0x10ffff || (code >= 0x7f && code < 0xa0)) return "";
  const character = String.fromCodePoint(code);
  // Ligatures, Arabic letters in their joined shapes, and radicals that fonts give for the same-looking ideograph.
  const isVariant =
    (code >= 0xfb00 && code <= 0xfdff) || (code >= 0xfe70 && code <= 0xfefc) || (code >= 0x2f00 && code <= 0x2fd5);
  return isVariant ? character.normalize("NFKC") : character;
}
