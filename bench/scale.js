// Reads pages of many shapes at two sizes, each in a process of its own, and compares the cost.
//   npm run build && node bench/scale.js [SHAPE…]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { extract } from "../dist/index.js";

const MAX_RATIO = 12;
const MAX_MEGABYTES = 1024;
const LARGE_BYTES = 20 * 1024 * 1024;
const SENTENCE = "Water the beds early, before the sun is high, so that little is lost to the air.";

/** What opens the page, and the piece that is repeated to fill it. */
const SHAPES = {
  article: [
    "<h1>Beds</h1>",
    (i) => `<h2 id="s${i}">Part ${i}</h2><p>${SENTENCE} <b>See</b> <a href="/p/${i}">this</a>.</p><p>${SENTENCE}</p>`,
  ],
  table: ["<table><tr><th>Bed<th>Litres<th>Note", (i) => `<tr><td>Bed ${i}</td><td>${i % 97}</td><td>dry</td></tr>`],
  list: ["<ul>", (i) => `<li>Item ${i} of the list</li>`],
  nesting: ["", (i) => `<div><blockquote>Level ${i} `],
  unclosed: ["", (i) => `<p><font color="red"><b><a href="/${i}">Word ${i} `],
  paragraph: ["<p>", (i) => `<i>word</i> ${i} * [x] <sup>2</sup> `],
  code: ["<pre>", (i) => `<span class="line"><span class="k">let</span> a = ${i};</span>\n`],
  footnotes: ["", (i) => `<p>${SENTENCE}<sup><a href="#n${i}">${i % 999}</a></sup></p><p id="n${i}">A note.</p>`],
  styles: ["", (i) => `<style>.c${i}{display:none}</style><p class="c${i}">Hidden</p><p>${SENTENCE}</p>`],
};

function pageOf(shape, size) {
  const [opening, piece] = SHAPES[shape];
  const page = Buffer.alloc(size, " ");
  let at = page.write(`<!doctype html><title>Beds</title>${opening}`);
  for (let i = 0; at < size - 400; i++) at += page.write(piece(i), at);
  return page;
}

/** The memory is the peak's growth over a process that has read a small page. */
async function measure(shape, size) {
  const options = { url: "https://example.org/", contentType: "text/html" };
  await extract(pageOf(shape, 20_000), options);
  const before = process.resourceUsage().maxRSS;
  const page = pageOf(shape, size);
  const start = process.cpuUsage();
  const { content } = await extract(page, options);
  const { user, system } = process.cpuUsage(start);
  const peak = process.resourceUsage().maxRSS / 1024;
  return { ms: (user + system) / 1000, peak, growth: peak - before / 1024, length: content.length };
}

const inOwnProcess = (...args) =>
  JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), "--measure", ...args.map(String)]));

const args = process.argv.slice(2);
if (args[0] === "--measure") console.log(JSON.stringify(await measure(args[1], Number(args[2]))));
else if (args.some((shape) => !Object.hasOwn(SHAPES, shape))) {
  console.error(`Usage: node bench/scale.js [${Object.keys(SHAPES).join("|")}]…`);
  process.exit(2);
} else {
  const table = {};
  for (const shape of args.length > 0 ? args : Object.keys(SHAPES)) {
    // At 2 MB the table has 40,000 rows, and at 20 MB 400,000.
    const [small, large] = [inOwnProcess(shape, LARGE_BYTES / 10), inOwnProcess(shape, LARGE_BYTES)];
    const [time, memory] = [large.ms / small.ms, large.growth / small.growth];
    table[shape] = {
      "2 MB, ms": Math.round(small.ms),
      "20 MB, ms": Math.round(large.ms),
      "time ×": Number(time.toFixed(1)),
      "memory ×": Number(memory.toFixed(1)),
      "peak MB": Math.round(large.peak),
      "output ×": Number((large.length / small.length).toFixed(1)),
      "within bounds": time <= MAX_RATIO && memory <= MAX_RATIO && large.peak <= MAX_MEGABYTES,
    };
  }
  console.log(`CPU time, Node ${process.version}`);
  console.table(table);
}
