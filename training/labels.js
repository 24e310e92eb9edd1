// Turns a page's expected text, or its snippets, into a label and a weight for each block.
import { squeeze, wordsOrCharactersOf } from "../bench/corpus.js";
import { textOfBlock } from "../dist/extract/select/outline.js";

const MIN_RUN = 4;
/** How many places in the expected text are tried for one phrase. */
const MAX_TRIES = 20;
/** What a block that holds a snippet weighs, where all the content of a fully labelled page weighs 1. */
const SNIPPET_WEIGHT = 0.1;

/** `labels` run from 0 to 1. A block of weight 0 has no label. */
export function labelBlocks(page, blocks) {
  const texts = blocks.map(textOfBlock);
  return page.text === undefined ? labelBySnippets(page, texts) : labelByText(page.text, texts);
}

function labelBySnippets(page, blockTexts) {
  const texts = blockTexts.map(squeeze);
  const labels = new Float32Array(texts.length);
  const weights = new Float32Array(texts.length);
  const holders = (snippet) => [...texts.keys()].filter((i) => texts[i].includes(snippet));
  for (const found of page.without.map(squeeze).map(holders)) {
    for (const i of found) weights[i] = SNIPPET_WEIGHT / found.length;
  }
  for (const found of page.with.map(squeeze).map(holders)) {
    // A snippet found twice is also in a teaser or a title, and nothing tells which is meant.
    if (found.length === 1) [labels[found[0]], weights[found[0]]] = [1, SNIPPET_WEIGHT];
  }
  return { labels, weights };
}

/** A block's label is the share of its words that the expected text accounts for. Each of those is used once. */
function labelByText(expectedText, blockTexts) {
  const blockWords = blockTexts.map(wordsOrCharactersOf);
  const starts = [0];
  for (const words of blockWords) starts.push(starts.at(-1) + words.length);
  const alignment = new Alignment(blockWords.flat(), wordsOrCharactersOf(expectedText));
  alignment.matchLongRuns();
  alignment.matchShortBlocks(starts);
  const labels = Float32Array.from(blockWords, (words, i) => alignment.matchedShare(starts[i], words.length));
  const found = blockWords.reduce((total, words, i) => total + words.length * labels[i], 0);
  // Where the page lacks most of its expected text, scripts would have written it, and the labels say nothing.
  const isUsable = found > 0.3 * alignment.expected.length;
  const weights = Float32Array.from(blockWords, ({ length }) =>
    isUsable && length > 0 ? Math.min(0.3, (length + 2) / Math.max(found, 100)) : 0,
  );
  return { labels, weights };
}

class Alignment {
  constructor(words, expected) {
    this.words = words;
    this.expected = expected;
    /** For each word of the page, its place in the expected text, or -1. */
    this.places = new Int32Array(words.length).fill(-1);
    this.isUsed = new Uint8Array(expected.length);
  }

  /** Longest first, so that of two copies of a passage the one in the right surroundings is matched. */
  matchLongRuns() {
    const { words, expected } = this;
    const phrases = placesOfPhrases(expected, MIN_RUN);
    const runs = [];
    for (let start = 0; start + MIN_RUN <= words.length; start++) {
      for (const place of phrases.get(words.slice(start, start + MIN_RUN).join(" "))?.slice(0, MAX_TRIES) ?? []) {
        if (start > 0 && words[start - 1] === expected[place - 1]) continue;
        let length = MIN_RUN;
        while (start + length < words.length && words[start + length] === expected[place + length]) length++;
        runs.push({ start, place, length });
      }
    }
    for (const { start, place, length } of runs.sort((a, b) => b.length - a.length)) {
      for (let from = 0; from < length; from++) {
        const free = this.freeLength(start + from, place + from, length - from);
        if (free >= MIN_RUN) this.match(start + from, place + from, free);
        from += free;
      }
    }
  }

  /** A name, price or heading counts if the expected text has it near the place of a neighbouring match. */
  matchShortBlocks(starts) {
    const order = [...starts.keys()].slice(0, -1);
    for (const block of [...order, ...order.toReversed()]) {
      const [start, length] = [starts[block], starts[block + 1] - starts[block]];
      if (length === 0 || length > 2 * MIN_RUN || this.matchedShare(start, length) > 0) continue;
      const around = this.places.subarray(Math.max(0, start - 40), start + length + 40).filter((place) => place >= 0);
      const place = around
        .filter((_, i) => around[i + 1] !== around[i] + 1 || around[i - 1] !== around[i] - 1)
        .reduce((all, edge) => all.concat(Array.from({ length: 25 }, (_, i) => edge + i - 12)), [])
        .find((at) => at >= 0 && this.freeLength(start, at, length) === length);
      if (place !== undefined) this.match(start, place, length);
    }
  }

  matchedShare(start, length) {
    return length === 0 ? 0 : this.places.subarray(start, start + length).filter((place) => place >= 0).length / length;
  }

  freeLength(start, place, limit) {
    const isFree = (i) =>
      this.places[start + i] < 0 && !this.isUsed[place + i] && this.words[start + i] === this.expected[place + i];
    let length = 0;
    while (length < limit && isFree(length)) length++;
    return length;
  }

  match(start, place, length) {
    for (let i = 0; i < length; i++) this.places[start + i] = place + i;
    this.isUsed.fill(1, place, place + length);
  }
}

function placesOfPhrases(words, length) {
  const places = new Map();
  for (let i = 0; i + length <= words.length; i++) {
    const phrase = words.slice(i, i + length).join(" ");
    if (places.has(phrase)) places.get(phrase).push(i);
    else places.set(phrase, [i]);
  }
  return places;
}
