// How often `find` returns a known snippet of a long page, given a few of its words, and how much it returns.
//   node bench/find.js CORPUS_DIR
import { readDocument } from "../dist/extract/read.js";
import { findPassages } from "../dist/paging/find.js";
import { draw, readBytes, readCorpus, wordsOf } from "./corpus.js";
import { lettersOf, percent } from "./passages.js";

/** The default size of an answer. A long page is one that needs several. */
const ANSWER_CHARS = 20_000;

/** Which words are taken depends on the snippet alone, not on how rare they are in the page. */
const QUERIES = {
  "3 words in a row": (words, seed) => words.slice(seed % Math.max(1, words.length - 2)).slice(0, 3),
  "3 words from anywhere": (words, seed) => shuffled(words, seed).slice(0, 3),
  "3 words of 4+ letters": (words, seed) => shuffled(longer(words), seed).slice(0, 3),
  "2 words of 4+ letters": (words, seed) => shuffled(longer(words), seed).slice(0, 2),
};

const shuffled = (words, seed) => [...new Set(words)].sort((a, b) => draw(`${seed} ${a}`) - draw(`${seed} ${b}`));
const longer = (words) => (words.some((word) => word.length >= 4) ? words.filter((word) => word.length >= 4) : words);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function ask(doc, snippet, pickWords) {
  const words = pickWords(wordsOf(snippet.normalize("NFC")), draw(snippet)).join(" ");
  const before = process.cpuUsage();
  const passages = findPassages(doc, words, ANSWER_CHARS);
  const { user, system } = process.cpuUsage(before);
  const chars = passages.reduce((sum, { path, text }) => sum + path.join(" > ").length + text.length, 0);
  const position = passages.findIndex(({ text }) => lettersOf(text).includes(lettersOf(snippet)));
  return { position, share: chars / doc.content.length, ms: (user + system) / 1000 };
}

const [directory] = process.argv.slice(2);
if (!directory) {
  console.error("Usage: node bench/find.js CORPUS_DIR");
  process.exit(2);
}

const trials = new Map(Object.keys(QUERIES).map((name) => [name, []]));
const totals = { pages: 0, snippets: 0, lost: 0 };
for (const page of readCorpus(directory)) {
  if (!page.with) continue;
  const doc = await readDocument(readBytes(page), { url: page.url, contentType: "text/html" });
  if (doc.content.length <= ANSWER_CHARS) continue;
  totals.pages++;
  const letters = lettersOf(doc.content);
  for (const snippet of page.with.filter((text) => lettersOf(text) !== "")) {
    totals.snippets++;
    if (!letters.includes(lettersOf(snippet))) totals.lost++;
    else for (const [name, pickWords] of Object.entries(QUERIES)) trials.get(name).push(ask(doc, snippet, pickWords));
  }
}

console.log(
  `${totals.pages} long pages, ${totals.snippets} snippets, ${totals.lost} of them not in the extracted content`,
);
const rows = [...trials].map(([name, results]) => {
  const returned = results.filter(({ position }) => position >= 0);
  const row = {
    "returned, of those extracted": percent(returned.length / results.length),
    "of all": percent(returned.length / totals.snippets),
    "as first passage": percent(returned.filter(({ position }) => position === 0).length / results.length),
    "mean share of page": percent(mean(results.map(({ share }) => share))),
    "largest share": percent(Math.max(...results.map(({ share }) => share))),
    "CPU ms": Number(mean(results.map(({ ms }) => ms)).toFixed(1)),
  };
  return [name, row];
});
console.table(Object.fromEntries(rows));
