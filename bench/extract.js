// Times five ways from a page's bytes to Markdown on one thread, and scores the text that each keeps.
//   npm run bench -- CORPUS_DIR [--sample PAGES] [--only NAME,NAME] [--chart FILE]
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { Readability } from "@mozilla/readability";
import { Defuddle } from "defuddle/node";
import { Parser } from "htmlparser2";
import { parseHTML } from "linkedom";
import TurndownService from "turndown";
import { decodeText } from "../dist/extract/decode.js";
import { readDocument } from "../dist/extract/read.js";
import { decodeModel, MODEL_FILE, useModel } from "../dist/extract/select/model.js";
import { drawChart } from "./chart.js";
import { foldModelFiles, formatScores, readBytes, readCorpus, sample, scoreSets, sourceOf } from "./corpus.js";

const USAGE = "Usage: npm run bench -- CORPUS_DIR [--sample PAGES] [--only NAME,NAME] [--chart FILE]";
const DEFAULT_PAGES = 250;
const WARM_UP_MS = 8000;
const PAGES_PER_TURN = 25;
const OURS = "triggerfish-web";
const BASELINE = "readability";
const LABELS = { [BASELINE]: "Readability + linkedom + Turndown", defuddle: "Defuddle", mdream: "mdream (native)" };

/** The others get our decoder, so that none loses quality to an encoding. */
const decode = (bytes, page) => decodeText(bytes, { contentType: sourceOf(page).contentType, kind: "html" });
/** The expected text of some sets opens with the title. */
const withTitle = (page, title, text) => (page.titled ? `${title}\n${text}` : text);
const turndown = new TurndownService();

/** `run` is timed. `toText` is not: it turns what `run` returned into the plain text that is scored. */
const EXTRACTORS = {
  [OURS]: {
    run: (bytes, page) => readDocument(bytes, sourceOf(page)),
    async toText(_, bytes, page) {
      const { title, content } = await readDocument(bytes, { ...sourceOf(page), format: "text" });
      return withTitle(page, title, content);
    },
  },
  [BASELINE]: {
    run(bytes, page) {
      const article = new Readability(parseHTML(decode(bytes, page)).document).parse();
      const html = article?.content ?? "";
      return { title: article?.title ?? "", html, markdown: turndown.turndown(html) };
    },
    toText: ({ title, html }, _, page) => withTitle(page, title, textOfHtml(html)),
  },
  defuddle: {
    // Without `useAsync: false` it goes to the network for some sites.
    run: (bytes, page) =>
      Defuddle(parseHTML(decode(bytes, page)).document, page.url, { separateMarkdown: true, useAsync: false }),
    toText: ({ title, content }, _, page) => withTitle(page, title, textOfHtml(content)),
  },
  mdream: await loadMdream(),
  htmlparser2: { run: (bytes, page) => new Parser({}).end(decode(bytes, page)) },
};

async function loadMdream() {
  try {
    const { htmlToMarkdown } = await import("mdream");
    return {
      run: (bytes, page) =>
        htmlToMarkdown(decode(bytes, page), { origin: page.url, minimal: true, frontmatter: false }),
      toText: (markdown) => markdown.replace(/!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|<\/?\w+>|[*[\\]|\b_|_\b/g, ""),
    };
  } catch {
    console.error(
      "mdream is left out. To include it: npm install --no-save mdream @mdream/rust-PLATFORM, such as rust-linux-x64-gnu.",
    );
    return undefined;
  }
}

const INLINE_TAGS = new Set("a abbr b cite code em font i mark q s small span strong sub sup time u".split(" "));

function textOfHtml(html) {
  let text = "";
  const part = (tag) => {
    if (!INLINE_TAGS.has(tag)) text += "\n";
  };
  new Parser({ ontext: (piece) => (text += piece), onopentagname: part, onclosetag: part }).end(html);
  return text;
}

/**
 * The extractors take turns, so that a change in the machine's load falls on all alike. A turn is long enough for each
 * to pay for collecting its own garbage.
 */
async function measure(names, pages, foldModels) {
  const results = new Map(names.map((name) => [name, { times: [], texts: new Map(), failures: 0 }]));
  for (let first = 0; first < pages.length; first += PAGES_PER_TURN) {
    const turn = pages.slice(first, first + PAGES_PER_TURN).map((page) => ({ page, bytes: readBytes(page) }));
    for (const [name, result] of results) {
      for (const { page, bytes } of turn) {
        if (foldModels) useModel(foldModels[page.fold]);
        await measurePage(EXTRACTORS[name], page, bytes, result);
      }
    }
  }
  return results;
}

/** Each gets the same CPU time for the engine to compile it, on the pages that are sampled last. */
async function warmUp({ run }, pages) {
  const start = process.cpuUsage();
  for (const page of pages) {
    await attempt(() => run(readBytes(page), page));
    if (process.cpuUsage(start).user > WARM_UP_MS * 1000) return;
  }
}

async function measurePage({ run, toText }, page, bytes, result) {
  const start = process.cpuUsage();
  const output = await attempt(() => run(bytes, page));
  const { user, system } = process.cpuUsage(start);
  result.times.push((user + system) / 1000);
  if (output instanceof Error) result.failures++;
  else if (toText) result.texts.set(page, await toText(output, bytes, page));
}

async function attempt(run) {
  try {
    return await run();
  } catch (error) {
    return new Error("The extractor failed", { cause: error });
  }
}

function report(results, pages) {
  const baseline = results.has(BASELINE) ? meanOf(results.get(BASELINE).times) : Number.NaN;
  const table = {};
  const details = [];
  for (const [name, { times, texts, failures }] of results) {
    const sorted = times.toSorted((a, b) => a - b);
    const scores = EXTRACTORS[name].toText ? scoreSets(pages, (page) => texts.get(page) ?? "") : {};
    table[name] = {
      "mean ms": round(meanOf(times), 1),
      "median ms": round(sorted[sorted.length >> 1], 1),
      "p95 ms": round(sorted[Math.floor(sorted.length * 0.95)], 1),
      "speed-up": round(baseline / meanOf(times), 1),
      failures,
      ...Object.fromEntries(Object.entries(scores).map(([set, { f1 }]) => [`${set} F1`, round(f1, 3)])),
    };
    if (EXTRACTORS[name].toText) details.push(`${name}\n${formatScores(scores)}`);
  }
  console.table(table);
  console.log(details.join("\n\n"));
}

function chartOf(results, pages, isCrossValidated) {
  const points = [...results]
    .filter(([name]) => EXTRACTORS[name].toText)
    .map(([name, { times, texts }]) => ({
      label: LABELS[name] ?? name,
      pagesPerSecond: 1000 / meanOf(times),
      f1: scoreSets(pages, (page) => texts.get(page) ?? "").wcxb.f1,
      isOurs: name === OURS,
    }));
  const ours = isCrossValidated ? "cross-validated" : "trained on these pages";
  return drawChart(points, `${pages.length} pages, HTML to Markdown. Up and right is better. ${OURS} is ${ours}.`);
}

const meanOf = (times) => times.reduce((sum, time) => sum + time, 0) / times.length;
const round = (value, digits) => Number(value.toFixed(digits));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sample: { type: "string" }, only: { type: "string" }, chart: { type: "string" } },
});
const available = Object.keys(EXTRACTORS).filter((name) => EXTRACTORS[name]);
const names = values.only?.split(",") ?? available;
const size = Number(values.sample ?? DEFAULT_PAGES);
if (positionals.length !== 1 || !(size >= 1) || names.some((name) => !available.includes(name))) {
  console.error(`${USAGE}\nNames: ${available.join(", ")}`);
  process.exit(2);
}

const corpus = readCorpus(positionals[0]);
const pages = sample(corpus, size);
if (values.chart && !(pages.some(({ set }) => set === "wcxb") && names.some((name) => EXTRACTORS[name].toText))) {
  console.error("--chart needs pages of the wcxb set in the sample, and an extractor that is scored.");
  process.exit(2);
}
const foldModels = foldModelFiles(readFileSync(MODEL_FILE))?.map((file) => decodeModel(readFileSync(file)));
console.log(`${pages.length} pages, CPU time, Node ${process.version}, ${cpus()[0]?.model}`);
console.log(
  foldModels
    ? `${OURS} is cross-validated: each page is read by the model from \`npm run train\` that never saw its site.`
    : `${OURS} was TRAINED ON THE CORPUS that docs/extraction.md names. If these are its pages, its quality here is inflated: run \`npm run train\` first to cross-validate.`,
);
for (const name of names) await warmUp(EXTRACTORS[name], sample(corpus, corpus.length).toReversed());
const results = await measure(names, pages, foldModels);
report(results, pages);
if (values.chart) writeFileSync(values.chart, chartOf(results, pages, foldModels !== undefined));
