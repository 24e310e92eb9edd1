import type { Reading, ReadOptions } from "./document.js";
import { type Format, formatsOf, type Reader, unsupportedContent } from "./formats.js";
import { sniff } from "./sniff.js";

/** Even for a module that is loaded, `import()` resolves its path again. */
const readers = new Map<Format, Reader>();

async function readerOf(format: Format): Promise<Reader> {
  const reader = readers.get(format) ?? (await format.load());
  readers.set(format, reader);
  return reader;
}

/** Reads a body as what it is, on this thread. */
export async function readDocument(bytes: Uint8Array, given: ReadOptions): Promise<Reading> {
  const sniffed = sniff(bytes, given);
  const { mediaType, charset } = sniffed;
  const options = charset ? { ...given, contentType: `${mediaType}; charset=${charset}` } : given;
  for (const format of formatsOf(sniffed, options)) {
    const reading = await (await readerOf(format))(bytes, options, sniffed);
    if (reading) return reading;
  }
  throw unsupportedContent(mediaType, bytes.length);
}
