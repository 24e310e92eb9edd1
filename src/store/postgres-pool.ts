import pg from "pg";
import { codeOf, messageOf } from "../core/errors.js";
import type { Route } from "./postgres-url.js";

const CONNECTIONS = 10;
const IDLE_CONNECTION_MS = 60_000;
/** For a connection, and again for the answer to a call's statement. */
export const WAIT_MS = 5_000;

function lacksTls(error: unknown): boolean {
  return messageOf(error).includes("does not support SSL");
}

function isBadCertificate(error: unknown): boolean {
  return /CERT|CRL|SIGNATURE|INVALID_CA/.test(codeOf(error) ?? "");
}

/** Whether the same server might take us with TLS where it refused us without, or the other way round. */
function mayDependOnTls(error: unknown): boolean {
  // Class 28 is a refused login, which PgBouncer reports as 08P01.
  const isRefusedLogin = /^(?:28...|08P01)$/.test(codeOf(error) ?? "");
  return isRefusedLogin || isBadCertificate(error) || /SSL|TLS/.test(`${codeOf(error)} ${messageOf(error)}`);
}

function reasonOf(error: unknown): string {
  if (isBadCertificate(error))
    return `its certificate is refused (${messageOf(error)}). Check the host and sslrootcert`;
  if (messageOf(error).includes("client password must be")) return "the server asks for a password, and none is set";
  // A refusal from every address of a name has no message.
  return messageOf(error) || `the connection failed (${codeOf(error)})`;
}

function poolFor(way: pg.ClientConfig): pg.Pool {
  const pool = new pg.Pool({
    ...way,
    fallback_application_name: "triggerfish-web",
    max: CONNECTIONS,
    connectionTimeoutMillis: WAIT_MS,
    query_timeout: WAIT_MS,
    idleTimeoutMillis: IDLE_CONNECTION_MS,
    allowExitOnIdle: true,
    // A statement is sent without waiting for the answer to the one before.
    pipeline: true,
  });
  // Unheard, these events would end the process. A statement in progress gets the error too, and reports it.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** Connections to one database. One that fails is dropped, and the next use makes another. */
export class Connections {
  readonly #advice: string | undefined;
  /** One for each way to connect. The one that last worked comes first. */
  #pools: pg.Pool[];

  constructor({ ways, advice }: Route) {
    this.#pools = ways.map(poolFor);
    this.#advice = advice;
  }

  async use<T>(work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    const client = await this.#connect();
    try {
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  async end(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }

  async #connect(): Promise<pg.PoolClient> {
    const errors: unknown[] = [];
    for (const pool of this.#pools) {
      try {
        const client = await pool.connect();
        if (errors.length > 0) this.#pools = [pool, ...this.#pools.filter((other) => other !== pool)];
        return client;
      } catch (error) {
        errors.push(error);
        if (!mayDependOnTls(error)) break;
      }
    }
    throw this.#explained(errors);
  }

  /** The code stays, since a failed call shows that in place of a message, which may name the host or the user. */
  #explained(errors: unknown[]): Error {
    const telling = errors.length > 1 ? errors.filter((error) => !lacksTls(error)) : errors;
    const cause = telling.at(-1);
    const advice = this.#advice && (lacksTls(cause) || isBadCertificate(cause)) ? [this.#advice] : [];
    const message = [[...new Set(telling.map(reasonOf))].join("; then "), ...advice].join(". ");
    return Object.assign(new Error(message, { cause }), { code: codeOf(cause) });
  }
}
