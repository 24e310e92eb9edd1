import { attribute, type Node, TEXT } from "../html/tree.js";
import { headingLevel } from "./block.js";
import { hasVisibleText } from "./tally.js";

/** A longer cell in a table without headers is a column of the page's layout. */
const MAX_PLAIN_CELL_LENGTH = 400;
const MAX_HEADED_CELL_LENGTH = 2500;
/** The `mark` of a list found to hold records, which saves looking again for each list around it. */
const HOLDS_RECORDS = -1;

export const isList = ({ tag }: Node): boolean => tag === "ul" || tag === "ol";

/** Whether the element is kept or dropped whole, so that it is never left with holes. */
export function isUnit(node: Node): boolean {
  if (node.tag === "table") return isDataTable(node);
  return isList(node) ? isPlainList(node) : node.tag === "pre" || node.tag === "math" || headingLevel(node) > 0;
}

/** A list of lines. In a list of records, such as posts or products, each item has parts to be judged apart. */
function isPlainList(list: Node): boolean {
  if (list.mark === HOLDS_RECORDS) return false;
  const isPlain = list.children.every((item) => (isList(item) ? isPlainList(item) : countLines(item) <= 1));
  if (!isPlain) list.mark = HOLDS_RECORDS;
  return isPlain;
}

/** Counts no further than 2. Plain lists and code within the item are part of its line. */
function countLines(node: Node): number {
  if (node.tag === TEXT) return hasVisibleText(node.text) ? 1 : 0;
  let lines = 0;
  let hasInlineText = false;
  for (const child of node.children) {
    if (child.tag === "pre") continue;
    const inner = isList(child) ? (isPlainList(child) ? 0 : 2) : countLines(child);
    // Bare paragraphs are one author's words, not the fields of a record.
    if (child.tag === "p" && child.className === "") hasInlineText ||= inner > 0;
    else if (child.block || inner > 1) lines += inner;
    else hasInlineText ||= inner > 0;
    if (lines > 1) return 2;
  }
  return lines + (hasInlineText ? 1 : 0);
}

function isDataTable(table: Node): boolean {
  if (attribute(table, "role") === "presentation") return false;
  let rows = 0;
  let longest = 0;
  let hasHeader = false;
  for (const section of table.children) {
    for (const row of section.tag === "tr" ? [section] : section.children) {
      if (row.tag !== "tr") continue;
      if (row.children.length > 1) rows++;
      for (const cell of row.children) {
        hasHeader ||= cell.tag === "th";
        longest = Math.max(longest, cellLength(cell));
        if (longest > MAX_HEADED_CELL_LENGTH) return false;
      }
    }
  }
  return rows > 0 && (hasHeader || (rows > 1 && longest <= MAX_PLAIN_CELL_LENGTH));
}

/** Infinite for a cell that holds what only a layout puts there. */
function cellLength(node: Node): number {
  if (node.tag === "table" || node.tag === "h1" || node.tag === "nav") return Number.POSITIVE_INFINITY;
  let length = node.text.length > 40 ? node.text.trim().length : node.text.length;
  for (const child of node.children) length += cellLength(child);
  return length;
}
