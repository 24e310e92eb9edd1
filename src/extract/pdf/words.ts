import { type Font, type Fonts, notePitch, PLAIN_FONT } from "./fonts.js";
import { type Box, count, middleY, type Turn, turned } from "./geometry.js";
import { GAP, Glyphs, SPACE } from "./glyphs.js";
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
  const text = pdfium.api.FPDFText_LoadPage(page);
  const glyphs = new Glyphs(pdfium, text, links);
  const pen = new Pen(pdfium, text, glyphs, fonts, links);
  const { words } = pen;
  fonts.startPage();
  for (let index = 0; index < glyphs.codes.length && words.length < MAX_PAGE_WORDS; ) index = pen.draw(index);
  pdfium.api.FPDFText_ClosePage(text);
  return { words: isVerticalWriting(words) ? words.map(asVertical) : words, undecoded: pen.undecoded };
}

/** Follows the glyphs as they were drawn, and gathers them into words. */
class Pen {
  readonly words: Word[] = [];
  undecoded = 0;
  #style: Style = { font: PLAIN_FONT, size: 10, turn: 0 };
  /** The last glyph that was drawn. */
  #last = -1;
  #isSpaced = false;

  constructor(
    private readonly pdfium: Pdfium,
    private readonly text: number,
    private readonly glyphs: Glyphs,
    private readonly fonts: Fonts,
    private readonly links: readonly LinkArea[],
  ) {}

  /** Takes a glyph and those that plainly go with it, and gives the index of the next. */
  draw(index: number): number {
    const { glyphs, pdfium } = this;
    const code = glyphs.codes[index] as number;
    const string = glyphs.strings[index];
    this.#isSpaced ||= code === SPACE;
    if (!string) return index + 1;
    const isNewString = this.#last < 0 || string !== glyphs.strings[this.#last];
    if (isNewString) {
      this.#style = styleAt(pdfium, this.text, index, this.fonts.of(pdfium.api.FPDFTextObj_GetFont(string)));
      if (this.#isOverprint(index)) return index + 1;
    }
    const { font, size, turn } = this.#style;
    const rest = glyphs.textAfter(index, turn, size);
    const last = index + rest.length;
    const word = this.#continued(index, isNewString) ?? this.#begin(index);
    word.text += characterOf(code, font) + rest;
    word.right = Math.max(word.right, glyphs.right(last, turn));
    if (font.narrow === 0 || font.wide === 0) this.#notePitches(index, last);
    this.#isSpaced = false;
    this.#last = last;
    return last + 1;
  }

  #isOverprint(index: number): boolean {
    const { glyphs } = this;
    const { size, turn } = this.#style;
    const last = this.#last;
    if (last < 0 || glyphs.codes[index] !== glyphs.codes[last]) return false;
    const left = glyphs.left(index, turn);
    return (
      Math.abs(left - glyphs.left(last, turn)) < 0.3 * (glyphs.right(index, turn) - left) &&
      Math.abs(glyphs.edge(index, turn) - glyphs.edge(last, turn)) < 0.2 * size
    );
  }

  /** The last word, if this glyph touches it. */
  #continued(index: number, isNewString: boolean): Word | undefined {
    const { glyphs } = this;
    const { font, size, turn } = this.#style;
    const last = this.#last;
    if (last < 0 || this.#isSpaced) return undefined;
    const word = this.words[this.words.length - 1] as Word;
    const left = glyphs.left(index, turn);
    const advance = left - glyphs.left(last, turn);
    const drift = Math.abs(glyphs.edge(index, turn) - glyphs.edge(last, turn));
    const isLigature = !isNewString && advance === 0 && drift === 0;
    const touches =
      word.font === font &&
      word.size === size &&
      word.turn === turn &&
      drift < 0.3 * size &&
      advance > -0.5 * size &&
      left - word.right < (isNewString ? GAP.betweenStrings : GAP.inString) * size &&
      word.url === this.#urlOf(index) &&
      !standsAlone(glyphs.codes[index] as number) &&
      !standsAlone(glyphs.codes[last] as number);
    return isLigature || touches ? word : undefined;
  }

  #begin(index: number): Word {
    const { glyphs, pdfium, text, words } = this;
    const { font, turn } = this.#style;
    pdfium.api.FPDFText_GetCharOrigin(text, index, pdfium.out, pdfium.out + 8);
    const y = (turn === 0 || turn === 3 ? -1 : 1) * pdfium.double(1 - (turn & 1));
    const word = wordAt("", glyphs.left(index, turn), glyphs.right(index, turn), y, this.#style, words.length);
    word.isSpaced = this.#isSpaced;
    word.url = this.#urlOf(index);
    words.push(word);
    if (!font.isBitmap) this.undecoded += Math.max(0, pdfium.api.FPDFText_HasUnicodeMapError(text, index));
    return word;
  }

  #urlOf(index: number): string | undefined {
    const link = this.glyphs.links[index] as number;
    return link < 0 ? undefined : this.links[link]?.url;
  }

  #notePitches(first: number, last: number): void {
    const { glyphs } = this;
    const { font, size, turn } = this.#style;
    for (let at = first; at <= last; at++) {
      const code = glyphs.codes[at] as number;
      if (code < 0x7f)
        notePitch(font, String.fromCharCode(code), (glyphs.right(at, turn) - glyphs.left(at, turn)) / size);
    }
  }
}

const standsAlone = (code: number): boolean => code >= 0x590 && RIGHT_TO_LEFT.test(String.fromCharCode(code));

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
    font.bitmapSize ||= Math.max(8, Math.abs(pdfium.float(1) - pdfium.float(3)));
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
