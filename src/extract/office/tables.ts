import type { Block, Table } from "@firecrawl/anydoc-wasm";
import { createElement, hasText, type Node, setAttribute, textOf } from "../html/tree.js";

/** A cell at each of the places that it covers. */
type Row = (Node | undefined)[];
type Convert = (blocks: Block[]) => Node[];

const NUMBER = /^[^\p{L}]*\d[^\p{L}]*$/u;

export function documentTable(table: Table, convert: Convert): Node[] {
  if (table.kind === "layout") return table.grid.flat().flatMap((slot) => convert(slot.cell?.blocks ?? []));
  const rows = rowsOf(table, convert);
  const headerCount = rows.slice(0, table.headerRows).filter(startsAnything(rows)).length;
  return [tableNode(rows.filter(startsAnything(rows)), headerCount)];
}

/** A sheet is often several tables, with titles and remarks around them. */
export function sheetContent(table: Table, convert: Convert): Node[] {
  const pieces: (Node | Row[])[] = [];
  for (const band of bandsOf(rowsOf(table, convert))) {
    const firstWide = band.findIndex((row) => filledIn(row).length > 1);
    const [lone, rows] = firstWide < 0 ? [band, []] : [band.slice(0, firstWide), band.slice(firstWide)];
    const above = pieces.at(-1);
    if (Array.isArray(above) && goesOn(above, rows[0] ?? (band[0] as Row))) {
      for (const row of band) above.push(row);
      continue;
    }
    // A lone cell just above a table is its title, unless it reaches down into it.
    const titles = new Set(lone.flatMap(filledIn));
    for (const cell of rows[0] ?? []) if (cell) titles.delete(cell);
    for (const title of titles) pieces.push(createElement("div", true, title.children));
    if (rows.length > 0) pieces.push(rows);
  }
  return pieces.map((piece) => (Array.isArray(piece) ? tableNode(piece, 1) : piece));
}

function rowsOf({ grid }: Table, convert: Convert): Row[] {
  const rows: Row[] = [];
  for (const slots of grid) {
    const row: Row = [];
    rows.push(row);
    for (const { cell, originRow = -1, originCol = -1 } of slots) {
      if (!cell) row.push(rows[originRow]?.[originCol]);
      else row.push(cell.blocks.length > 0 ? cellNode(convert(cell.blocks)) : undefined);
    }
  }
  return rows;
}

function cellNode(blocks: Node[]): Node | undefined {
  const [first] = blocks;
  const content = blocks.length === 1 && first?.tag === "p" && first.id === "" ? first.children : blocks;
  const isEmpty = !content.some((node) => hasText(node) || node.tag !== "#text");
  return isEmpty ? undefined : createElement("td", true, content);
}

const filledIn = (row: Row): Node[] => [...new Set(row)].filter((cell) => cell !== undefined);

/** Whether a row has a cell of its own, and is not just empty or covered from above. */
const startsAnything =
  (rows: Row[]) =>
  (row: Row, y: number): boolean =>
    row.some((cell, x) => cell && cell !== rows[y - 1]?.[x]);

/** The runs of rows between empty ones. */
function bandsOf(rows: Row[]): Row[][] {
  const bands: Row[][] = [[]];
  const isOwn = startsAnything(rows);
  for (const [y, row] of rows.entries()) {
    if (isOwn(row, y)) bands.at(-1)?.push(row);
    else if (!row.some(Boolean)) bands.push([]);
  }
  return bands.filter((band) => band.length > 0);
}

/** After an empty row a table goes on, unless the next row looks like a header or a remark, or is wider. */
function goesOn(table: Row[], next: Row): boolean {
  const hasNumber = (row: Row | undefined): boolean =>
    filledIn(row ?? []).some((cell) => NUMBER.test(textOf(cell).slice(0, 40)));
  const width = Math.max(...[table[0], table.at(-1)].map((row) => row?.findLastIndex(Boolean) ?? 0));
  if (next.findLastIndex(Boolean) > width) return table.length === 1 && hasNumber(next);
  if (filledIn(next).length === 1) return hasNumber(next);
  return hasNumber(next) || (!hasNumber(table.at(-1)) && next.findLastIndex(Boolean) === width);
}

function tableNode(rows: Row[], headerCount: number): Node {
  const isUsed: boolean[] = [];
  for (const row of rows) for (const [x, cell] of row.entries()) if (cell && cell !== row[x - 1]) isUsed[x] = true;
  const grid = rows.map((row) => row.filter((_, x) => isUsed[x]));
  const rowNodes = grid.map((row, y) => {
    const cells = row.flatMap((cell, x) => {
      if (cell && (cell === row[x - 1] || cell === grid[y - 1]?.[x])) return [];
      const node = cell ?? createElement("td", true, []);
      if (y < headerCount) node.tag = "th";
      let [columns, height] = [1, 1];
      while (row[x + columns] === node) columns++;
      while (grid[y + height]?.[x] === node) height++;
      if (columns > 1) setAttribute(node, "colspan", String(columns));
      if (height > 1) setAttribute(node, "rowspan", String(height));
      return node;
    });
    return createElement("tr", true, cells);
  });
  return createElement("table", true, rowNodes);
}
