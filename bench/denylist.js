// Measures what a denylist of 100,000 hosts adds to a start of the library, each time in a new process. Build first.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { conclude, median, printTable, scratchFolder } from "./serving/setting.js";

const [HOSTS, ROUNDS, TARGET_MS, TARGET_MB] = [100_000, 11, 300, 30];
const LIBRARY = new URL("../dist/index.js", import.meta.url).href;
const folder = scratchFolder();

const hosts = Array.from({ length: HOSTS }, (_, index) => {
  const letters = createHash("sha256").update(String(index)).digest("hex");
  return `${["", "ads.", "cdn.eu."][index % 3]}${letters.slice(0, 8 + (index % 12))}.example`;
});
const LISTS = {
  "One host": [hosts.at(-1)],
  "A host a line": hosts,
  "Hosts format": hosts.map((host) => `0.0.0.0 ${host}`),
  "`*.` before each": hosts.map((host) => `*.${host}`),
};

/** The refusal shows that the list was read to its end, and comes before any lookup. */
const START = `
  const { createWebTools, loadConfig } = await import(${JSON.stringify(LIBRARY)});
  const web = await createWebTools({ config: await loadConfig(process.argv[1]) });
  const measured = { ms: performance.now(), mb: process.resourceUsage().maxRSS / 1024 };
  const { error } = await (await web.createSession()).fetch({ url: "https://${hosts.at(-1)}/" });
  if (error.code !== "domain_blocked") throw new Error("The last host is not denied.");
  console.log(JSON.stringify(measured));`;

const runs = Object.entries(LISTS).map(([name, lines], index) => {
  const config = join(folder, `${index}.yaml`);
  writeFileSync(join(folder, `${index}.txt`), lines.join("\n"));
  writeFileSync(config, `web: { domains: { denylist_files: [${index}.txt] } }`);
  return { name, config, results: [] };
});
for (let round = 0; round < ROUNDS; round++) {
  for (const { config, results } of runs)
    results.push(JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", START, config])));
}

const [base, ...long] = runs.map(({ name, results }) => ({
  name,
  ms: median(results.map(({ ms }) => ms)),
  mb: median(results.map(({ mb }) => mb)),
}));
const added = long.map(({ name, ms, mb }) => ({ name, ms: ms - base.ms, mb: mb - base.mb }));
console.log(`Medians of ${ROUNDS} starts, less those with a list of one host.\n`);
printTable(
  ["100,000 hosts", "Added time", "Added peak memory"],
  added.map(({ name, ms, mb }) => [name, `${Math.round(ms)} ms`, `${Math.round(mb)} MB`]),
);
conclude({
  [`under ${TARGET_MS} ms`]: added.every(({ ms }) => ms < TARGET_MS),
  [`under ${TARGET_MB} MB`]: added.every(({ mb }) => mb < TARGET_MB),
});
