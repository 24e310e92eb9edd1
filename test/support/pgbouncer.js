import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { ownerOf, PASSWORD, query } from "./postgres.js";
import { listen } from "./servers.js";

const PROGRAM = "/usr/sbin/pgbouncer";

/** Starts PgBouncer in transaction mode before a cluster, with `size` server connections for each database. */
export async function startPgBouncer(cluster, size, more = {}) {
  if (!existsSync(PROGRAM)) throw new Error(`${PROGRAM} is missing. Install it: apt-get install pgbouncer`);
  const folder = mkdtempSync(join(tmpdir(), "triggerfish-web-pgbouncer-"));
  const { port, close: freePort } = await listen(() => {});
  await freePort();
  const settings = `[databases]
* = host=127.0.0.1 port=${new URL(cluster.url).port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = ${size}
${Object.entries(more)
  .map((setting) => setting.join(" = "))
  .join("\n")}
`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings, { mode: 0o644 });
  writeFileSync(join(folder, "users.txt"), `"web" "${PASSWORD}"\n`, { mode: 0o644 });
  const server = spawn(...ownerOf(folder)(PROGRAM, ["--quiet", "pgbouncer.ini"]));
  const ended = once(server, "exit");
  const stop = () => server.kill("SIGKILL");
  process.once("exit", stop);
  /** The same database, through the pooler. */
  const pooled = (url) => url.replace(/:\d+\//, `:${port}/`);
  await vi.waitFor(() => query(pooled(cluster.url), "SELECT 1"), 60_000);
  return {
    pooled,
    async close() {
      process.off("exit", stop);
      stop();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
