// Tables whose cells are drawn. Rules may still be missing between some rows or columns, and the text then tells.
import { type Box, count, middleX, middleY, runsOf, widthOf } from "../geometry.js";
import { type Phrase, phraseOf, type Row, rowsOf } from "../phrases.js";
import { cellsOf, columnsOf, MAX_COLUMNS } from "./columns.js";
import { type Lattice, SNAP } from "./lattice.js";
import { cellsOfRow, goesOn, groupRows, type Strip, valuesIn } from "./rows.js";
import { compact, type Grid, isValue, type Table, tableOf } from "./table.js";

/** Where rules run across the table, and the rules that lie there. */
interface Divider {
  at: number;
  rules: Box[];
}

const MAX_CELL_LINES = 30;

/** Undefined if the rules are a frame, a chart or the layout of a page. */
export function ruledTable(lattice: Lattice, inside: Phrase[]): Table | undefined {
  const xs = dividersOf(lattice.vertical, middleX, lattice.left, lattice.right);
  const ys = dividersOf(lattice.horizontal, middleY, lattice.top, lattice.bottom);
  if (xs.length < 3 || xs.length > MAX_COLUMNS || ys.length < 3) return undefined;
  const lines = rowsOf(inside.flatMap((phrase) => splitAtWalls(phrase, xs))).map((row) =>
    cellsOf(row, (a, b) => !xs.some(({ at }) => at > a.right && at < b.left)),
  );
  const phrases = lines.flatMap((line) => line.phrases);
  const columns = withUnruledColumns(xs, phrases);
  const bands: Phrase[][][] = ys.slice(1).map(() => columns.slice(1).map(() => []));
  const spanning = new Set<Phrase>();
  for (const line of lines) {
    for (const [at, phrase] of line.phrases.entries()) {
      const y = slotOf(ys, middleY(phrase));
      if (y > 0 && !isFloorAt(ys[y] as Divider, middleX(phrase))) spanning.add(phrase);
      bands[y]?.[columnOf(phrase, line.phrases[at - 1], line.phrases[at + 1], columns)]?.push(phrase);
    }
  }
  raiseSpanning(bands, spanning, ys);
  const grid = compact(splitBands(compact(bands)));
  return isTable(grid) ? tableOf(grid, lattice) : undefined;
}

function dividersOf(rules: Box[], placeOf: (rule: Box) => number, start: number, end: number): Divider[] {
  const runs = runsOf(
    rules.toSorted((a, b) => placeOf(a) - placeOf(b)),
    (rule, _, run) => placeOf(rule) - placeOf(run[0] as Box) <= SNAP,
  );
  const inner = runs
    .map((run) => ({ at: placeOf(run[0] as Box), rules: run }))
    .filter(({ at }) => at > start + SNAP && at < end - SNAP);
  return [{ at: start, rules: [] }, ...inner, { at: end, rules: [] }];
}

function slotOf(dividers: Divider[], place: number): number {
  return Math.min(
    dividers.length - 2,
    Math.max(
      0,
      dividers.findLastIndex(({ at }) => at <= place),
    ),
  );
}

const isWallAt = ({ rules }: Divider, y: number): boolean =>
  rules.some((rule) => rule.top - 1 < y && rule.bottom + 1 > y);

const isFloorAt = ({ rules }: Divider, x: number): boolean => rules.some((rule) => rule.left < x && rule.right > x);

/** Text that is alone between two walls spans the columns there. Text with a neighbour keeps to its own. */
function columnOf(phrase: Phrase, before: Phrase | undefined, after: Phrase | undefined, xs: Divider[]): number {
  const y = middleY(phrase);
  const own = slotOf(xs, middleX(phrase));
  const first = Math.max(
    0,
    xs.findLastIndex((x, at) => at <= own && isWallAt(x, y)),
  );
  const end = xs.find((x, at) => at > own && isWallAt(x, y))?.at ?? Infinity;
  const isAlone = !(before && middleX(before) > (xs[first] as Divider).at) && !(after && middleX(after) < end);
  const isValueInPlace =
    isValue(phrase) && phrase.left > (xs[own] as Divider).at && phrase.right < (xs[own + 1] as Divider).at;
  return isAlone && !isValueInPlace ? first : Math.max(first, slotOf(xs, phrase.left + 1));
}

function splitAtWalls(phrase: Phrase, xs: Divider[]): Phrase[] {
  const walls = xs.filter((x) => x.at > phrase.left && x.at < phrase.right && isWallAt(x, middleY(phrase)));
  if (walls.length === 0) return [phrase];
  return runsOf(
    phrase.words,
    (word, previous) => !walls.some(({ at }) => middleX(previous) < at && middleX(word) > at),
  ).map(phraseOf);
}

/** One ruled column may hold several columns of values. */
function withUnruledColumns(xs: Divider[], phrases: Phrase[]): Divider[] {
  const slots: Phrase[][] = xs.slice(1).map(() => []);
  for (const phrase of phrases) slots[slotOf(xs, middleX(phrase))]?.push(phrase);
  const added = slots.flatMap((slot) => {
    const rows = rowsOf(slot);
    const divided = rows.filter((row) => row.phrases.length > 1 && row.phrases.slice(1).some(isValue));
    if (divided.length < Math.max(2, 0.4 * rows.length)) return [];
    const columns = columnsOf(divided);
    return columns.slice(1).map((column, at) => ({ at: (column.left + (columns[at]?.right ?? 0)) / 2, rules: [] }));
  });
  return xs.length + added.length > MAX_COLUMNS ? xs : [...xs, ...added].sort((a, b) => a.at - b.at);
}

/** Moves the text of a cell that spans rows up to the first of them. Values stay, since each belongs to its row. */
function raiseSpanning(bands: Grid, spanning: Set<Phrase>, ys: Divider[]): void {
  for (let x = 0; x < (bands[0]?.length ?? 0); x++) {
    const column = bands.map((band) => band[x] as Phrase[]);
    for (let y = column.length - 1; y > 0; y--) {
      const sample = column[y]?.[0];
      if (!sample || !spanning.has(sample)) continue;
      let first = y;
      while (first > 0 && !isFloorAt(ys[first] as Divider, middleX(sample))) first--;
      const cells = column.slice(first, y + 1);
      const starts = cells.filter((cell) => cell.length > 0 && !goesOn(cell));
      const lines = rowsOf(cells.flat());
      const isOneText =
        starts.length < 2 ||
        (lines.every((line, at) => at === 0 || line.y - (lines[at - 1] as Row).y < 1.35 * line.size) &&
          count(cells.flat(), isValue) < 2 &&
          starts.length < 4);
      if (isOneText) for (const cell of cells.slice(1)) for (const phrase of cell.splice(0)) cells[0]?.push(phrase);
      y = first;
    }
  }
}

/** Divides the bands between rules that hold several rows each. */
function splitBands(bands: Grid): Grid {
  return bands.flatMap((band, at) => {
    const columns = new Map(band.flatMap((cell, x) => cell.map((phrase) => [phrase, x] as const)));
    const strips = rowsOf(band.flat()).map((row): Strip => {
      const cells: Phrase[][] = band.map(() => []);
      for (const phrase of row.phrases) cells[columns.get(phrase) as number]?.push(phrase);
      return { ...row, cells, spans: false, isBelowRule: false };
    });
    const withValues = strips.filter((strip) => valuesIn(strip) > 0);
    const begins = (strip: Strip): boolean =>
      (strip.cells[0]?.length ?? 0) > 0 && count(strip.cells, (cell) => cell.length) > 1;
    const labelled = count(withValues, (strip) => begins(strip) && !goesOn(strip.cells[0]));
    const stacked = Math.max(0, ...band.slice(1).map((cell) => count(cell, isValue)));
    const holdsValues = (stacked >= 3 && (at > 0 || labelled >= 2)) || (at > 0 && stacked === 2 && labelled === 2);
    const holdsBody = bands.length <= 3 && at > 0 && count(strips, begins) >= 3;
    return holdsValues || holdsBody ? groupRows(strips, false).map(cellsOfRow) : [band];
  });
}

function isTable(grid: Grid): boolean {
  const cells = grid.flat();
  const filled = count(cells, (cell) => cell.length);
  if (grid.length < 2 || !grid.some((row) => count(row, (cell) => cell.length) > 1)) return false;
  const isPageColumn = (cell: Phrase[]): boolean =>
    cell.length > MAX_CELL_LINES && cell.some((phrase) => widthOf(phrase) > 150);
  return filled >= 3 && filled > 0.15 * cells.length && !(grid.length < 4 && cells.some(isPageColumn));
}
