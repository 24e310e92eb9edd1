import { randomUUID } from "node:crypto";
import { clip } from "../core/text.js";
import type { Secrets } from "../policy/secrets.js";
import type { AuditRecord, Decision, Hop } from "../store/store.js";

export const MAX_TEXT_CHARS = 20_000;
export const MAX_ENTRIES = 32;
const MAX_DEPTH = 3;
/** The first items of a list that is an argument are kept whole up to this length. */
export const LIST_ITEMS = { count: 8, chars: 2_000 };
const DEEP_TEXT_CHARS = 200;
/** Room for a secret of which every character is escaped, as in `&#x0041;`. */
const CHARS_AN_ESCAPE = 8;
const WHOLE_HOPS = 24;
const LATER_HOP_CHARS = 300;

/** A record with no hops or decisions yet. `args` must come from `recordable`. */
export function newRecord(session: string, tool: string, args: unknown, verdict: AuditRecord["verdict"]): AuditRecord {
  const [callId, time] = [randomUUID(), new Date().toISOString()];
  return { callId, time, session, tool, arguments: args, verdict, hops: [], decisions: [] };
}

/** What a call has done so far, for its audit record. Entries are added and never removed, so pages can share it. */
export class CallLog {
  /** What the session is to remember, however the call ends. */
  readonly marks = new Map<string, string>();
  readonly #hops: Hop[] = [];
  readonly #decisions = new Map<string, Decision>();

  hop(hop: Hop, { before }: { before?: Hop } = {}): Hop {
    this.#hops.splice(before ? this.#hops.indexOf(before) : this.#hops.length, 0, hop);
    return hop;
  }

  /** A rule that matches on several hops is listed once. */
  decision(decision: Decision): void {
    this.#decisions.set(JSON.stringify(decision), decision);
  }

  /** A rendered page adds hundreds of hops whose URLs it chooses, so the later ones are cut short. */
  entries(secrets: Secrets): Pick<AuditRecord, "hops" | "decisions"> {
    const hops = this.#hops.map((hop, index) => {
      const url = secrets.scrub(hop.url);
      return { ...hop, url: index < WHOLE_HOPS ? url : clip(url, LATER_HOP_CHARS) };
    });
    return { hops, decisions: [...this.#decisions.values()] };
  }
}

/** Arguments as the audit log can hold them, however malformed: JSON, bounded, and free of secrets. */
export function recordable(
  value: unknown,
  secrets: Secrets,
  keepsLogins = false,
  depth = 0,
  maxChars = depth > 1 ? DEEP_TEXT_CHARS : MAX_TEXT_CHARS,
): unknown {
  if (typeof value === "string") return recordableText(value, secrets, keepsLogins, maxChars);
  if (value === null || value === undefined || typeof value === "boolean") return value;
  if (typeof value === "number") return secrets.occurIn(String(value)) ? "[SECRET]" : value;
  if (value instanceof Date) return value.toJSON();
  if (typeof value !== "object" || depth >= MAX_DEPTH) return `[${typeof value}]`;
  const inner = (item: unknown, index = LIST_ITEMS.count): unknown =>
    recordable(
      item,
      secrets,
      keepsLogins,
      depth + 1,
      depth === 1 && index < LIST_ITEMS.count ? LIST_ITEMS.chars : undefined,
    );
  const leftOut = ({ length }: unknown[]): string[] => (length > MAX_ENTRIES ? [`[${length - MAX_ENTRIES} more]`] : []);
  try {
    if (Array.isArray(value)) return [...value.slice(0, MAX_ENTRIES).map(inner), ...leftOut(value)];
    const entries = Object.entries(value);
    const kept = entries
      .slice(0, MAX_ENTRIES)
      .map(([name, item]) => [recordable(name, secrets, keepsLogins, MAX_DEPTH), inner(item)]);
    return Object.fromEntries([...kept, ...leftOut(entries).map((mark) => [mark, null])]);
  } catch {
    return "[unreadable]";
  }
}

/** More than the kept length is looked at, so that cutting cannot leave the first half of a secret. */
function recordableText(text: string, secrets: Secrets, keepsLogins: boolean, maxChars: number): string {
  const masked = (part: string): string => (keepsLogins ? part : withoutLogin(part));
  const head = text.slice(0, 2 * MAX_TEXT_CHARS);
  // Scrubbing is slow, and arguments may hold many long texts. Only masking can bring a far part into what is kept.
  const reach = maxChars + CHARS_AN_ESCAPE * Math.max(0, ...secrets.skeletons.map(({ length }) => length));
  const isClean = masked(head) === head && !secrets.occurIn(head.slice(0, reach));
  return clip(isClean ? head : masked(secrets.scrub(head)), maxChars);
}

/** A password that the model typed into a URL is no configured secret, but it still has no place in a log. */
function withoutLogin(text: string): string {
  return text.replace(/(?<=:\/\/)[^/?#\s"]{1,2000}@/g, "[LOGIN]@");
}
