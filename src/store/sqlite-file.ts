import { accessSync, closeSync, constants, existsSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import type Database from "libsql";
import { sqliteLoadError } from "../core/installation.js";
import { exposeFormat1Sessions, isCall, USED_A_TOOL } from "./format-1-exposure.js";
import { newerStore } from "./rows.js";
import { Connection, inTransaction, isLocked, whenUnlocked } from "./sqlite-connection.js";
import { logFilesOf, watchFile } from "./sqlite-watch.js";

/** "TFWB", which tells our files from other programs' databases. */
const APPLICATION_ID = 0x54465742;

const toolOf = (record: string): string => `json_extract(${record}, '$.tool')`;

/** Entry n takes a store from format n to n + 1. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY, level INTEGER NOT NULL DEFAULT 0, reason TEXT, raised_at TEXT, raised_by TEXT,
     created_at TEXT NOT NULL, used_at TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE audit (
     position INTEGER PRIMARY KEY AUTOINCREMENT, call_id TEXT NOT NULL, time TEXT NOT NULL, session TEXT NOT NULL,
     verdict TEXT NOT NULL, record TEXT NOT NULL);
   CREATE INDEX audit_pending ON audit (call_id) WHERE verdict = 'pending';
   CREATE INDEX audit_session ON audit (session);
   CREATE TABLE sources (
     session TEXT NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, time TEXT NOT NULL, classification INTEGER NOT NULL,
     UNIQUE (session, url));
   CREATE TABLE marks (
     session TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, time TEXT NOT NULL,
     PRIMARY KEY (session, key)) WITHOUT ROWID;
   CREATE TABLE turns (session TEXT NOT NULL, key TEXT NOT NULL, expires_ms INTEGER NOT NULL);
   CREATE INDEX turns_by_key ON turns (session, key, expires_ms);`,

  // A process of format 1 may still have the file open. The triggers make its calls expose their sessions, and keep its
  // pruning from removing an exposed one.
  `ALTER TABLE sessions ADD COLUMN exposure TEXT;
   ALTER TABLE sessions ADD COLUMN exposed_at TEXT;
   ALTER TABLE sessions ADD COLUMN exposed_by TEXT;
   ALTER TABLE audit ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
   CREATE TRIGGER expose_format_1_call AFTER INSERT ON audit WHEN new.format = 1 BEGIN
     UPDATE sessions SET exposure = ${USED_A_TOOL}, exposed_at = new.time, exposed_by = new.call_id
       WHERE id = new.session AND exposure IS NULL AND ${isCall(toolOf("new.record"))};
   END;
   CREATE TRIGGER keep_exposed BEFORE DELETE ON sessions WHEN old.exposure IS NOT NULL BEGIN SELECT RAISE(IGNORE); END;
   ${exposeFormat1Sessions(toolOf)}`,

  // An older process may still have the file open. Once the log is sealed its records would pass for forgeries, so the
  // trigger fails its calls before they send anything. `kept` comes last, so that other columns are read without it.
  `ALTER TABLE sessions ADD COLUMN caller TEXT;
   ALTER TABLE audit ADD COLUMN seal TEXT;
   ALTER TABLE audit ADD COLUMN kept TEXT;
   CREATE TABLE sealing (key_id TEXT, head TEXT);
   INSERT INTO sealing VALUES (NULL, NULL);
   CREATE TRIGGER refuse_older_release BEFORE INSERT ON audit
     WHEN new.format < 3 AND new.seal IS NULL AND (SELECT key_id FROM sealing) IS NOT NULL
     BEGIN SELECT RAISE(ABORT, 'the audit log is sealed, and this release cannot seal a record'); END;`,
];

function formatOf(database: Database.Database): number {
  const query =
    "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id";
  const [format, application, objects] = database.prepare(query).raw().get() as [number, number, number];
  if (application !== APPLICATION_ID && objects > 0)
    throw new Error("it is another program's database. Set web.store to a file of its own");
  if (format > MIGRATIONS.length) throw newerStore(format, MIGRATIONS.length);
  return format;
}

function prepare(database: Database.Database): void {
  // Read first: a file that is not ours to use must be left exactly as it is.
  const isCurrent = formatOf(database) === MIGRATIONS.length;
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  // SQLite makes the log's files at the first read in this mode.
  if (isCurrent) return void formatOf(database);
  inTransaction(database, () => {
    for (const migration of MIGRATIONS.slice(formatOf(database))) database.exec(migration);
    database.exec(`PRAGMA user_version = ${MIGRATIONS.length}; PRAGMA application_id = ${APPLICATION_ID}`);
  });
}

/** Makes the file, for its owner only, or says what is wrong with it: the driver would give only a number. */
function ensureFile(path: string): void {
  // Looked for first, so that they cannot be those of a store that another process has just made.
  const leftovers = [`${path}-wal`, `${path}-shm`].filter((file) => existsSync(file));
  // Closing a descriptor drops this process's locks on the file, so an existing one is never opened here.
  if (!existsSync(path)) {
    // A process that has the lost database open may still be using them.
    for (const file of leftovers) rmSync(file, { force: true });
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    closeSync(openSync(path, "a", 0o600));
  }
  if (statSync(path).isDirectory()) throw new Error("it is a folder. Set web.store to a file");
  accessSync(path, constants.R_OK | constants.W_OK);
}

/** The driver picks its binary from a process report, which would look up the address of each open socket. */
function loadDriver(): typeof Database {
  const report = process.report as typeof process.report & { excludeNetwork: boolean };
  const { excludeNetwork } = report;
  report.excludeNetwork = true;
  try {
    return createRequire(import.meta.url)("libsql");
  } catch (cause) {
    throw sqliteLoadError(cause);
  } finally {
    report.excludeNetwork = excludeNetwork;
  }
}

/**
 * A database without its log files should be open nowhere. If it is, they were deleted under that process, and a second
 * log would give one database two histories, of which the last to be saved would overwrite the other.
 */
async function refuseSecondLog(path: string, Driver: typeof Database): Promise<void> {
  try {
    await whenUnlocked(() => {
      if (logFilesOf(path).every((file) => existsSync(file))) return;
      const database = new Driver(path);
      try {
        // In this mode a read gets its lock only if no other connection is open.
        database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version");
      } finally {
        database.close();
      }
    });
  } catch (cause) {
    if (!isLocked(cause)) throw cause;
    throw new Error("another process has it open, and its -wal or -shm file is gone. Stop that process first", {
      cause,
    });
  }
}

/** Opens the file, or a database in memory, in the current format. */
export async function openDatabase(location: string | undefined): Promise<Connection> {
  const path = location && resolve(location);
  if (path) ensureFile(path);
  const Driver = loadDriver();
  if (path) await refuseSecondLog(path, Driver);
  const database = new Driver(path ?? ":memory:");
  try {
    const files = path ? [watchFile(path, "database file")] : [];
    await whenUnlocked(() => prepare(database));
    if (path) files.push(...logFilesOf(path).map((file) => watchFile(file, `${file.slice(-4)} file`)));
    return new Connection(database, files);
  } catch (error) {
    database.close();
    throw error;
  }
}
