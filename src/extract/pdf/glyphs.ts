// The loops that run for every character. They are short and apart, since compiling a long one costs more than it saves.
import type { Box, Turn } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";

export const SPACE = 32;
/** In font sizes. Inside one string a gap must be wider to end a word, since its letters may be spaced out. */
export const GAP = { betweenStrings: 0.12, inString: 0.45 };
/** PDFium gives a box as four floats: left, top, right and bottom, with y growing upwards. */
const BOX_BYTES = 16;

/** A character that needs no mending, and is not written from right to left. */
const isPlain = (code: number): boolean =>
  (code > SPACE && code < 0x7f) || (code > 0xa0 && code < 0x590) || (code > 0x3000 && code < 0xd800);

/** A page's glyphs in the order of drawing. */
export class Glyphs {
  /** Code points, with `SPACE` for every kind of space. */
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
    for (const [index, link] of links.entries()) this.#markLink(index, link);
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

  /** The plain glyphs that follow this one closely in its string, each of which is one UTF-16 unit. */
  textAfter(first: number, turn: Turn, size: number): string {
    const { codes, strings, links } = this;
    let text = "";
    if (!isPlain(codes[first] as number)) return text;
    for (let at = first + 1; at < codes.length && strings[at] === strings[first]; at++) {
      const gap = this.left(at, turn) - this.right(at - 1, turn);
      const isNext = gap < GAP.inString * size && this.right(at, turn) >= this.right(at - 1, turn);
      if (!isNext || links[at] !== links[first] || !isPlain(codes[at] as number)) break;
      text += String.fromCharCode(codes[at] as number);
    }
    return text;
  }

  #copy({ api }: Pdfium, text: number, out: number): void {
    const { FPDFText_GetUnicode, FPDFText_GetTextObject, FPDFText_GetLooseCharBox } = api;
    const { codes, strings } = this;
    for (let index = 0; index < codes.length; index++) {
      const code = FPDFText_GetUnicode(text, index);
      const isSpace = code === SPACE || code === 0xa0 || code === 9;
      codes[index] = isSpace ? SPACE : code;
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
