import { ToolError } from "../core/errors.js";
import type { Reading, ReadOptions } from "./document.js";
import type { Sniffed } from "./sniff.js";

/** Gives undefined for a body that turns out not to be of its format, which the next matching row then reads. */
export type Reader = (
  bytes: Uint8Array,
  options: ReadOptions,
  sniffed: Sniffed,
) => Promise<Reading | undefined> | Reading | undefined;

export interface Format {
  detect(sniffed: Sniffed, options: ReadOptions): boolean;
  /** Readers are heavy, so each is loaded when first needed. */
  load(): Promise<Reader>;
  /** It never runs on the calling thread, however small the body. */
  readonly needsThread?: boolean;
}

const FORMATS: readonly Format[] = [
  {
    detect: ({ kind }) => kind === "html",
    load: async () => (await import("./html/read.js")).readHtml,
  },
  {
    detect: ({ kind }) => kind === "pdf",
    load: async () => (await import("./pdf.js")).readPdf,
    // A small file can take long, and only ending its thread stops WebAssembly.
    needsThread: true,
  },
  // A zip file tells what it is only when it is opened, and a small one can unpack to much.
  {
    detect: ({ kind }) => kind === "zip",
    load: async () => (await import("./office/read.js")).readOffice,
    needsThread: true,
  },
  {
    detect: ({ kind }) => kind === "zip",
    load: async () => (await import("./epub/read.js")).readEpub,
    needsThread: true,
  },
  {
    detect: ({ kind }) => kind === "ole",
    load: async () => (await import("./office/ole.js")).refuseOle,
  },
  {
    detect: ({ kind }, { raw }) => kind === "notebook" && !raw,
    load: async () => (await import("./notebook/read.js")).readNotebook,
    needsThread: true,
  },
  {
    detect: ({ kind }) => kind === "sitemap",
    load: async () => (await import("./sitemap.js")).readSitemap,
    needsThread: true,
  },
  {
    detect: ({ kind }, { raw }) => kind === "feed" && !raw,
    load: async () => (await import("./feed.js")).readFeed,
  },
  {
    detect: ({ kind }) => kind === "markdown" || kind === "text" || kind === "feed" || kind === "notebook",
    load: async () => (await import("./verbatim.js")).readVerbatim,
  },
];

/** The formats that may read a body, the best first. There are none for a binary file. */
export function formatsOf(sniffed: Sniffed, options: ReadOptions): Format[] {
  return FORMATS.filter((format) => format.detect(sniffed, options));
}

export function unsupportedContent(mediaType: string, byteCount: number | undefined): ToolError {
  const size = byteCount === undefined ? "size unknown" : `${byteCount} bytes`;
  return new ToolError(
    "unsupported_content",
    `This is a binary file (${mediaType}, ${size}) with no text to read. Look for an HTML, PDF or text version.`,
  );
}
