import { setTimeout as sleep } from "node:timers/promises";
import { type DomainPattern, hostOf } from "../policy/domains.js";
import type { AuditQuery, AuditRecord, SessionRecord, Store } from "./store.js";

const BATCH = 500;
const POLL_MS = 250;

export interface LogFilter extends Omit<AuditQuery, "after" | "limit"> {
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

/** The matching records, oldest first, a batch at a time so that memory stays bounded. */
export async function* readLog(store: Store, { domain, follow, ...query }: LogFilter): AsyncGenerator<AuditRecord[]> {
  const hidesPending = follow && query.verdict !== "pending";
  for (let after = 0; ; ) {
    const settled = follow ? await store.lastPosition() : 0;
    const entries = await store.audit({ ...query, after, limit: BATCH });
    after = entries.at(-1)?.position ?? after;
    yield entries
      .map(({ record }) => record)
      .filter((record) => !(hidesPending && record.verdict === "pending") && (!domain || touches(record, domain)));
    if (entries.length === BATCH) continue;
    if (!follow) return;
    // Skip to the end, or each poll would go again through all the records since the last match.
    after = Math.max(after, settled);
    await sleep(POLL_MS);
  }
}

export async function* readSessions(store: Store): AsyncGenerator<SessionRecord[]> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const sessions: SessionRecord[] = await store.sessions(after, BATCH);
    yield sessions;
    after = sessions[BATCH - 1]?.id;
  }
}
