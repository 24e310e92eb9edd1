// Which cells of a sheet are seen, and where they go once the empty and hidden stretches between them are closed.
// The library makes an object for every place between the first cell and the last, which may be a million rows apart.
import { countWhile } from "../../core/sorted.js";
import { childOf, childrenOf, elementLike, isTrue, textIn, type XmlElement } from "../archive/xml.js";

/** Both count from 1. */
interface Place {
  row: number;
  column: number;
}

export interface PlacedCell extends Place {
  element: XmlElement;
  /** Its row among those that are not hidden. */
  seenRow?: number;
}

const MAX_COLUMNS = 16_384;

function placeOf(reference: string | undefined): Place | undefined {
  const [, letters, row] = /^([A-Z]{1,3})(\d{1,7})$/.exec(reference ?? "") ?? [];
  if (!letters) return undefined;
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return { row: Number(row), column };
}

export function referenceOf({ row, column }: Place): string {
  let letters = "";
  for (let n = column; n > 0; n = Math.floor((n - 1) / 26))
    letters = String.fromCharCode(65 + ((n - 1) % 26)) + letters;
  return letters + row;
}

const isHidden = ({ attributes }: XmlElement, size: string): boolean =>
  isTrue(attributes.hidden) || Number.parseFloat(attributes[size] ?? "") === 0;

const hasValue = (cell: XmlElement): boolean => Boolean((childOf(cell, "v") ?? childOf(cell, "is"))?.children.length);

/** Programs other than spreadsheets save a formula without its result. A result of "" is saved as an empty string. */
export function uncalculatedFormula(cell: XmlElement): string | undefined {
  const formula =
    hasValue(cell) || (cell.attributes.t === "str" && childOf(cell, "v")) ? "" : textIn(childOf(cell, "f"));
  return formula ? `=${formula}` : undefined;
}

/** The cells that are not hidden, and that have a value or are among `wanted`, row by row. */
export function seenCells(sheet: XmlElement, wanted: Iterable<string>): PlacedCell[] {
  const hiddenColumns = new Uint8Array(MAX_COLUMNS + 1);
  for (const range of childrenOf(sheet, "cols")
    .flatMap((list) => childrenOf(list, "col"))
    .slice(0, MAX_COLUMNS)) {
    if (isHidden(range, "width")) hiddenColumns.fill(1, Number(range.attributes.min), Number(range.attributes.max) + 1);
  }
  const hiddenRows = new Set<number>();
  const valueless = new Set(wanted);
  const cells: PlacedCell[] = [];
  let row = 0;
  for (const rowElement of childrenOf(childOf(sheet, "sheetData"), "row")) {
    row = Number(rowElement.attributes.r) || row + 1;
    if (isHidden(rowElement, "ht")) hiddenRows.add(row);
    let column = 0;
    for (const element of childrenOf(rowElement, "c")) {
      column = placeOf(element.attributes.r)?.column ?? column + 1;
      if (!hasValue(element) && !uncalculatedFormula(element)) continue;
      cells.push({ row, column, element });
      if (valueless.size > 0) valueless.delete(referenceOf({ row, column }));
    }
  }
  for (const place of Array.from(valueless, placeOf))
    if (place) cells.push({ ...place, element: elementLike(sheet, "c") });
  const seen = cells.filter((cell) => !hiddenRows.has(cell.row) && hiddenColumns[cell.column] !== 1);
  const skipped = [...hiddenRows].sort((a, b) => a - b);
  for (const cell of seen) cell.seenRow = cell.row - countWhile(skipped, (hidden) => hidden < cell.row);
  return seen.sort((a, b) => a.row - b.row || a.column - b.column);
}

/** The first whole rows that fit in so many places, and how many they take. */
export function firstRows(cells: PlacedCell[], maxPlaces: number): { kept: PlacedCell[]; places: number } {
  const columns = new Set<number>();
  let [rows, count, places] = [0, 0, 0];
  for (const [i, { row, column }] of cells.entries()) {
    columns.add(column);
    if (cells[i + 1]?.row === row) continue;
    // A careless file may give one place many cells.
    const taken = Math.max(++rows * columns.size, i + 1);
    if (taken > maxPlaces) break;
    [count, places] = [i + 1, taken];
  }
  return { kept: cells.slice(0, count), places };
}

/** Leaves the sheet with only these cells, closed up. Empty rows become one, since they may part two tables. */
export function closeUp(sheet: XmlElement, cells: PlacedCell[]): void {
  const rowAt = closedAxis(new Map(cells.map(({ row, seenRow = row }) => [row, seenRow])), 1);
  const columnAt = closedAxis(new Map(cells.map(({ column }) => [column, column])), 0);
  const moved = ({ row, column }: Place): string => referenceOf({ row: rowAt(row), column: columnAt(column) });
  const rows: XmlElement[] = [];
  for (const [i, cell] of cells.entries()) {
    if (cells[i - 1]?.row !== cell.row) rows.push(elementLike(sheet, "row", [], { r: String(rowAt(cell.row)) }));
    cell.element.attributes.r = moved(cell);
    rows.at(-1)?.children.push(cell.element);
  }
  const merged = childrenOf(childOf(sheet, "mergeCells"), "mergeCell");
  const origins = new Set(merged.length > 0 ? cells.map(referenceOf) : []);
  const ranges = merged.flatMap(({ attributes }) => {
    const [first, last] = (attributes.ref ?? "").split(":").map(placeOf);
    if (!first || !last || !origins.delete(referenceOf(first))) return [];
    return elementLike(sheet, "mergeCell", [], { ref: `${moved(first)}:${moved(last)}` });
  });
  sheet.children = [elementLike(sheet, "sheetData", rows), elementLike(sheet, "mergeCells", ranges)];
}

/**
 * Gives the new number of a row or column in use, or of the last one in use before it. `seenAt` has the place at which
 * each one in use is seen.
 */
function closedAxis(seenAt: Map<number, number>, maxGap: number): (number: number) => number {
  const used = [...seenAt].sort(([a], [b]) => a - b);
  const closed: number[] = [];
  for (const [i, [, place]] of used.entries()) {
    closed.push((closed[i - 1] ?? 0) + Math.min(place - (used[i - 1]?.[1] ?? place - 1), maxGap + 1));
  }
  return (number) => closed[countWhile(used, ([each]) => each <= number) - 1] ?? 1;
}
