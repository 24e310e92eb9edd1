// Columns, as the white space between them shows them.
import { count, overlapX, runsOf } from "../geometry.js";
import { type Phrase, phraseOf, type Row } from "../phrases.js";
import type { Word } from "../words.js";
import { isValue } from "./table.js";

export interface Column {
  left: number;
  right: number;
  /** The indexes of the rows that have a phrase in it alone. */
  rows: Set<number>;
}

export const MAX_COLUMNS = 64;
const LEADER = /^[.…·_]+$/;
const CURRENCY = /^[$€£¥]$/;

/** A number that does not end a clause. */
const isFigure = (word: Word): boolean => /[\d%)]$/.test(word.text) && isValue(word);

/** A row's phrases as cells: without dot leaders, with a currency sign beside its amount, and close numbers apart. */
export function cellsOf(row: Row, mayJoin = (_sign: Phrase, _amount: Phrase) => true): Row {
  const phrases = row.phrases.flatMap((phrase) => {
    const words = withoutLeaders(phrase.words);
    const areAllApart = words.every((word, at) => at === 0 || word.isApart);
    const parts = runsOf(words, (word, previous) => {
      const gap = (word.left - previous.right) / word.size;
      if (word.isApart && (areAllApart || isFigure(word) || isFigure(previous))) return false;
      if (words.length < phrase.words.length && gap > 1) return false;
      return !(
        gap > (word.font.isMonospace ? 0.7 : 0.42) &&
        isValue(word) &&
        isValue(previous) &&
        /\d/.test(word.text + previous.text)
      );
    });
    return parts.length === 1 && words === phrase.words ? [phrase] : parts.map(phraseOf);
  });
  const joined = runsOf(
    phrases,
    (phrase, previous, run) =>
      run.length === 1 && CURRENCY.test(previous.text) && isValue(phrase) && mayJoin(previous, phrase),
  );
  return {
    ...row,
    phrases: joined.map((run) => (run.length === 1 ? (run[0] as Phrase) : phraseOf(run.flatMap(({ words }) => words)))),
  };
}

function withoutLeaders(words: Word[]): Word[] {
  if (!words.some(({ text }) => /[.…]{4}$/.test(text)) && count(words, ({ text }) => LEADER.test(text)) < 4)
    return words;
  return words.flatMap((word) => {
    if (LEADER.test(word.text)) return [];
    const text = word.text.replace(/(?<![.…])[.…]{4,}$/, "");
    return {
      ...word,
      text,
      right:
        word.left + Math.min(word.right - word.left, text === word.text ? Infinity : 0.5 * word.size * text.length),
    };
  });
}

/** The fullest rows set the columns. A phrase of another row then widens one, begins a new one, or spans several. */
export function columnsOf(rows: readonly Row[]): Column[] {
  const columns: Column[] = [];
  const fullestFirst = [...rows.entries()]
    .filter(([, row]) => row.phrases.length > 1)
    .sort((a, b) => b[1].phrases.length - a[1].phrases.length || b[0] - a[0]);
  for (const [index, { phrases }] of fullestFirst) {
    for (const phrase of phrases) {
      const [column, other] = columns.filter((each) => overlapX(each, phrase) > 0);
      if (!column) {
        if (columns.length >= MAX_COLUMNS) return [];
        columns.push({ left: phrase.left, right: phrase.right, rows: new Set([index]) });
      } else if (!other) {
        column.left = Math.min(column.left, phrase.left);
        column.right = Math.max(column.right, phrase.right);
        column.rows.add(index);
      }
    }
  }
  return joinStrays(
    columns.sort((a, b) => a.left - b.left),
    rows.length,
  );
}

/** A heading that does not stand over its values makes a column of its own, which no row fills along with theirs. */
function joinStrays(columns: Column[], rowCount: number): Column[] {
  const isStray = (column: Column): boolean =>
    column.rows.size === 1 || [...column.rows].every((index) => index < Math.min(3, rowCount / 2));
  for (let at = 0; at < columns.length; at++) {
    const column = columns[at] as Column;
    if (!isStray(column)) continue;
    const [host] = [columns[at - 1], columns[at + 1]]
      .filter((other) => other !== undefined)
      .filter((other) => ![...column.rows].some((index) => other.rows.has(index)))
      .sort((a, b) => overlapX(b, column) - overlapX(a, column));
    if (!host || (at === 0 && -overlapX(host, column) > 30)) continue;
    host.left = Math.min(host.left, column.left);
    host.right = Math.max(host.right, column.right);
    for (const index of column.rows) host.rows.add(index);
    columns.splice(at--, 1);
  }
  return columns;
}

/** The first and the last column that a phrase reaches into, or else the nearest. */
export function spanOf(phrase: Phrase, columns: readonly Column[]): [first: number, last: number] {
  const overlaps = columns.map((column) => overlapX(column, phrase));
  const first = overlaps.findIndex((overlap) => overlap > 0);
  if (first >= 0) return [first, overlaps.findLastIndex((overlap) => overlap > 0)];
  const nearest = overlaps.indexOf(Math.max(...overlaps));
  return [nearest, nearest];
}

/** Cuts a phrase where a gap wider than a space falls between two columns: close cells can pass for one phrase. */
export function splitAtColumns(phrase: Phrase, columns: readonly Column[]): Phrase[] {
  const [first, last] = spanOf(phrase, columns);
  if (first === last) return [phrase];
  const parts = runsOf(phrase.words, (word, previous) => {
    const gap = (word.left - previous.right) / word.size;
    return !columns.some((column, at) => {
      const before = columns[at - 1];
      if (
        !before ||
        previous.right > column.left + 1 ||
        word.left < before.right - 1 ||
        word.right < column.left ||
        previous.left > before.right
      )
        return false;
      return (
        gap > (word.font.isMonospace ? 0.7 : 0.45) ||
        (gap > 0.15 && (Math.abs(word.left - column.left) < 0.5 || (isValue(word) && isValue(previous))))
      );
    });
  });
  return parts.map(phraseOf);
}
