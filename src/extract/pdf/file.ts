import { ToolError } from "../../core/errors.js";
import { readAnnotations, wordOfEntry } from "./annotations.js";
import { type Drawing, readDrawing } from "./drawing.js";
import { Fonts } from "./fonts.js";
import { type Box, boxAt, commonest, overlapX, overlapY, type Turn, turned } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";
import { MAX_PAGE_WORDS, readWords } from "./pen.js";
import type { Word } from "./words.js";

/** All measured at the turn of most of the page's text, but for `sideways`. */
export interface Sheet extends Drawing {
  box: Box;
  turn: Turn;
  words: Word[];
  /** The words that run another way, each measured at its own turn. */
  sideways: Word[];
  urls: string[];
  isUndecoded: boolean;
  isOverfull: boolean;
}

export interface Bookmark {
  title: string;
  /** From 1. */
  level: number;
  /** From 0. */
  page: number;
  /** The place that it points to, at turn 0, if it names one. */
  y: number | undefined;
}

const LOAD_ERROR = { password: 4, securityHandler: 5 };
const FULL_XFA = 2;
const MAX_BOOKMARKS = 20_000;
const MAX_BOOKMARK_DEPTH = 12;
const MAX_LABEL_SEARCHES = 5_000_000;

export function damagedError(cause?: unknown): ToolError {
  const message = "This PDF is damaged or incomplete and cannot be read. Look for another copy.";
  return new ToolError("unsupported_content", message, { cause });
}

function loadError(code: number): ToolError {
  if (code !== LOAD_ERROR.password && code !== LOAD_ERROR.securityHandler) return damagedError();
  const key = code === LOAD_ERROR.password ? "a password" : "a certificate or a licence";
  return new ToolError("unsupported_content", `This PDF is encrypted and needs ${key}. Look for an unprotected copy.`);
}

/** An open PDF. */
export class PdfFile {
  readonly pageCount: number;
  readonly #pdfium: Pdfium;
  readonly #bytes: number;
  readonly #document: number;
  readonly #formInfo: number;
  readonly #form: number;
  readonly #fonts: Fonts;

  constructor(pdfium: Pdfium, bytes: Uint8Array) {
    const { api } = pdfium;
    this.#pdfium = pdfium;
    this.#bytes = pdfium.copyIn(bytes);
    this.#document = api.FPDF_LoadMemDocument(this.#bytes, bytes.length, 0);
    if (!this.#document) throw loadError(api.FPDF_GetLastError());
    this.pageCount = api.FPDF_GetPageCount(this.#document);
    this.#formInfo = api.PDFiumExt_OpenFormFillInfo();
    this.#form = api.PDFiumExt_InitFormFillEnvironment(this.#document, this.#formInfo);
    this.#fonts = new Fonts(pdfium);
  }

  close(): void {
    const { api } = this.#pdfium;
    api.PDFiumExt_ExitFormFillEnvironment(this.#form);
    api.PDFiumExt_CloseFormFillInfo(this.#formInfo);
    api.FPDF_CloseDocument(this.#document);
    api.free(this.#bytes);
  }

  /** Its pages are only a notice, and the form itself is XML that Adobe's viewer lays out. */
  get isXfaForm(): boolean {
    return this.#pdfium.api.FPDF_GetFormType(this.#document) === FULL_XFA;
  }

  get language(): string {
    return this.#pdfium.string((...to) => this.#pdfium.api.EPDFCatalog_GetLanguage(this.#document, ...to));
  }

  info(key: "Title" | "Author" | "CreationDate"): string {
    const pdfium = this.#pdfium;
    return pdfium.string((...to) => pdfium.api.FPDF_GetMetaText(this.#document, pdfium.key(key), ...to));
  }

  /** Undefined for a damaged page. */
  sheet(index: number): Sheet | undefined {
    const pdfium = this.#pdfium;
    const { api, out } = pdfium;
    const page = api.FPDF_LoadPage(this.#document, index);
    if (!page) return undefined;
    api.FPDF_GetPageBoundingBox(page, out);
    const upright = boxAt(0, pdfium.float(0), pdfium.float(1), pdfium.float(2), pdfium.float(3));
    const boxes = [0, 1, 2, 3].map((turn) => turned(upright, turn));
    const { links, entries } = readAnnotations(pdfium, this.#document, this.#form, page);
    const text = readWords(pdfium, page, this.#fonts, links);
    const shown = text.words.filter((word) => {
      const box = boxes[word.turn] as Box;
      return word.text !== "" && overlapX(box, word) >= 0 && overlapY(box, word) >= 0;
    });
    const turn = (commonest(
      shown,
      (word) => word.turn,
      (word) => (word.isSlanted ? 0 : word.text.length),
    ) ?? Math.max(0, api.FPDFPage_GetRotation(page))) as Turn;
    const drawing = readDrawing(pdfium, page, turn);
    api.FPDF_ClosePage(page);

    const words = shown.filter((word) => word.turn === turn && !word.isSlanted);
    const labels = words.length * entries.length > MAX_LABEL_SEARCHES ? [] : words;
    return {
      ...drawing,
      box: boxes[turn] as Box,
      turn,
      words: words.concat(entries.map((entry) => wordOfEntry(entry, turn, labels, shown.length))),
      sideways: shown.filter((word) => word.turn !== turn || word.isSlanted),
      urls: links.map(({ url }) => url),
      isUndecoded: text.undecoded > text.words.length / 2,
      isOverfull: text.words.length >= MAX_PAGE_WORDS,
    };
  }

  /** Those that point into this file, in their order. */
  bookmarks(stopAt: number): Bookmark[] {
    const pdfium = this.#pdfium;
    const { api, out } = pdfium;
    const document = this.#document;
    const found: Bookmark[] = [];
    // A damaged outline can loop.
    const seen = new Set<number>();
    const visit = (parent: number, level: number): void => {
      let mark = api.FPDFBookmark_GetFirstChild(document, parent);
      for (
        ;
        mark && !seen.has(mark) && seen.size < MAX_BOOKMARKS && Date.now() < stopAt;
        mark = api.FPDFBookmark_GetNextSibling(document, mark)
      ) {
        seen.add(mark);
        const target = api.FPDFBookmark_GetDest(document, mark);
        const page = target ? api.FPDFDest_GetDestPageIndex(document, target) : -1;
        if (page >= 0) {
          const hasY =
            api.FPDFDest_GetLocationInPage(target, out, out + 4, out + 8, out + 12, out + 16, out + 20) &&
            pdfium.int(1);
          const y = hasY ? -pdfium.float(4) : undefined;
          found.push({ title: pdfium.string((...to) => api.FPDFBookmark_GetTitle(mark, ...to)), level, page, y });
        }
        if (level < MAX_BOOKMARK_DEPTH) visit(mark, level + 1);
      }
    };
    visit(0, 1);
    return found;
  }
}
