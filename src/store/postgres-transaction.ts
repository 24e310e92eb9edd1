import type pg from "pg";
import { codeOf, messageOf } from "../core/errors.js";
import { type Connections, WAIT_MS } from "./postgres-pool.js";
import { closedStore, storable } from "./rows.js";

/** For a statement that may go through a whole table. */
export const SLOW_WAIT_MS = 600_000;

/**
 * Every setting ends with its transaction: behind a pooler, the next one may run on another connection, and another
 * program's on this one.
 *
 * The server gives up on a lock before we give up on the server, so that abandoned statements do not pile up there, and
 * it ends the transaction of a replica that stalls. The other two undo defaults under which the schema's functions would
 * be wrong, or an answered call's record could be lost.
 *
 * A call recorded without `triggerfish_web.format` is taken for an older release's, and exposes its session.
 */
export const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = ${WAIT_MS - 1_000};
  SET LOCAL idle_in_transaction_session_timeout = '30s';
  SET LOCAL triggerfish_web.format = 3;
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

export type Statement = readonly [sql: string, values?: readonly unknown[]];

/** The driver takes a limit for one statement, which its types leave out. */
export function send(client: pg.ClientBase, [text, values = []]: Statement, waitMs: number): Promise<pg.QueryResult> {
  return client.query({ text, values: values.map(storable), query_timeout: waitMs } as pg.QueryConfig);
}

/** A failed call shows an error's code in place of its message, and 42501 would tell nobody what to grant. */
function explained(error: unknown): unknown {
  if (codeOf(error) === "TFKEY") return new Error(`${messageOf(error)}. Check web.audit.key`, { cause: error });
  if (codeOf(error) !== "42501") return error;
  const advice = "The role needs SELECT, INSERT, UPDATE and DELETE on the store's tables, and EXECUTE on its functions";
  return new Error(`${messageOf(error)}. ${advice}`, { cause: error });
}

/** Sends the statements in one round trip, and returns their results. */
export async function pipeline(
  client: pg.PoolClient,
  statements: readonly Statement[],
  waitMs: number,
): Promise<pg.QueryResult[]> {
  // They leave in one write, so that the server never holds our locks while it waits for the rest.
  const { stream } = client.connection;
  stream.cork();
  const answers = statements.map((statement) => send(client, statement, waitMs));
  stream.uncork();
  // After a failure the server skips the rest, and takes a COMMIT for a ROLLBACK.
  return (await Promise.allSettled(answers)).map((answer) => {
    if (answer.status === "rejected") throw explained(answer.reason);
    return answer.value;
  });
}

/** Runs transactions until it is closed, and then waits for those under way. */
export class Transactions {
  readonly #connections: Connections;
  readonly #running = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  constructor(connections: Connections) {
    this.#connections = connections;
  }

  /** Runs the statements as one transaction, in one round trip, and returns the result of the last. */
  async run(statements: readonly Statement[], waitMs: number = WAIT_MS): Promise<pg.QueryResult> {
    const results = await this.use((client) => pipeline(client, [[BEGIN], ...statements, ["COMMIT"]], waitMs));
    return results.at(-2) as pg.QueryResult;
  }

  async rows<Row>(sql: string, values: unknown[] = [], waitMs?: number): Promise<Row[]> {
    return (await this.run([[sql, values]], waitMs)).rows;
  }

  /** If `work` fails, its connection is dropped, and so its transaction ends. */
  use<T>(work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(closedStore());
    const result = this.#connections.use(work).finally(() => this.#running.delete(result));
    this.#running.add(result);
    return result;
  }

  close(): Promise<void> {
    // An ending pool would abandon the statements that still wait for a connection.
    this.#closed ??= Promise.allSettled(this.#running).then(() => this.#connections.end());
    return this.#closed;
  }
}
