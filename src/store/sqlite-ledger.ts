import { isUtf8 } from "node:buffer";
import { setTimeout as sleep, setImmediate as yieldToOthers } from "node:timers/promises";
import type { Cut, Ledger, StoredRow } from "./ledger.js";
import { eventRecord, rowOf } from "./rows.js";
import { type AuditRow, EARLIER, type Earlier, type Head, lacksKey, type Sealer, type StoredHead } from "./seal.js";
import type { Connection, Value } from "./sqlite-connection.js";
import type { AuditRecord } from "./store.js";

/** Longer than a waiting process sleeps between tries. */
export const PRUNE_PAUSE_MS = 10;

const HEAD = "(SELECT key_id FROM sealing) AS key_id, (SELECT head FROM sealing) AS head";
const LAST = "coalesce((SELECT max(position) FROM audit), 0)";
/** The highest position ever given out, which AUTOINCREMENT would go on from. */
const USED = `max(${LAST}, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'audit'), 0))`;
/** A call recorded without the format is taken for an older release's. */
const INSERT = "INSERT INTO audit (format, call_id, time, session, verdict, record, kept";
const INSERT_SEALED = `${INSERT}, position, seal) VALUES (3, ?, ?, ?, ?, ?, ?, ?, ?)`;
const INSERT_UNLESS_SEALED = `${INSERT}) SELECT 3, ?, ?, ?, ?, ?, ? WHERE (SELECT key_id FROM sealing) IS NULL`;

function valuesOf({ call_id, time, session, verdict, record }: Omit<AuditRow, "position">, kept?: string): Value[] {
  return [call_id, time, session, verdict, record, kept ?? null];
}

/**
 * The driver ends a text at a NUL, which a filter does not, and aborts the process on one that is not UTF-8. So what is
 * to be checked is read as bytes, and a value that is not valid text becomes empty, which no seal fits.
 */
const asBytes = (column: string): string =>
  `CASE typeof(${column}) WHEN 'text' THEN CAST(${column} AS BLOB) WHEN 'null' THEN NULL ELSE '' END AS ${column}`;
const COLUMNS = ["call_id", "time", "session", "verdict", "record", "seal"].map(asBytes).join(", ");

function decoded<Row>(row: Record<string, unknown>): Row {
  for (const [column, value] of Object.entries(row))
    if (value instanceof ArrayBuffer) row[column] = isUtf8(value) ? Buffer.from(value).toString() : "";
  return row as Row;
}

export class SqliteLedger implements Ledger {
  readonly #sql: Connection;
  readonly #sealer: Sealer | undefined;

  constructor(connection: Connection, sealer: Sealer | undefined) {
    this.#sql = connection;
    this.#sealer = sealer;
  }

  /** Within a write. */
  append(record: AuditRecord, kept?: string): void {
    if (this.#sealer) this.#appendWithKey(this.#sealer, record, kept);
    else if (!this.#sql.run(INSERT_UNLESS_SEALED, ...valuesOf(rowOf(record), kept))) throw lacksKey();
  }

  head(): Promise<StoredHead> {
    return this.end();
  }

  async end(): Promise<StoredHead & { last: number }> {
    const select = `SELECT ${asBytes("key_id")}, ${asBytes("head")}, ${LAST} AS last FROM (SELECT ${HEAD})`;
    const [end = {}] = await this.#sql.read<Record<string, unknown>>(select);
    return decoded(end);
  }

  rows(after: number, limit: number): Promise<StoredRow[]> {
    const select = `SELECT position, ${COLUMNS}, octet_length(kept) AS kept_bytes
      FROM audit WHERE position > ? ORDER BY position LIMIT ?`;
    return this.#readMuch(select, after, limit);
  }

  async kept(positions: readonly number[]): Promise<Map<number, string>> {
    const select = `SELECT position, ${asBytes("kept")} FROM audit
      WHERE position IN (SELECT value FROM json_each(?)) AND kept IS NOT NULL`;
    const rows = await this.#readMuch<{ position: number; kept: string }>(select, JSON.stringify(positions));
    return new Map(rows.map(({ position, kept }) => [position, kept]));
  }

  async countBefore(time: string): Promise<number> {
    const [row] = await this.#sql.read<{ count: number }>("SELECT count(*) AS count FROM audit WHERE time < ?", time);
    return row?.count ?? 0;
  }

  note(event: string, details: object): Promise<number> {
    return this.#sql.write(() => this.#appendWithKey(this.#sealer as Sealer, eventRecord(event, details)));
  }

  async cut({ positions, seals, headAfter }: Cut): Promise<number> {
    const sealer = this.#sealer as Sealer;
    sealer.expectsHead = true;
    const removed = await this.#sql.write(() => {
      this.#save(sealer, headAfter(sealer.readHead(this.#sql.one(`SELECT ${HEAD}`)) as Head));
      for (const [position, seal] of seals)
        this.#sql.run("UPDATE audit SET seal = ? WHERE position = ?", seal, position);
      const remove = "DELETE FROM audit WHERE position IN (SELECT value FROM json_each(?))";
      return this.#sql.run(remove, JSON.stringify(positions));
    });
    await sleep(PRUNE_PAUSE_MS);
    return removed;
  }

  restart(sealer: Sealer): Promise<void> {
    return this.#sql.write(() => this.#save(sealer, sealer.newHead(this.#earlier())));
  }

  /** The first record begins the chain, and each finished one is sealed onto it. Returns the record's position. */
  #appendWithKey(sealer: Sealer, record: AuditRecord, kept?: string): number {
    const { used, ...stored } = this.#sql.one<StoredHead & { used: number }>(`SELECT ${HEAD}, ${USED} AS used`);
    const found = sealer.readHead(stored);
    const row = { ...rowOf(record), position: used + 1 };
    const before = found ?? sealer.firstHead(this.#earlier());
    const { seal, head } = record.verdict === "pending" ? { seal: null, head: before } : sealer.extend(before, row);
    if (head !== found) this.#save(sealer, head);
    this.#sql.run(INSERT_SEALED, ...valuesOf(row, kept), row.position, seal);
    return row.position;
  }

  #earlier(): Earlier {
    return this.#sql.one(`SELECT ${USED} AS "from", ${EARLIER} FROM audit`);
  }

  #save(sealer: Sealer, head: Head): void {
    this.#sql.run("REPLACE INTO sealing (rowid, key_id, head) VALUES (1, ?, ?)", sealer.keyId, sealer.writeHead(head));
  }

  async #readMuch<Row>(select: string, ...values: (string | number)[]): Promise<Row[]> {
    const rows = await this.#sql.read<Record<string, unknown>>(select, ...values);
    // The driver frees a query's native memory only between turns of the event loop.
    await yieldToOthers();
    return rows.map(decoded<Row>);
  }
}
