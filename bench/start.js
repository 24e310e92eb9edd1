// Times cold starts of the built command against Node's own and a plain script's, in turn, in a sealed network.
//   node bench/start.js CORPUS_DIR [--rounds N]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { readBytes } from "./corpus.js";
import {
  conclude,
  enterSealedNetwork,
  HOSTS,
  median,
  printTable,
  samplePages,
  scratchFolder,
  sendPage,
  siteStarter,
} from "./serving/setting.js";

const { corpus, rounds } = enterSealedNetwork({ rounds: 31 });
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const PLAIN = fileURLToPath(new URL("serving/plain.js", import.meta.url));
const CONFIG = fileURLToPath(new URL("../examples/personal.yaml", import.meta.url));
const MIN_PAGE_CHARS = 200;

const sized = samplePages(corpus, 201).map((page) => ({ ...page, bytes: readBytes(page).length }));
const page = sized.toSorted((a, b) => a.bytes - b.bytes)[100];
const site = await (await siteStarter())(sendPage(page));
const url = `https://${HOSTS[0]}:${site.port}/`;
const home = scratchFolder();
const empty = join(home, "empty.mjs");
writeFileSync(empty, "");

/** Node reads extra authorities as it starts, which would pad both sides of a ratio, so only a fetch gets them. */
const start = (args, env) =>
  spawn(process.execPath, args, { env: { HOME: home, BRAVE_API_KEY: "never-used", ...env }, cwd: home });

async function untilExit(args, env, minChars = 0) {
  const began = performance.now();
  const child = start(args, env);
  const [output, said, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  if (status !== 0 || output.length < minChars) throw new Error(`${args.join(" ")} failed: ${said}`);
  return performance.now() - began;
}

async function untilListed(...args) {
  const began = performance.now();
  const child = start([MAIN, "mcp", ...args]);
  const [said, exit] = [text(child.stderr), once(child, "exit")];
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const tell = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "bench", version: "1" };
  tell({ id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } });
  if ((await lines.next()).done) throw new Error(`mcp failed: ${await said}`);
  tell({ method: "notifications/initialized" });
  tell({ id: 2, method: "tools/list" });
  const { result } = JSON.parse((await lines.next()).value);
  const elapsed = performance.now() - began;
  child.stdin.end();
  if ((await exit)[0] !== 0 || result.tools.length !== 2) throw new Error(`mcp failed: ${await said}`);
  return elapsed;
}

const trust = { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
const RUNS = {
  node: () => untilExit([empty]),
  list: () => untilListed(),
  listWithConfig: () => untilListed("--config", CONFIG),
  plain: () => untilExit([PLAIN, url], trust, MIN_PAGE_CHARS),
  fetch: () => untilExit([MAIN, "fetch", url], trust, MIN_PAGE_CHARS),
};
const times = Object.fromEntries(Object.keys(RUNS).map((name) => [name, []]));
for (let round = 0; round < rounds; round++) {
  for (const [name, run] of Object.entries(RUNS)) times[name].push(await run());
}

const ratio = (name, base) => median(times[name]) / median(times[base]);
const ms = (name) => `${Math.round(median(times[name]))} ms`;
const row = (label, name, baseLabel, base) => [
  label,
  ms(name),
  `${baseLabel}, ${ms(base)}`,
  ratio(name, base).toFixed(2),
];
console.log(`Medians of ${rounds} rounds. The page has ${Math.round(page.bytes / 1000)} KB.\n`);
printTable(
  ["From start to", "Time", "Compared with", "Ratio"],
  [
    row("The answer to `tools/list`", "list", "Node with an empty script", "node"),
    row("The same, with a config file", "listWithConfig", "Node with an empty script", "node"),
    row("The end of `triggerfish-web fetch`", "fetch", "The plain script", "plain"),
  ],
);
conclude({
  "tools/list within half a second": median(times.list) <= 500,
  "the same with a config file": median(times.listWithConfig) <= 500,
  "a cold fetch no slower than the plain script": ratio("fetch", "plain") <= 1,
});
