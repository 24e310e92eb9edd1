import type { HttpResponse } from "../net/exchange.js";
import { withoutFragment } from "../policy/urls.js";
import { admitHop } from "./admit.js";
import type { Call } from "./call.js";
import type { FetchMode } from "./definitions.js";
import { sendHop } from "./hop.js";
import { discardBody, type Page, readHttpError, readPage, receive } from "./receive.js";
import { CallCookies, locationOf, MAX_REDIRECTS, nextUrl, rawFileOf, tooManyRedirects } from "./redirects.js";

const ACCEPT_HTML = "text/html, application/xhtml+xml;q=0.9, */*;q=0.8";
const ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8";

export interface Download {
  /** Every URL that was admitted on the way, in order. The last is where the page came from. */
  readonly chain: readonly URL[];
  /** What else a rendered page loaded that may have become its text. */
  readonly parts?: readonly URL[];
  readonly status: number;
  readonly retryAfter?: string;
  readonly page: Page;
}

export interface Answered {
  readonly url: URL;
  readonly response: HttpResponse;
}

/** The redirect loop. Each hop, however it was arrived at, is judged before its host is looked up. */
export async function download(call: Call, first: { url: URL; known?: boolean }, mode: FetchMode): Promise<Download> {
  const cookies = new CallCookies();
  const chain: URL[] = [];
  const redirects: Answered[] = [];
  const accept = mode === "readability" ? ACCEPT_MARKDOWN : ACCEPT_HTML;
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
    const response = await sendHop(call, hop, { headers: { accept, ...(await cookies.headersFor(url)) } });
    const { status } = response;
    // A GitHub page is never asked, so it has not yet given the file its level.
    const previous = chain.at(-2);
    if (previous && rawFileOf(previous)) call.hasRead(previous);

    let target = locationOf(response);
    if (target !== undefined) {
      discardBody(response);
    } else if (status >= 300) {
      return { chain, ...(await readHttpError(call, response, url)) };
    } else {
      const received = await receive(call, response, url);
      if (mode === "rendered" && received.isHtml) {
        const { renderPage } = await import("../render/page.js");
        return renderPage(call, { chain, redirects, document: { url, response, received } });
      }
      const page = await readPage(call, received, { raw: mode === "raw" });
      target = page.refresh;
      // A page that refreshes to itself is reloading, not moving.
      if (!target || withoutFragment(new URL(target)) === withoutFragment(url)) return { chain, status, page };
    }
    redirects.push({ url, response });
    await cookies.keep(response, url);
    next = { url: nextUrl(target, url) };
  }
  throw tooManyRedirects();
}
