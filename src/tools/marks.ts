import { createHash } from "node:crypto";
import { withoutFragment } from "../policy/urls.js";

// What a session remembers is kept under hashes, so that the store holds no search results.

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** The session may fetch this URL under `known_urls_only`. Only the fragment, which is never sent, may differ. */
export function knownMark(url: URL): string {
  return digest(`known ${withoutFragment(url)}`);
}

/** Holds the digest of the content that the session was last shown for this URL and mode. */
export function versionMark(url: URL, mode: string): string {
  return digest(`version ${mode} ${withoutFragment(url)}`);
}
