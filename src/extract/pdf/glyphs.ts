// The loops that run for every character. They are short and apart, since compiling a long one costs more than it saves.
import { isPlain } from "./characters.js";
import type { Box, Turn } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";

export const SPACE = 32;
/** The file draws none here, and PDFium put one in for a gap. */
export const GUESSED_SPACE = -1;
/** PDFium gives a box as four floats: left, top, right and bottom, with y growing upwards. */
const BOX_BYTES = 16;
/** Each link is tried on each glyph. A dense page of links needs a tenth of this. */
const MAX_LINK_TESTS = 50_000_000;

/** A page's glyphs in the order of drawing. */
export class Glyphs {
  /** Code points, with `SPACE` for every kind of space, or `GUESSED_SPACE`. */
  readonly codes: Int32Array;
  /** A handle for the string that each was drawn in, or 0 for white space. */
  readonly strings: Int32Array;
  /** The index of the link that each lies in, or -1. */
  readonly links: Int32Array;
  readonly #boxes: Float32Array;

  constructor(pdfium: Pdfium, text: number, links: readonly Box[]) {
    const { api } = pdfium;
    const total = Math.max(0, api.FPDFText_CountChars(text));
    const out = pdfium.allocate(BOX_BYTES * total);
    this.codes = new Int32Array(total);
    this.strings = new Int32Array(total);
    this.#copy(pdfium, text, out);
    this.#boxes = new Float32Array(api.memory.buffer, out, 4 * total).slice();
    api.free(out);
    this.links = new Int32Array(total).fill(-1);
    for (const [index, link] of links.slice(0, MAX_LINK_TESTS / total).entries()) this.#markLink(index, link);
  }

  left(index: number, turn: Turn): number {
    return (turn < 2 ? 1 : -1) * (this.#boxes[4 * index + ((4 - turn) & 3)] as number);
  }

  right(index: number, turn: Turn): number {
    return (turn < 2 ? 1 : -1) * (this.#boxes[4 * index + ((6 - turn) & 3)] as number);
  }

  /** A side that runs along the line, and so is the same for a line's glyphs in one font. */
  edge(index: number, turn: Turn): number {
    return this.#boxes[4 * index + (turn & 1 ? 0 : 3)] as number;
  }

  gap(before: number, index: number, turn: Turn): number {
    return this.left(index, turn) - this.right(before, turn);
  }

  /**
   * In font sizes, the gap that ends a word inside this glyph's string. A long string may have its letters spaced out.
   * In one of two or three glyphs, that is how Ghostscript writes the spaces around a word such as "a".
   */
  wordGap(index: number): number {
    const { strings, codes } = this;
    let length = 1;
    for (let at = index + 1; length < 4 && at < codes.length && strings[at] === strings[index]; at++) length++;
    for (let at = index - 1; length < 4 && at >= 0 && strings[at] === strings[index]; at--) length++;
    return length < 4 ? 0.18 : 0.45;
  }

  /** How many gaps in a row, up to nine, are as wide as the one between these upright glyphs, or 0. */
  gapsLike(before: number, index: number, tolerance: number): number {
    const gap = this.gap(before, index, 0);
    let total = 1;
    for (const step of [-1, 1]) {
      for (let at = step < 0 ? before : index, tries = 0; tries < 4; tries++, total++) {
        const next = at + (this.codes[at + step] === GUESSED_SPACE ? 2 * step : step);
        const other = this.gap(Math.min(at, next), Math.max(at, next), 0);
        // The gaps around words of one letter are even too, but the words beside those are set close.
        if (Math.abs(other) < 0.4 * gap) return 0;
        if (!(Math.abs(other - gap) < tolerance)) break;
        at = next;
      }
    }
    return total;
  }

  /** The plain glyphs that follow this one closely in its string, each of which is one UTF-16 unit. */
  textAfter(first: number, turn: Turn, size: number): string {
    const { codes, strings, links } = this;
    const wordGap = this.wordGap(first) * size;
    let text = "";
    if (!isPlain(codes[first] as number)) return text;
    for (let at = first + 1; at < codes.length && strings[at] === strings[first]; at++) {
      const isNext = this.gap(at - 1, at, turn) < wordGap && this.right(at, turn) >= this.right(at - 1, turn);
      const isInLine = Math.abs(this.edge(at, turn) - this.edge(at - 1, turn)) < 0.3 * size;
      if (!isNext || !isInLine || links[at] !== links[first] || !isPlain(codes[at] as number)) break;
      text += String.fromCharCode(codes[at] as number);
    }
    return text;
  }

  #copy({ api }: Pdfium, text: number, out: number): void {
    const { FPDFText_GetUnicode, FPDFText_IsGenerated, FPDFText_GetTextObject, FPDFText_GetLooseCharBox } = api;
    const { codes, strings } = this;
    for (let index = 0; index < codes.length; index++) {
      const code = FPDFText_GetUnicode(text, index);
      const isSpace = code === SPACE || code === 0xa0 || code === 9;
      codes[index] = isSpace ? (FPDFText_IsGenerated(text, index) === 1 ? GUESSED_SPACE : SPACE) : code;
      if (isSpace || code === 10 || code === 13) continue;
      strings[index] = FPDFText_GetTextObject(text, index);
      FPDFText_GetLooseCharBox(text, index, out + BOX_BYTES * index);
    }
  }

  #markLink(link: number, { left, right, top, bottom }: Box): void {
    const boxes = this.#boxes;
    for (let at = 0; at < boxes.length; at += 4) {
      const y = -((boxes[at + 1] as number) + (boxes[at + 3] as number)) / 2;
      if (y < top || y > bottom) continue;
      const x = ((boxes[at] as number) + (boxes[at + 2] as number)) / 2;
      if (x >= left && x <= right && this.links[at / 4] === -1) this.links[at / 4] = link;
    }
  }
}
