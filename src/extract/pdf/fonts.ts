import type { Pdfium } from "./pdfium.js";

export interface Font {
  readonly isBold: boolean;
  /** A Type 3 font, as old TeX files have: it has no name, and its size says little about that of its letters. */
  readonly isBitmap: boolean;
  isMonospace: boolean;
  /** In font sizes, of the first narrow and the first wide letter seen, or 0. */
  narrow: number;
  wide: number;
  /** What stands in for the size of a bitmap font that gives none, or 0. */
  bitmapSize: number;
}

const BOLD = /bold|black|heavy|demi|-medi(?:ital)?$|(?:^|\+)(?:cm|sf|ec)(?:bx|b\d|ssbx|sx)/i;
const MONOSPACE = /courier|mono(?!type)|consol|typewriter|(?:^|\+)(?:cm|sf|ec)(?:sl|i)?tt/i;

/** Stands for the font of what is entered in a form. */
export const ENTRY_FONT: Font = {
  isBold: false,
  isBitmap: false,
  isMonospace: false,
  narrow: 0.25,
  wide: 0.5,
  bitmapSize: 0,
};

/** A file's fonts. PDFium's handles last only as long as a page, so they are kept by name. */
export class Fonts {
  readonly #pdfium: Pdfium;
  readonly #byName = new Map<string, Font>();
  readonly #byHandle = new Map<number, Font>();

  constructor(pdfium: Pdfium) {
    this.#pdfium = pdfium;
  }

  startPage(): void {
    this.#byHandle.clear();
  }

  of(handle: number): Font {
    const known = this.#byHandle.get(handle);
    if (known) return known;
    const { api } = this.#pdfium;
    const name = this.#pdfium.string((buffer, bytes) => api.FPDFFont_GetBaseFontName(handle, buffer, bytes), "utf8");
    const font = this.#byName.get(name) ?? {
      isBold: BOLD.test(name),
      isBitmap: !name,
      isMonospace: MONOSPACE.test(name),
      narrow: 0,
      wide: 0,
      bitmapSize: 0,
    };
    if (name) this.#byName.set(name, font);
    this.#byHandle.set(handle, font);
    return font;
  }
}

/** Many fixed-width fonts are not named so, but an "i" as wide as an "n" gives them away. */
export function notePitch(font: Font, character: string, width: number): void {
  if ("ilt".includes(character)) font.narrow ||= width;
  else if ("anoumANOM".includes(character)) font.wide ||= width;
  if (font.narrow && font.wide && font.wide > 0.45) font.isMonospace = Math.abs(font.narrow - font.wide) < 0.02;
}
