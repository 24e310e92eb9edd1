import { PostgresLedger, TRY_SEALING } from "./postgres-ledger.js";
import { Connections } from "./postgres-pool.js";
import { migrate } from "./postgres-schema.js";
import { beginning, calling, committing, keeping, showingKeyId, taking, undone } from "./postgres-statements.js";
import { SLOW_WAIT_MS, type Statement, Transactions } from "./postgres-transaction.js";
import { routeOf } from "./postgres-url.js";
import { pruneSealed } from "./prune-sealed.js";
import { rehearsal } from "./rehearsal.js";
import {
  auditFilters,
  FORGETTABLE,
  levelAt,
  type SessionRow,
  sessionRecordOf,
  standingOf,
  storable,
  withKeptHash,
} from "./rows.js";
import { headFor, type Sealer } from "./seal.js";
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

interface EntryRow {
  position: string;
  record: string;
  taint_before: number;
  taint_after: number | null;
  kept_bytes: number | null;
}

const PRUNE_BATCH = 10_000;

function entryOf(row: EntryRow): AuditEntry {
  const record: AuditRecord = JSON.parse(row.record);
  record.taintBefore = levelAt(row.taint_before);
  if (row.taint_after !== null) record.taintAfter = levelAt(row.taint_after);
  return { position: Number(row.position), record, keptBytes: row.kept_bytes ?? undefined };
}

class PostgresStore implements Store {
  readonly ledger: PostgresLedger;
  readonly #sql: Transactions;
  readonly #sealer: Sealer | undefined;
  /** Set if outcomes need the right to update records, and so their rehearsal does. */
  #updatesRecords: boolean;
  /** False until an outcome has been rehearsed, and again when one fails. */
  #canCommit = false;

  constructor(connections: Connections, sealer: Sealer | undefined, keepsPages: boolean) {
    this.#sql = new Transactions(connections);
    this.#sealer = sealer;
    this.#updatesRecords = sealer !== undefined || keepsPages;
    this.ledger = new PostgresLedger(this.#sql, sealer);
  }

  async createSession(id: string): Promise<void> {
    await this.#call(calling("touch", id, new Date().toISOString()));
  }

  async bindCaller(id: string, caller: string | undefined, replacing?: string): Promise<string | undefined> {
    const update = "UPDATE triggerfish_web.sessions SET caller = $2 WHERE id = $1 AND (caller IS NULL OR caller = $3)";
    const binding: Statement[] = [
      calling("touch", id, new Date().toISOString()),
      [update, [id, caller, replacing ?? caller]],
    ];
    const reading: Statement = ["SELECT caller FROM triggerfish_web.sessions WHERE id = $1", [id]];
    return (await this.#sql.run([...(caller === undefined ? [] : binding), reading])).rows[0]?.caller ?? undefined;
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    const rows = await this.#sql.rows<SessionRow>("SELECT * FROM triggerfish_web.sessions WHERE id = $1", [id]);
    return rows.map(sessionRecordOf)[0];
  }

  async sessions(afterId: string, limit: number): Promise<SessionRecord[]> {
    const select = "SELECT * FROM triggerfish_web.sessions WHERE id > $1 ORDER BY id LIMIT $2";
    return (await this.#sql.rows<SessionRow>(select, [afterId, limit])).map(sessionRecordOf);
  }

  async begin(record: AuditRecord): Promise<Standing> {
    if (this.#canCommit) return this.#standingAfter(record.session, [beginning(record)]);
    // An outcome needs more than an intent does. A process that lacks it must fail now, before anything is sent.
    if (this.#sealer) await this.ledger.prepare();
    const rehearsed = undone(...committing(rehearsal().outcome), ...(this.#updatesRecords ? [TRY_SEALING] : []));
    const standing = await this.#standingAfter(record.session, [...rehearsed, beginning(record)]);
    this.#canCommit = true;
    return standing;
  }

  async commit(given: Outcome): Promise<Standing> {
    const outcome = withKeptHash(given);
    this.#updatesRecords ||= outcome.kept !== undefined;
    try {
      if (this.#sealer) return await this.ledger.commit(outcome);
      return await this.#standingAfter(outcome.record.session, [...committing(outcome), ...keeping(outcome)]);
    } catch (error) {
      this.#canCommit = false;
      throw error;
    }
  }

  async marks(session: string, keys: readonly string[]): Promise<Map<string, string>> {
    const select = "SELECT key, value FROM triggerfish_web.marks WHERE session = $1 AND key = ANY ($2)";
    const rows = await this.#sql.rows<{ key: string; value: string }>(select, [session, keys.map(storable)]);
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  async sources(session: string): Promise<Source[]> {
    const select =
      "SELECT url, title, time, classification FROM triggerfish_web.sources WHERE session = $1 ORDER BY position";
    const rows = await this.#sql.rows<Source>(select, [session]);
    return rows.map((row) => ({ ...row, classification: levelAt(row.classification) }));
  }

  take(session: string, allowance: Allowance): Promise<number> {
    return this.#call(...taking(session, allowance));
  }

  lastPosition(): Promise<number> {
    return this.#call(calling("last_position"));
  }

  async audit(query: AuditQuery): Promise<AuditEntry[]> {
    const filters = [...auditFilters(query), ["position <=", await this.lastPosition()]];
    const select = `SELECT position, record, taint_before, taint_after, octet_length(kept) AS kept_bytes
      FROM triggerfish_web.audit
      WHERE ${filters.map(([test], index) => `${test} $${index + 2}`).join(" AND ")} ORDER BY position LIMIT $1`;
    const values = [query.limit, ...filters.map(([, value]) => value)];
    return (await this.#sql.rows<EntryRow>(select, values, SLOW_WAIT_MS)).map(entryOf);
  }

  async prune(before: string): Promise<number> {
    headFor(this.#sealer, await this.ledger.head());
    const removed = this.#sealer
      ? await pruneSealed(this.ledger, this.#sealer, before)
      : await this.#remove("audit", "time < $1 AND (SELECT key_id FROM triggerfish_web.format) IS NULL", before);
    await this.#remove("sources", "time < $1", before);
    await this.#remove("marks", "time < $1", before);
    await this.#remove("turns", "expires_ms < extract(epoch FROM now()) * 1000");
    await this.#remove("sessions", `${FORGETTABLE} AND used_at < $1`, before);
    return removed;
  }

  async probe(): Promise<void> {
    const { intent, allowance, outcome } = rehearsal();
    headFor(this.#sealer, await this.ledger.head());
    await this.#sql.run([
      ...showingKeyId(this.#sealer),
      ...undone(beginning(intent), ...taking(intent.session, allowance), ...committing(outcome)),
      ...(this.#updatesRecords ? [TRY_SEALING] : []),
      // Only a write that is kept shows that the server can flush one.
      ["INSERT INTO triggerfish_web.turns (session, key, expires_ms) VALUES ('', 'probe', 0)"],
    ]);
    await Promise.all([this.session(intent.session), this.marks(intent.session, []), this.sources(intent.session)]);
  }

  async close(): Promise<void> {
    await this.ledger.close();
    await this.#sql.close();
  }

  /** In batches, and passing over rows in use, so that it neither holds up a call nor deadlocks with one. */
  async #remove(table: string, test: string, ...values: string[]): Promise<number> {
    const remove = `DELETE FROM triggerfish_web.${table} WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM triggerfish_web.${table} WHERE ${test} LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED))`;
    let removed = 0;
    for (let batch = PRUNE_BATCH; batch === PRUNE_BATCH; removed += batch)
      batch = (await this.#sql.run([[remove, values]], SLOW_WAIT_MS)).rowCount ?? 0;
    return removed;
  }

  /** The writes lock the session's row, so nothing can change it before it is read. */
  async #standingAfter(session: string, writes: Statement[]): Promise<Standing> {
    const reading: Statement = ["SELECT level, exposure FROM triggerfish_web.sessions WHERE id = $1", [session]];
    return standingOf((await this.#sql.run([...showingKeyId(this.#sealer), ...writes, reading])).rows[0]);
  }

  /** The number that the last statement returns. */
  async #call(...statements: Statement[]): Promise<number> {
    return Number((await this.#sql.run(statements)).rows[0]?.result);
  }
}

export async function openPostgres(url: string, sealer: Sealer | undefined, keepsPages: boolean): Promise<Store> {
  const connections = new Connections(routeOf(url));
  try {
    await connections.use(migrate);
    return new PostgresStore(connections, sealer, keepsPages);
  } catch (error) {
    await connections.end();
    throw error;
  }
}
