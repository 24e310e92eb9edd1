// Pages a second from the built `mcp --http` and from a plain server, and what policy and audit add to a call.
//   node bench/speed.js CORPUS_DIR [--pages N] [--calls N] [--sealing]
// With --sealing it measures instead what web.audit.key costs, on SQLite and PostgreSQL.
// It needs Linux and iproute2, runs in a sealed network, and exits with 1 if a target is missed.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { makePlace } from "./faults/places.js";
import { startReplica } from "./faults/replica.js";
import { measureOverhead } from "./serving/overhead.js";
import { measureSealing } from "./serving/sealing.js";
import {
  conclude,
  cpuMsOf,
  enterSealedNetwork,
  HOSTS,
  inParallel,
  printTable,
  samplePages,
  sendPage,
  siteStarter,
} from "./serving/setting.js";

const options = enterSealedNetwork({ pages: 600, calls: 2_000 }, ["sealing"]);
const CALLERS = 16;
/** The servers take turns, so that a change in the machine's speed falls on all of them. */
const TURNS = 3;

// The first turn warms each server up, on pages of its own.
const pagesATurn = Math.ceil(options.pages / TURNS);
const pages = samplePages(options.corpus, (TURNS + 1) * pagesATurn);
if (options.sealing) conclude(await measureSealing(pages, options));
const site = await (await siteStarter())((request, response) =>
  sendPage(pages[request.url.slice(1)])(request, response),
);

async function startPlain() {
  const child = fork(new URL("serving/plain.js", import.meta.url), { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  const [port] = await once(child, "message");
  return { child, port };
}

function plainServer(name, processes) {
  async function read(url, caller) {
    const { port } = processes[caller % processes.length];
    const response = await fetch(`http://127.0.0.1:${port}/?${new URLSearchParams({ url })}`);
    await response.text();
    return response.ok;
  }
  return { name, pids: processes.map(({ child }) => child.pid), read };
}

const place = await makePlace("sqlite");
const replica = await startReplica(place.configFile);
const plains = await Promise.all(Array.from({ length: availableParallelism() + 1 }, startPlain));
const servers = [
  {
    name: "`mcp --http`, on SQLite",
    pids: [replica.child.pid],
    read: async (url, caller) => !(await replica.fetchPage(`c${caller}`, url)).startsWith("Error ("),
  },
  plainServer("The plain server", plains.slice(0, 1)),
  plainServer("The plain server, a process for each core", plains.slice(1)),
].map((server) => ({ ...server, ms: 0, cpuMs: 0, failed: 0 }));

for (let turn = 0; turn <= TURNS; turn++) {
  for (const server of servers) {
    const cpuMs = () => server.pids.reduce((sum, pid) => sum + cpuMsOf(pid), 0);
    const [began, cpuMsBefore] = [performance.now(), cpuMs()];
    await inParallel(CALLERS, pagesATurn, async (number, caller) => {
      const url = `https://${HOSTS[number % HOSTS.length]}:${site.port}/${(turn * pagesATurn + number) % pages.length}`;
      if (!(await server.read(url, caller)) && turn > 0) server.failed++;
    });
    if (turn === 0) continue;
    server.ms += performance.now() - began;
    server.cpuMs += cpuMs() - cpuMsBefore;
  }
}
for (const { child } of plains) child.kill();
await replica.kill();
await place.close();

const count = TURNS * pagesATurn;
const [ours, plain] = servers;
printTable(
  ["Server", "Pages a second", "CPU time a page", "Ours is faster by", `Failed, of ${count}`],
  servers.map(({ name, ms, cpuMs, failed }) => [
    name,
    ((1000 * count) / ms).toFixed(1),
    `${(cpuMs / count).toFixed(1)} ms`,
    ms === ours.ms ? "" : `${(ms / ours.ms).toFixed(1)}×`,
    failed,
  ]),
);

const { wholeMs, bareMs, flushMs } = await measureOverhead(options.calls);
printTable(
  ["Whole call", "Download and reading alone", "Added", "One flush of this disk"],
  [[wholeMs, bareMs, wholeMs - bareMs, flushMs].map((ms) => `${ms.toFixed(2)} ms`)],
);
conclude({
  "7 times the plain server's pages a second, with none failed": plain.ms / ours.ms >= 7 && ours.failed === 0,
  "policy and audit add under 2 ms": wholeMs - bareMs < 2,
});
