// Tables that white space alone divides into columns.
import { type Box, boundsOf, count, middleY, overlapX, widthOf } from "../geometry.js";
import { textOf } from "../lines.js";
import { isBold, isMonospace, type Phrase, type Row } from "../phrases.js";
import { type Column, cellsOf, columnsOf, spanOf, splitAtColumns } from "./columns.js";
import { cellsOfRow, goesOn, groupRows, type Strip } from "./rows.js";
import { compact, isValue, type Table, tableOf } from "./table.js";

/** Rows that look like a table, but whose cells cannot be told. They are shown as they are laid out. */
export interface Aligned {
  kind: "aligned";
  text: string;
}

const MARKER = /^(?:[^\p{L}\p{N}]|o|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\[[^\]]{1,12}\])$/iu;
const CAPTION = /^(?:Table|Tab\.|Figure|Fig\.|Exhibit|Tabelle|Tableau|Tabla|表|図|Source|Note)s? ?[\dA-Z:]/i;
const MAX_RETRIES = 2;
const MAX_LONE_ROWS = 12;
const MAX_ALIGNED_CHARS = 200;

/** Gives a region's rows, with those that make a table replaced by it. `rules` are the page's horizontal ones. */
export function withTables(rows: Row[], rules: readonly Box[]): (Row | Table | Aligned)[] {
  const found: (Row | Table | Aligned)[] = [];
  const cells = rows.map((row) => (mayHoldCells(row) ? cellsOf(row) : row));
  let done = 0;
  let failures = 0;
  for (let start = 0; start < rows.length; start++) {
    if (!hasColumns(cells[start] as Row)) continue;
    const end = endOfTable(cells, start, rules);
    const body = cells.slice(start, end);
    const columns = body.length > 1 && !isOtherKind(rows.slice(start, end), body) ? columnsOf(body) : [];
    if (columns.length > 1) {
      let first = start;
      while (first > done && start - first < 3 && isHeading(cells[first - 1] as Row, cells[first] as Row, columns))
        first--;
      const table = rebuild(cells.slice(first, end), columns, rules);
      if (table) {
        for (; done < first; done++) found.push(rows[done] as Row);
        found.push(table);
        done = end;
      }
    }
    // A line of prose with a wide gap must not take the table below it along. Few tries keep the work linear.
    const standsOff =
      end > start + 1 && (rows[start + 1] as Row).y - (rows[start] as Row).y > 2 * (rows[start] as Row).size;
    if (done === end || columns.length === 0 || !standsOff || ++failures > MAX_RETRIES)
      [start, failures] = [end - 1, 0];
  }
  return found.concat(rows.slice(done));
}

function mayHoldCells({ phrases }: Row): boolean {
  const { text, words } = phrases[0] as Phrase;
  return (
    phrases.length > 1 || /\d$/.test(text) || (words.length > 2 && words.every((word, at) => at === 0 || word.isApart))
  );
}

/** Bold type with no values, as the head of a table has. */
const isBoldHead = ({ phrases }: Row): boolean => phrases.length > 1 && phrases.every(isBold) && !phrases.some(isValue);

/** An item of a list has a gap after its marker, but no columns. */
function hasColumns({ phrases }: Row): boolean {
  if (phrases.length < 2 || CAPTION.test((phrases[0] as Phrase).text)) return false;
  return phrases.length > 2 || !MARKER.test((phrases[0] as Phrase).text) || isValue(phrases[1] as Phrase);
}

type Gap = Pick<Box, "left" | "right">;

const gapsOf = ({ phrases }: Row): Gap[] =>
  phrases.slice(1).map((phrase, at) => ({ left: (phrases[at] as Phrase).right, right: phrase.left }));

/** The widest part of a gap that a row leaves free. */
function narrowed(gap: Gap, row: Row): Gap | undefined {
  const free = [
    { left: -Infinity, right: (row.phrases[0] as Phrase).left },
    ...gapsOf(row),
    { left: (row.phrases.at(-1) as Phrase).right, right: Infinity },
  ];
  const widest = free.reduce((best, each) => (overlapX(each, gap) > overlapX(best, gap) ? each : best));
  return overlapX(widest, gap) > 2
    ? { left: Math.max(gap.left, widest.left), right: Math.min(gap.right, widest.right) }
    : undefined;
}

/** Past the last row that keeps to the gaps of those above it. */
function endOfTable(rows: Row[], start: number, rules: readonly Box[]): number {
  let last = rows[start] as Row;
  let gaps = gapsOf(last);
  let end = start + 1;
  let { left, right } = last;
  for (let at = end; at < rows.length && at - end <= MAX_LONE_ROWS; at++) {
    const row = rows[at] as Row;
    const above = rows[at - 1] as Row;
    const first = row.phrases[0];
    const step = (row.y - above.y) / Math.min(row.size, above.size);
    if (!first || row.phrases.length > 100 || step > 3.6 || CAPTION.test(first.text) || row.size > 1.3 * last.size)
      break;
    const kept = gaps.flatMap((gap) => narrowed(gap, row) ?? []);
    if (row.phrases.length > 1 && (hasColumns(row) || first.left > left + row.size)) {
      const shares = gapsOf(row).some((gap) => gaps.some((other) => overlapX(gap, other) > 2));
      const isHead = end - start < 3 && row.phrases.length > last.phrases.length;
      if (!isHead && (kept.length < gaps.length / 2 || (!shares && step > 2))) break;
      if (step > 2 && isBoldHead(row) && isBoldHead(rows[start] as Row) && !isBoldHead(last)) break;
      if (step > 2.6 && end - start > 2 && kept.length < gaps.length) break;
      gaps = row.phrases.length > gaps.length || kept.length === 0 ? gapsOf(row) : kept;
      last = row;
      end = at + 1;
      left = Math.min(left, row.left);
      right = Math.max(right, row.right);
    } else if (kept.length === gaps.length && row.left > left - 2 * row.size) {
      const isInside = row.left > (gaps[0] as Gap).left || goesOn(row.phrases);
      const keepsStep = end - start > 2 && Math.abs(row.y - 2 * above.y + (rows[at - 2] as Row).y) < 1;
      // A last row may have only its label.
      const label = last.phrases[0]?.words[0];
      const isLabel =
        keepsStep &&
        gaps.length > 1 &&
        Math.abs(row.left - last.left) < 1 &&
        first.words[0]?.font === label?.font &&
        !/[.:]$/.test(first.text);
      if (end === at && (isLabel || (isInside && step < 1.5 && !hasRuleBetween(above, row, rules)))) end = at + 1;
    } else {
      // A title for the rows below may cross columns, but prose fills the width or goes on for lines.
      const isTitle = widthOf(row) < 0.75 * (right - left) && gaps.length > 1 && !/[.:]$/.test(first.text);
      if (!isTitle || at - end > 1) break;
    }
  }
  return end;
}

function hasRuleBetween(above: Row, row: Row, rules: readonly Box[], width = row.size): boolean {
  return rules.some(
    (rule) => rule.top > above.y && rule.top < middleY(row) && overlapX(rule, row) > 0 && widthOf(rule) > width,
  );
}

/** A lone phrase just above the columns, and clear of the first. */
function isHeading(row: Row, below: Row, columns: Column[]): boolean {
  const text = row.phrases[0]?.text ?? "";
  const fits = row.left > (columns[0] as Column).right && row.right < (columns.at(-1) as Column).right + row.size;
  return (
    fits && below.y - row.y < 2 * row.size && row.size < 1.15 * below.size && !CAPTION.test(text) && !/[.:]$/.test(text)
  );
}

/** Code, a list of contents and a formula line up too. */
function isOtherKind(rows: Row[], cells: Row[]): boolean {
  const phrases = rows.flatMap((row) => row.phrases);
  if (count(rows, (row) => row.phrases.every(isMonospace)) > 0.7 * rows.length) return true;
  const ending = (sign: RegExp): number => count(rows, (row) => sign.test(row.phrases.at(-1)?.text ?? ""));
  if (ending(/[;{}]$/) > 0.4 * rows.length && (ending(/\{$/) > 0 || ending(/\}$/) > 1)) return true;
  const isEntry = (row: Row, at: number): boolean => {
    const own = (cells[at] as Row).phrases;
    const hasLeader = row.phrases.some(({ text }) => /(?:\. ?){4}/.test(text));
    return hasLeader && /^(?:[\d, ]+|[ivxl]+)$/.test(own.at(-1)?.text ?? "") && count(own.slice(1), isValue) <= 1;
  };
  if (count(rows, isEntry) > 0.25 * rows.length) return true;
  const isMath = ({ text }: Phrase): boolean =>
    /[=∑∏∫√∂≡≤≥∈⊤\uf8e0-\uf8ff⎛-⎭]/.test(text) || /^(?:\p{L}|[()[\]{}+−])$/u.test(text);
  const isCrowded = rows.some((row, at) => at > 0 && row.y - (rows[at - 1] as Row).y < 0.9 * row.size);
  return (
    count(phrases, isMath) > (isCrowded ? 0.25 : 0.7) * phrases.length && phrases.some(({ text }) => text.includes("="))
  );
}

function rebuild(rows: Row[], columns: Column[], rules: readonly Box[]): Table | Aligned | undefined {
  const bounds = boundsOf(rows);
  let clashes = 0;
  const strips = rows.map((row, at): Strip => {
    const cells: Phrase[][] = columns.map(() => []);
    let spans = false;
    for (const phrase of row.phrases.flatMap((each) => splitAtColumns(each, columns))) {
      const [first, last] = spanOf(phrase, columns);
      spans ||= last > first;
      cells[first]?.push(phrase);
    }
    if (row.phrases.length > 1 && ((spans && at > 2) || cells.some((cell) => cell.length > 1))) clashes++;
    const above = rows[at - 1];
    const wide = { ...row, left: bounds.left, right: bounds.right };
    return {
      ...row,
      cells,
      spans,
      isBelowRule: above !== undefined && hasRuleBetween(above, wide, rules, 0.6 * widthOf(bounds)),
    };
  });
  const full = count(rows, (row) => row.phrases.length > 1);
  const isNumeric = rows.some((row) => count(row.phrases, isValue) > 1);
  const hasHead = isBoldHead(rows[0] as Row) && !isBoldHead(rows[1] as Row);
  if (full < (columns.length > 2 && (isNumeric || hasHead) ? 2 : 3) || !linesUp(strips, columns)) return undefined;
  if (clashes > 0.3 * full) return full > 2 && columns.length > 2 ? alignedOf(rows) : undefined;
  const grid = compact(groupRows(strips, true).map(cellsOfRow));
  if (grid.length < 2) return undefined;
  // The labels of a diagram line up in places too.
  return count(grid, (row) => count(row, (cell) => cell.length) > 1) > 1 ? tableOf(grid, bounds) : alignedOf(rows);
}

/** The cells of a column share an edge or their middle, which words that happen to have gaps do not. */
function linesUp(strips: Strip[], columns: Column[]): boolean {
  const lined = count(columns, (_, x) => {
    const cells = strips.flatMap((strip) => strip.cells[x]?.[0] ?? []).slice(0, 40);
    const isNear = (a: Box, b: Box): boolean =>
      Math.min(
        Math.abs(a.left - b.left),
        Math.abs(a.right - b.right),
        Math.abs(a.left + a.right - b.left - b.right) / 2,
      ) < 1.5;
    return (
      cells.length > 1 &&
      (count(cells, isValue) > cells.length / 2 ||
        count(cells, (cell) => cells.some((other) => other !== cell && isNear(cell, other))) >= cells.length / 2)
    );
  });
  return lined >= Math.max(2, columns.length / 2);
}

/** Sets each phrase at the character that stands for its place. */
function alignedOf(rows: Row[]): Aligned {
  const { left, right } = boundsOf(rows);
  const pitch = Math.max(0.42 * (rows[0] as Row).size, (right - left) / MAX_ALIGNED_CHARS);
  const lineFor = (row: Row): string =>
    row.phrases.reduce(
      (line, phrase) => (line && `${line}  `).padEnd(Math.round((phrase.left - left) / pitch)) + textOf(phrase),
      "",
    );
  return { kind: "aligned", text: rows.map(lineFor).join("\n") };
}
