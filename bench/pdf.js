// The CPU time of reading PDFs, beside that of Poppler's pdftotext. Usage: node bench/pdf.js FILE.pdf…
// "First" is the first file of a new process, with starting the thread and compiling. "Later" is the third reading.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

const ROUNDS = 5;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Prints the milliseconds of three readings, over all threads. */
async function readThrice(path) {
  const { extract } = await import("../dist/index.js");
  const bytes = readFileSync(path);
  const times = [];
  let pages = 0;
  for (let round = 0; round < 3; round++) {
    const before = process.cpuUsage();
    const { content } = await extract(bytes);
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
    pages = content.match(/^\[Page \d+\]$/gm)?.length ?? 0;
  }
  console.log(JSON.stringify({ first: times[0], later: times[2], pages }));
}

function pdftotextMs(path) {
  const script = 'TIMEFORMAT="%U %S"; time pdftotext -q "$0" /dev/null';
  const { status, stderr } = spawnSync("bash", ["-c", script, path], {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C" },
  });
  if (status !== 0) throw new Error(`pdftotext (from poppler-utils) failed: ${stderr}`);
  const [user, system] = stderr.split(" ").map(Number);
  return 1000 * (user + system);
}

function compare(path) {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    ...JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), "--child", path])),
    reference: pdftotextMs(path),
  }));
  const [first, later, reference] = ["first", "later", "reference"].map((key) =>
    median(rounds.map((round) => round[key])),
  );
  const beside = (ms) => `${Math.round(ms)} ms (${(ms / reference).toFixed(1)}×)`;
  console.log(
    `${basename(path)}: ${rounds[0].pages} pages, pdftotext ${Math.round(reference)} ms, first ${beside(first)}, later ${beside(later)}`,
  );
}

const paths = process.argv.slice(2);
if (paths[0] === "--child") await readThrice(paths[1]);
else if (paths.length > 0) paths.forEach(compare);
else console.error("Usage: node bench/pdf.js FILE.pdf…");
