import { realpathSync, statSync } from "node:fs";

/** Throws if the store's files are no longer the ones that were opened. */
export type FileCheck = () => void;

/** The write-ahead log and its index. SQLite keeps them beside the file that a symbolic link leads to. */
export function logFilesOf(path: string): [wal: string, shm: string] {
  const real = realpathSync(path);
  return [`${real}-wal`, `${real}-shm`];
}

/** No other file can get these numbers while this one is open. */
function identityOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

/**
 * SQLite goes on using a file that has lost its name, while other processes make or find another: we would miss their
 * taint, and they our records. Following the name is no cure, since a new file knows of no taint.
 */
export function watchFile(path: string, name: string): FileCheck {
  const opened = identityOf(path);
  return () => {
    const found = identityOf(path);
    if (found !== undefined && found === opened) return;
    const fate = found === undefined ? "deleted or moved" : "replaced";
    throw new Error(`its ${name} was ${fate} while in use; every process that has it open must be restarted`);
  };
}
