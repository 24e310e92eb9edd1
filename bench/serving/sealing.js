// What `web.audit.key` costs a server, on each store.
import { randomBytes } from "node:crypto";
import { plain } from "../../test/support/servers.js";
import { makePlace } from "../faults/places.js";
import { runCommand, startReplica } from "../faults/replica.js";
import { cpuMsOf, HOSTS, inParallel, median, printTable, sendPage, siteStarter } from "./setting.js";

const CALLERS = 16;
/** Many short turns, in alternating order, so that a change in the machine's speed falls on both servers. */
const TURNS = 12;
const WARM_UP_TURNS = 2;

async function startServer(kind, audit) {
  const place = await makePlace(kind, { config: { web: { audit } } });
  const replica = await startReplica(place.configFile);
  return { place, replica, cpuMs: () => cpuMsOf(replica.child.pid) + (place.cluster ? databaseCpuMs(place) : 0) };
}

const databaseCpuMs = ({ cluster }) => cluster.processes().reduce((sum, pid) => sum + cpuMsOf(pid), 0);

async function timeTurn({ replica, cpuMs }, urls) {
  const [began, cpuMsBefore] = [performance.now(), cpuMs()];
  await inParallel(CALLERS, urls.length, async (number, caller) => {
    const text = await replica.fetchPage(`c${caller}`, urls[number]);
    if (text.startsWith("Error (")) throw new Error(`${urls[number]}: ${text}`);
  });
  return { ms: performance.now() - began, cpuMs: cpuMs() - cpuMsBefore };
}

/** `urlOf` gives the address for a call's number. Both servers read the same ones. */
async function compare(servers, count, urlOf) {
  const size = Math.ceil(count / TURNS);
  const turns = [[], []];
  for (let turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
    const urls = Array.from({ length: size }, (_, index) => urlOf(turn * size + index));
    for (const which of turn % 2 ? [0, 1] : [1, 0]) turns[which].push(await timeTurn(servers[which], urls));
  }
  const [without, withKey] = turns.map((all) => all.slice(WARM_UP_TURNS));
  const aCall = (timed, name) => timed.reduce((sum, turn) => sum + turn[name], 0) / (TURNS * size);
  const both = (figure) => `${figure(without).toFixed(1)}, ${figure(withKey).toFixed(1)}`;
  const lost = 1 - median(without.map(({ ms }, turn) => ms / withKey[turn].ms));
  const cells = [both((timed) => 1000 / aCall(timed, "ms")), `${both((timed) => aCall(timed, "cpuMs"))} ms`];
  return { lost, cells: [...cells, `${(100 * lost).toFixed(1)}%`] };
}

/** Prints a table, and returns the targets. The one-line text is the worst case: the store is most of such a call. */
export async function measureSealing(pages, options) {
  const site = await (await siteStarter())((request, response) => {
    const page = pages[request.url.slice(1)];
    (page ? sendPage(page) : plain("Rinse the filter every fortnight."))(request, response);
  });
  const at = (number, path) => `https://${HOSTS[number % HOSTS.length]}:${site.port}/${path}`;
  const [rows, targets] = [[], {}];
  for (const kind of ["sqlite", "postgres"]) {
    const servers = [await startServer(kind, {}), await startServer(kind, { key: randomBytes(32).toString("hex") })];
    const corpus = await compare(servers, options.pages, (number) => at(number, number % pages.length));
    const line = await compare(servers, options.calls, (number) => at(number, `line${number}`));
    rows.push([kind, "The corpus", ...corpus.cells], [kind, "One line of text", ...line.cells]);
    targets[`sealing costs under a tenth of the speed on ${kind}`] = corpus.lost < 0.1;
    const { status } = await runCommand(["audit", "verify", "--config", servers[1].place.configFile]);
    targets[`the log verifies on ${kind}`] = status === 0;
    for (const { replica, place } of servers) await replica.kill().then(() => place.close());
  }
  printTable(["Store", "Pages", "Calls a second: without, with the key", "CPU time a call", "Speed lost"], rows);
  return targets;
}
