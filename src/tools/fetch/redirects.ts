import { isUtf8 } from "node:buffer";
import type { CookieJar } from "tough-cookie";
import { ToolError } from "../../core/errors.js";
import { type HttpResponse, headerOf } from "../../net/exchange.js";
import { faultOf } from "../web-url.js";

export const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const GITHUB_FILE = /^https?:\/\/(?:www\.)?github\.com\/([^/]+\/[^/]+)\/blob\/([^?#]+\/[^?#]+)[^#]*(.*)$/;

/** Where a redirect or a meta refresh leads. It keeps the fragment unless it has its own (RFC 9110, 10.2.2). */
export function nextUrl(reference: string, from: URL): URL {
  const url = URL.parse(reference, from.href) ?? undefined;
  const fault = url ? faultOf(url) : "is not valid";
  if (!url || fault) {
    const message = `${from.host} redirects to a URL that ${fault}, so it is not followed. Use another source.`;
    throw new ToolError(url ? "address_blocked" : "http_error", message, { rule: url && "web-urls-only" });
  }
  url.hash ||= from.hash;
  return url;
}

/** A header's bytes arrive read as Latin-1, where browsers read a URL as UTF-8. */
export function asUtf8(latin1: string): string {
  const bytes = Buffer.from(latin1, "latin1");
  return isUtf8(bytes) ? bytes.toString() : latin1;
}

export function locationOf(response: HttpResponse): string | undefined {
  const location = REDIRECT_STATUSES.includes(response.status) ? headerOf(response, "location") : undefined;
  return location && asUtf8(location);
}

/** For a github.com page that shows a file, the address of the file itself. The page needs scripts to show it. */
export function rawFileOf(url: URL): URL | undefined {
  const [, repository, file, fragment] = GITHUB_FILE.exec(url.href) ?? [];
  return repository ? new URL(`https://raw.githubusercontent.com/${repository}/${file}${fragment}`) : undefined;
}

export function tooManyRedirects(): ToolError {
  return new ToolError(
    "too_many_redirects",
    `The URL redirected more than ${MAX_REDIRECTS} times. Use another source.`,
  );
}

/** Cookies that last for one call, since some sites set one on a redirect and loop until it comes back. */
export class CallCookies {
  #jar: CookieJar | undefined;

  async keep(response: HttpResponse, url: URL): Promise<void> {
    for (const cookie of [response.headers["set-cookie"] ?? []].flat()) {
      this.#jar ??= new (await import("tough-cookie")).CookieJar();
      await this.#jar.setCookie(cookie, url.href, { ignoreError: true });
    }
  }

  async headersFor(url: URL): Promise<Record<string, string>> {
    const cookie = await this.#jar?.getCookieString(url.href);
    return cookie ? { cookie } : {};
  }
}
