import { setImmediate as yieldToOthers } from "node:timers/promises";
import type Database from "libsql";
import { type Level, rankOf } from "../policy/levels.js";
import { auditFilters, levelAt, type SessionRow, sessionOf } from "./rows.js";
import { inTransaction, openDatabase, whenUnlocked } from "./sqlite-file.js";
import type { Allowance, AuditEntry, AuditQuery, AuditRecord, Outcome, SessionRecord, Source, Store } from "./store.js";

type Value = string | number;

const PRUNE_BATCH = 5_000;
/** The most rows that a store in memory keeps. A tainted session is never dropped, since it could return as PUBLIC. */
const MEMORY_BOUNDS = { audit: 10_000, sources: 10_000, marks: 200_000, sessions: 50_000 };
const WRITES_BETWEEN_TRIMS = 5_000;

class SqliteStore implements Store {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement<unknown[]>>();
  readonly #isBounded: boolean;
  #writesSinceTrim = 0;

  constructor(database: Database.Database, isBounded: boolean) {
    this.#database = database;
    this.#isBounded = isBounded;
  }

  async createSession(id: string): Promise<void> {
    await this.#write(() => this.#touch(id, new Date().toISOString()));
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    return (await this.#read<SessionRow>("SELECT * FROM sessions WHERE id = ?", id)).map(sessionOf)[0];
  }

  async sessions(afterId: string, limit: number): Promise<SessionRecord[]> {
    return (
      await this.#read<SessionRow>("SELECT * FROM sessions WHERE id > ? ORDER BY id LIMIT ?", afterId, limit)
    ).map(sessionOf);
  }

  begin(record: AuditRecord): Promise<Level> {
    return this.#write(() => {
      const taintBefore = this.#touch(record.session, record.time);
      this.#append({ ...record, taintBefore });
      return taintBefore;
    });
  }

  commit({ record, raise, source, marks = new Map() }: Outcome): Promise<Level> {
    const { session, callId } = record;
    const now = new Date().toISOString();
    return this.#write(() => {
      const before = this.#touch(session, now);
      let taintAfter = before;
      if (raise && rankOf(raise.level) > rankOf(before)) {
        const update = "UPDATE sessions SET level = ?, reason = ?, raised_at = ?, raised_by = ? WHERE id = ?";
        this.#run(update, rankOf(raise.level), raise.reason, now, callId, session);
        taintAfter = raise.level;
      }
      this.#run("DELETE FROM audit WHERE call_id = ? AND verdict = 'pending'", callId);
      this.#append({ ...record, taintBefore: record.taintBefore ?? before, taintAfter });
      if (source) {
        const upsert = `INSERT INTO sources VALUES (?, ?, ?, ?, ?) ON CONFLICT (session, url) DO UPDATE SET
          title = excluded.title, time = excluded.time, classification = max(classification, excluded.classification)`;
        this.#run(upsert, session, source.url, source.title, source.time, rankOf(source.classification));
      }
      if (marks.size > 0) {
        const upsert = "INSERT OR REPLACE INTO marks SELECT ?, key, value, ? FROM json_each(?)";
        this.#run(upsert, session, now, JSON.stringify(Object.fromEntries(marks)));
        this.#writesSinceTrim += marks.size;
      }
      return taintAfter;
    });
  }

  async marks(session: string, keys: readonly string[]): Promise<Map<string, string>> {
    const select = "SELECT key, value FROM marks WHERE session = ? AND key IN (SELECT value FROM json_each(?))";
    const rows = await this.#read<{ key: string; value: string }>(select, session, JSON.stringify(keys));
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  async sources(session: string): Promise<Source[]> {
    const rows = await this.#read<Source>(
      "SELECT url, title, time, classification FROM sources WHERE session = ? ORDER BY rowid",
      session,
    );
    return rows.map((row) => ({ ...row, classification: levelAt(row.classification) }));
  }

  take(session: string, { key, count, windowMs }: Allowance): Promise<number> {
    return this.#write(() => {
      const now = Date.now();
      this.#run("DELETE FROM turns WHERE session = ? AND key = ? AND expires_ms <= ?", session, key, now);
      const select = "SELECT count(*) AS used, min(expires_ms) AS next FROM turns WHERE session = ? AND key = ?";
      const { used, next } = this.#one<{ used: number; next: number }>(select, session, key);
      if (used >= count) return next - now;
      this.#run("INSERT INTO turns VALUES (?, ?, ?)", session, key, now + windowMs);
      return 0;
    });
  }

  async audit(query: AuditQuery): Promise<AuditEntry[]> {
    const filters = auditFilters(query);
    const select = `SELECT position, record FROM audit WHERE ${filters.map(([test]) => `${test} ?`).join(" AND ")} ORDER BY position LIMIT ?`;
    const rows = await this.#read<{ position: number; record: string }>(
      select,
      ...filters.map(([, value]) => value),
      query.limit,
    );
    // The driver frees a query's native memory only between turns of the event loop.
    await yieldToOthers();
    return rows.map(({ position, record }) => ({ position, record: JSON.parse(record) }));
  }

  async prune(before: string): Promise<number> {
    let removed = 0;
    // In batches, so that calls in other processes get the lock in between.
    for (let batch = PRUNE_BATCH; batch === PRUNE_BATCH; removed += batch) {
      const remove = "DELETE FROM audit WHERE position IN (SELECT position FROM audit WHERE time < ? LIMIT ?)";
      batch = await this.#write(() => this.#run(remove, before, PRUNE_BATCH));
      await new Promise((resume) => setTimeout(resume, 10));
    }
    await this.#write(() => {
      this.#run("DELETE FROM sources WHERE time < ?", before);
      this.#run("DELETE FROM marks WHERE time < ?", before);
      this.#run("DELETE FROM turns WHERE expires_ms < ?", Date.now());
      this.#run("DELETE FROM sessions WHERE level = 0 AND used_at < ?", before);
    });
    return removed;
  }

  async close(): Promise<void> {
    this.#statements.clear();
    if (this.#database.open) this.#database.close();
  }

  #touch(id: string, time: string): Level {
    const upsert =
      "INSERT INTO sessions (id, created_at, used_at) VALUES (?1, ?2, ?2) ON CONFLICT (id) DO UPDATE SET used_at = ?2";
    this.#run(upsert, id, time);
    return levelAt(this.#one<SessionRow>("SELECT level FROM sessions WHERE id = ?", id).level);
  }

  #append(record: AuditRecord): void {
    const insert = "INSERT INTO audit (call_id, time, session, verdict, record) VALUES (?, ?, ?, ?, ?)";
    this.#run(insert, record.callId, record.time, record.session, record.verdict, JSON.stringify(record));
  }

  #trim(): void {
    this.#writesSinceTrim = 0;
    const { audit, sources, marks, sessions } = MEMORY_BOUNDS;
    const newest = "LIMIT -1 OFFSET ?)";
    this.#run(
      `DELETE FROM audit WHERE position IN (SELECT position FROM audit ORDER BY position DESC ${newest}`,
      audit,
    );
    this.#run(`DELETE FROM sources WHERE rowid IN (SELECT rowid FROM sources ORDER BY time DESC ${newest}`, sources);
    this.#run(
      `DELETE FROM marks WHERE (session, key) IN (SELECT session, key FROM marks ORDER BY time DESC ${newest}`,
      marks,
    );
    this.#run(
      `DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE level = 0 ORDER BY used_at DESC ${newest}`,
      sessions,
    );
    this.#run("DELETE FROM turns WHERE expires_ms < ?", Date.now());
  }

  #write<T>(work: () => T): Promise<T> {
    return whenUnlocked(() =>
      inTransaction(this.#open(), () => {
        if (this.#isBounded && ++this.#writesSinceTrim >= WRITES_BETWEEN_TRIMS) this.#trim();
        return work();
      }),
    );
  }

  #read<Row>(sql: string, ...values: Value[]): Promise<Row[]> {
    return whenUnlocked(() => this.#using(sql, (statement) => statement.all(values) as Row[]));
  }

  #one<Row>(sql: string, ...values: Value[]): Row {
    return this.#using(sql, (statement) => statement.get(values) as Row);
  }

  #run(sql: string, ...values: Value[]): number {
    return this.#using(sql, (statement) => statement.run(values).changes);
  }

  /** A statement that has failed is not kept: the driver does not reset it. */
  #using<T>(sql: string, use: (statement: Database.Statement<unknown[]>) => T): T {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.delete(sql);
    const result = use(statement);
    this.#statements.set(sql, statement);
    return result;
  }

  /** The driver aborts the process on some uses of a closed database. */
  #open(): Database.Database {
    if (!this.#database.open) throw new Error("the store is closed");
    return this.#database;
  }
}

/** With no path, a bounded store in memory. */
export async function openSqlite(path?: string): Promise<Store> {
  return new SqliteStore(await openDatabase(path), path === undefined);
}
