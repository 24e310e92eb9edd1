import { ToolError } from "../core/errors.js";
import { checkInstallation } from "../core/installation.js";
import type { Job } from "../core/job.js";
import { Pool } from "../core/pool.js";
import type { ExtractedDocument, ExtractOptions, Reading } from "./document.js";
import { type BodyToRead, effortOf, INLINE_BYTES } from "./effort.js";
import { readDocument } from "./read.js";

const readPublic = async ({ bytes, options }: BodyToRead): Promise<ExtractedDocument> =>
  publicFields(await readDocument(bytes, options));

export const EXTRACT: Job<BodyToRead, ExtractedDocument> = {
  name: "extract",
  inlineSize: INLINE_BYTES,
  load: async () => readPublic,
};

let pool: Pool | undefined;

/**
 * Reads a page, PDF, Office file, book, notebook, feed or text file, with no network. A string is taken as already
 * decoded. Rejects with the signal's reason, or with an error whose `code` is `invalid_arguments`,
 * `unsupported_content` or `too_large`. It also rejects when the package is not installed whole.
 */
export async function extract(bytes: Uint8Array | string, options: ExtractOptions = {}): Promise<ExtractedDocument> {
  checkInstallation();
  const body = bodyOf(bytes);
  const { signal, ...checked } = checkOptions(options);
  const input = { bytes: body, options: { ...checked, skipLinks: true } };
  const effort = effortOf(input);
  if (!signal && !effort.needsThread) return readPublic(input);
  pool ??= new Pool();
  // A copy, since the bytes may be a small view of a large or shared buffer, and the job may have to wait.
  const own = new Uint8Array(body);
  return pool.run(
    EXTRACT,
    { ...input, bytes: own },
    { ...effort, transfer: own.buffer },
    signal ?? new AbortController().signal,
  );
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
  const {
    url: givenUrl,
    contentType: givenType,
    format: givenFormat,
    signal,
    ...others
  } = options as Record<string, unknown>;
  const [unknownKey] = Object.keys(others);
  if (unknownKey !== undefined)
    throw invalid(`unknown option "${unknownKey}"; the options are url, contentType, format and signal`);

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
  if (signal != null && !(signal instanceof AbortSignal)) throw invalid("signal must be an AbortSignal");
  return { url, contentType, format, signal: signal ?? undefined };
}

function invalid(problem: string): ToolError {
  return new ToolError("invalid_arguments", `Cannot extract: ${problem}.`);
}

function publicFields(reading: Reading): ExtractedDocument {
  const { title, author, date, site, language, nextPage, leftOut, content, warnings } = reading;
  const optional = { author, date, site, language, nextPage, leftOut };
  const known = Object.entries(optional).filter(([, value]) => value !== undefined);
  return { title, ...Object.fromEntries(known), content, warnings };
}
