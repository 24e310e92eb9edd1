import type { Secrets } from "../policy/secrets.js";
import type { Hop } from "../store/store.js";
import { clip } from "../text.js";

export const MAX_TEXT_CHARS = 20_000;
export const MAX_ENTRIES = 32;
const MAX_DEPTH = 3;
const WHOLE_HOPS = 24;
const LATER_HOP_CHARS = 300;

/** Arguments as the audit log can hold them, however malformed: JSON, bounded, and free of secrets. */
export function recordable(value: unknown, secrets: Secrets, isSearch = false, depth = 0): unknown {
  // Scrubbing sees well past the cut, so that it cannot leave the first half of a secret.
  if (typeof value === "string") {
    const scrubbed = secrets.scrub(value.slice(0, 2 * MAX_TEXT_CHARS));
    // A query is sent as written, so no part of it may hide from the log by looking like a login.
    return clip(isSearch ? scrubbed : withoutLogin(scrubbed), depth > 1 ? 200 : MAX_TEXT_CHARS);
  }
  if (value === null || value === undefined || typeof value === "boolean") return value;
  if (typeof value === "number") return secrets.occurIn(String(value)) ? "[SECRET]" : value;
  if (typeof value !== "object" || depth >= MAX_DEPTH) return `[${typeof value}]`;
  const inner = (item: unknown): unknown => recordable(item, secrets, isSearch, depth + 1);
  const leftOut = ({ length }: unknown[]): string[] => (length > MAX_ENTRIES ? [`[${length - MAX_ENTRIES} more]`] : []);
  try {
    if (Array.isArray(value)) return [...value.slice(0, MAX_ENTRIES).map(inner), ...leftOut(value)];
    const entries = Object.entries(value);
    const kept = entries
      .slice(0, MAX_ENTRIES)
      .map(([name, item]) => [recordable(name, secrets, isSearch, MAX_DEPTH), inner(item)]);
    return Object.fromEntries([...kept, ...leftOut(entries).map((mark) => [mark, null])]);
  } catch {
    return "[unreadable]";
  }
}

/** A rendered page adds hundreds of hops whose URLs it chooses, so the later ones are cut short. */
export function recordableHops(hops: readonly Hop[], secrets: Secrets): Hop[] {
  return hops.map((hop, index) => {
    const url = secrets.scrub(hop.url);
    return { ...hop, url: index < WHOLE_HOPS ? url : clip(url, LATER_HOP_CHARS) };
  });
}

/** A password typed into a URL is not one of ours, and still has no place in a log. */
function withoutLogin(text: string): string {
  return text.replace(/(?<=:\/\/)[^/?#\s"]{1,2000}@/g, "[LOGIN]@");
}
