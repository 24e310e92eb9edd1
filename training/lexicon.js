// Learns which words of class names and of text go with content.

import { WordTable } from "../dist/extract/html/words.js";
import { RunningSum } from "../dist/extract/select/table.js";

/** A word must be met on this many sites, so that no site's own names are learned. */
const MIN_SITES = 5;
/** Pulls the value of a rare word towards 0, as if this many more sites had used it neutrally. */
const SMOOTHING = 6;
const KINDS = ["names", "innerNames", "text", "innerWords"];

/** For each kind of word, the mean label of what each word stands on in this page. */
export function observeWords({ blocks, boxes, picked }, { labels, weights }) {
  const seen = Object.fromEntries(KINDS.map((kind) => [kind, new Map()]));
  const note = (kind, words, label) => {
    for (const word of words) addTo(seen[kind], word, label);
  };
  const labelled = new RunningSum(blocks, (block, i) => (weights[i] > 0 ? block.size : 0));
  const content = new RunningSum(blocks, (block, i) => block.size * labels[i]);
  const labelOf = (box) => (labelled.within(box) > 0.3 * box.size ? content.within(box) / labelled.within(box) : -1);
  const isInContent = [false];
  for (const box of boxes.slice(1)) {
    const label = labelOf(box);
    isInContent.push(box.size === box.parent.size ? isInContent[box.parent.index] : labelOf(box.parent) > 0.5);
    if (label < 0) continue;
    note("names", box.markup.words, label);
    if (isInContent[box.index]) note("innerNames", box.markup.words, label);
  }
  for (const [i, block] of blocks.entries()) {
    if (weights[i] === 0) continue;
    note("text", block.leadingWords, labels[i]);
    if (picked[i] || isInContent[block.box.index]) note("innerWords", block.leadingWords, labels[i]);
    if (block.inlineSize * 2 > block.size && isInContent[block.box.index]) {
      note("innerNames", block.inlineMarkup.words, labels[i]);
    }
  }
  return seen;
}

/** Adds up the examples' words, each site counting once. Tallies of different sites can be given to `lexiconOf`. */
export function tallyWords(examples) {
  const tallies = {};
  for (const kind of KINDS) {
    const sites = new Map();
    for (const { page, words } of examples.filter((example) => example.words)) {
      if (!sites.has(page.site)) sites.set(page.site, new Map());
      for (const [word, { sum, count }] of words[kind]) addTo(sites.get(page.site), word, sum / count);
    }
    tallies[kind] = new Map();
    for (const site of sites.values())
      for (const [word, { sum, count }] of site) addTo(tallies[kind], word, sum / count);
  }
  return tallies;
}

export function lexiconOf(tallies) {
  return Object.fromEntries(KINDS.map((kind) => [kind, tableOf(tallies.map((tally) => tally[kind]))]));
}

function tableOf(tallies) {
  const all = new Map();
  for (const tally of tallies) for (const [word, { sum, count }] of tally) addTo(all, word, sum, count);
  const common = [...all].filter(([, { count }]) => count >= MIN_SITES);
  const total = (field) => common.reduce((sum, [, entry]) => sum + entry[field], 0);
  const usual = total("sum") / total("count");
  const values = common.map(([word, { sum, count }]) => [
    word,
    Math.round((100 * (sum - usual * count)) / (count + SMOOTHING)),
  ]);
  return WordTable.from(new Map(values.filter(([, value]) => value !== 0)));
}

function addTo(entries, word, sum, count = 1) {
  const entry = entries.get(word);
  if (!entry) entries.set(word, { sum, count });
  else [entry.sum, entry.count] = [entry.sum + sum, entry.count + count];
}
