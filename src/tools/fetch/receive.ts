import { ToolError } from "../../core/errors.js";
import { formatsOf, unsupportedContent } from "../../extract/formats.js";
import { SNIFF_BYTES, sniff } from "../../extract/sniff.js";
import type { Gate } from "../../gate/gate.js";
import { readBody } from "../../net/body.js";
import { type HttpResponse, headerOf } from "../../net/exchange.js";
import type { Download, DownloadContext, FetchWarning, Page } from "./types.js";

const MAX_ERROR_BYTES = 256 * 1024;
const MAX_REDIRECT_BYTES = 16 * 1024;
const EMPTY: Page = { title: "", content: "", warnings: [], syntax: "verbatim", anchors: new Map(), links: [] };

/** A downloaded body of a format that we read. */
export interface ReceivedBody {
  readonly url: string;
  readonly contentType: string | undefined;
  readonly bytes: Buffer;
  readonly isHtml: boolean;
  readonly wasCut: boolean;
}

/** Downloads a document, and stops as soon as it shows itself binary or too large. */
export async function receive(response: HttpResponse, url: URL, { profile, deadline }: Gate): Promise<ReceivedBody> {
  const { maxBytes } = profile.fetch;
  const source = { url: url.href, contentType: headerOf(response, "content-type") };
  const declaredBytes = Number(headerOf(response, "content-length")) || undefined;
  const tooLarge = (): ToolError =>
    new ToolError(
      "too_large",
      `The document is larger than the limit of ${maxBytes} bytes (web.fetch.max_bytes). Look for a smaller version or a part of it.`,
    );
  let isHtml = false;
  const inspect = (head: Buffer): void => {
    const sniffed = sniff(head, source);
    if (formatsOf(sniffed, source).length === 0)
      throw unsupportedContent(sniffed.mediaType, head.length < SNIFF_BYTES ? head.length : declaredBytes);
    if (declaredBytes && declaredBytes > maxBytes) throw tooLarge();
    isHtml = sniffed.kind === "html";
  };
  const { bytes, ending } = await readBody(
    response,
    { maxBytes, head: { bytes: SNIFF_BYTES, inspect } },
    deadline.signal,
  );
  if (ending === "over") throw tooLarge();
  if (ending === "cut" && bytes.length === 0) {
    throw new ToolError("network_error", `${url.host} broke off its answer before any content. Try again.`, {
      retryable: true,
    });
  }
  return { ...source, bytes, isHtml, wasCut: ending === "cut" };
}

export function cutWarnings({ wasCut, bytes }: ReceivedBody): FetchWarning[] {
  const message = `The download was cut off after ${bytes.length} bytes, so the document is incomplete.`;
  return wasCut ? [{ code: "truncated", message }] : [];
}

/** Extracts the page. Do not use `body.bytes` afterwards: they may have moved to a thread. */
export async function readPage(
  body: ReceivedBody,
  { gate, extractor }: DownloadContext,
  { raw = false } = {},
): Promise<Page> {
  const { bytes, url, contentType } = body;
  const cut = cutWarnings(body);
  // Links are wanted only to tell the session which URLs it has met.
  const skipLinks = !gate.profile.policy.knownUrlsOnly;
  const page = await extractor.read(bytes, { url, contentType, raw, skipLinks, handOver: true }, gate.deadline.signal);
  return { ...page, warnings: [...cut, ...page.warnings] };
}

/** The body of an HTTP error often says why. One that cannot be read must not hide the status. */
export async function readHttpError(
  response: HttpResponse,
  url: URL,
  { gate, extractor }: DownloadContext,
): Promise<Omit<Download, "chain">> {
  const { signal } = gate.deadline;
  let page = EMPTY;
  try {
    const { bytes } = await readBody(response, { maxBytes: MAX_ERROR_BYTES }, signal);
    const source = { url: url.href, contentType: headerOf(response, "content-type") };
    page = await extractor.read(bytes, { ...source, format: "text", skipLinks: true }, signal);
  } catch {
    signal.throwIfAborted();
  }
  return { status: response.status, retryAfter: headerOf(response, "retry-after"), page };
}

/** A short body is read to its end, which keeps the connection for the next hop. */
export function discardBody(response: HttpResponse): void {
  if (Number(headerOf(response, "content-length")) <= MAX_REDIRECT_BYTES) response.body.resume();
  else response.body.destroy();
}
