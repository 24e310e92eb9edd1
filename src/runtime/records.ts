import type { Config } from "../config/schema.js";
import { type LogFilter, readLog, readSessions } from "../store/log.js";
import { openStore } from "../store/open.js";
import type { AuditRecord, SessionRecord, Store } from "../store/store.js";
import { commandStoreOf } from "./config.js";

/** The store as an operator reads it. Nothing here can change a session's taint. */
export interface Records extends Pick<Store, "session" | "sources" | "marks" | "prune"> {
  log(filter: LogFilter): AsyncIterable<AuditRecord[]>;
  sessions(): AsyncIterable<SessionRecord[]>;
}

export async function withRecords<T>(config: Config, use: (records: Records) => Promise<T>): Promise<T> {
  const store = await openStore(await commandStoreOf(config));
  return use({
    log: (filter) => readLog(store, filter),
    sessions: () => readSessions(store),
    session: (id) => store.session(id),
    sources: (id) => store.sources(id),
    marks: (id, keys) => store.marks(id, keys),
    prune: (before) => store.prune(before),
  }).finally(() => store.close());
}
