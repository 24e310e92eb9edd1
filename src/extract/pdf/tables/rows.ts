// Which lines of text make one row of a table, where no rule says so.
import { type Box, count, median, runsOf, widthOf } from "../geometry.js";
import { isBold, type Phrase } from "../phrases.js";
import { isValue } from "./table.js";

/** A line of text across a table. */
export interface Strip extends Box {
  y: number;
  size: number;
  /** What it has in each column. */
  cells: Phrase[][];
  /** Some of its text spans several columns. */
  spans: boolean;
  isBelowRule: boolean;
}

const MAX_HEADER_LINES = 6;

const filled = ({ cells }: Strip): number => count(cells, (cell) => cell.length);
const hasLabel = ({ cells }: Strip): boolean => (cells[0]?.length ?? 0) > 0;
const holdsValue = (cell: Phrase[] | undefined): boolean => cell?.length === 1 && isValue(cell[0] as Phrase);
export const valuesIn = ({ cells }: Strip): number => count(cells, (cell, x) => x > 0 && holdsValue(cell));
export const goesOn = (cell: Phrase[] | undefined): boolean => /^[\p{Ll}(&]/u.test(cell?.[0]?.text ?? "");

/** Groups strips into rows. `hasHeader` is false for a part of a table below its head. */
export function groupRows(strips: Strip[], hasHeader: boolean): Strip[][] {
  const headerLines = hasHeader ? headerLength(strips) : 0;
  const header = runsOf(
    strips.slice(0, headerLines),
    (strip, previous) => !strip.isBelowRule && !previous.spans && !strip.spans,
  );
  const body = strips.slice(headerLines);
  const bands = runsOf(body, (strip) => !strip.isBelowRule);
  const isOneRow = (band: Strip[]): boolean =>
    count(band, (strip) => hasLabel(strip) && valuesIn(strip) > 0) < 2 &&
    count(band, (strip) => hasLabel(strip) && filled(strip) > 1 && !goesOn(strip.cells[0])) < 3;
  if (bands.length >= 3 && bands.every(isOneRow)) return [...header, ...bands];

  const steps = body.slice(1).map((strip, index) => strip.y - (body[index] as Strip).y);
  // Where rows are set further apart than the lines of a cell, spacing alone tells them apart.
  const rowStep = median(
    steps.filter((_, index) => hasLabel(body[index + 1] as Strip) && filled(body[index + 1] as Strip) > 1),
  );
  const widths = (body[0]?.cells ?? []).map((_, x) =>
    body.reduce((most, { cells }) => Math.max(most, ...(cells[x] ?? []).map(widthOf)), 0),
  );
  const labelsAreLowerCase =
    count(body, (strip) => filled(strip) > 1 && goesOn(strip.cells[0])) >
    0.6 * count(body, (strip) => filled(strip) > 1 && hasLabel(strip));
  return [
    ...header,
    ...runsOf(body, (strip, previous, row) =>
      continuesRow(strip, previous, row, { rowStep, widths, labelsAreLowerCase }),
    ),
  ];
}

/** The lines above the first rule, the first line with values, or the first in plain type. */
function headerLength(strips: Strip[]): number {
  const isData = (strip: Strip): boolean => hasLabel(strip) && valuesIn(strip) > 0 && !isYears(strip);
  const firstData = strips.findIndex(isData);
  const limit = Math.min(firstData < 0 ? strips.length - 1 : firstData, MAX_HEADER_LINES);
  const rules = [...strips.keys()].filter((at) => at > 0 && at <= limit && strips[at]?.isBelowRule);
  const plain = strips.findIndex(({ cells }) => !cells.flat().every(isBold));
  // The rules may lie under each row but the head.
  const first = strips[plain];
  if (first && plain > 0 && plain < (rules[0] ?? 0) && hasLabel(first) && filled(first) > 1) return plain;
  if (rules.length > 0) return (firstData < 0 ? rules[0] : rules.at(-1)) as number;
  if (firstData > 0 && firstData <= MAX_HEADER_LINES) {
    return strips.slice(0, firstData).findLastIndex((strip) => filled(strip) > Number(hasLabel(strip))) + 1;
  }
  return plain <= limit ? Math.max(plain, 0) : 0;
}

function isYears({ cells }: Strip): boolean {
  const values = cells.slice(1).filter(holdsValue).flat();
  return values.length > 1 && values.every(({ text }) => /^(?:19|20)\d\d$/.test(text));
}

interface Habits {
  rowStep: number;
  /** Of the widest text in each column. */
  widths: number[];
  labelsAreLowerCase: boolean;
}

function continuesRow(
  strip: Strip,
  previous: Strip,
  row: Strip[],
  { rowStep, widths, labelsAreLowerCase }: Habits,
): boolean {
  const step = strip.y - previous.y;
  if (strip.isBelowRule || step > 1.7 * strip.size) return false;
  const recent = row.slice(-8);
  const isTaken = (x: number): boolean => recent.some(({ cells }) => cells[x]?.length);
  const stacksValues = strip.cells.some(
    (cell, x) => holdsValue(cell) && recent.some(({ cells }) => holdsValue(cells[x])),
  );
  if (stacksValues) return false;
  // Cells that are centred beside a taller one lie between its lines.
  if (step < 0.85 * strip.size || step < 0.8 * rowStep) return true;
  const wraps = (x: number): boolean => {
    const above = previous.cells[x]?.at(-1);
    const first = strip.cells[x]?.[0];
    if (!above || !first) return false;
    const firstWord = first.words[0] as Box;
    return (
      widthOf(above) + widthOf(firstWord) + strip.size > (widths[x] as number) &&
      (above.words.length > 1 || /\P{ASCII}|-$/u.test(above.text))
    );
  };
  if (!hasLabel(strip)) {
    return (
      strip.cells.every((cell, x) => cell.length === 0 || !isTaken(x) || goesOn(cell) || wraps(x)) &&
      !(filled(strip) > 1 && filled(strip) >= filled(row[0] as Strip) - 1 && !strip.cells.some(goesOn))
    );
  }
  const label = strip.cells[0] as Phrase[];
  const hangs = (label[0] as Phrase).left > (previous.cells[0]?.[0]?.left ?? Infinity) + 1;
  const endsOpen = /(?:[,&/-]| (?:and|of|or|for|the|in|to|with))$/.test(previous.cells[0]?.at(-1)?.text ?? "");
  const labelGoesOn = endsOpen || (goesOn(label) && (labelsAreLowerCase ? hangs && wraps(0) : true));
  if (!labelGoesOn || /:$/.test(previous.cells[0]?.at(-1)?.text ?? "")) return false;
  return strip.cells.every((cell, x) => x === 0 || cell.length === 0 || !isTaken(x) || goesOn(cell) || wraps(x));
}

export function cellsOfRow(strips: Strip[]): Phrase[][] {
  return (strips[0] as Strip).cells.map((_, x) => strips.flatMap(({ cells }) => cells[x] ?? []));
}
