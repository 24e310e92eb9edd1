import { ToolError } from "../core/errors.js";
import { outOfMemoryError } from "../core/thread.js";
import type { Reading, ReadOptions } from "./document.js";
import { blocksOf } from "./pdf/blocks.js";
import { damagedError, PdfFile } from "./pdf/file.js";
import { metadataOf } from "./pdf/metadata.js";
import { readPages } from "./pdf/pages.js";
import { Pdfium } from "./pdf/pdfium.js";
import { renderPages } from "./pdf/render.js";
import { warningsFor, XFA_FORM } from "./pdf/warnings.js";
import { findUrls, webLinks } from "./urls.js";

/** Of the time until `stopAt`, what bookmarks may take, and after how much of it no new page is begun. */
const TIME_SHARE = { bookmarks: 0.2, pages: 0.9 };

export async function readPdf(bytes: Uint8Array, options: ReadOptions): Promise<Reading> {
  const pdfium = await Pdfium.take();
  try {
    const file = new PdfFile(pdfium, bytes);
    const reading = readFile(file, bytes, options);
    // PDFium may go on without a stream that it had no room for.
    if (pdfium.isOutOfMemory) throw outOfMemoryError();
    file.close();
    pdfium.giveBack();
    return reading;
  } catch (cause) {
    if (pdfium.isOutOfMemory) throw outOfMemoryError();
    const isTrap = !(cause instanceof ToolError) && (cause as Error).name === "RuntimeError";
    throw isTrap ? damagedError(cause) : cause;
  }
}

function readFile(file: PdfFile, bytes: Uint8Array, { format, skipLinks, stopAt = Infinity }: ReadOptions): Reading {
  const start = Date.now();
  const timeAt = (share: number): number => start + share * (stopAt - start);
  const bookmarks = file.bookmarks(timeAt(TIME_SHARE.bookmarks));
  const pages = readPages(file, timeAt(TIME_SHARE.pages));
  if (pages.states.every((state) => state === "damaged")) throw damagedError();
  const blocks = blocksOf(pages.elements, bookmarks);
  const markdown = format !== "text";
  const content = pages.elements.some((page) => page.length > 0) ? renderPages(blocks, markdown) : "";
  return {
    ...metadataOf(file, bytes, blocks[0] ?? []),
    content,
    warnings: [...(file.isXfaForm ? [{ ...XFA_FORM }] : []), ...warningsFor(pages, file.pageCount)],
    syntax: markdown ? "markdown" : "verbatim",
    anchors: new Map(),
    links: skipLinks ? [] : webLinks([...pages.urls, ...findUrls(content).map(({ url }) => url)]),
  };
}
