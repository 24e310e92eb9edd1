// What the benchmarks of the built command share: a sealed network, HTTPS sites in it, and ways to measure.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { listen, makeCertificate, send } from "../../test/support/servers.js";
import { readCorpus, sample } from "../corpus.js";

export const SITE_ADDRESS = "44.128.0.1";
export const HOSTS = ["www", "docs", "news", "wiki", "other"].map((name) => `${name}.example.org`);
/** Linux reports CPU time in hundredths of a second. */
const TICK_MS = 10;

/** Starts this script again in a sealed network, and there returns its arguments. `counts` are its options' defaults. */
export function enterSealedNetwork(counts, switches = []) {
  const names = Object.keys(counts);
  const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  for (const name of switches) options[name] = { type: "boolean" };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const given = Object.fromEntries(names.map((name) => [name, Number(values[name] ?? counts[name])]));
  if (positionals.length !== 1 || !Object.values(given).every((count) => Number.isInteger(count) && count > 0)) {
    const flags = [...names.map((name) => `[--${name} N]`), ...switches.map((name) => `[--${name}]`)];
    console.error(`Usage: node ${process.argv[1]} CORPUS_DIR ${flags.join(" ")}`);
    process.exit(2);
  }
  if (!process.env.SEALED_NET) {
    const seal = fileURLToPath(new URL("../../scripts/sealed-net", import.meta.url));
    process.exit(spawnSync(seal, process.argv, { stdio: "inherit" }).status ?? 1);
  }
  // Exit handlers end the servers.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
  return { corpus: positionals[0], ...values, ...given };
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "triggerfish-web-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Returns a function that starts an HTTPS server for all of `HOSTS`. Processes started from now on trust it. */
export async function siteStarter() {
  const tls = await makeCertificate(HOSTS);
  process.env.NODE_EXTRA_CA_CERTS = join(scratchFolder(), "authority.pem");
  writeFileSync(process.env.NODE_EXTRA_CA_CERTS, tls.cert);
  return (handler) => listen(handler, { tls, host: SITE_ADDRESS });
}

/** Pages are served gzipped, as the corpus holds them. */
export const samplePages = (corpus, size) =>
  sample(readCorpus(corpus), size).map(({ id, file }) => ({ id, file, gzipped: readFileSync(file) }));
export const PAGE_HEADERS = { "content-type": "text/html", "content-encoding": "gzip" };
export const sendPage = (page) => send(page.gzipped, PAGE_HEADERS);

/** Does jobs 0 to `count - 1`, with `callers` under way at a time. */
export async function inParallel(callers, count, job) {
  let next = 0;
  const work = async (_, caller) => {
    while (next < count) await job(next++, caller);
  };
  await Promise.all(Array.from({ length: callers }, work));
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
export const median = (values) => quantile(values, 0.5);

/** Of all of a process's threads, and of its children that have ended. */
export function cpuMsOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return TICK_MS * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

/** Resident memory now and at its peak, in millions of bytes. */
export function memoryOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const read = (name) => (Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)[1]) * 1024) / 1e6;
  return { nowMb: read("VmRSS"), peakMb: read("VmHWM") };
}

export function printTable(head, rows) {
  for (const cells of [head, head.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}

/** Ends the run, with status 1 if a target was missed. `targets` maps each to whether it was met. */
export function conclude(targets) {
  for (const [target, isMet] of Object.entries(targets)) console.log(`${isMet ? "met   " : "MISSED"}  ${target}`);
  process.exit(Object.values(targets).every(Boolean) ? 0 : 1);
}
