import type { Block, Box } from "./block.js";
import { Family } from "./markup.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";
import { isList } from "./units.js";

// Plain lists, data tables and code are single blocks already. These rules are for those with too much in their items.

/** Either each item of a list keeps at least its likeliest block, or the whole list goes. */
export function completeLists(selection: Selection): void {
  const { survey, kept } = selection;
  const keptSize = selection.keptSize();
  const isItem = ({ node, parent }: Box): boolean =>
    parent !== null && (node.tag === "li" ? isList(parent.node) : node.tag === "dt" || node.tag === "dd");
  for (const [list, items] of childrenByParent(survey.boxes.filter(isItem))) {
    const missing = items.filter((item) => keptSize.within(item) === 0);
    if (missing.length === 0 || missing.length === items.length) continue;
    if (missing.length * 2 > items.length && isStray(list, keptSize)) kept.fill(0, list.first, list.end);
    else for (const item of missing) keepLikeliest(selection, item);
  }
}

/** Little of the box is kept, and that is little of the content. */
const isStray = (box: Box, keptSize: RunningSum): boolean =>
  keptSize.within(box) * 3 < box.size && keptSize.within(box) * 4 < keptSize.total;

function keepLikeliest(selection: Selection, { first, end, markup }: Box): void {
  // An advertisement set among the items is not one of them.
  if (markup.families & (Family.promotion | Family.share)) return;
  let best = first;
  for (let i = first; i < end; i++) if (selection.score(i) > selection.score(best)) best = i;
  selection.kept[best] = 1;
}

/** A table with headers, or with several rows of equal width, is kept whole or not at all. Others are layouts. */
export function completeTables(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const tables = survey.boxes.filter((box) => box.node.tag === "table" && box.end - box.first > 1);
  if (survey.claims.isThread || tables.length === 0) return;
  const keptSize = selection.keptSize();
  const headers = new RunningSum(blocks, ({ box }: Block) => (box.node.tag === "th" ? 1 : 0));
  for (const table of tables) {
    const { first, end } = table;
    const holdsHeadline = first <= survey.headline && survey.headline < end;
    if (keptSize.within(table) === 0 || holdsHeadline) continue;
    if (headers.between(first, first + 2) > 0 || isGrid(table)) kept.fill(isStray(table, keptSize) ? 0 : 1, first, end);
  }
}

function isGrid({ node }: Box): boolean {
  const rows = node.children.flatMap((part) => (part.tag === "tr" ? part : part.children));
  const widths = rows.filter(({ tag }) => tag === "tr").map((row) => row.children.filter((cell) => cell.block).length);
  return widths.length > 2 && widths.every((width) => width > 1 && width === widths[0]);
}

function childrenByParent(boxes: readonly Box[]): Map<Box, Box[]> {
  const groups = new Map<Box, Box[]>();
  for (const box of boxes) {
    const group = groups.get(box.parent as Box);
    if (group) group.push(box);
    else groups.set(box.parent as Box, [box]);
  }
  return groups;
}
