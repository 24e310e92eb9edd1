// The seals of the audit log. What they cover and how they are spelt is part of store format 3, and never changes.
//
// Each finished record's seal covers its row and the seal before it, so the records form a chain. The head, which is
// sealed too, says where the chain ends and how long it is. Where pruning takes records out, the next one gets a bridge.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";

/** `POSITION:TAG`, which names one sealed record. */
export type Link = string;

export interface Head {
  /** Random, so that nothing sealed for another store fits this one. */
  readonly log: string;
  /** When sealing began, and the last position before it did. */
  readonly since: string;
  readonly from: number;
  /** The latest time among the records up to `from`. No record can pass for one of them and be dated later. */
  readonly latest: string;
  readonly last: Link;
  /** How many sealed records there are, and how many have been pruned. */
  readonly count: number;
  readonly pruned: number;
}

/** What a log holds when a chain is to begin after it. */
export interface Earlier extends Pick<Head, "from" | "latest"> {
  readonly seals: number;
}

/** Selects all of `Earlier` but `from`. */
export const EARLIER = "coalesce(max(time), '') AS latest, CAST(count(seal) AS integer) AS seals";

/** Both are null in a store that has never been written with a key. */
export interface StoredHead {
  readonly key_id: string | null;
  readonly head: string | null;
}

/** Every column that a filter or a reader uses. Only PostgreSQL keeps the taints beside the record. */
export interface AuditRow {
  readonly position: number;
  readonly call_id: string;
  readonly time: string;
  readonly session: string;
  readonly verdict: string;
  readonly record: string;
  readonly taint_before?: number;
  readonly taint_after?: number | null;
}

export const positionOf = (link: Link): number => Number.parseInt(link, 10);

/** What the first sealed record follows. */
export const originOf = ({ from, log }: Pick<Head, "from" | "log">): Link => `${from}:${log}`;

/** The key does not fit the store. It has no `code`, which a failed call would show in place of the message. */
export class SealError extends Error {}

export const lacksKey = (): SealError =>
  new SealError("its audit log is sealed, and web.audit.key is not set. Set it to the key that sealed the log");

const otherKey = (): SealError =>
  new SealError('its audit log is sealed with another key than web.audit.key. To change the key, run "audit reseal"');

const damagedHead = (fate: string): SealError =>
  new SealError(`the seal on its audit log's end has been ${fate}. To begin a new chain, run "audit reseal"`);

function isSame(expected: string, found: string | undefined): boolean {
  const [ours, theirs] = [Buffer.from(expected), Buffer.from(found ?? "")];
  return ours.length === theirs.length && timingSafeEqual(ours, theirs);
}

export class Sealer {
  /** Tells a wrong key from a forgery. It gives away no more of the key than any seal does. */
  readonly keyId: string;
  /** Set once a head is known to be on disk. Its absence is then no reason to begin a new chain. */
  expectsHead = false;
  readonly #key: string;
  /** The head that was last read or written. Finding it again needs no check. */
  #known: { text: string; head: Head } | undefined;

  constructor(key: string) {
    this.#key = key;
    this.keyId = this.#tag("key");
  }

  newHead({ from, latest }: Earlier): Head {
    const [log, since] = [randomBytes(16).toString("hex"), new Date().toISOString()];
    return { log, since, from, latest, last: originOf({ from, log }), count: 0, pruned: 0 };
  }

  /** For a log that has no head. If it has seals it had one, and a new chain would cover up what was done to them. */
  firstHead(earlier: Earlier): Head {
    if (earlier.seals > 0) throw damagedHead("removed");
    return this.newHead(earlier);
  }

  /** Undefined if sealing has not begun. Throws unless this key made the head. */
  readHead({ key_id: keyId, head }: StoredHead): Head | undefined {
    if (keyId === null && head === null && !this.expectsHead) return undefined;
    if (keyId === null || head === null) throw damagedHead("removed");
    if (keyId !== this.keyId) throw otherKey();
    if (head === this.#known?.text) return this.#known.head;
    const [, tag, json = ""] = /^(\w+) (.*)$/s.exec(head) ?? [];
    if (!isSame(this.#tag("head", json), tag)) throw damagedHead("changed");
    this.#known = { text: head, head: JSON.parse(json) };
    return this.#known.head;
  }

  writeHead(head: Head): string {
    const json = JSON.stringify(head);
    this.#known = { text: `${this.#tag("head", json)} ${json}`, head };
    return this.#known.text;
  }

  /** The row's seal, and the head once the row is added. */
  extend(head: Head, row: AuditRow): { seal: string; head: Head } {
    if (!(row.position > positionOf(head.last))) throw new SealError("its audit log's positions have been set back");
    const tag = this.#tagOf(head, head.last, row);
    return { seal: `${head.last} ${tag}`, head: { ...head, last: `${row.position}:${tag}`, count: head.count + 1 } };
  }

  /** The row's own link and the one that it was sealed after, or undefined if the seal does not fit the row. */
  linksOf(head: Head, row: AuditRow, seal: string): { link: Link; previous: Link } | undefined {
    const [, previous = "", tag] = /^(\S+) (\w+)(?: \w+)?$/.exec(seal) ?? [];
    return isSame(this.#tagOf(head, previous, row), tag) ? { link: `${row.position}:${tag}`, previous } : undefined;
  }

  /** The seal, saying also that all between `survivor` and its record was pruned. */
  bridged({ log }: Head, seal: string, survivor: Link): string {
    const own = seal.split(" ", 2).join(" ");
    return `${own} ${this.#tag("bridge", log, survivor, own)}`;
  }

  isBridged(head: Head, seal: string, survivor: Link): boolean {
    return isSame(this.bridged(head, seal, survivor), seal);
  }

  #tagOf({ log }: Head, previous: Link, row: AuditRow): string {
    const columns = [row.position, row.call_id, row.time, row.session, row.verdict, row.taint_before, row.taint_after];
    return this.#tag("record", log, previous, ...columns, row.record);
  }

  /** 128 bits of HMAC-SHA-256. JSON keeps the parts apart, and the first says what kind of thing is sealed. */
  #tag(...parts: unknown[]): string {
    return createHmac("sha256", this.#key).update(JSON.stringify(parts)).digest("hex").slice(0, 32);
  }
}

/** The head that a writer goes on from, if there is one. Throws if this writer may not add to the log. */
export function headFor(sealer: Sealer | undefined, stored: StoredHead): Head | undefined {
  if (!sealer && stored.key_id !== null) throw lacksKey();
  return sealer?.readHead(stored);
}
