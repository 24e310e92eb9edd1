import { CJK, characterOf, isMark, overlaid, standsAlone } from "./characters.js";
import { ENTRY_FONT, type Font, type Fonts, notePitch } from "./fonts.js";
import { type Box, count, middleY, turned } from "./geometry.js";
import { Glyphs, GUESSED_SPACE, SPACE } from "./glyphs.js";
import type { Pdfium } from "./pdfium.js";
import { type Style, type Word, wordAt } from "./words.js";

/** In the file's coordinates, at turn 0. */
export interface LinkArea extends Box {
  url: string;
}

export interface PageText {
  words: Word[];
  /** How many of the words are in a font that does not say which characters its glyphs stand for. */
  undecoded: number;
}

/** Far more than can be read on a page. It bounds the work of laying one out. */
export const MAX_PAGE_WORDS = 100_000;
/** In font sizes: the gap that ends a word where a new string begins. */
const STRING_GAP = 0.12;
/** In font sizes. A space between words is wider than a kern, and mostly than the gaps of spaced-out type. */
const MAX_KERN = 0.075;
const MAX_TRACKING = { letters: 0.22, capitals: 0.31 };
/** The tangent of the angle from which text no longer lies in the page's lines. A scan is skewed by far less. */
const MIN_SLANT = 0.35;

/** A page's words in the order of drawing, each measured along its own direction. */
export function readWords(pdfium: Pdfium, page: number, fonts: Fonts, links: readonly LinkArea[]): PageText {
  const text = pdfium.api.FPDFText_LoadPage(page);
  const glyphs = new Glyphs(pdfium, text, links);
  const pen = new Pen(pdfium, text, glyphs, fonts, links);
  const { words } = pen;
  fonts.startPage();
  for (let index = 0; index < glyphs.codes.length && words.length < MAX_PAGE_WORDS; ) index = pen.draw(index);
  pdfium.api.FPDFText_ClosePage(text);
  if (pen.drawnSpaces > 4 * pen.moved.length) for (const word of pen.moved) word.isApart = true;
  return { words: isVerticalWriting(words) ? words.map(asVertical) : words, undecoded: pen.undecoded };
}

/** Follows the glyphs as they were drawn, and gathers them into words. */
class Pen {
  readonly words: Word[] = [];
  undecoded = 0;
  drawnSpaces = 0;
  /** The words that follow a gap as wide as a space, where none was drawn. */
  readonly moved: Word[] = [];
  /** Replaced at the first glyph. */
  #style: Style = { font: ENTRY_FONT, size: 10, turn: 0, isSlanted: false };
  /** The last glyph that was drawn. */
  #last = -1;
  /** The kind of space since then, or 0. */
  #space = 0;
  /** The gap between the last capitals that were spaced out, which also holds for the short words after them. */
  #tracking = 0;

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
    if (code === SPACE || (code === GUESSED_SPACE && !this.#space)) this.#space = code;
    if (!string) return index + 1;
    const isNewString = this.#last < 0 || string !== glyphs.strings[this.#last];
    if (isNewString) {
      this.#style = styleAt(pdfium, this.text, index, this.fonts.of(pdfium.api.FPDFTextObj_GetFont(string)));
      if (this.#isOverprint(index)) return index + 1;
    }
    const { font, size, turn } = this.#style;
    if (this.#space && !isNewString && this.#isKern(index)) this.#space = 0;
    const rest = glyphs.textAfter(index, turn, size);
    const last = index + rest.length;
    const word = this.#continued(index, isNewString) ?? this.#begin(index);
    const letter = characterOf(code, font);
    const isOverlaid = word.text !== "" && glyphs.gap(this.#last, index, turn) < -0.15 * size;
    const composed = isOverlaid ? overlaid(word.text.slice(-1), letter) : undefined;
    word.text = (composed ? word.text.slice(0, -1) + composed : word.text + letter) + rest;
    word.right = Math.max(word.right, glyphs.right(last, turn));
    if (font.narrow === 0 || font.wide === 0) this.#notePitches(index, last);
    if (this.#space === SPACE) this.drawnSpaces++;
    this.#space = 0;
    if (rest) this.#tracking = 0;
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

  /** Ghostscript kerns with a space of no width, and PDFium can take a kern for a space. */
  #isKern(index: number): boolean {
    const { glyphs, pdfium } = this;
    const { size, turn } = this.#style;
    if (turn !== 0 || glyphs.gap(this.#last, index, 0) > MAX_KERN * size) return false;
    // A glyph's box takes in what hangs over its sides, as an "f" or a slanted capital does.
    if (!/^(?!f)\p{Ll}{2}$/u.test(this.#pairAt(index))) return false;
    pdfium.api.FPDFText_GetCharOrigin(this.text, index, pdfium.out, pdfium.out + 8);
    return Math.abs(pdfium.double(0) - glyphs.right(this.#last, 0)) < MAX_KERN * size;
  }

  /** Whether the gap before a glyph is one of the even gaps of a word whose letters are spaced out. */
  #isTracked(index: number): boolean {
    const { glyphs } = this;
    const { size, turn } = this.#style;
    if (turn !== 0 || this.#space === SPACE) return false;
    const gap = glyphs.gap(this.#last, index, 0) / size;
    if (gap < MAX_KERN || gap > MAX_TRACKING.capitals) return false;
    const mayBeCapital = (glyphs.codes[index] as number) < 0x61 || (glyphs.codes[index] as number) > 0x7a;
    if (mayBeCapital && /^\p{Lu}{2}$/u.test(this.#pairAt(index))) {
      if (glyphs.gapsLike(this.#last, index, 0.07 * size) >= 4) this.#tracking = gap * size;
      if (Math.abs(this.#tracking / size - gap) < 0.07) return true;
    }
    if (gap > MAX_TRACKING.letters || !/^[\p{Lu}\p{Ll}]{2}$/u.test(this.#pairAt(index))) return false;
    return glyphs.gapsLike(this.#last, index, 0.02 * size) >= (gap < 0.15 ? 2 : 3);
  }

  #pairAt(index: number): string {
    return String.fromCharCode(this.glyphs.codes[this.#last] as number, this.glyphs.codes[index] as number);
  }

  /** The last word, if this glyph touches it. */
  #continued(index: number, isNewString: boolean): Word | undefined {
    const { glyphs } = this;
    const { font, size, turn, isSlanted } = this.#style;
    const last = this.#last;
    if (last < 0) return undefined;
    const word = this.words[this.words.length - 1] as Word;
    const left = glyphs.left(index, turn);
    if (isMark(glyphs.codes[index] as number) && left < word.right && left > word.left - size) return word;
    const advance = left - glyphs.left(last, turn);
    const drift = Math.abs(glyphs.edge(index, turn) - glyphs.edge(last, turn));
    const isLigature = !isNewString && advance === 0 && drift === 0;
    if (isLigature && !this.#space) return word;
    const mayJoin =
      word.font === font &&
      word.size === size &&
      word.turn === turn &&
      word.isSlanted === isSlanted &&
      (isSlanted || drift < 0.3 * size) &&
      advance > -0.5 * size &&
      word.url === this.#urlOf(index) &&
      !standsAlone(glyphs.codes[index] as number) &&
      !standsAlone(glyphs.codes[last] as number);
    const touches = !this.#space && left - word.right < (isNewString ? STRING_GAP : glyphs.wordGap(index)) * size;
    return mayJoin && (touches || this.#isTracked(index)) ? word : undefined;
  }

  #begin(index: number): Word {
    const { glyphs, pdfium, text, words } = this;
    const { font, turn } = this.#style;
    pdfium.api.FPDFText_GetCharOrigin(text, index, pdfium.out, pdfium.out + 8);
    const y = (turn === 0 || turn === 3 ? -1 : 1) * pdfium.double(1 - (turn & 1));
    const word = wordAt("", glyphs.left(index, turn), glyphs.right(index, turn), y, this.#style, words.length);
    words.push(word);
    word.isSpaced = this.#space !== 0;
    if (this.#space === GUESSED_SPACE && words.at(-2)?.font === font) {
      const gap = glyphs.gap(this.#last, index, turn) / word.size;
      if (gap > 0.25 && gap < 0.8 && !CJK.test(this.#pairAt(index))) this.moved.push(word);
    }
    word.url = this.#urlOf(index);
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
  const isSlanted = Math.min(Math.abs(a / b), Math.abs(b / a)) > MIN_SLANT;
  return { font, size: Math.round(size * 20) / 20 || 1, turn, isSlanted };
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
