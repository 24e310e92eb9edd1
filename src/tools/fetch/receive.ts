import { ToolError } from "../../core/errors.js";
import type { ReadOptions } from "../../extract/document.js";
import { effortOf } from "../../extract/effort.js";
import { formatsOf, unsupportedContent } from "../../extract/formats.js";
import { NOTICE_CHARS, refreshTarget } from "../../extract/refresh.js";
import { SNIFF_BYTES, sniff } from "../../extract/sniff.js";
import { readBody } from "../../net/body.js";
import { type HttpResponse, headerOf } from "../../net/exchange.js";
import { admitImage, checkImageSize, imagePage, imageTypeOf } from "./image.js";
import { READ } from "./jobs.js";
import { asUtf8 } from "./redirects.js";
import type { BodyRoom } from "./room.js";
import type { Download, DownloadContext, FetchWarning, Page } from "./types.js";

const MAX_ERROR_BYTES = 256 * 1024;
const MAX_REDIRECT_BYTES = 16 * 1024;
/** The rest of a call's time is left for laying out, redacting and recording what was read. */
const READING_SHARE = 0.8;

/** A downloaded body of a format that we read. */
export interface ReceivedBody {
  readonly url: string;
  readonly contentType: string | undefined;
  readonly bytes: Buffer;
  readonly isHtml: boolean;
  /** Set for an image that may be shown. */
  readonly imageType?: string;
  readonly wasCut: boolean;
}

/** Downloads a document, and stops as soon as it shows itself binary or too large. */
export async function receive(
  response: HttpResponse,
  url: URL,
  context: DownloadContext,
  { takesImages = false } = {},
): Promise<ReceivedBody> {
  const { gate, room } = context;
  const { profile, deadline } = gate;
  const { maxBytes } = profile.fetch;
  const source = { url: url.href, contentType: headerOf(response, "content-type") };
  const declaredBytes = Number(headerOf(response, "content-length")) || undefined;
  const tooLarge = (): ToolError =>
    new ToolError(
      "too_large",
      `The document is larger than the limit of ${maxBytes} bytes (web.fetch.max_bytes). Look for a smaller version or a part of it.`,
    );
  if (declaredBytes && declaredBytes > maxBytes) {
    response.body.destroy();
    // A smaller version of a video or an archive would be no use either.
    const declared = sniff(new Uint8Array(), source);
    throw formatsOf(declared, source).length > 0 ? tooLarge() : unsupportedContent(declared.mediaType, declaredBytes);
  }
  let isHtml = false;
  let imageType: string | undefined;
  const inspect = (head: Buffer): void => {
    const sniffed = sniff(head, source);
    const size = head.length < SNIFF_BYTES ? head.length : declaredBytes;
    isHtml = sniffed.kind === "html";
    if (formatsOf(sniffed, source).length > 0) return;
    imageType = takesImages ? imageTypeOf(head) : undefined;
    if (!imageType) throw unsupportedContent(sniffed.mediaType, size);
    admitImage(url, imageType, size, context);
    checkImageSize(imageType, size ?? 0);
  };
  const reserve: BodyRoom["reserve"] = (size) => {
    if (imageType) checkImageSize(imageType, size);
    return room.reserve(size);
  };
  const { bytes, ending } = await readBody(
    response,
    { maxBytes, head: { bytes: SNIFF_BYTES, inspect }, reserve },
    deadline.signal,
  );
  if (ending === "over") throw tooLarge();
  if (imageType) checkImageSize(imageType, bytes.length);
  // Half an image can make a model's API refuse the whole conversation.
  if (ending === "cut" && (bytes.length === 0 || imageType)) {
    const when = imageType ? "the image was complete" : "any content";
    throw new ToolError("network_error", `${url.host} broke off its answer before ${when}. Try again.`, {
      retryable: true,
    });
  }
  return { ...source, bytes, isHtml, imageType, wasCut: ending === "cut" };
}

export function cutWarnings({ wasCut, bytes }: ReceivedBody): FetchWarning[] {
  const message = `The download was cut off after ${bytes.length} bytes, so the document is incomplete.`;
  return wasCut ? [{ code: "truncated", message }] : [];
}

/** Do not use `bytes` afterwards: they may have moved to a thread. */
function read(
  bytes: Uint8Array,
  options: ReadOptions,
  { gate, pool }: DownloadContext,
  holdsHtml = false,
): Promise<Page> {
  // Only a whole buffer can move. Node cuts small ones from a shared one.
  const input = { bytes: bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes), options, holdsHtml };
  return pool.run(
    READ,
    input,
    { ...effortOf(input), transfer: input.bytes.buffer as ArrayBuffer },
    gate.deadline.signal,
  );
}

export async function readPage(body: ReceivedBody, context: DownloadContext, { raw = false } = {}): Promise<Page> {
  const { bytes, url, contentType } = body;
  if (body.imageType) return imagePage(bytes, body.imageType);
  const cut = cutWarnings(body);
  const { profile, deadline } = context.gate;
  const stopAt = Date.now() + READING_SHARE * deadline.leftMs;
  // Links are wanted only to tell the session which URLs it has met.
  const options = { url, contentType, raw, stopAt, skipLinks: !profile.policy.knownUrlsOnly };
  const page = await read(bytes, options, context, body.isHtml && !raw);
  return { ...page, warnings: [...cut, ...page.warnings] };
}

/** Where a `Refresh` header, or else the page's meta refresh, sends the reader at once. */
export function refreshOf(response: HttpResponse, { href }: URL, page: Page): string | undefined {
  const isEmpty = page.content.length < NOTICE_CHARS;
  return (
    refreshTarget(asUtf8(headerOf(response, "refresh") ?? ""), { pageUrl: href, base: href, isEmpty }) ?? page.refresh
  );
}

/** The body of an HTTP error often says why. One that cannot be read must not hide the status. */
export async function readHttpError(
  response: HttpResponse,
  url: URL,
  context: DownloadContext,
): Promise<Omit<Download, "chain">> {
  const { signal } = context.gate.deadline;
  const source = { url: url.href, contentType: headerOf(response, "content-type") };
  const page = await readBody(response, { maxBytes: MAX_ERROR_BYTES }, signal)
    .then(({ bytes }) => read(bytes, { ...source, format: "text", skipLinks: true }, context))
    .catch(() => read(new Uint8Array(), { contentType: "text/plain" }, context));
  return { status: response.status, retryAfter: headerOf(response, "retry-after"), page };
}

/** A short body is read to its end, which keeps the connection for the next hop. */
export function discardBody(response: HttpResponse): void {
  if (Number(headerOf(response, "content-length")) <= MAX_REDIRECT_BYTES) response.body.resume();
  else response.body.destroy();
}
