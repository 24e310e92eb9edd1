import type { Policy } from "../policy/decide.js";

/**
 * The fragment, with its `#`, if it chooses a page of an application (`#/guide`, `#!guide`, `#page=2`) rather than a
 * section. No other fragment reaches the browser. Under `known_urls_only` none does: the model may write any fragment,
 * and a script could send it on.
 */
export function routeOf({ hash }: URL, { knownUrlsOnly }: Policy): string {
  return !knownUrlsOnly && /^#(?!:~:).*[/!=]/.test(hash) ? hash : "";
}
