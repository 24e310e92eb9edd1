import { invalid } from "./arguments.js";

export const MAX_URL_CHARS = 16_384;

/** Why a URL is never fetched, whether the model or a redirect chose it. */
export function faultOf(url: URL): string | undefined {
  if (url.protocol !== "http:" && url.protocol !== "https:") return "is not http or https";
  if (url.username || url.password) return "holds a user name or password";
  return url.href.length > MAX_URL_CHARS ? "is too long" : undefined;
}

/** Takes a URL as people and models type it: in brackets or quotes, with stray spaces, or with no scheme. */
export function parseUrl(typed: string): URL {
  const bare = typed
    .trim()
    .replace(/^[<"'`](.*)[>"'`]$/s, "$1")
    .trim()
    .replace(/^(https?)\s*:\s*\/\/\s*/i, "$1://");
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(bare);
  const address = hasScheme ? bare : `https://${bare.replace(/^\/\//, "")}`;
  // Not URL.canParse: once Node 20 has optimised it, it refuses hosts such as bücher.example.
  const url = URL.parse(address);
  if (!url || /^(?:[.~]|\/(?!\/))/.test(bare)) {
    throw invalid("url is not a web address. Give one like https://example.org/page, or use web_search to find it.");
  }
  const fault = faultOf(url);
  if (fault) throw invalid(`The URL ${fault}, so it is not fetched. Give one like https://example.org/page.`);
  return url;
}
