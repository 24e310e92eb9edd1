import { isAbsolute } from "node:path";
import { expandPath } from "./files.js";
import { isReference, referenceTo, resolveReference, splitHeader } from "./references.js";

type Anchor = (value: string, folder: string) => string | Promise<string>;

function anchorReference(value: string, folder: string): string {
  const file = referenceTo("file", value);
  return file ? `file:${expandPath(file, folder)}` : value;
}

function anchorHeader(value: string, folder: string): string {
  const [prefix, rest] = splitHeader(value);
  return prefix + anchorReference(rest, folder);
}

/** Without a slash it is `auto`, or a program on the PATH. */
function anchorBrowser(value: string, folder: string): string {
  return /[/\\]/.test(value) ? expandPath(value, folder) : value;
}

/** A variable or a file may hold a relative path too. A URL that it holds may be secret, and stays behind the reference. */
async function anchorStore(value: string, folder: string): Promise<string> {
  // Asking the keychain can prompt the user, so it is asked only once, when the tools start.
  if (referenceTo("secret", value)) return value;
  // A reference that cannot be read is reported, with its line, when the tools start.
  const location = await resolveReference(value, folder).catch(() => undefined);
  const isKept = !location || /^\w+:\/\//.test(location) || (isReference(value) && isAbsolute(location));
  return isKept ? anchorReference(value, folder) : expandPath(location, folder);
}

/** Every key under `web` that can name a file. */
const ANCHORS: Record<string, Anchor> = {
  store: anchorStore,
  "search.api_key": anchorReference,
  "search.fallback.api_key": anchorReference,
  "fetch.proxy": anchorReference,
  "fetch.browser": anchorBrowser,
  "domains.headers.headers.*": anchorHeader,
  "domains.denylist_files": expandPath,
  "approver.token": anchorReference,
  "ask.api_key": anchorReference,
  "audit.key": anchorReference,
  "server.tokens.token": anchorReference,
};

/** Each map and key that `keys` lead to, through lists and in any letter case. */
function* slotsAt(value: unknown, keys: readonly string[]): Generator<[Record<string, unknown>, string]> {
  const [wanted, ...deeper] = keys;
  for (const map of [value].flat().filter((item) => typeof item === "object" && item !== null)) {
    for (const [key, child] of Object.entries(map)) {
      if (wanted !== "*" && key.toLowerCase() !== wanted) continue;
      if (deeper.length > 0) yield* slotsAt(child, deeper);
      else yield [map as Record<string, unknown>, key];
    }
  }
}

/**
 * Makes the paths of a valid config absolute, in place. A copy of the config does not know its file, and would start
 * them at the working directory: it would open an empty store there, in which every session is PUBLIC.
 */
export async function anchorPaths(config: object, folder: string): Promise<void> {
  for (const [keys, anchor] of Object.entries(ANCHORS)) {
    for (const [map, key] of slotsAt(config, ["web", ...keys.split(".")])) {
      const value = map[key];
      const anchored = (item: unknown): unknown => (typeof item === "string" ? anchor(item.trim(), folder) : item);
      // A list stays the same object, by which the lines of its entries are known.
      if (Array.isArray(value)) Object.assign(value, await Promise.all(value.map(anchored)));
      else map[key] = await anchored(value);
    }
  }
}
