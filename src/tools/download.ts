import { ToolError } from "../errors.js";
import type { Reading } from "../extract/document.js";
import { unsupportedContent } from "../extract/read.js";
import { SNIFF_BYTES, sniff } from "../extract/sniff.js";
import { readBody } from "../net/body.js";
import { type HttpResponse, headerOf } from "../net/exchange.js";
import { withoutFragment } from "../policy/urls.js";
import { admitHop } from "./admit.js";
import type { Call } from "./call.js";
import type { FetchMode } from "./definitions.js";
import { sendHop } from "./hop.js";
import { CallCookies, locationOf, MAX_REDIRECTS, nextUrl, rawFileOf, tooManyRedirects } from "./redirects.js";
import type { FetchWarning } from "./results.js";

const ACCEPT_HTML = "text/html, application/xhtml+xml;q=0.9, */*;q=0.8";
const ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8";
const MAX_ERROR_BYTES = 256 * 1024;
const MAX_REDIRECT_BYTES = 16 * 1024;
const EMPTY: Page = { title: "", content: "", warnings: [], syntax: "verbatim", anchors: new Map(), links: [] };

export type Page = Omit<Reading, "warnings"> & { warnings: FetchWarning[] };

export interface Download {
  /** Every URL that was admitted on the way, in order. The last is where the page came from. */
  readonly chain: readonly URL[];
  readonly status: number;
  readonly retryAfter?: string;
  readonly page: Page;
}

async function readPage(call: Call, response: HttpResponse, url: URL, mode: FetchMode): Promise<Page> {
  const { extractor, settings } = call.gateway;
  const { maxBytes } = settings.fetch;
  const source = { url: url.href, contentType: headerOf(response, "content-type") };
  const declaredBytes = Number(headerOf(response, "content-length")) || undefined;
  const tooLarge = (): ToolError =>
    new ToolError(
      "too_large",
      `The document is larger than the limit of ${maxBytes} bytes (web.fetch.max_bytes). Look for a smaller version or a part of it.`,
    );
  const inspect = (head: Buffer): void => {
    const { kind, mediaType } = sniff(head, source);
    if (kind === "binary") throw unsupportedContent(mediaType, head.length < SNIFF_BYTES ? head.length : declaredBytes);
    if (declaredBytes && declaredBytes > maxBytes) throw tooLarge();
  };
  const { bytes, ending } = await readBody(response, { maxBytes, head: { bytes: SNIFF_BYTES, inspect } }, call.signal);
  if (ending === "over") throw tooLarge();
  if (ending === "cut" && bytes.length === 0) {
    throw new ToolError("network_error", `${url.host} broke off its answer before any content. Try again.`, {
      retryable: true,
    });
  }
  const page: Page = await extractor.read(bytes, { ...source, raw: mode === "raw" }, call.signal);
  if (ending === "cut")
    page.warnings.unshift({
      code: "truncated",
      message: `The download was cut off after ${bytes.length} bytes, so the document is incomplete.`,
    });
  return page;
}

/** The body of an HTTP error often says why. One that cannot be read must not hide the status. */
async function readErrorPage(call: Call, response: HttpResponse, url: URL): Promise<Page> {
  try {
    const { bytes } = await readBody(response, { maxBytes: MAX_ERROR_BYTES }, call.signal);
    const source = { url: url.href, contentType: headerOf(response, "content-type") };
    return await call.gateway.extractor.read(bytes, { ...source, format: "text" }, call.signal);
  } catch {
    call.signal.throwIfAborted();
    return EMPTY;
  }
}

/** A short body is read to its end, which keeps the connection for the next hop. */
function discardBody(response: HttpResponse): void {
  if (Number(headerOf(response, "content-length")) <= MAX_REDIRECT_BYTES) response.body.resume();
  else response.body.destroy();
}

/** The redirect loop. Each hop, however it was arrived at, is judged before its host is looked up. */
export async function download(call: Call, first: { url: URL; known?: boolean }, mode: FetchMode): Promise<Download> {
  const cookies = new CallCookies();
  const chain: URL[] = [];
  for (let next = first; chain.length <= MAX_REDIRECTS; ) {
    const hop = await admitHop(call, next);
    const { url } = hop;
    chain.push(url);
    const rawFile = rawFileOf(url);
    if (rawFile) {
      next = { url: rawFile };
      continue;
    }
    if (call.gateway.settings.fetch.respectRobots) await (await import("./robots.js")).obeyRobots(call, hop);
    const headers = { accept: mode === "raw" ? ACCEPT_HTML : ACCEPT_MARKDOWN, ...(await cookies.headersFor(url)) };
    const response = await sendHop(call, hop, { headers });
    const { status } = response;

    let target = locationOf(response);
    if (target !== undefined) {
      discardBody(response);
    } else if (status >= 300) {
      return {
        chain,
        status,
        retryAfter: headerOf(response, "retry-after"),
        page: await readErrorPage(call, response, url),
      };
    } else {
      const page = await readPage(call, response, url, mode);
      target = page.refresh;
      // A page that refreshes to itself is reloading, not moving.
      if (!target || withoutFragment(new URL(target)) === withoutFragment(url)) return { chain, status, page };
    }
    await cookies.keep(response, url);
    next = { url: nextUrl(target, url) };
  }
  throw tooManyRedirects();
}
