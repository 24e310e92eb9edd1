import { ToolError } from "../errors.js";
import type { Reading } from "../extract/document.js";
import { unsupportedContent } from "../extract/read.js";
import { SNIFF_BYTES, sniff } from "../extract/sniff.js";
import { readBody } from "../net/body.js";
import { type HttpResponse, headerOf } from "../net/exchange.js";
import type { Call } from "./call.js";
import type { FetchWarning } from "./results.js";

const MAX_ERROR_BYTES = 256 * 1024;
const MAX_REDIRECT_BYTES = 16 * 1024;
const EMPTY: Page = { title: "", content: "", warnings: [], syntax: "verbatim", anchors: new Map(), links: [] };

export type Page = Omit<Reading, "warnings"> & { warnings: FetchWarning[] };

/** A body that can be read. */
export interface Received {
  readonly url: string;
  readonly contentType: string | undefined;
  readonly bytes: Buffer;
  readonly isHtml: boolean;
  readonly wasCut: boolean;
}

/** Downloads a document, and stops as soon as it shows itself binary or too large. */
export async function receive(call: Call, response: HttpResponse, url: URL): Promise<Received> {
  const { maxBytes } = call.gateway.settings.fetch;
  const source = { url: url.href, contentType: headerOf(response, "content-type") };
  const declaredBytes = Number(headerOf(response, "content-length")) || undefined;
  const tooLarge = (): ToolError =>
    new ToolError(
      "too_large",
      `The document is larger than the limit of ${maxBytes} bytes (web.fetch.max_bytes). Look for a smaller version or a part of it.`,
    );
  let isHtml = false;
  const inspect = (head: Buffer): void => {
    const { kind, mediaType } = sniff(head, source);
    if (kind === "binary") throw unsupportedContent(mediaType, head.length < SNIFF_BYTES ? head.length : declaredBytes);
    if (declaredBytes && declaredBytes > maxBytes) throw tooLarge();
    isHtml = kind === "html";
  };
  const { bytes, ending } = await readBody(response, { maxBytes, head: { bytes: SNIFF_BYTES, inspect } }, call.signal);
  if (ending === "over") throw tooLarge();
  if (ending === "cut" && bytes.length === 0) {
    throw new ToolError("network_error", `${url.host} broke off its answer before any content. Try again.`, {
      retryable: true,
    });
  }
  return { ...source, bytes, isHtml, wasCut: ending === "cut" };
}

export function cutWarnings({ wasCut, bytes }: Received): FetchWarning[] {
  const message = `The download was cut off after ${bytes.length} bytes, so the document is incomplete.`;
  return wasCut ? [{ code: "truncated", message }] : [];
}

/** Uses up `received.bytes`. */
export async function readPage(call: Call, received: Received, { raw = false } = {}): Promise<Page> {
  const { bytes, url, contentType } = received;
  const cut = cutWarnings(received);
  const page = await call.gateway.extractor.read(bytes, { url, contentType, raw, handOver: true }, call.signal);
  return { ...page, warnings: [...cut, ...page.warnings] };
}

/** The body of an HTTP error often says why. One that cannot be read must not hide the status. */
export async function readHttpError(
  call: Call,
  response: HttpResponse,
  url: URL,
): Promise<{ status: number; retryAfter?: string; page: Page }> {
  let page = EMPTY;
  try {
    const { bytes } = await readBody(response, { maxBytes: MAX_ERROR_BYTES }, call.signal);
    const source = { url: url.href, contentType: headerOf(response, "content-type") };
    page = await call.gateway.extractor.read(bytes, { ...source, format: "text" }, call.signal);
  } catch {
    call.signal.throwIfAborted();
  }
  return { status: response.status, retryAfter: headerOf(response, "retry-after"), page };
}

/** A short body is read to its end, which keeps the connection for the next hop. */
export function discardBody(response: HttpResponse): void {
  if (Number(headerOf(response, "content-length")) <= MAX_REDIRECT_BYTES) response.body.resume();
  else response.body.destroy();
}
