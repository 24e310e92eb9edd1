import type { Policy } from "../../policy/policy.js";
import type { FetchMode } from "./types.js";

/**
 * In rendered mode, the fragment with its `#`, if it chooses a page of an application (`#/guide`, `#!guide`, `#page=2`)
 * rather than a section. No other fragment reaches the browser. Under `known_urls_only` none does: the model may write
 * any fragment, and a script could send it on.
 */
export function routeOf({ hash }: URL, mode: FetchMode, { knownUrlsOnly }: Policy): string {
  return mode === "rendered" && !knownUrlsOnly && /^#(?!:~:).*[/!=]/.test(hash) ? hash : "";
}
