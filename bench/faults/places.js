import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "../../test/support/postgres.js";

const MEBIBYTE = 2 ** 20;

/**
 * A new store of one kind, and a file with `config` that names it. With `smallDisk` it lies on a tmpfs, which only the
 * sealed network's namespace sees.
 */
export async function makePlace(kind, { smallDisk = false, config = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "triggerfish-web-store-"));
  const ballast = join(folder, "ballast");
  chmodSync(folder, 0o711);
  if (smallDisk) execFileSync("mount", ["-t", "tmpfs", "-o", "size=96m,mode=711", "tmpfs", folder]);
  // PostgreSQL would otherwise keep more of its log than the disk holds.
  const settings = smallDisk ? { min_wal_size: "4MB", max_wal_size: "16MB" } : {};
  const cluster = kind === "postgres" ? await startPostgres({ parent: folder, settings }) : undefined;
  const location = cluster?.url ?? join(folder, "web.db");
  const configFile = join(folder, "config.yaml");
  writeFileSync(configFile, JSON.stringify({ ...config, web: { ...config.web, store: location } }));
  let topUp;

  function takeAllRoom() {
    const { bavail, bsize } = statfsSync(folder);
    try {
      writeFileSync(ballast, Buffer.alloc(bavail * bsize + MEBIBYTE), { flag: "a" });
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  }

  return {
    location,
    configFile,
    cluster,
    fill() {
      if (!smallDisk) throw new Error("Only a small disk is filled.");
      takeAllRoom();
      // A database gives some room back as it cleans up.
      topUp = setInterval(takeAllRoom, 100);
    },
    free() {
      clearInterval(topUp);
      rmSync(ballast);
    },
    async close() {
      clearInterval(topUp);
      await cluster?.close();
      // The SQLite driver can keep a closed store's file open for a while.
      if (smallDisk) execFileSync("umount", ["--lazy", folder]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
