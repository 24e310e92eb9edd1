import { auditKeyOf } from "../config/audit.js";
import type { Config } from "../config/schema.js";
import type { Caller } from "../policy/caller.js";
import { followThroughOutages } from "../store/follow.js";
import { readKept } from "../store/kept.js";
import { type LogFilter, readEntries, readSessions } from "../store/log.js";
import { isPostgres, openStore } from "../store/open.js";
import { Sealer } from "../store/seal.js";
import type { AuditEntry, SessionRecord, Store } from "../store/store.js";
import { type Checkpoint, type Verification, verifyLog } from "../store/verify.js";
import { storedCaller } from "./callers.js";
import { commandStoreOf } from "./config.js";

export { parseCheckpoint } from "../store/verify.js";
export { auditKeyOf, type Verification };

/** The store as an operator reads it, which needs no key. Nothing here changes it. */
export interface Records extends Pick<Store, "session" | "sources" | "marks" | "lastPosition"> {
  /** A follower of PostgreSQL waits out an outage. `onOutage` is told why one began, and then of its end. */
  log(filter: LogFilter, onOutage?: (cause?: unknown) => void): AsyncIterable<AuditEntry[]>;
  /** A session's records, each with the page text that is kept with it. */
  history(session: string): AsyncIterable<[AuditEntry, string | undefined]>;
  caller(session: string): Promise<Caller | undefined>;
  sessions(): AsyncIterable<SessionRecord[]>;
  verify(key: string, checkpoint?: Checkpoint): Promise<Verification>;
}

async function withStore<T>(opening: Promise<Store>, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await opening;
  return use(store).finally(() => store.close());
}

export async function withRecords<T>(config: Config, use: (records: Records) => Promise<T>): Promise<T> {
  const location = await commandStoreOf(config);
  return withStore(openStore(location), (store) =>
    use({
      log: (filter, onOutage) =>
        filter.follow && isPostgres(location)
          ? followThroughOutages(store, filter, onOutage)
          : readEntries(store, filter),
      async *history(session) {
        for await (const entries of readEntries(store, { session })) yield* readKept(store.ledger, entries);
      },
      sessions: () => readSessions(store),
      session: (id) => store.session(id),
      caller: (id) => storedCaller(store, id),
      sources: (id) => store.sources(id),
      marks: (id, keys) => store.marks(id, keys),
      lastPosition: () => store.lastPosition(),
      verify: (key, checkpoint) => verifyLog(store.ledger, new Sealer(key), checkpoint),
    }),
  );
}

/** Returns the number of records removed. A sealed log needs its key. */
export async function pruneRecords(config: Config, before: string): Promise<number> {
  const key = await auditKeyOf(config);
  return withStore(openStore(await commandStoreOf(config), { key }), (store) => store.prune(before));
}

/** Begins a new chain under `key`, and returns the position of the record that says so. */
export async function resealRecords(config: Config, key: string): Promise<number> {
  const location = await commandStoreOf(config);
  await withStore(openStore(location), ({ ledger }) => ledger.restart(new Sealer(key)));
  return withStore(openStore(location, { key }), ({ ledger }) => ledger.note("audit_reseal", {}));
}
