import { RIGHT_TO_LEFT } from "./characters.js";
import { type Box, count, extend, median, overlapX, runsOf, widthOf } from "./geometry.js";
import type { Word } from "./words.js";

/** Words on a baseline with no more than spaces between them: a line of a column, or of a cell. */
export interface Phrase extends Box {
  /** From left to right. */
  words: Word[];
  /** Those of its longest word. */
  y: number;
  size: number;
  /** The words with a space at each gap, good for judging but not for showing. */
  text: string;
  order: number;
}

/** Phrases side by side, from left to right. */
export interface Row extends Box {
  phrases: Phrase[];
  y: number;
  size: number;
}

/** In font sizes. */
const PHRASE_GAP = 0.8;
const MAX_JUSTIFIED_GAP = 1.8;
const SPACE = 0.13;

export function hasSpaceBetween(before: Word, word: Word): boolean {
  const gap = (word.left - before.right) / Math.max(word.size, before.size);
  if (gap > SPACE) return true;
  // An italic letter leans into the space beside it. In right-to-left text, the space drawn before lies elsewhere.
  return word.isSpaced && gap > -0.2 && !RIGHT_TO_LEFT.test(word.text) && !RIGHT_TO_LEFT.test(before.text);
}

export function phraseOf(words: Word[]): Phrase {
  const first = words[0] as Word;
  const { left, right, top, bottom, y, size, text, order } = first;
  const phrase = { left, right, top, bottom, words, y, size, text, order };
  let main = first;
  for (let index = 1; index < words.length; index++) {
    const word = words[index] as Word;
    phrase.text += hasSpaceBetween(words[index - 1] as Word, word) ? ` ${word.text}` : word.text;
    extend(phrase, word);
    if (word.size * Math.min(word.text.length + 6, 12) > main.size * Math.min(main.text.length + 6, 12)) main = word;
  }
  phrase.y = main.y;
  phrase.size = main.size;
  phrase.top = main.top;
  phrase.bottom = main.bottom;
  return phrase;
}

/** Follows the pen first, which keeps superscripts in their line, and then joins what was drawn out of order. */
export function phrasesOf(words: Word[]): Phrase[] {
  for (let index = 1; index < words.length; index++) raiseDropCap(words[index - 1] as Word, words[index] as Word);
  const drawn = runsOf(words, followsOnLine).flatMap(splitAtGaps).map(phraseOf);
  return rowsOf(drawn).flatMap(({ phrases }) => (phrases.length === 1 ? phrases : joinNeighbours(phrases)));
}

/** A large initial stands on a later line than the word that it begins. */
function raiseDropCap(initial: Word, word: Word): void {
  if (initial.size < 2 * word.size || initial.text.length > 1 || initial.y - word.y < 0.8 * word.size) return;
  if (word.y < initial.top || Math.abs(word.left - initial.right) > word.size || !/\p{Lu}/u.test(initial.text)) return;
  Object.assign(initial, { y: word.y, top: word.top, bottom: word.bottom, size: word.size, right: word.left });
  word.isSpaced = false;
}

function followsOnLine(word: Word, previous: Word): boolean {
  const size = Math.max(word.size, previous.size);
  const gap = word.left - previous.right;
  const isScript = word.size !== previous.size && gap < 0.5 * size;
  if (Math.abs(word.y - previous.y) > (isScript ? 0.65 : 0.3) * size) return false;
  return gap > -0.3 * size ? word.left > previous.left : word.size < size && gap > -2 * size;
}

function splitAtGaps(words: Word[]): Word[][] {
  const gapOf = (word: Word, previous: Word): number =>
    (word.left - previous.right) / Math.max(word.size, previous.size);
  const parts = runsOf(words, (word, previous) => gapOf(word, previous) < PHRASE_GAP);
  if (parts.length === 1 || words.length < 4) return parts;
  // A justified line may have wide spaces, but they are all alike, save after a sentence.
  const gaps = words
    .slice(1)
    .map((word, index) => gapOf(word, words[index] as Word))
    .filter((gap) => gap > SPACE);
  const space = median(gaps);
  const isProse = count(words, ({ text }) => /^\p{Ll}{2}/u.test(text)) >= words.length / 2;
  if (!isProse || space > MAX_JUSTIFIED_GAP || space < 0.4 || gaps.length < 3) return parts;
  return runsOf(words, (word, previous) => {
    const limit = space * (/[.:?!]$/.test(previous.text) && !previous.font.isMonospace ? 2.6 : 1.15);
    return gapOf(word, previous) < Math.max(PHRASE_GAP, limit);
  });
}

function joinNeighbours(phrases: Phrase[]): Phrase[] {
  let right = -Infinity;
  const runs = runsOf(phrases, (phrase, previous) => {
    right = Math.max(right, previous.right);
    return phrase.left - right < 0.6 * Math.min(phrase.size, previous.size);
  });
  return runs.flatMap((run) => {
    if (run.length === 1) return run;
    const words = withoutOverprint(run.flatMap((phrase) => phrase.words).sort((a, b) => a.left - b.left));
    // Two texts that run into each other must not be shuffled together.
    const collides = words.some(
      (word, index) => index > 0 && overlapX(word, words[index - 1] as Word) > 1.2 * word.size,
    );
    return collides ? run : [phraseOf(words)];
  });
}

/** Bold type and shadows can be made by drawing the text again, a little to the side. */
function withoutOverprint(words: Word[]): Word[] {
  const kept: Word[] = [];
  for (const word of words) {
    const last = kept.at(-1);
    const [short, long] = last && last.text.length < word.text.length ? [last, word] : [word, last];
    const isCopy = long && overlapX(short, long) > 0.6 * widthOf(short) && long.text.includes(short.text);
    if (isCopy) kept[kept.length - 1] = long;
    else kept.push(word);
  }
  return kept;
}

export function rowOf(phrase: Phrase): Row {
  const { left, right, top, bottom, y, size } = phrase;
  return { left, right, top, bottom, phrases: [phrase], y, size };
}

export function rowsOf(phrases: readonly Phrase[]): Row[] {
  const rows: Row[] = [];
  let row: Row | undefined;
  for (const phrase of phrases.toSorted((a, b) => a.y - b.y)) {
    const { y, size } = phrase;
    if (row && y - row.y < 0.42 * Math.min(Math.max(size, row.size), 1.5 * Math.min(size, row.size))) {
      row.phrases.push(phrase);
      extend(row, phrase);
      if (size > row.size) Object.assign(row, { y, size });
    } else {
      row = rowOf(phrase);
      rows.push(row);
    }
  }
  for (const each of rows) if (each.phrases.length > 1) each.phrases.sort((a, b) => a.left - b.left);
  return rows;
}

export const isMonospace = (phrase: Phrase): boolean => phrase.words.every((word) => word.font.isMonospace);
export const isBold = (phrase: Phrase): boolean => phrase.words.every((word) => word.font.isBold);
