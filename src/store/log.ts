import { setTimeout as sleep } from "node:timers/promises";
import { type DomainPattern, hostOf } from "../policy/domains.js";
import { matchesGlob } from "../policy/glob.js";
import type { AuditEntry, AuditQuery, AuditRecord, SessionRecord, Store } from "./store.js";

const BATCH = 500;
const POLL_MS = 250;

export interface LogFilter extends Omit<AuditQuery, "limit" | "sessionLike" | "callerLike"> {
  /** Globs, for the session's id and the caller's name. */
  sessions?: string;
  caller?: string;
  /** Any hop of the call went to, or was refused for, a matching host. */
  domain?: DomainPattern;
  /** Keep waiting for new records. A call then shows once, when it ends. */
  follow?: boolean;
}

function touches(record: AuditRecord, domain: DomainPattern): boolean {
  return record.hops.some((hop) => {
    const url = URL.parse(hop.url);
    return url !== null && domain.matches(hostOf(url));
  });
}

function matches(record: AuditRecord, { domain, sessions, caller, follow, verdict }: LogFilter): boolean {
  if (follow && record.verdict === "pending" && verdict !== "pending") return false;
  if (sessions !== undefined && !matchesGlob(sessions, record.session)) return false;
  if (caller !== undefined && !(record.caller !== undefined && matchesGlob(caller, record.caller))) return false;
  return !domain || touches(record, domain);
}

function queryOf({ session, sessions, caller, verdict, since, until }: LogFilter): Omit<AuditQuery, "limit"> {
  // Only an exact name can be looked up in the index.
  const whose = sessions?.includes("*") ? { session, sessionLike: sessions } : { session: session ?? sessions };
  return { ...whose, callerLike: caller, verdict, since, until };
}

/**
 * The matching records in the order of their positions, a batch at a time so that memory stays bounded. A call's outcome
 * takes a new position, so a reader that goes on from its last one also gets the calls that were running then.
 */
export async function* readEntries(store: Store, filter: LogFilter): AsyncGenerator<AuditEntry[]> {
  const { follow } = filter;
  for (let after = filter.after ?? 0; ; ) {
    const settled = follow ? await store.lastPosition() : 0;
    const entries = await store.audit({ ...queryOf(filter), after, limit: BATCH });
    after = entries.at(-1)?.position ?? after;
    yield entries.filter(({ record }) => matches(record, filter));
    if (entries.length === BATCH) continue;
    if (!follow) return;
    // Skip to the end, or each poll would go again through all the records since the last match.
    after = Math.max(after, settled);
    await sleep(POLL_MS);
  }
}

/** As `readEntries`, without the positions. */
export async function* readLog(store: Store, filter: LogFilter): AsyncGenerator<AuditRecord[]> {
  for await (const entries of readEntries(store, filter)) yield entries.map(({ record }) => record);
}

export async function* readSessions(store: Store): AsyncGenerator<SessionRecord[]> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const sessions: SessionRecord[] = await store.sessions(after, BATCH);
    yield sessions;
    after = sessions[BATCH - 1]?.id;
  }
}
