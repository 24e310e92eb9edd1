import { randomUUID } from "node:crypto";
import { LEVELS, type Level } from "../core/labels.js";
import { sha256 } from "../core/sha256.js";
import type { AuditRow } from "./seal.js";
import type { AuditQuery, AuditRecord, Outcome, SessionRecord, Standing } from "./store.js";

/** Levels are stored as their rank, so that the database can take the maximum. */
export function levelAt(rank: unknown): Level {
  const level = LEVELS[Number(rank)];
  if (!level) throw new Error(`The store holds an unknown level (${String(rank)}).`);
  return level;
}

/** PostgreSQL refuses NUL, SQLite ends a text there, and neither has a form for a lone surrogate. */
export function storable<Value>(value: Value): Value | string {
  return typeof value === "string" ? value.toWellFormed().replaceAll("\0", "\ufffd") : value;
}

export function storableMarks(marks: Outcome["marks"] = new Map()): Map<string, string> {
  return new Map([...marks].map(([key, value]) => [storable(key), storable(value)]));
}

/** The columns that a record fills, exactly as they will be read back. */
export function rowOf(record: AuditRecord): Omit<AuditRow, "position"> {
  const { callId, time, session, verdict } = record;
  return { call_id: storable(callId), time, session: storable(session), verdict, record: JSON.stringify(record) };
}

/** The outcome with its page text as it will be read back, and the hash of that in its record, where a seal covers it. */
export function withKeptHash(outcome: Outcome): Outcome {
  if (outcome.kept === undefined) return outcome;
  const kept = storable(outcome.kept);
  return { ...outcome, kept, record: { ...outcome.record, keptHash: sha256(kept) } };
}

/** A record of something done to the log itself. No session has an empty id. */
export function eventRecord(tool: string, details: object): AuditRecord {
  const whose = { callId: randomUUID(), time: new Date().toISOString(), session: "" };
  const taints = { taintBefore: "PUBLIC", taintAfter: "PUBLIC" } as const;
  return { ...whose, tool, arguments: details, verdict: "allowed", hops: [], decisions: [], ...taints };
}

/** What a caller's turns are counted under. No session's id has a line break. */
export const turnsOfCaller = (caller: string): string => `caller\n${caller}`;

export interface SessionRow {
  id: string;
  level: number;
  reason: string | null;
  raised_at: string | null;
  raised_by: string | null;
  exposure: string | null;
  exposed_at: string | null;
  exposed_by: string | null;
  created_at: string;
  used_at: string;
}

export function sessionRecordOf(row: SessionRow): SessionRecord {
  return {
    id: row.id,
    level: levelAt(row.level),
    reason: row.reason ?? undefined,
    raisedAt: row.raised_at ?? undefined,
    raisedBy: row.raised_by ?? undefined,
    exposure: row.exposure ?? undefined,
    exposedAt: row.exposed_at ?? undefined,
    exposedBy: row.exposed_by ?? undefined,
    createdAt: row.created_at,
    usedAt: row.used_at,
  };
}

export interface CallerRow {
  caller: string | null;
}

export type StandingRow = Pick<SessionRow, "level" | "exposure">;

export function standingOf({ level, exposure }: StandingRow): Standing {
  return exposure === null ? { taint: levelAt(level) } : { taint: levelAt(level), exposure };
}

/** The sessions that may be dropped. Any other would come back PUBLIC and unexposed when its id was next used. */
export const FORGETTABLE = "level = 0 AND exposure IS NULL";

/** A LIKE pattern that matches at least what the glob does. A backslash escapes in PostgreSQL and not in SQLite. */
const likeOf = (glob: string): string => glob.replaceAll("\\", "_").replaceAll("*", "%");

/** The tests of an audit query, each wanting one bound value after it. */
export function auditFilters(query: AuditQuery): [test: string, value: string | number][] {
  const filters: [string, string | number | undefined][] = [
    ["position >", query.after ?? 0],
    ["session =", query.session],
    ["session LIKE", query.sessionLike && likeOf(query.sessionLike)],
    ["record LIKE", query.callerLike && likeOf(`*"caller":${JSON.stringify(query.callerLike)}*`)],
    ["verdict =", query.verdict],
    ["time >=", query.since],
    ["time <", query.until],
  ];
  return filters.filter((filter): filter is [string, string | number] => filter[1] !== undefined);
}

export function newerStore(found: number, known: number): Error {
  return new Error(
    `it was written by a newer release (format ${found}; this one reads up to ${known}). Upgrade triggerfish-web`,
  );
}

export function closedStore(): Error {
  return new Error("the store is closed");
}
