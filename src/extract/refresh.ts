import { webLink } from "./urls.js";

/** A refresh after longer than this is a page that reloads, or one that is meant to be read first. */
const MAX_REFRESH_SECONDS = 5;
/** A page that only says where it has moved may take longer. */
const MAX_NOTICE_SECONDS = 30;

/** A page with less text than this has nothing to read but its notice. */
export const NOTICE_CHARS = 200;

interface Refreshing {
  readonly pageUrl: string | undefined;
  /** What a relative target is resolved against. */
  readonly base: string | undefined;
  readonly isEmpty: boolean;
}

/** Where a `Refresh` header or a meta refresh, such as `0; url=/next`, leads. A page that only reloads leads nowhere. */
export function refreshTarget(value: string | undefined, { pageUrl, base, isEmpty }: Refreshing): string | undefined {
  const [, seconds = "", written] = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?(.*)/is.exec(value ?? "") ?? [];
  if (!written || !(Number.parseFloat(seconds) <= (isEmpty ? MAX_NOTICE_SECONDS : MAX_REFRESH_SECONDS)))
    return undefined;
  const quote = /^["']/.exec(written)?.[0];
  const target = webLink(quote ? written.split(quote)[1] : written, base);
  return target?.split("#")[0] === pageUrl?.split("#")[0] ? undefined : target;
}
