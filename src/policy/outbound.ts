import type { Outbound } from "./policy.js";
import { type Redaction, redact } from "./redact.js";
import { percentDecode } from "./urls.js";

/** The URL with its matches replaced, or undefined when one lies in the host or across the URL's parts. */
function redactUrl(url: URL, redactions: readonly Redaction[]): URL | undefined {
  const clean = (text: string): string => redact(text, redactions).text;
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
  const { payload = "" } = to;
  // A request body cannot be safely rewritten.
  const isClean = [payload, payload.replaceAll("+", " ")].every((text) => redact(text, redactions).text === text);
  return url && isClean ? { ...to, url } : undefined;
}
