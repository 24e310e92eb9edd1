// A seal covers a record's position and taints, which the database gives, and needs the key, which it must not have. So
// a sealed write is two round trips in one transaction, and replicas take turns at the head.
import type pg from "pg";
import { codeOf } from "../core/errors.js";
import type { Cut, Ledger, StoredRow } from "./ledger.js";
import { WAIT_MS } from "./postgres-pool.js";
import { HEAD_LOCK } from "./postgres-schema.js";
import { ADDED, calling, columnsOf, committing, showingKeyId } from "./postgres-statements.js";
import { BEGIN, pipeline, SLOW_WAIT_MS, type Statement, type Transactions } from "./postgres-transaction.js";
import { closedStore, eventRecord, rowOf, type StandingRow, standingOf } from "./rows.js";
import { EARLIER, type Earlier, type Head, type Sealer, type StoredHead } from "./seal.js";
import type { Outcome, Standing } from "./store.js";

interface Added extends StandingRow {
  readonly position: string;
  readonly taint_before: number;
  readonly taint_after: number;
}

interface Waiting {
  readonly outcome: Outcome;
  readonly since: number;
  resolve(added: Added): void;
  reject(error: unknown): void;
}

const MAX_OUTCOMES_TOGETHER = 64;
/** The server ends the turn of a replica that stalls in it, before those that wait for the lock would give up. */
const TAKING_TURN = `${BEGIN}; SET LOCAL idle_in_transaction_session_timeout = ${WAIT_MS - 2_000};
  SELECT pg_advisory_xact_lock(${HEAD_LOCK})`;
const READ_HEAD = "SELECT key_id, head FROM triggerfish_web.format";
const READ_ADDED = `SELECT position, taint_before, taint_after, level, exposure
  FROM triggerfish_web.audit LEFT JOIN triggerfish_web.sessions ON id = session WHERE position = ${ADDED}`;

/** It changes nothing, and fails for a role that could not seal a record. */
export const TRY_SEALING: Statement = [
  "UPDATE triggerfish_web.audit SET seal = seal WHERE false; UPDATE triggerfish_web.format SET head = head WHERE false",
];

function saving(sealer: Sealer, head: Head): Statement {
  return ["UPDATE triggerfish_web.format SET key_id = $1, head = $2", [sealer.keyId, sealer.writeHead(head)]];
}

function adding(outcome: Outcome): Statement[] {
  const { record } = outcome;
  return record.session === "" ? [calling("append", ...columnsOf(record), 0, 0)] : committing(outcome);
}

/** Whether the server refused a value, which is one outcome's fault, and certainly wrote nothing. */
const isBadValue = (error: unknown): boolean => /^(?:22|23|54)...$/.test(codeOf(error) ?? "");

export class PostgresLedger implements Ledger {
  readonly #sql: Transactions;
  readonly #sealer: Sealer | undefined;
  #waiting: Waiting[] = [];
  #draining: Promise<void> | undefined;
  #preparing: Promise<void> | undefined;
  #isClosing = false;

  constructor(transactions: Transactions, sealer: Sealer | undefined) {
    this.#sql = transactions;
    this.#sealer = sealer;
  }

  /** Begins the chain if there is none. Rejects if this key cannot add to the one there is. */
  prepare(): Promise<void> {
    // Calls that arrive together share it, since it may go through the whole log.
    this.#preparing ??= this.#prepare(this.#sealer as Sealer).finally(() => {
      this.#preparing = undefined;
    });
    return this.#preparing;
  }

  /** Outcomes that arrive during one turn at the head share the next. */
  async commit(outcome: Outcome): Promise<Standing> {
    return standingOf(await this.#queue(outcome));
  }

  async head(): Promise<StoredHead> {
    return (await this.#sql.rows<StoredHead>(READ_HEAD))[0] as StoredHead;
  }

  async end(): Promise<StoredHead & { last: number }> {
    // The first call waits for the writes under way and holds back others, so the head and the position agree.
    const select = "SELECT key_id, head, triggerfish_web.last_position() AS last FROM triggerfish_web.format";
    const [end] = (await this.#sql.run([calling("last_position"), [select]])).rows;
    return { ...end, last: Number(end.last) };
  }

  async rows(after: number, limit: number): Promise<StoredRow[]> {
    const select = `SELECT position, call_id, time, session, verdict, taint_before, taint_after, record, seal,
      octet_length(kept) AS kept_bytes FROM triggerfish_web.audit WHERE position > $1 ORDER BY position LIMIT $2`;
    const rows = await this.#sql.rows<StoredRow>(select, [after, limit], SLOW_WAIT_MS);
    return rows.map((row) => ({ ...row, position: Number(row.position) }));
  }

  async kept(positions: readonly number[]): Promise<Map<number, string>> {
    const select = "SELECT position, kept FROM triggerfish_web.audit WHERE position = ANY ($1) AND kept IS NOT NULL";
    const rows = await this.#sql.rows<{ position: string; kept: string }>(select, [positions], SLOW_WAIT_MS);
    return new Map(rows.map(({ position, kept }) => [Number(position), kept]));
  }

  async countBefore(time: string): Promise<number> {
    const select = "SELECT count(*) FROM triggerfish_web.audit WHERE time < $1";
    return Number((await this.#sql.rows<{ count: string }>(select, [time], SLOW_WAIT_MS))[0]?.count);
  }

  async note(event: string, details: object): Promise<number> {
    return Number((await this.#queue({ record: eventRecord(event, details) })).position);
  }

  cut({ positions, seals, headAfter }: Cut): Promise<number> {
    const sealer = this.#sealer as Sealer;
    const bridge = `UPDATE triggerfish_web.audit SET seal = given.seal
      FROM unnest($1::bigint[], $2::text[]) AS given (position, seal) WHERE audit.position = given.position`;
    return this.#inTurn([], async (stored, _results, finish) => {
      const [removal] = await finish([
        ["DELETE FROM triggerfish_web.audit WHERE position = ANY ($1)", [positions]],
        [bridge, [[...seals.keys()], [...seals.values()]]],
        saving(sealer, headAfter(sealer.readHead(stored) as Head)),
      ]);
      return removal?.rowCount ?? 0;
    });
  }

  restart(sealer: Sealer): Promise<void> {
    return this.#begin(sealer, (_stored, earlier) => sealer.newHead(earlier));
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await this.#draining;
  }

  async #prepare(sealer: Sealer): Promise<void> {
    if (!sealer.readHead(await this.head()))
      await this.#begin(sealer, (stored, earlier) => sealer.readHead(stored) ?? sealer.firstHead(earlier));
    sealer.expectsHead = true;
  }

  /** `last_position` waits for the records that are being added without a seal, and later ones find the key's id. */
  async #begin(sealer: Sealer, choose: (stored: StoredHead, earlier: Earlier) => Head): Promise<void> {
    // Most of the log is gone through first, so that calls wait only for what was added meanwhile.
    const { last } = await this.end();
    const select = `SELECT ${EARLIER} FROM triggerfish_web.audit WHERE position`;
    const [most] = (await this.#sql.run([[`${select} <= $1`, [last]]], SLOW_WAIT_MS)).rows;
    await this.#inTurn([calling("last_position"), [`${select} > $1`, [last]]], (stored, results, finish) => {
      const [end, rest] = results.map(({ rows }) => rows[0]);
      const latest = [most.latest, rest.latest].sort()[1];
      const earlier = { from: Number(end.result), latest, seals: most.seals + rest.seals };
      return finish([saving(sealer, choose(stored, earlier))]);
    });
  }

  /** Runs `first` with the head locked. `decide` gets the head and their results, and ends the transaction. */
  #inTurn<T>(
    first: Statement[],
    decide: (
      stored: StoredHead,
      results: pg.QueryResult[],
      finish: (statements: Statement[]) => Promise<pg.QueryResult[]>,
    ) => Promise<T>,
  ): Promise<T> {
    return this.#sql.use(async (client) => {
      const [, head, ...results] = await pipeline(client, [[TAKING_TURN], [READ_HEAD], ...first], WAIT_MS);
      return decide(head?.rows[0], results, (statements) => pipeline(client, [...statements, ["COMMIT"]], WAIT_MS));
    });
  }

  #queue(outcome: Outcome): Promise<Added> {
    if (this.#isClosing) return Promise.reject(closedStore());
    return new Promise((resolve, reject) => {
      this.#waiting.push({ outcome, since: performance.now(), resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) await this.#settle(this.#waiting.splice(0, MAX_OUTCOMES_TOGETHER));
    this.#draining = undefined;
  }

  async #settle(batch: Waiting[]): Promise<void> {
    try {
      const added = await this.#seal(batch.map(({ outcome }) => outcome));
      for (const [index, { resolve }] of batch.entries()) resolve(added[index] as Added);
    } catch (error) {
      if (batch.length > 1 && isBadValue(error)) {
        for (const one of batch) await this.#settle([one]);
        return;
      }
      // While the server hangs, each batch would otherwise wait out the limit in turn.
      const overdue = this.#waiting.findLastIndex(({ since }) => performance.now() - since > WAIT_MS) + 1;
      for (const { reject } of [...batch, ...this.#waiting.splice(0, overdue)]) reject(error);
    }
  }

  async #seal(outcomes: Outcome[]): Promise<Added[]> {
    const sealer = this.#sealer as Sealer;
    if (!sealer.expectsHead) await this.prepare();
    // As in every other write, all sessions are locked before a record is added, which rules out deadlock.
    const sessions = new Set((outcomes.length > 1 ? outcomes : []).map(({ record }) => record.session));
    const locking = [...sessions].filter(Boolean).map((id) => calling("touch", id, new Date().toISOString()));
    const writes = outcomes.flatMap((outcome): Statement[] => [...adding(outcome), [READ_ADDED]]);
    const first = [...showingKeyId(sealer), ...locking, ...writes];
    return this.#inTurn(first, async (stored, results, finish) => {
      const added: Added[] = results.filter((_, index) => first[index]?.[0] === READ_ADDED).map(({ rows }) => rows[0]);
      let head = sealer.readHead(stored) as Head;
      const sealing = outcomes.map(({ record, kept }, index): Statement => {
        const { position, taint_before, taint_after } = added[index] as Added;
        // The record as it was sent, since one that is read back could have been changed on its way in.
        const next = sealer.extend(head, { ...rowOf(record), position: Number(position), taint_before, taint_after });
        head = next.head;
        return [
          "UPDATE triggerfish_web.audit SET seal = $1, kept = $2 WHERE position = $3",
          [next.seal, kept, position],
        ];
      });
      await finish([...sealing, saving(sealer, head)]);
      return added;
    });
  }
}
