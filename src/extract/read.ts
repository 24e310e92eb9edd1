import type { Reading, ReadOptions } from "./document.js";
import { formatsOf, unsupportedContent } from "./formats.js";
import { sniff } from "./sniff.js";

/** Reads a body as what it is, on this thread. */
export async function readDocument(bytes: Uint8Array, given: ReadOptions): Promise<Reading> {
  const sniffed = sniff(bytes, given);
  const { mediaType, charset } = sniffed;
  const options = charset ? { ...given, contentType: `${mediaType}; charset=${charset}` } : given;
  for (const format of formatsOf(sniffed, options)) {
    const reading = await (await format.load())(bytes, options, sniffed);
    if (reading) return reading;
  }
  throw unsupportedContent(mediaType, bytes.length);
}
