import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type Database from "libsql";
import { codeOf } from "../core/errors.js";
import { closedStore, storable } from "./rows.js";
import type { FileCheck } from "./sqlite-watch.js";

export type Value = string | number | null;
type Statements = Map<string, Database.Statement<unknown[]>>;

interface Write {
  work(): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const LOCK_WAIT_MS = 10_000;
/** Keeps one transaction, during which the event loop stands still, to a few milliseconds. */
const MAX_WRITES_TOGETHER = 64;

export function isLocked(error: unknown): boolean {
  return codeOf(error)?.startsWith("SQLITE_BUSY") ?? false;
}

/** Waits for another process's lock without holding up the event loop, as SQLite's own busy timeout would. */
export async function whenUnlocked<T>(work: () => T): Promise<T> {
  const giveUpAt = performance.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!isLocked(error) || performance.now() > giveUpAt) throw error;
      await sleep(1 + Math.random() * 8);
    }
  }
}

export function inTransaction<T>(database: Database.Database, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    // SQLite has already rolled back after some errors, a full disk among them.
    if (database.inTransaction) database.exec("ROLLBACK");
    throw error;
  }
}

/** Runs statements on an open database. Writes that arrive together share a transaction, and so one flush to disk. */
export class Connection {
  readonly #database: Database.Database;
  readonly #files: readonly FileCheck[];
  readonly #statements: Record<"all" | "get" | "run", Statements> = { all: new Map(), get: new Map(), run: new Map() };
  readonly #waiting: Write[] = [];
  #draining: Promise<void> | undefined;
  #isClosing = false;

  constructor(database: Database.Database, files: readonly FileCheck[]) {
    this.#database = database;
    this.#files = files;
  }

  /** Resolves once `work`, which may be run more than once, is on disk. It uses `one` and `run`. */
  write<T>(work: () => T): Promise<T> {
    if (this.#isClosing) return Promise.reject(closedStore());
    return new Promise((resolve, reject) => {
      this.#waiting.push({ work, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  read<Row>(sql: string, ...values: Value[]): Promise<Row[]> {
    return whenUnlocked(() => {
      this.#checkFiles();
      return this.#using(sql, "all", values) as Row[];
    });
  }

  one<Row>(sql: string, ...values: Value[]): Row {
    return this.#using(sql, "get", values) as Row;
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return (this.#using(sql, "run", values) as Database.RunResult).changes;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await this.#draining;
    for (const statements of Object.values(this.#statements)) statements.clear();
    if (!this.#database.open) return;
    try {
      this.#checkFiles();
      // The driver closes the file only at garbage collection. Until then, a copy of it would lack the newest writes.
      this.#checkpoint("PASSIVE");
    } catch {
      // The check has saved what it could.
    }
    this.#database.close();
  }

  #checkFiles(): void {
    if (!this.#database.open) throw closedStore();
    try {
      for (const check of this.#files) check();
    } catch (error) {
      // A log that has lost its name would vanish with this process, and one that has lost its database would be
      // replayed into the next. Both are still open here, so the log is emptied into the database that it belongs to.
      this.#checkpoint("TRUNCATE");
      throw error;
    }
  }

  #checkpoint(mode: "PASSIVE" | "TRUNCATE"): void {
    try {
      this.#database.exec(`PRAGMA wal_checkpoint(${mode})`);
    } catch {
      // On a full disk, say. What was committed stays in the write-ahead log, where the next use finds it.
    }
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      await this.#commit(this.#waiting.splice(0, MAX_WRITES_TOGETHER));
    }
    this.#draining = undefined;
  }

  async #commit(writes: Write[]): Promise<void> {
    try {
      const results = await whenUnlocked(() => {
        this.#checkFiles();
        return inTransaction(this.#database, () => writes.map(({ work }) => work()));
      });
      // The files may have gone during the flush, and a call must not go ahead on a record that nobody can read.
      this.#checkFiles();
      for (const [index, { resolve }] of writes.entries()) resolve(results[index]);
    } catch (error) {
      // When the lock is never freed, the queued writes fail too, or each batch would wait out the limit in turn.
      if (isLocked(error)) for (const { reject } of [...writes, ...this.#waiting.splice(0)]) reject(error);
      else if (writes.length === 1) writes[0]?.reject(error);
      else for (const write of writes) await this.#commit([write]);
    }
  }

  /**
   * The driver does not always reset a statement. So one that has failed is not kept, and each serves one method only:
   * `get` after `all` would run with the values that `all` was given.
   */
  #using(sql: string, method: "all" | "get" | "run", values: Value[]): unknown {
    // The driver aborts the process on some uses of a closed database.
    if (!this.#database.open) throw closedStore();
    const statements = this.#statements[method];
    const statement = statements.get(sql) ?? this.#database.prepare(sql);
    statements.delete(sql);
    const result = statement[method](values.map(storable));
    statements.set(sql, statement);
    return result;
  }
}
