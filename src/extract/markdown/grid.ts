import { attribute, find, findAll, hasText, isHeading, type Node, setChildren, textLength } from "../html/tree.js";

export const isCell = (node: Node): boolean => node.tag === "td" || node.tag === "th";
const isTable = (node: Node): boolean => node.tag === "table";

export interface Row {
  element: Node;
  cells: readonly Node[];
  isHeader: boolean;
}

/** A cell longer than this, with blocks of its own, is a column of a page rather than a value. */
const MAX_VALUE_LENGTH = 600;
/** Code or a quotation up to this long is an example inside a value. */
const MAX_EXAMPLE_LENGTH = 80;

/** A header that stays in view while its rows scroll is a table of its own. Gives it to the table of those rows. */
export function moveLoneHeader(table: Node): boolean {
  const [head, other] = table.children;
  if (!head || other || head.children.length !== 1 || !head.children[0]?.children.every((cell) => cell.tag === "th"))
    return false;
  let holder = table;
  for (let n = 0; n < 2 && holder.parent?.children.length === 1; n++) holder = holder.parent;
  const siblings = holder.parent?.children ?? [];
  const next = siblings.length <= 8 ? siblings[siblings.indexOf(holder) + 1] : undefined;
  const body = next && (isTable(next) ? next : find(next, isTable));
  const first = body && textLength(body) === textLength(next) ? find(body, (node) => node.tag === "tr") : undefined;
  if (!body || first?.children.length !== head.children[0].children.length || first.children.at(-1)?.tag !== "td")
    return false;
  setChildren(body, [head, ...body.children]);
  return true;
}

/** The rows of a table of data. Undefined for one that only lays out a page, which reads better as prose. */
export function dataRows(table: Node): Row[] | undefined {
  if (/^(?:presentation|none)$/.test(attribute(table, "role") ?? "")) return undefined;
  const rows: Row[] = [];
  if (!collectRows(table, rows)) return undefined;
  const isFoot = (row: Row): boolean => row.element.parent?.tag === "tfoot";
  const ordered = rows.some(isFoot) ? [...rows.filter((row) => !isFoot(row)), ...rows.filter(isFoot)] : rows;
  const filled = ordered.filter((row) => row.cells.length > 0);
  if (!filled.some((row) => row.cells.length > 1)) return undefined;
  const hasHeaders = filled.some((row) => row.isHeader || row.cells[0]?.tag === "th");
  if (!hasHeaders && filled.length < 2) return undefined;
  let cellCount = 0;
  let heavyCount = 0;
  for (const { cells } of filled) {
    for (const cell of cells) {
      cellCount++;
      if (!cell.children.some((child) => child.children.length > 0 || child.tag === "br")) continue;
      if (find(cell, isTable) && (!hasHeaders || textLength(cell) > MAX_VALUE_LENGTH)) return undefined;
      if (!hasHeaders && isHeavy(cell)) heavyCount++;
    }
  }
  return heavyCount * 12 >= cellCount ? undefined : filled;
}

/** False if text stands outside the cells, as it may in a table made of ARIA roles. */
function collectRows(parent: Node, rows: Row[]): boolean {
  for (const child of parent.children) {
    if (child.tag === "tr") {
      const isPlain = child.children.every(isCell);
      const cells = isPlain ? child.children : findAll(child, isCell);
      if (!isPlain && textLength(child) > cells.reduce((sum, cell) => sum + textLength(cell), 0)) return false;
      const isHeader =
        parent.tag === "thead" ||
        (cells.some((cell) => cell.tag === "th") &&
          cells.every((cell, i) => cell.tag === "th" || (i === 0 && !hasText(cell))));
      rows.push({ element: child, cells, isHeader });
    } else if (child.tag !== "caption" && (child.children.length > 0 ? !collectRows(child, rows) : hasText(child)))
      return false;
  }
  return true;
}

function isHeavy(cell: Node): boolean {
  if (find(cell, (node) => isHeading(node) && node.tag <= "h2")) return true;
  if (find(cell, (node) => node.tag === "blockquote" || node.tag === "pre"))
    return textLength(cell) > MAX_EXAMPLE_LENGTH;
  return textLength(cell) > MAX_VALUE_LENGTH && find(cell, (node) => node.block || node.tag === "br") !== undefined;
}

/** A value that spans rows or columns is repeated in each, unless it is longer than this. */
const MAX_REPEATED_LENGTH = 200;
const MAX_COLUMNS = 1000;

function spanOf(cell: Node, name: "colspan" | "rowspan"): number {
  if (cell.attributes.length === 0) return 1;
  const span = Number.parseInt(
    attribute(cell, name) ?? attribute(cell, name === "colspan" ? "aria-colspan" : "aria-rowspan") ?? "",
    10,
  );
  if (span === 0 && name === "rowspan") return Number.POSITIVE_INFINITY;
  return Math.max(1, span || 1);
}

/** Puts each cell's text in its column. */
export function layOutGrid(rows: readonly Row[], texts: readonly string[][], repeatsSpans: boolean): string[][] {
  // Spans could make a huge grid of a small table. Past this many slots, they are ignored.
  let spareSlots = rows.reduce((sum, row) => sum + row.cells.length * 16, 2000);
  const width = Math.min(
    MAX_COLUMNS,
    rows.reduce((most, row) => Math.max(most, naturalWidth(row)), 0),
  );
  let above: ({ text: string; lastRow: number } | undefined)[] = [];
  return rows.map((row, y) => {
    if (row.element.parent !== rows[y - 1]?.element.parent || spareSlots < 0) above = [];
    const line: string[] = [];
    const isCovered = (x: number): boolean => (above[x]?.lastRow ?? -1) >= y;
    for (const [i, cell] of row.cells.entries()) {
      while (isCovered(line.length)) line.push(above[line.length]?.text ?? "");
      const text = texts[y]?.[i] ?? "";
      const columns = spareSlots > 0 ? Math.max(1, Math.min(spanOf(cell, "colspan"), width - line.length)) : 1;
      const lastRow = y + spanOf(cell, "rowspan") - 1;
      // A cell that is alone in its row is a title for the rows below.
      const copy = repeatsSpans && text.length <= MAX_REPEATED_LENGTH && row.cells.length > 1 ? text : "";
      for (let x = 0; x < columns; x++) {
        if (lastRow > y) above[line.length] = { text: copy, lastRow };
        line.push(x === 0 ? text : copy);
      }
      spareSlots -= columns - 1;
    }
    while (line.length < above.length) line.push(isCovered(line.length) ? (above[line.length]?.text ?? "") : "");
    spareSlots -= above.length;
    return line;
  });
}

/** `colspan="100"` on a last cell means "the rest of the row", and makes no columns of its own. */
function naturalWidth({ cells }: Row): number {
  return cells.reduce((sum, cell, i) => {
    const span = spanOf(cell, "colspan");
    return sum + (i === cells.length - 1 && (i === 0 || span > 20) ? 1 : span);
  }, 0);
}
