import { setTimeout as sleep, setImmediate as yieldToOthers } from "node:timers/promises";
import { rankOf } from "../core/labels.js";
import { pruneSealed } from "./prune-sealed.js";
import { rehearsal } from "./rehearsal.js";
import {
  auditFilters,
  type CallerRow,
  FORGETTABLE,
  levelAt,
  type SessionRow,
  type StandingRow,
  sessionRecordOf,
  standingOf,
  storable,
  storableMarks,
  turnsOfCaller,
  withKeptHash,
} from "./rows.js";
import { headFor, type Sealer } from "./seal.js";
import { SeenTaints } from "./seen-taints.js";
import type { Connection, Value } from "./sqlite-connection.js";
import { openDatabase } from "./sqlite-file.js";
import { PRUNE_PAUSE_MS, SqliteLedger } from "./sqlite-ledger.js";
import type {
  Allowance,
  AuditEntry,
  AuditQuery,
  AuditRecord,
  Outcome,
  SessionRecord,
  Source,
  Standing,
  Store,
} from "./store.js";

const PRUNE_BATCH = 5_000;
/** The most rows that a store in memory keeps. */
const MEMORY_BOUNDS = [
  { table: "audit", key: "position", order: "position", rows: 10_000 },
  { table: "sources", key: "rowid", order: "time", rows: 10_000 },
  { table: "marks", key: "session, key", order: "time", rows: 200_000 },
  { table: "sessions", key: "id", order: "used_at", rows: 50_000, only: `WHERE ${FORGETTABLE}` },
];
/** Without it, each trim would go through all the sessions that are kept for good. */
const TRIM_INDEX = `CREATE INDEX sessions_forgettable ON sessions (used_at) WHERE ${FORGETTABLE}`;
const WRITES_BETWEEN_TRIMS = 5_000;

class SqliteStore implements Store {
  readonly ledger: SqliteLedger;
  readonly #sealer: Sealer | undefined;
  readonly #sql: Connection;
  readonly #isBounded: boolean;
  readonly #seen = new SeenTaints();
  #writesSinceTrim = 0;

  constructor(connection: Connection, isBounded: boolean, sealer: Sealer | undefined) {
    this.ledger = new SqliteLedger(connection, sealer);
    this.#sealer = sealer;
    this.#sql = connection;
    this.#isBounded = isBounded;
  }

  async createSession(id: string): Promise<void> {
    await this.#write(() => this.#touch(id, new Date().toISOString()));
  }

  async bindCaller(id: string, caller: string | undefined, replacing?: string): Promise<string | undefined> {
    const select = "SELECT caller FROM sessions WHERE id = ?";
    if (caller === undefined) return (await this.#sql.read<CallerRow>(select, id))[0]?.caller ?? undefined;
    return this.#write(() => {
      this.#touch(id, new Date().toISOString());
      const update = "UPDATE sessions SET caller = ? WHERE id = ? AND (caller IS NULL OR caller = ?)";
      this.#sql.run(update, caller, id, replacing ?? caller);
      return this.#sql.one<CallerRow>(select, id).caller ?? undefined;
    });
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    return (await this.#sql.read<SessionRow>("SELECT * FROM sessions WHERE id = ?", id)).map(sessionRecordOf)[0];
  }

  async sessions(afterId: string, limit: number): Promise<SessionRecord[]> {
    return (
      await this.#sql.read<SessionRow>("SELECT * FROM sessions WHERE id > ? ORDER BY id LIMIT ?", afterId, limit)
    ).map(sessionRecordOf);
  }

  async begin(record: AuditRecord): Promise<Standing> {
    return this.#recorded(record.session, await this.#write(() => this.#begin(record)));
  }

  async commit(outcome: Outcome): Promise<Standing> {
    const stored = this.#isBounded ? { ...outcome, kept: undefined } : withKeptHash(outcome);
    return this.#recorded(outcome.record.session, await this.#write(() => this.#commit(stored)));
  }

  async marks(session: string, keys: readonly string[]): Promise<Map<string, string>> {
    const select = "SELECT key, value FROM marks WHERE session = ? AND key IN (SELECT value FROM json_each(?))";
    const rows = await this.#sql.read<{ key: string; value: string }>(
      select,
      session,
      JSON.stringify(keys.map(storable)),
    );
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  async sources(session: string): Promise<Source[]> {
    const rows = await this.#sql.read<Source>(
      "SELECT url, title, time, classification FROM sources WHERE session = ? ORDER BY rowid",
      session,
    );
    return rows.map((row) => ({ ...row, classification: levelAt(row.classification) }));
  }

  take(session: string, allowance: Allowance): Promise<number> {
    return this.#write(() => this.#take(session, allowance));
  }

  async lastPosition(): Promise<number> {
    const [row] = await this.#sql.read<{ last: number | null }>("SELECT max(position) AS last FROM audit");
    return row?.last ?? 0;
  }

  async audit(query: AuditQuery): Promise<AuditEntry[]> {
    const filters = auditFilters(query);
    const select = `SELECT position, record, octet_length(kept) AS bytes FROM audit
      WHERE ${filters.map(([test]) => `${test} ?`).join(" AND ")} ORDER BY position LIMIT ?`;
    const rows = await this.#sql.read<{ position: number; record: string; bytes: number | null }>(
      select,
      ...filters.map(([, value]) => value),
      query.limit,
    );
    // The driver frees a query's native memory only between turns of the event loop.
    await yieldToOthers();
    return rows.map(({ position, record, bytes }) => ({
      position,
      record: JSON.parse(record),
      keptBytes: bytes ?? undefined,
    }));
  }

  async prune(before: string): Promise<number> {
    headFor(this.#sealer, await this.ledger.head());
    const removed = this.#sealer
      ? await pruneSealed(this.ledger, this.#sealer, before)
      : await this.#remove("audit", "position", 0, "time < ? AND (SELECT key_id FROM sealing) IS NULL", before);
    await this.#remove("sources", "rowid", 0, "time < ?", before);
    await this.#remove("marks", "session", "", "time < ?", before);
    await this.#remove("turns", "rowid", 0, "expires_ms < ?", Date.now());
    await this.#remove("sessions", "id", "", `${FORGETTABLE} AND used_at < ?`, before);
    return removed;
  }

  async probe(): Promise<void> {
    const { intent, allowance, outcome } = rehearsal();
    await this.#write(() => {
      this.#sql.run("SAVEPOINT rehearsal");
      this.#begin(intent);
      this.#take(intent.session, allowance);
      this.#commit(outcome);
      this.#sql.run("ROLLBACK TO rehearsal");
      // Only a write that is kept shows that the disk takes one.
      this.#sql.run("INSERT INTO turns VALUES ('', 'probe', 0)");
    });
  }

  close(): Promise<void> {
    return this.#sql.close();
  }

  /** Goes through a table a stretch of keys at a time, so that calls in other processes get the lock in between. */
  async #remove(table: string, key: string, start: Value, test: string, value: Value): Promise<number> {
    const stretch = `SELECT max(key) AS last, count(*) AS size
      FROM (SELECT ${key} AS key FROM ${table} WHERE ${key} > ? ORDER BY 1 LIMIT ?)`;
    const remove = `DELETE FROM ${table} WHERE ${key} > ? AND ${key} <= ? AND ${test}`;
    for (let [after, removed] = [start, 0]; ; await sleep(PRUNE_PAUSE_MS)) {
      const [row] = await this.#sql.read<{ last: Value; size: number }>(stretch, after, PRUNE_BATCH);
      if (!row?.size) return removed;
      const { last, size } = row;
      removed += await this.#write(() => this.#sql.run(remove, after, last, value));
      if (size < PRUNE_BATCH) return removed;
      after = last;
    }
  }

  #recorded(session: string, standing: Standing): Standing {
    if (this.#sealer) this.#sealer.expectsHead = true;
    return this.#seen.note(session, standing);
  }

  #begin(record: AuditRecord): Standing {
    const standing = this.#touch(record.session, record.time);
    this.ledger.append({ ...record, taintBefore: standing.taint });
    return standing;
  }

  #commit({ record, raise, expose, sources = [], marks = new Map(), kept }: Outcome): Standing {
    const { session, callId } = record;
    const now = new Date().toISOString();
    const standing = this.#touch(session, now);
    const before = standing.taint;
    if (raise && rankOf(raise.level) > rankOf(before)) {
      const update = "UPDATE sessions SET level = ?, reason = ?, raised_at = ?, raised_by = ? WHERE id = ?";
      this.#sql.run(update, rankOf(raise.level), raise.reason, now, callId, session);
      standing.taint = raise.level;
    }
    if (expose !== undefined && standing.exposure === undefined) {
      const update = "UPDATE sessions SET exposure = ?, exposed_at = ?, exposed_by = ? WHERE id = ?";
      this.#sql.run(update, expose, now, callId, session);
      standing.exposure = storable(expose);
    }
    this.#sql.run("DELETE FROM audit WHERE call_id = ? AND verdict = 'pending'", callId);
    this.ledger.append({ ...record, taintBefore: record.taintBefore ?? before, taintAfter: standing.taint }, kept);
    for (const source of sources) {
      const upsert = `INSERT INTO sources VALUES (?, ?, ?, ?, ?) ON CONFLICT (session, url) DO UPDATE SET
          title = excluded.title, time = excluded.time, classification = max(classification, excluded.classification)`;
      this.#sql.run(upsert, session, source.url, source.title, source.time, rankOf(source.classification));
    }
    if (marks.size > 0) {
      const upsert = "INSERT OR REPLACE INTO marks SELECT ?, key, value, ? FROM json_each(?)";
      this.#sql.run(upsert, session, now, JSON.stringify(Object.fromEntries(storableMarks(marks))));
      this.#writesSinceTrim += marks.size;
    }
    return standing;
  }

  #take(session: string, { key, count, windowMs, caller }: Allowance): number {
    const owner = caller === undefined ? session : turnsOfCaller(caller);
    const now = Date.now();
    this.#touch(session, new Date(now).toISOString());
    this.#sql.run("DELETE FROM turns WHERE session = ? AND key = ? AND expires_ms <= ?", owner, key, now);
    const select = "SELECT count(*) AS used, min(expires_ms) AS next FROM turns WHERE session = ? AND key = ?";
    const { used, next } = this.#sql.one<{ used: number; next: number | null }>(select, owner, key);
    if (used >= count) return next === null ? windowMs : next - now;
    this.#sql.run("INSERT INTO turns VALUES (?, ?, ?)", owner, key, now + windowMs);
    return 0;
  }

  #touch(id: string, time: string): Standing {
    const upsert =
      "INSERT INTO sessions (id, created_at, used_at) VALUES (?1, ?2, ?2) ON CONFLICT (id) DO UPDATE SET used_at = ?2";
    this.#sql.run(upsert, id, time);
    const standing = standingOf(this.#sql.one<StandingRow>("SELECT level, exposure FROM sessions WHERE id = ?", id));
    this.#seen.check(id, standing);
    return standing;
  }

  #trim(): void {
    this.#writesSinceTrim = 0;
    for (const { table, key, order, rows, only = "" } of MEMORY_BOUNDS) {
      const beyond = `SELECT ${key} FROM ${table} ${only} ORDER BY ${order} DESC LIMIT -1 OFFSET ?`;
      this.#sql.run(`DELETE FROM ${table} WHERE (${key}) IN (${beyond})`, rows);
    }
    this.#sql.run("DELETE FROM turns WHERE expires_ms < ?", Date.now());
  }

  #write<T>(work: () => T): Promise<T> {
    return this.#sql.write(() => {
      if (this.#isBounded && ++this.#writesSinceTrim >= WRITES_BETWEEN_TRIMS) this.#trim();
      return work();
    });
  }
}

/** With no path, a bounded store in memory. */
export async function openSqlite(path: string | undefined, sealer: Sealer | undefined): Promise<Store> {
  const connection = await openDatabase(path);
  const isBounded = path === undefined;
  if (isBounded) connection.run(TRIM_INDEX);
  return new SqliteStore(connection, isBounded, sealer);
}
