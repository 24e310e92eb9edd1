import { type Font, type Fonts, notePitch, PLAIN_FONT } from "./fonts.js";
import { type Box, boxAt, count, holdsMiddle, middleY, type Turn, turned } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";

/** Glyphs in one font that touch. A right-to-left letter is a word by itself, since only its place tells its order. */
export interface Word extends Box {
  text: string;
  /** The baseline. */
  y: number;
  size: number;
  font: Font;
  turn: Turn;
  /** A space was drawn before it. */
  isSpaced: boolean;
  /** Its place in the order of drawing. */
  order: number;
  url: string | undefined;
}

/** In the file's coordinates, at turn 0. */
export interface LinkArea extends Box {
  url: string;
}

export interface PageText {
  words: Word[];
  /** How many of the words are in a font that does not say which characters its glyphs stand for. */
  undecoded: number;
}

interface Style {
  font: Font;
  size: number;
  turn: Turn;
}

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
export const CJK = /[\u2e80-\ua4cf\uf900-\ufaff\uff00-\uffef]/;

/** Far more than can be read on a page. It bounds the work of laying one out. */
export const MAX_PAGE_WORDS = 100_000;
/** In font sizes. Inside one string a gap must be wider, since its letters may be spaced out. */
const GAP = { betweenStrings: 0.12, inString: 0.45 };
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

export function wordAt(
  text: string,
  left: number,
  right: number,
  y: number,
  { font, size, turn }: Style,
  order: number,
): Word {
  const top = y - 0.75 * size;
  const bottom = y + 0.2 * size;
  return { left, right, top, bottom, text, y, size, font, turn, isSpaced: false, order, url: undefined };
}

/** A page's words in the order of drawing, each measured along its own direction. */
export function readWords(pdfium: Pdfium, page: number, fonts: Fonts, links: readonly LinkArea[]): PageText {
  const { api, out } = pdfium;
  const text = api.FPDFText_LoadPage(page);
  const total = api.FPDFText_CountChars(text);
  const words: Word[] = [];
  let undecoded = 0;
  let style: Style = { font: PLAIN_FONT, size: 10, turn: 0 };
  let word: Word | undefined;
  let lastObject = 0;
  let lastCode = 0;
  let lastLeft = 0;
  let lastEdge = 0;
  let isSpaced = false;
  fonts.startPage();
  for (let index = 0; index < total && words.length < MAX_PAGE_WORDS; index++) {
    const code = api.FPDFText_GetUnicode(text, index);
    if (code === 32 || code === 0xa0 || code === 9) isSpaced = true;
    if (code === 32 || code === 0xa0 || code === 9 || code === 10 || code === 13) continue;
    const object = api.FPDFText_GetTextObject(text, index);
    if (!object) continue;
    const isNewString = object !== lastObject;
    if (isNewString) style = styleAt(pdfium, text, index, fonts.of(api.FPDFTextObj_GetFont(object)));
    lastObject = object;
    const { font, size, turn } = style;
    const character = characterOf(code, font);

    api.FPDFText_GetLooseCharBox(text, index, out);
    const left = turn < 2 ? pdfium.float(turn === 0 ? 0 : 3) : -pdfium.float(turn === 2 ? 2 : 1);
    const right = turn < 2 ? pdfium.float(turn === 0 ? 2 : 1) : -pdfium.float(turn === 2 ? 0 : 3);
    const edge = pdfium.float(turn % 2 === 0 ? 3 : 0);
    const url = links.length > 0 ? linkAt(pdfium, links) : undefined;
    if (font.narrow === undefined || font.wide === undefined) notePitch(font, character, (right - left) / size);

    const isInPlace = Math.abs(left - lastLeft) < 0.3 * (right - left) && Math.abs(edge - lastEdge) < 0.2 * size;
    if (isNewString && isInPlace && code === lastCode) continue;
    const isLigature = !isNewString && left === lastLeft && edge === lastEdge;
    const standsAlone = code >= 0x590 && RIGHT_TO_LEFT.test(character);
    const followsAlone = lastCode >= 0x590 && RIGHT_TO_LEFT.test(String.fromCharCode(lastCode));
    const touches =
      word !== undefined &&
      !isSpaced &&
      !standsAlone &&
      !followsAlone &&
      word.font === font &&
      word.size === size &&
      word.turn === turn &&
      word.url === url &&
      Math.abs(edge - lastEdge) < 0.3 * size &&
      left > lastLeft - 0.5 * size &&
      left - word.right < (isNewString ? GAP.betweenStrings : GAP.inString) * size;
    if (word && (touches || isLigature)) {
      word.text += character;
      if (right > word.right) word.right = right;
    } else {
      api.FPDFText_GetCharOrigin(text, index, out, out + 8);
      const across = pdfium.double(turn % 2 === 0 ? 1 : 0);
      word = wordAt(character, left, right, turn === 0 || turn === 3 ? -across : across, style, words.length);
      word.isSpaced = isSpaced;
      word.url = url;
      words.push(word);
      if (!font.isBitmap && api.FPDFText_HasUnicodeMapError(text, index) === 1) undecoded++;
    }
    isSpaced = false;
    lastCode = code;
    lastLeft = left;
    lastEdge = edge;
  }
  api.FPDFText_ClosePage(text);
  return { words: isVerticalWriting(words) ? words.map(asVertical) : words, undecoded };
}

function styleAt(pdfium: Pdfium, text: number, index: number, font: Font): Style {
  const { api, out } = pdfium;
  const nominal = api.FPDFText_GetFontSize(text, index);
  api.FPDFText_GetMatrix(text, index, out);
  const a = pdfium.float(0) * nominal;
  const b = pdfium.float(1) * nominal;
  const turn = Math.abs(a) >= Math.abs(b) ? (a >= 0 ? 0 : 2) : b > 0 ? 1 : 3;
  // The height across the line, which slanting does not change.
  let size = Math.abs(nominal * (a * pdfium.float(3) - b * pdfium.float(2))) / Math.sqrt(a * a + b * b);
  if (font.isBitmap && !(size >= 3)) {
    api.FPDFText_GetLooseCharBox(text, index, out);
    font.bitmapSize ??= Math.max(8, Math.abs(pdfium.float(1) - pdfium.float(3)));
    size = font.bitmapSize;
  }
  return { font, size: Math.round(size * 20) / 20 || 1, turn };
}

function characterOf(code: number, font: Font): string {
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

/** Of the glyph whose box was just read. */
function linkAt(pdfium: Pdfium, links: readonly LinkArea[]): string | undefined {
  const glyph = boxAt(0, pdfium.float(0), pdfium.float(1), pdfium.float(2), pdfium.float(3));
  return links.find((link) => holdsMiddle(link, glyph))?.url;
}

/** Upright Chinese or Japanese characters, each drawn just below the last. */
function isVerticalWriting(words: readonly Word[]): boolean {
  const stacked = count(words, (word, index) => {
    const above = words[index - 1];
    if (!above || word.text.length > 1 || Math.abs(word.left - above.left) > 0.3 * word.size) return false;
    return Math.abs(word.y - above.y - word.size) < 0.15 * word.size && CJK.test(word.text);
  });
  return stacked > words.length / 2;
}

function asVertical(word: Word): Word {
  if (word.turn !== 0 || word.text.length > 2) return word;
  const box = turned(word, 3);
  const style = { ...word, turn: 3 as const };
  return {
    ...wordAt(word.text, box.left, box.left + word.size, middleY(box) + 0.3 * word.size, style, word.order),
    url: word.url,
  };
}
