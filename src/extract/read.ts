import { ToolError } from "../errors.js";
import type { Reading, ReadOptions } from "./document.js";
import { sniff } from "./sniff.js";

/** Reads a body as what it is. Each reader is loaded when first needed. */
export async function readDocument(bytes: Uint8Array, given: ReadOptions): Promise<Reading> {
  const sniffed = sniff(bytes, given);
  const options = sniffed.charset
    ? { ...given, contentType: `${sniffed.mediaType}; charset=${sniffed.charset}` }
    : given;
  if (sniffed.kind === "binary") throw unsupportedContent(sniffed.mediaType, bytes.length);
  if (sniffed.kind === "html") return (await import("./html/read.js")).readHtml(bytes, options);
  if (sniffed.kind === "pdf") return (await import("./pdf.js")).readPdf(bytes, options);
  if (sniffed.kind === "feed" && !options.raw) {
    const feed = (await import("./feed.js")).readFeed(bytes, options);
    if (feed) return feed;
  }
  return (await import("./verbatim.js")).readVerbatim(bytes, sniffed, options);
}

export function unsupportedContent(mediaType: string, byteCount: number | undefined): ToolError {
  const size = byteCount === undefined ? "size unknown" : `${byteCount} bytes`;
  return new ToolError(
    "unsupported_content",
    `This is a binary file (${mediaType}, ${size}) with no text to read. Look for an HTML, PDF or text version.`,
  );
}
