// OpenDocument writes "this row, a million times", and the library would spell that out, hidden cells and all.
import { swollenError } from "../archive/errors.js";
import {
  attributeOf,
  childOf,
  elementLike,
  isElement,
  keyOf,
  prune,
  textIn,
  walk,
  type XmlElement,
} from "../archive/xml.js";
import { MAX_CELLS } from "./prepared.js";

const MAX_COLUMNS = 16_384;
const ROWS_REPEATED = "number-rows-repeated";
const COLUMNS_REPEATED = "number-columns-repeated";
const GROUP = /^table-(?:header-)?(?:rows|columns|row-group|column-group)$/;

const countOf = (element: XmlElement, name: string): number =>
  Math.max(1, Number.parseInt(attributeOf(element, name) ?? "", 10) || 1);
const isHidden = (element: XmlElement): boolean =>
  /^(?:collapse|filter)$/.test(attributeOf(element, "visibility") ?? "");
const hasValue = (cell: XmlElement): boolean =>
  cell.children.some(isElement) || attributeOf(cell, "value-type") !== undefined;
const spanOf = (cell: XmlElement): number =>
  countOf(cell, "number-columns-spanned") * countOf(cell, "number-rows-spanned");
const isMerged = (cell: XmlElement): boolean => cell.name === "covered-table-cell" || spanOf(cell) > 1;

/** Takes out hidden cells, closes up empty rows, and keeps all the tables of a file within one allowance of cells. */
export class TableEditor {
  wasCut = false;
  #placesLeft = MAX_CELLS;
  /** For the places that merged cells cover, and the copies of what repeated cells hold. */
  #copiesLeft = MAX_CELLS;

  editAll(body: XmlElement): void {
    const dropped = new Set<XmlElement>();
    walk(body, (element) => element.name === "table" && this.#edit(element, dropped));
    if (dropped.size > 0) prune(body, (element) => dropped.has(element));
  }

  #edit(table: XmlElement, dropped: Set<XmlElement>): void {
    const hiddenColumns = hiddenColumnsOf(table);
    let [height, width] = [0, 0];
    let followsEmptyRow = true;
    for (const row of membersOf(table, "table-row")) {
      const cells = row.children.filter(isElement);
      const used = cells.slice(
        0,
        cells.findLastIndex((cell) => (hasValue(cell) && !showsNothing(cell)) || isMerged(cell)) + 1,
      );
      // A hidden row that a merged cell reaches into has to stay, or the rows below would be merged in its place.
      if (this.wasCut || (used.length === 0 && followsEmptyRow) || (isHidden(row) && !used.some(isMerged))) {
        row.children = [];
        dropped.add(row);
        continue;
      }
      followsEmptyRow = used.length === 0;
      if (followsEmptyRow) row.attributes = withoutKey(row, ROWS_REPEATED);
      const repeats = countOf(row, ROWS_REPEATED);
      height += repeats;
      width = Math.max(width, this.#checkedWidth(used, repeats));
      this.wasCut = height * width > this.#placesLeft;
      if (this.wasCut) dropped.add(row);
      row.children = this.wasCut ? [] : seenCells(used, (column) => isHidden(row) || hiddenColumns[column] === 1);
    }
    this.#placesLeft -= height * width;
  }

  #checkedWidth(cells: XmlElement[], repeats: number): number {
    const width = cells.reduce((sum, cell) => sum + countOf(cell, COLUMNS_REPEATED), 0);
    for (const cell of cells) {
      const count = countOf(cell, COLUMNS_REPEATED) * repeats;
      this.#copiesLeft -= (spanOf(cell) - 1) * count + (count > 1 ? (count - 1) * weightOf(cell) : 0);
    }
    if (width * repeats <= MAX_CELLS && this.#copiesLeft >= 0) return width;
    throw swollenError(`repeats or merges cells past the limit of ${MAX_CELLS} cells`);
  }
}

/** The elements in a cell beyond its one paragraph. A table in it could multiply its own repeats. */
function weightOf(cell: XmlElement): number {
  let count = 0;
  walk(cell, ({ name }) => {
    count += name === "table" ? Number.POSITIVE_INFINITY : 1;
  });
  return Math.max(0, count - 1);
}

function hiddenColumnsOf(table: XmlElement): Uint8Array {
  const ranges = membersOf(table, "table-column");
  const hidden = new Uint8Array(ranges.some(isHidden) ? MAX_COLUMNS : 0);
  let column = 0;
  for (const range of ranges) {
    const start = column;
    column += countOf(range, COLUMNS_REPEATED);
    if (isHidden(range)) hidden.fill(1, start, column);
  }
  return hidden;
}

/** A repeated value is written out for each column, since some of those may be hidden. */
function seenCells(cells: XmlElement[], isHiddenAt: (column: number) => boolean): XmlElement[] {
  let column = 0;
  return cells.flatMap((cell) => {
    const start = column;
    column += countOf(cell, COLUMNS_REPEATED);
    if (!hasValue(cell)) return cell;
    // What lies under a merged cell is not seen either.
    const isBlank = cell.name !== "table-cell" || showsNothing(cell);
    const seen = Array.from({ length: column - start }, (_, i) => !isBlank && !isHiddenAt(start + i));
    if (!seen.includes(false)) return cell;
    const single = { ...cell, attributes: withoutKey(cell, COLUMNS_REPEATED) };
    if (seen.length * textIn(cell).length > MAX_CELLS && seen.includes(true)) {
      throw swollenError(`repeats a cell's text past the limit of ${MAX_CELLS} characters`);
    }
    return seen.map((isSeen) => (isSeen ? single : emptied(single)));
  });
}

/** The rows or the columns of a table, out of their groups. */
function membersOf(parent: XmlElement, name: string): XmlElement[] {
  return parent.children
    .filter(isElement)
    .flatMap((child) => (child.name === name ? child : GROUP.test(child.name) ? membersOf(child, name) : []));
}

/** Its format hides its value, which the library would then put in place of the empty text. */
function showsNothing(cell: XmlElement): boolean {
  const paragraph = childOf(cell, "p");
  return paragraph?.children.length === 0 && cell.children.filter(isElement).length === 1 && textIn(cell).trim() === "";
}

function emptied(cell: XmlElement): XmlElement {
  const spans = Object.entries(cell.attributes).filter(([key]) => key.endsWith("-spanned"));
  return elementLike(cell, cell.name, [], Object.fromEntries(spans));
}

function withoutKey(element: XmlElement, name: string): Record<string, string> {
  const key = keyOf(element, name);
  if (key === undefined) return element.attributes;
  const { [key]: _, ...others } = element.attributes;
  return others;
}
