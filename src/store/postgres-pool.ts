import pg from "pg";
import { codeOf, messageOf } from "../core/errors.js";
import { migrate } from "./postgres-schema.js";

const CONNECTIONS = 10;
const IDLE_CONNECTION_MS = 60_000;
/** For a connection, and again for the answer to a call's statement. */
const WAIT_MS = 5_000;
/** For a statement that may go through a whole table. */
export const SLOW_WAIT_MS = 600_000;

/**
 * The server gives up on a lock before we give up on the server, so that abandoned statements do not pile up there.
 * The other two undo defaults under which the functions would be wrong, or an answered call's record could be lost.
 */
const SESSION_SETTINGS = `SET lock_timeout = ${WAIT_MS - 1_000};
  SET default_transaction_isolation = 'read committed';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** The driver takes a limit for one statement, which its types leave out. */
export function statement(text: string, values: unknown[] = [], waitMs: number = WAIT_MS): pg.QueryConfig {
  return { text, values, query_timeout: waitMs } as pg.QueryConfig;
}

/** A refusal from every address of a name has no message, and a missing password is reported in SASL's terms. */
function explained(error: unknown): unknown {
  const message = messageOf(error);
  if (message.includes("client password must be")) return new Error("the server asks for a password, and none is set");
  return message ? error : new Error(`the connection failed (${codeOf(error)})`);
}

/** Connections to a database in the current format. One that fails is dropped, and the next use makes another. */
export async function openPool(url: string): Promise<pg.Pool> {
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: "triggerfish-web",
    max: CONNECTIONS,
    connectionTimeoutMillis: WAIT_MS,
    query_timeout: WAIT_MS,
    idleTimeoutMillis: IDLE_CONNECTION_MS,
    allowExitOnIdle: true,
    onConnect: (client) => client.query(SESSION_SETTINGS),
  });
  // Unheard, these events would end the process. A statement in progress gets the error too, and reports it.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  try {
    const client = await pool.connect();
    await migrate(client, (sql) => client.query(statement(sql, [], SLOW_WAIT_MS))).finally(() => client.release());
    return pool;
  } catch (error) {
    await pool.end();
    throw explained(error);
  }
}
