import { type Block, type Box, headingLevel } from "./block.js";
import { CLUTTER, Family } from "./markup.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";
import { isList } from "./units.js";

/** Below this score the model has a real objection to a block, not just a doubt. */
const DOUBTFUL = 0.1;
const MAX_GAP_BLOCKS = 3;

const isClutter = (selection: Selection, index: number): boolean =>
  selection.isIn(index, CLUTTER | Family.button) || (selection.blocks[index] as Block).controlSize > 0;

/**
 * The model learned from busy commercial pages, where a bare list of links is a menu. On a page whose main part has
 * no furniture at all, it is what the author wrote.
 */
export function keepPlainPage(selection: Selection): void {
  const { survey, kept } = selection;
  const region = selection.region();
  if (survey.headline < 0 || survey.claims.news > 0) return;
  const doubted: number[] = [];
  let names = 0;
  for (let i = region.index + 1; (survey.boxes[i]?.first ?? region.end) < region.end; i++) {
    names += (survey.boxes[i] as Box).markup.words.length;
  }
  if (names > 2 * (region.end - region.first)) return;
  for (let i = survey.headline; i < region.end; i++) {
    if (!kept[i] && selection.score(i) >= DOUBTFUL && !isClutter(selection, i)) doubted.push(i);
  }
  for (const i of doubted) kept[i] = 1;
}

/** A short run of doubted blocks between kept ones is part of the same text, unless its markup says otherwise. */
export function fillGaps(selection: Selection): void {
  const { blocks, kept } = selection;
  let last = -1;
  for (let i = 0; i < blocks.length; i++) {
    if (!kept[i]) continue;
    for (let gap = last + 1; last >= 0 && i - last <= MAX_GAP_BLOCKS + 1 && gap < i; gap++) {
      const { box, linkSize, size } = blocks[gap] as Block;
      const isData = box.node.tag === "pre" || box.node.tag === "table" || box.node.tag === "math";
      const isText = selection.score(gap) >= 2.5 * DOUBTFUL && linkSize * 2 < size && !isClutter(selection, gap);
      const isLabel = selection.isIn(gap, Family.note) && !isClutter(selection, gap);
      if (isText || ((isData || isLabel) && selection.score(gap) >= DOUBTFUL)) kept[gap] = 1;
    }
    last = i;
  }
}

/** When most items of a list of records are kept, each of the others keeps its likeliest block. */
export function completeLists(selection: Selection): void {
  const { survey, kept } = selection;
  const keptSize = selection.keptSize();
  const isItem = ({ node, parent }: Box): boolean =>
    parent !== null && (node.tag === "li" ? isList(parent.node) : node.tag === "dt" || node.tag === "dd");
  for (const items of childrenByParent(survey.boxes.filter(isItem))) {
    const missing = items.filter((item) => keptSize.within(item) === 0);
    if (missing.length * 2 > items.length) continue;
    for (const { first, end } of missing) {
      let best = first;
      for (let i = first; i < end; i++) if (selection.score(i) > selection.score(best)) best = i;
      if (!selection.isIn(best, Family.promotion | Family.share)) kept[best] = 1;
    }
  }
}

/** A table with headers whose cells were too long to be read as one block is still kept whole or not at all. */
export function completeTables(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  if (survey.claims.thread > 0) return;
  const keptSize = selection.keptSize();
  const headers = new RunningSum(blocks, ({ box }) => (box.node.tag === "th" ? 1 : 0));
  for (const box of survey.boxes) {
    const isHeaded = box.node.tag === "table" && headers.between(box.first, box.first + 2) > 0;
    if (isHeaded && keptSize.within(box) * 2 > box.size) kept.fill(1, box.first, box.end);
  }
}

/** A heading stays with a kept section, and goes with a dropped one. */
export function matchHeadings(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const firstKept = kept.indexOf(1);
  for (let i = blocks.length - 1; i >= 0; i--) {
    const block = blocks[i] as Block;
    const level = headingLevel(block.box.node);
    if (level === 0 && block.box.node.tag !== "summary") continue;
    const opens = opensKeptSection(selection, i, level || 7);
    const isInContent = i > firstKept || (survey.headline >= 0 && i > survey.headline) || i === firstKept - 1;
    if (opens && isInContent && selection.score(i) >= DOUBTFUL / 2) kept[i] = 1;
    // With nothing kept right after it, a plain heading that the model is not sure of introduces what was dropped.
    else if (!opens && !kept[i + 1] && block.linkSize === 0 && selection.score(i) < 0.7) kept[i] = 0;
  }
}

/** Looks a few blocks ahead, past an edit link or a date, but no further than the heading's own container. */
function opensKeptSection({ blocks, kept }: Selection, index: number, level: number): boolean {
  let container = (blocks[index] as Block).box;
  while (container.parent && container.size - (blocks[index] as Block).size < 25) container = container.parent;
  for (let i = index + 1; i < Math.min(container.end, index + 4); i++) {
    const block = blocks[i] as Block;
    const nextLevel = headingLevel(block.box.node);
    if (nextLevel > 0 && nextLevel <= level) return false;
    if (kept[i]) return true;
    if (block.size > 40 || nextLevel > 0) return false;
  }
  return false;
}

export function childrenByParent(boxes: readonly Box[]): Iterable<Box[]> {
  const groups = new Map<Box | null, Box[]>();
  for (const box of boxes) {
    const group = groups.get(box.parent);
    if (group) group.push(box);
    else groups.set(box.parent, [box]);
  }
  return groups.values();
}
