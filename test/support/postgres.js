import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { listen } from "./servers.js";

const INSTALLED = "/usr/lib/postgresql";
const NOBODY = 65534;
const START_WAIT_MS = 120_000;
export const PASSWORD = "Drip/line#42@night";

export function postgresProgram(name) {
  const versions = existsSync(INSTALLED) ? readdirSync(INSTALLED).sort((a, b) => b - a) : [];
  const folder = versions.map((version) => join(INSTALLED, version, "bin")).find((bin) => existsSync(`${bin}/initdb`));
  if (!folder) throw new Error(`PostgreSQL is not in ${INSTALLED}. Install it: apt-get install postgresql`);
  return join(folder, name);
}

/** PostgreSQL and PgBouncer refuse to run as root. Returns how to spawn them as an owner of `folder` who is not. */
export function ownerOf(folder) {
  const options = { cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  if (process.getuid() !== 0) return (program, args) => [program, args, options];
  // Root in an ordinary user's namespace has no other user to become, but can go by another name.
  if (/^\s*0\s+\d+\s+1\s*$/.test(readFileSync("/proc/self/uid_map", "utf8"))) {
    const renamed = [`--map-user=${NOBODY}`, `--map-group=${NOBODY}`];
    return (program, args) => ["unshare", [...renamed, program, ...args], options];
  }
  chownSync(folder, NOBODY, NOBODY);
  return (program, args) => [program, args, { ...options, uid: NOBODY, gid: NOBODY }];
}

export async function connect(url) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return client;
}

/** The rows of one statement, run on a connection of its own. */
export async function query(url, sql, values) {
  const client = await connect(url);
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

function statusOf(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    return { state, parent: Number(parent) };
  } catch {
    // It has just ended.
    return {};
  }
}

/**
 * Starts a throw-away cluster on loopback, in a new folder under `parent`. `settings` are the server's own, and `access`
 * has lines for the top of its pg_hba.conf.
 */
export async function startPostgres({ parent = tmpdir(), settings = {}, tls, access = [] } = {}) {
  const folder = mkdtempSync(join(parent, "triggerfish-web-pg-"));
  const asOwner = ownerOf(folder);
  const command = (name, args) => asOwner(postgresProgram(name), args);
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  const layout = ["-D", "data", "-E", "UTF8", "--wal-segsize=1", "--no-sync"];
  await promisify(execFile)(...command("initdb", [...layout, "-U", "web", "-A", "scram-sha-256", "--pwfile=password"]));
  for (const [name, pem] of Object.entries(tls ? { "server.crt": tls.cert, "server.key": tls.key } : {})) {
    const { uid, gid } = statSync(folder);
    writeFileSync(join(folder, "data", name), pem, { mode: 0o600 });
    chownSync(join(folder, "data", name), uid, gid);
  }
  const accessFile = join(folder, "data", "pg_hba.conf");
  writeFileSync(accessFile, [...access, readFileSync(accessFile, "utf8")].join("\n"));
  const { port, close: freePort } = await listen(() => {});
  await freePort();
  const flags = Object.entries({
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    ssl: Boolean(tls),
    ...settings,
  });
  const urlOf = (database) => `postgres://web:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/${database}`;
  const url = urlOf("postgres");
  let server;
  let frozen = [];
  let databases = 0;
  const isRunning = () => server.exitCode === null && server.signalCode === null;

  /** Whether the server came to take connections, rather than ending. */
  async function comesUp() {
    for (const giveUpAt = Date.now() + START_WAIT_MS; isRunning() && Date.now() < giveUpAt; await sleep(50)) {
      if (await query(url, "SELECT 1").catch(() => false)) return true;
    }
    return false;
  }

  async function start() {
    let log = "";
    server = spawn(...command("postgres", ["-D", "data", ...flags.map(([name, value]) => `--${name}=${value}`)]));
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4000);
    });
    if (!(await comesUp())) throw new Error(`PostgreSQL did not start:\n${log}`);
  }

  /** Not by pg_stat_activity, which lacks a backend that is still starting. */
  function processes() {
    const children = readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && statusOf(pid).parent === server.pid);
    return [server.pid, ...children.map(Number)];
  }

  function signalFrozen(signal) {
    for (const pid of frozen) {
      try {
        process.kill(pid, signal);
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
    }
  }

  function thaw() {
    signalFrozen("SIGCONT");
    frozen = [];
  }

  /** "immediate" is a crash, from which the next start has to recover. */
  async function stop(mode = "fast") {
    thaw();
    if (!isRunning()) return;
    server.kill({ fast: "SIGINT", immediate: "SIGQUIT" }[mode]);
    await once(server, "exit");
  }

  const abandon = () => {
    thaw();
    server.kill("SIGQUIT");
  };
  process.once("exit", abandon);
  await start();
  return {
    url,
    folder,
    start,
    stop,
    /** Starts the server again if it has given up, as it may on a full disk. */
    async revive() {
      if (!(await comesUp())) await start();
    },
    processes,
    thaw,
    /** Suspends every process of the cluster. Its connections stay open, and nothing answers. */
    async freeze() {
      server.kill("SIGSTOP");
      while (statusOf(server.pid).state !== "T") await sleep(1);
      frozen = processes();
      signalFrozen("SIGSTOP");
    },
    /** The URL of a new, empty database. */
    async createDatabase(options = "") {
      const name = `store_${++databases}`;
      await query(url, `CREATE DATABASE ${name} ${options}`);
      return urlOf(name);
    },
    async close() {
      process.off("exit", abandon);
      await stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
