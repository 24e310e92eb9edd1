import { ToolError } from "../core/errors.js";
import type { Outbound } from "./policy.js";
import { type Redaction, redact } from "./redact.js";
import { percentDecode } from "./urls.js";

/** A redirect chooses its URL, and with some patterns each of many searches reads all of it, on the main thread. */
const MAX_SEARCHED_CHARS = 1_000_000;
/** One for each view of each part of the URL, which it takes even when nothing matches. */
const SEARCHES_A_PATTERN = 40;

/** The URL with its matches replaced, or undefined when one lies in the host or across the URL's parts. */
function redactUrl(url: URL, redactions: readonly Redaction[]): URL | undefined {
  let searchesLeft = MAX_SEARCHED_CHARS / url.href.length + SEARCHES_A_PATTERN * redactions.length;
  const countSearch = (): void => {
    if (--searchesLeft < 0)
      throw new ToolError("too_large", "The URL has too many matches to redact. Use another source.");
  };
  const clean = (text: string): string => redact(text, redactions, countSearch).text;
  const redacted = new URL(url);
  redacted.pathname = clean(url.pathname);
  const spaced = url.search.replaceAll("+", " ");
  redacted.search = clean(clean(spaced) === spaced ? url.search : clean(spaced));
  // The scripts of a rendered page can read the fragment.
  redacted.hash = clean(url.hash);
  const isClean = (text: string): boolean => percentDecode(clean(text)) === percentDecode(text);
  return isClean(url.host) && isClean(redacted.href) ? redacted : undefined;
}

/** What PRE_TOOL_CALL redactions leave to send, or undefined when it cannot be sent without a match. */
export function redactOutbound(to: Outbound, redactions: readonly Redaction[]): Outbound | undefined {
  if (to.kind === "query") return { ...to, query: redact(to.query, redactions).text };
  const url = redactUrl(to.url, redactions);
  // A request body cannot be safely rewritten.
  const isClean = !redactions.some(({ pattern }) => to.payload?.contains(pattern));
  return url && isClean ? { ...to, url } : undefined;
}
