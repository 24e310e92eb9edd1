import type { ErrorCode } from "../core/errors.js";
import type { Level } from "../core/labels.js";
import type { Ledger } from "./ledger.js";

export interface Taint {
  level: Level;
  /** What raised the session to this level. A PUBLIC session has none. */
  reason?: string;
}

/** What a session's calls are judged by. */
export interface Standing {
  taint: Level;
  /** What first gave the session untrusted text. Absent until something has. */
  exposure?: string;
}

export interface SessionRecord extends Taint {
  id: string;
  createdAt: string;
  usedAt: string;
  /** When, and by which call, the session reached its level. */
  raisedAt?: string;
  raisedBy?: string;
  /** What first gave the session untrusted text, when, and in which call. The call is unknown if its record was pruned. */
  exposure?: string;
  exposedAt?: string;
  exposedBy?: string;
}

/** A page that a session was really shown. */
export interface Source {
  /** After redirects. */
  url: string;
  title: string;
  /** When it was last read, in ISO 8601. */
  time: string;
  classification: Level;
}

export interface Hop {
  url: string;
  /** Set when it is not GET, which only a rendered page asks for. */
  method?: string;
  addresses?: string[];
  status?: number;
  /** The answer came from the session's snapshot, and nothing was sent. */
  cached?: true;
  /** The rule that refused this hop. */
  refusedBy?: string;
}

/** What a rule or hook did or, in report mode, would have done. */
export interface Decision {
  rule: string;
  line?: number;
  hook: string;
  action: string;
  enforced: boolean;
  approved?: boolean;
  /** The yes was given earlier in the session, so nobody was asked. */
  remembered?: true;
}

/** A call stays "pending" while it runs, and for good if its process died. */
export const VERDICTS = ["allowed", "blocked", "failed", "pending"] as const;

/** Who asked, through what, and under which policy. */
export interface Provenance {
  /** A token's name, `oidc:SUBJECT`, or the name that a library host gave. */
  caller?: string;
  /** The address is the socket's. The name and `X-Forwarded-For` are as the request gave them, unchecked. */
  client?: { address?: string; forwardedFor?: string; name?: string };
  /** The process that made the record. */
  replica?: string;
  /** Of the config and the files that it names, less their secrets. */
  policyHash?: string;
}

/** A page that a call read. */
export interface PageSeen {
  /** After redirects. */
  url: string;
  /** SHA-256, in hex, of the whole document before redaction, whichever part of it was returned. */
  contentHash: string;
}

export interface AuditRecord extends Provenance {
  callId: string;
  /** When the call began, in ISO 8601. */
  time: string;
  session: string;
  tool: string;
  arguments: unknown;
  verdict: (typeof VERDICTS)[number];
  hops: Hop[];
  decisions: Decision[];
  code?: ErrorCode;
  rule?: string;
  classification?: Level;
  /** Set if the call returned untrusted text. */
  untrusted?: true;
  /** The store fills these two in, within the transaction that reads or raises the taint. */
  taintBefore?: Level;
  taintAfter?: Level;
  /** SHA-256 of the text returned, in hex. */
  textHash?: string;
  pages?: PageSeen[];
  /** SHA-256, in hex, of the page text that is kept with the record. The store fills it in. */
  keptHash?: string;
  durationMs?: number;
}

export interface Outcome {
  /** It takes the place of the pending record with the same `callId`, if there is one. */
  record: AuditRecord;
  /** Raises the session's taint, if that is lower. */
  raise?: Required<Taint>;
  /** Exposes the session for good, with this reason unless it has one already. */
  expose?: string;
  sources?: readonly Source[];
  /** Small facts to remember for the session, under keys that are hashes. */
  marks?: ReadonlyMap<string, string>;
  /** Page text to keep for as long as the record. A store in memory, which no command can read, keeps none. */
  kept?: string;
}

export interface AuditQuery {
  session?: string;
  /** Globs. These two only narrow the search: the answer may also have records that do not match them. */
  sessionLike?: string;
  callerLike?: string;
  verdict?: AuditRecord["verdict"];
  /** ISO 8601 in UTC; `since` is inclusive and `until` is not. */
  since?: string;
  until?: string;
  /** Only records written after the one with this position. */
  after?: number;
  limit: number;
}

export interface AuditEntry {
  /** A reader that goes on from the last position it saw misses nothing. */
  position: number;
  record: AuditRecord;
  /** Set if page text is kept with it. */
  keptBytes?: number;
}

export interface Allowance {
  key: string;
  count: number;
  windowMs: number;
  /** Set to count the turns of all this caller's sessions together. */
  caller?: string;
}

export interface AuditSettings {
  /** With it, each finished record is sealed. */
  readonly key: string | undefined;
  readonly keepPages: boolean;
}

/** Each method is atomic and durable, and safe among processes. A session that is written to comes into being. */
export interface Store {
  readonly ledger: Ledger;
  createSession(id: string): Promise<void>;
  /**
   * Gives the session this caller, which is opaque JSON, unless it has one other than `replacing`, and returns the one
   * that it has. With no caller it only reads. The caller is kept for as long as the session is.
   */
  bindCaller(sessionId: string, caller: string | undefined, replacing?: string): Promise<string | undefined>;
  session(id: string): Promise<SessionRecord | undefined>;
  /** In order of id, starting after `afterId`. */
  sessions(afterId: string, limit: number): Promise<SessionRecord[]>;
  /** Records the intent, and returns the standing by which the call is judged. */
  begin(record: AuditRecord): Promise<Standing>;
  /** Records the outcome, and returns the session's standing after it. */
  commit(outcome: Outcome): Promise<Standing>;
  marks(session: string, keys: readonly string[]): Promise<Map<string, string>>;
  /** Oldest first. */
  sources(session: string): Promise<Source[]>;
  /** Uses up one of `count` turns in a sliding window. Returns 0, or the milliseconds until a turn is free. */
  take(session: string, allowance: Allowance): Promise<number>;
  /** No record will ever appear at or below this position that is not there already. */
  lastPosition(): Promise<number>;
  audit(query: AuditQuery): Promise<AuditEntry[]>;
  /**
   * Removes what is older than `before`, except tainted or exposed sessions, and returns the number of records. With a
   * key it adds a record of itself, and refuses a log that does not verify.
   */
  prune(before: string): Promise<number>;
  /** Rejects unless the store can do all that a call asks of it. It leaves only a spent turn, which pruning removes. */
  probe(): Promise<void>;
  close(): Promise<void>;
}
