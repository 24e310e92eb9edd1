// Compares the title, author and date that we read with a corpus's labels.
//   npm run build && node bench/metadata.js CORPUS_DIR [--list title|author|date]
import { parseArgs } from "node:util";
import { findDate } from "../dist/extract/html/dates.js";
import { loadPage } from "../dist/extract/html/load.js";
import { inferredDate } from "../dist/extract/html/published.js";
import { draw, readBytes, readCorpus, scoreWords } from "./corpus.js";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { list: { type: "string" } } });
if (positionals.length !== 1) {
  console.error("Usage: node bench/metadata.js CORPUS_DIR [--list title|author|date]");
  process.exit(2);
}

const hasSameWords = (found, label) => scoreWords(found, label).f1 >= 0.8;
const AGREES = { title: hasSameWords, author: hasSameWords, date: (found, label) => found === findDate(label) };

const metadataOf = (page) => ({ ...page.metadata, date: page.metadata.date ?? inferredDate(page) });

const pages = readCorpus(positionals[0])
  .filter((page) => page.title !== undefined)
  .map((page) => ({ ...page, found: metadataOf(loadPage(readBytes(page), { url: page.url })) }));
/** Only these sites' misses are listed, so the others show how a change does on pages that nobody looked at. */
const isStudied = (page) => draw(page.site) % 2 === 0;

const percent = (part, all) => `${((100 * part.length) / all.length).toFixed(1)}%`;
const table = {};
for (const [field, agrees] of Object.entries(AGREES)) {
  const isRight = (page) => agrees(page.found[field] ?? "", page[field]);
  const labelled = pages.filter((page) => page[field]);
  const unlabelled = pages.filter((page) => !page[field]);
  const heldOut = labelled.filter((page) => !isStudied(page));
  table[field] = {
    labelled: labelled.length,
    right: percent(labelled.filter(isRight), labelled),
    "right, held-out sites": percent(heldOut.filter(isRight), heldOut),
    "none found": percent(
      labelled.filter((page) => !page.found[field]),
      labelled,
    ),
    "found without a label": unlabelled.filter((page) => page.found[field]).length,
  };
  for (const page of values.list === field ? labelled.filter(isStudied) : []) {
    if (!isRight(page)) console.log(page.id, page.type, JSON.stringify([page[field], page.found[field]]));
  }
}
console.table(table);
