// Many callers read corpus pages through one built `mcp --http`, from origins of which a tenth are slow or broken.
// Then another server is given pages that are built to be costly.
//   node bench/load.js CORPUS_DIR [--calls N] [--callers N] [--pages N]
// It needs Linux and iproute2, runs in a sealed network, and exits with 1 if a target is missed.
import { createHash } from "node:crypto";
import { Worker } from "node:worker_threads";
import { extract } from "../dist/index.js";
import { readLog } from "../dist/store/log.js";
import { openStore } from "../dist/store/open.js";
import { readBytes } from "./corpus.js";
import { makePlace } from "./faults/places.js";
import { startReplica } from "./faults/replica.js";
import { measureCostlyPages } from "./serving/costly.js";
import { startOrigins } from "./serving/origins.js";
import {
  conclude,
  cpuMsOf,
  enterSealedNetwork,
  inParallel,
  median,
  memoryOf,
  printTable,
  quantile,
  samplePages,
} from "./serving/setting.js";

const options = enterSealedNetwork({ calls: 20_000, callers: 200, pages: 1_000 });
const CALLS_A_CONVERSATION = 20;
/** A prime, so that every page comes up equally often and the troubled origins are spread through the run. */
const STRIDE = 7919;

/** Of one width, so that a page that links to itself has the same length in every call. */
const queryOf = (number) => `?call=${String(number).padStart(9, "0")}`;
const hashOf = (text) => createHash("sha256").update(text).digest("hex");

/** Whether this is the answer for that URL, with what the page gives when it is read alone. */
function isRight(text, { url, outcome, content }, query) {
  if (outcome !== "page" && outcome !== "part") return text.startsWith(`Error (${outcome})`);
  if (!text.includes(`URL: ${url}${query}\n`)) return false;
  if (outcome === "part") return text.includes("Warning: The download was cut off");
  const extent =
    /^(?:(?:Whole document|Main content|One page of several|All that could be read): |Part 1 of \d+: characters 0 to (\d+) of )(\d+)/m.exec(
      text,
    );
  const shown = content.slice(0, Number(extent?.[1] ?? content.length)).replaceAll(queryOf(0), query);
  return Number(extent?.[2]) === content.length && text.includes(shown);
}

async function countUnaudited(location, calls) {
  const recorded = new Map();
  const store = await openStore(location);
  for await (const batch of readLog(store, {})) for (const record of batch) recorded.set(record.arguments.url, record);
  await store.close();
  const matches = (call, record) => record?.session === call.session && record.textHash === call.hash;
  return calls.filter((call) => !matches(call, recorded.get(call.url))).length;
}

const pages = await startOrigins(samplePages(options.corpus, options.pages));
for (const page of pages) {
  const source = { url: page.url + queryOf(0), contentType: "text/html" };
  if (page.outcome === "page") page.content = (await extract(readBytes(page), source)).content;
}
const place = await makePlace("sqlite");
const replica = await startReplica(place.configFile);
const { pid } = replica.child;

const [calls, wrong, healthMs, memoryMb] = [[], [], [], []];
const made = Array(options.callers).fill(0);
const prober = new Worker(new URL("serving/prober.js", import.meta.url), {
  workerData: new URL("/healthz", replica.url).href,
}).on("message", (ms) => healthMs.push(ms));
const [began, cpuMsBefore] = [performance.now(), cpuMsOf(pid)];
// Rates and health are taken until the last call starts. After that the server only waits for slow origins.
let busy;
await inParallel(options.callers, options.calls, async (number, caller) => {
  if (number % 20 === 0) memoryMb.push(memoryOf(pid).nowMb);
  if (number === options.calls - 1)
    busy = {
      ms: performance.now() - began,
      cpuMs: cpuMsOf(pid) - cpuMsBefore,
      answers: calls.length,
      probes: healthMs.length,
    };
  const [page, query] = [pages[(number * STRIDE) % pages.length], queryOf(number)];
  const conversation = `c${caller}-${Math.floor(made[caller]++ / CALLS_A_CONVERSATION)}`;
  const [url, sent] = [page.url + query, performance.now()];
  const text = await replica.fetchPage(conversation, url).catch((error) => `No answer: ${error.message}`);
  calls.push({ url, session: `local/${conversation}`, hash: hashOf(text), ms: performance.now() - sent });
  if (!isRight(text, page, query)) wrong.push(`${url} (${page.id}), not ${page.outcome}: ${text.slice(0, 300)}`);
});
await prober.terminate();
const { peakMb } = memoryOf(pid);
await replica.kill();
const unaudited = await countUnaudited(place.location, calls);
await place.close();

const quarters = [0, 1, 2, 3].map((n) =>
  median(memoryMb.slice((n * memoryMb.length) / 4, ((n + 1) * memoryMb.length) / 4)),
);
const health = healthMs.slice(0, busy.probes);
const spread = (times) => `${Math.round(median(times))} ms, ${Math.round(quantile(times, 0.99))} ms`;
const cores = busy.cpuMs / busy.ms;
for (const line of wrong.slice(0, 10)) console.error(`${line}\n`);
printTable(
  ["Measure", "Result"],
  [
    ["Wrong, crossed or missing answers", `${wrong.length} of ${calls.length}`],
    ["Answers without their audit record", unaudited],
    ["Calls a second", Math.round((1000 * busy.answers) / busy.ms)],
    ["Time of a call: median, p99", spread(calls.map(({ ms }) => ms))],
    ["`/healthz`: median, p99, longest", `${spread(health)}, ${Math.round(quantile(health, 1))} ms`],
    ["Resident memory: median of each quarter of the calls", `${quarters.map(Math.round).join(", ")} MB`],
    ["Resident memory: peak", `${Math.round(peakMb)} MB`],
    ["Cores that the server kept busy", cores.toFixed(2)],
  ],
);
const withCostlyPages = await measureCostlyPages(samplePages(options.corpus, 40));
conclude({
  "every answer right and audited": wrong.length === 0 && unaudited === 0,
  "memory under 600 MB": peakMb < 600,
  "memory flat: the last quarter within a tenth of the second": quarters[3] <= 1.1 * quarters[1],
  "/healthz p99 under 100 ms": quantile(health, 0.99) < 100,
  "more than one core at work: over 1.25": cores > 1.25,
  ...withCostlyPages,
});
