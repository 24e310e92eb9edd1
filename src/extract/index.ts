import { ToolError } from "../core/errors.js";
import type { ExtractedDocument, ExtractOptions, Reading } from "./document.js";
import { formatsOf } from "./formats.js";
import { createExtractor, type Extractor } from "./pool.js";
import { readDocument } from "./read.js";
import { sniff } from "./sniff.js";

let threads: Extractor | undefined;

/**
 * Reads a page, PDF, feed or text file, with no network. A string is taken as already decoded.
 * Rejects with an error whose `code` is `invalid_arguments`, `unsupported_content` or `too_large`.
 */
export async function extract(bytes: Uint8Array | string, options: ExtractOptions = {}): Promise<ExtractedDocument> {
  const body = bodyOf(bytes);
  const checked = { ...checkOptions(options), skipLinks: true };
  const [format] = formatsOf(sniff(body, checked), checked);
  if (format?.needsThread !== "always") return publicFields(await readDocument(body, checked));
  threads ??= createExtractor();
  return publicFields(await threads.read(body, checked, new AbortController().signal));
}

function bodyOf(input: unknown): Uint8Array {
  // A string is already decoded. The added byte order mark keeps its <meta charset> from being obeyed again.
  if (typeof input === "string") return Buffer.from(input.startsWith("\ufeff") ? input : `\ufeff${input}`);
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  throw invalid(`the document must be a Uint8Array or a string, not ${input === null ? "null" : typeof input}`);
}

function checkOptions(options: unknown): ExtractOptions {
  if (typeof options !== "object" || options === null) {
    throw invalid("the options must be an object, such as { url, contentType, format }");
  }
  const { url: givenUrl, contentType: givenType, format: givenFormat, ...others } = options as Record<string, unknown>;
  const [unknownKey] = Object.keys(others);
  if (unknownKey !== undefined)
    throw invalid(`unknown option "${unknownKey}"; the options are url, contentType and format`);

  // `headers.get()` gives null for a missing header.
  const url = givenUrl instanceof URL ? givenUrl.href : (givenUrl ?? undefined);
  const contentType = givenType ?? undefined;
  const format = givenFormat ?? "markdown";
  if (url !== undefined && (typeof url !== "string" || !URL.parse(url))) {
    throw invalid("url must be an absolute URL, such as https://example.com/page");
  }
  if (contentType !== undefined && typeof contentType !== "string") {
    throw invalid('contentType must be a string, such as "text/html; charset=utf-8"');
  }
  if (format !== "markdown" && format !== "text") throw invalid('format must be "markdown" or "text"');
  return { url, contentType, format };
}

function invalid(problem: string): ToolError {
  return new ToolError("invalid_arguments", `Cannot extract: ${problem}.`);
}

function publicFields({ title, author, date, site, language, content, warnings }: Reading): ExtractedDocument {
  const known = Object.entries({ author, date, site, language }).filter(([, value]) => value !== undefined);
  return { title, ...Object.fromEntries(known), content, warnings };
}
