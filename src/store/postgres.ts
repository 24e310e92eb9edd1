import type pg from "pg";
import { type Level, rankOf } from "../core/labels.js";
import { openPool, SLOW_WAIT_MS, statement } from "./postgres-pool.js";
import {
  auditFilters,
  closedStore,
  levelAt,
  type SessionRow,
  sessionRecordOf,
  storable,
  storableMarks,
} from "./rows.js";
import type { Allowance, AuditEntry, AuditQuery, AuditRecord, Outcome, SessionRecord, Source, Store } from "./store.js";

interface AuditRow {
  position: string;
  record: string;
  taint_before: number;
  taint_after: number | null;
}

const PRUNE_BATCH = 10_000;

function columnsOf(record: AuditRecord): string[] {
  return [record.session, record.callId, record.time, record.verdict, JSON.stringify(record)];
}

function entryOf(row: AuditRow): AuditEntry {
  const record: AuditRecord = JSON.parse(row.record);
  record.taintBefore = levelAt(row.taint_before);
  if (row.taint_after !== null) record.taintAfter = levelAt(row.taint_after);
  return { position: Number(row.position), record };
}

class PostgresStore implements Store {
  readonly #pool: pg.Pool;
  readonly #running = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  constructor(pool: pg.Pool) {
    this.#pool = pool;
  }

  async createSession(id: string): Promise<void> {
    await this.#call("touch", id, new Date().toISOString());
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    const { rows } = await this.#query<SessionRow>("SELECT * FROM triggerfish_web.sessions WHERE id = $1", [id]);
    return rows.map(sessionRecordOf)[0];
  }

  async sessions(afterId: string, limit: number): Promise<SessionRecord[]> {
    const select = "SELECT * FROM triggerfish_web.sessions WHERE id > $1 ORDER BY id LIMIT $2";
    return (await this.#query<SessionRow>(select, [afterId, limit])).rows.map(sessionRecordOf);
  }

  async begin(record: AuditRecord): Promise<Level> {
    return levelAt(await this.#call("begin_call", ...columnsOf(record)));
  }

  async commit({ record, raise, source, marks }: Outcome): Promise<Level> {
    const kept = storableMarks(marks);
    const level = await this.#call(
      "commit_call",
      ...columnsOf(record),
      new Date().toISOString(),
      record.taintBefore && rankOf(record.taintBefore),
      ...[raise && rankOf(raise.level), raise?.reason],
      ...[source?.url, source?.title, source?.time, source && rankOf(source.classification)],
      ...[[...kept.keys()], [...kept.values()]],
    );
    return levelAt(level);
  }

  async marks(session: string, keys: readonly string[]): Promise<Map<string, string>> {
    const select = "SELECT key, value FROM triggerfish_web.marks WHERE session = $1 AND key = ANY ($2)";
    const { rows } = await this.#query<{ key: string; value: string }>(select, [session, keys.map(storable)]);
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  async sources(session: string): Promise<Source[]> {
    const select =
      "SELECT url, title, time, classification FROM triggerfish_web.sources WHERE session = $1 ORDER BY position";
    const { rows } = await this.#query<Source>(select, [session]);
    return rows.map((row) => ({ ...row, classification: levelAt(row.classification) }));
  }

  take(session: string, { key, count, windowMs }: Allowance): Promise<number> {
    return this.#call("take_turn", session, new Date().toISOString(), key, count, Math.ceil(windowMs));
  }

  lastPosition(): Promise<number> {
    return this.#call("last_position");
  }

  async audit(query: AuditQuery): Promise<AuditEntry[]> {
    const filters = [...auditFilters(query), ["position <=", await this.lastPosition()]];
    const select = `SELECT position, record, taint_before, taint_after FROM triggerfish_web.audit
      WHERE ${filters.map(([test], index) => `${test} $${index + 2}`).join(" AND ")} ORDER BY position LIMIT $1`;
    const values = [query.limit, ...filters.map(([, value]) => value)];
    return (await this.#query<AuditRow>(select, values, SLOW_WAIT_MS)).rows.map(entryOf);
  }

  async prune(before: string): Promise<number> {
    const removed = await this.#remove("audit", "time < $1", before);
    await this.#remove("sources", "time < $1", before);
    await this.#remove("marks", "time < $1", before);
    await this.#remove("turns", "expires_ms < extract(epoch FROM now()) * 1000");
    await this.#remove("sessions", "level = 0 AND used_at < $1", before);
    return removed;
  }

  async probe(): Promise<void> {
    await this.#query("INSERT INTO triggerfish_web.turns (session, key, expires_ms) VALUES ('', 'probe', 0)", []);
  }

  close(): Promise<void> {
    // An ending pool would abandon the statements that still wait for a connection.
    this.#closed ??= Promise.allSettled(this.#running).then(() => this.#pool.end());
    return this.#closed;
  }

  /** In batches, and passing over rows in use, so that it neither holds up a call nor deadlocks with one. */
  async #remove(table: string, test: string, ...values: string[]): Promise<number> {
    const remove = `DELETE FROM triggerfish_web.${table} WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM triggerfish_web.${table} WHERE ${test} LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED))`;
    let removed = 0;
    for (let batch = PRUNE_BATCH; batch === PRUNE_BATCH; removed += batch)
      batch = (await this.#query(remove, values, SLOW_WAIT_MS)).rowCount ?? 0;
    return removed;
  }

  /** Runs one of the schema's functions. */
  async #call(name: string, ...values: unknown[]): Promise<number> {
    const select = `SELECT triggerfish_web.${name}(${values.map((_, index) => `$${index + 1}`)}) AS result`;
    return Number((await this.#query<{ result: number | string }>(select, values)).rows[0]?.result);
  }

  #query<Row extends object>(sql: string, values: unknown[], waitMs?: number): Promise<pg.QueryResult<Row>> {
    if (this.#closed) return Promise.reject(closedStore());
    const result = this.#pool
      .query<Row>(statement(sql, values.map(storable), waitMs))
      .finally(() => this.#running.delete(result));
    this.#running.add(result);
    return result;
  }
}

export async function openPostgres(url: string): Promise<Store> {
  return new PostgresStore(await openPool(url));
}
