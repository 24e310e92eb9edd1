import type { Block, Box } from "./block.js";
import { coreOf } from "./context.js";
import { Cue } from "./cues.js";
import { CLUTTER, Family } from "./markup.js";
import type { Selection } from "./selection.js";

/** Below this score the model has a real objection to a block, not just a doubt. */
const DOUBTFUL = 0.1;
const MAX_NOTE_BLOCKS = 12;
export const LONG_DOCUMENT_SIZE = 15_000;
const MAX_PLAIN_BLOCKS = 200;
const MAX_GAP_BLOCKS = 3;

export const isClutter = (selection: Selection, index: number, families = CLUTTER): boolean =>
  selection.isIn(index, families | Family.button) || (selection.blocks[index] as Block).controlSize > 0;

/** The model has never seen a coarse piece. One is kept if most of what was judged finely is. */
export function keepCoarsePieces(selection: Selection): void {
  const { blocks, kept } = selection;
  const first = blocks.findIndex((block) => block.isCoarse);
  if (first < 0 || kept.subarray(0, first).reduce((count, isKept) => count + isKept, 0) * 2 < first) return;
  for (let i = first; i < blocks.length; i++) {
    if ((blocks[i] as Block).isCoarse && !selection.isIn(i, CLUTTER)) kept[i] = 1;
  }
}

/**
 * The model learned from busy commercial pages, where a bare list of links is a menu. On a page whose main part has
 * no furniture at all, it is what the author wrote.
 */
export function keepPlainPage(selection: Selection): void {
  const { survey, kept } = selection;
  const { claims, boxes, headline, cues } = survey;
  if (claims.isArticle || claims.isThread) return;
  const region = selection.region();
  let names = 0;
  for (let i = region.index + 1; (boxes[i]?.first ?? region.end) < region.end; i++) {
    names += (boxes[i] as Box).markup.words.length;
  }
  const count = region.end - region.first;
  const isPlain = names <= 2 * count && count <= MAX_PLAIN_BLOCKS;
  if (!isPlain && claims.manual === 0) return;
  const isMarked = (region.markup.families & (Family.main | Family.article)) !== 0;
  const least = isPlain && isMarked ? 0 : isPlain ? DOUBTFUL / 2 : DOUBTFUL;
  for (let i = headline < 0 ? Math.max(0, kept.indexOf(1)) : headline; i < region.end; i++) {
    if (kept[i] || selection.score(i) < least || isClutter(selection, i)) continue;
    if (cues.count(i, Cue.legal) + cues.count(i, Cue.appeal) === 0 || selection.score(i) >= 2 * DOUBTFUL) kept[i] = 1;
  }
}

/**
 * In a manual or any long document, all that lies between the first kept block and the last is one text. The model
 * has seen few such pages, and doubts their signatures, cross-references and short entries.
 */
export function keepDocumentWhole(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { claims, boxes } = survey;
  const keptSize = selection.keptSize();
  const isLong = keptSize.total > LONG_DOCUMENT_SIZE && !claims.isArticle && claims.product + claims.listing === 0;
  if (claims.isThread || !(isLong || (claims.manual > 0 && !claims.isArticle))) return;
  const core = coreOf(boxes, keptSize);
  if (keptSize.within(core) * 2 < core.size) return;
  const last = kept.lastIndexOf(1, core.end - 1);
  for (let i = kept.indexOf(1, core.first); i < last; i++) {
    const { box, codeSize } = blocks[i] as Block;
    const isEntry = box.node.tag === "dt" || box.node.tag === "pre" || (codeSize > 0 && selection.score(i) >= DOUBTFUL);
    // Amid a manual, what is marked as metadata tells which version added an entry.
    if (isEntry || !isClutter(selection, i, CLUTTER & ~Family.meta)) kept[i] = 1;
  }
}

const NOT_A_NOTE = (CLUTTER & ~(Family.aside | Family.sidebar | Family.footer)) | Family.button;

/** A note or warning set amid the text belongs to it, though its markup looks like a sidebar's. */
export function keepNotes(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { claims, cues } = survey;
  if (claims.news > 0 && claims.isArticle) return;
  const isBeside = (index: number, box: Box): boolean => {
    const neighbour = kept[index] ? (blocks[index] as Block).box : undefined;
    return neighbour !== undefined && (neighbour.parent === box.parent || neighbour === box.parent);
  };
  for (const box of survey.boxes) {
    const { first, end, markup, node } = box;
    const isAside =
      node.tag === "aside" && !claims.isArticle && !claims.isThread && !(markup.families & Family.sidebar);
    if (!(markup.families & Family.note || isAside) || markup.families & NOT_A_NOTE) continue;
    if (box.inputs > 0 || box.linkSize * 2 > box.size || end - first > MAX_NOTE_BLOCKS || first < survey.headline)
      continue;
    if (!isBeside(first - 1, box) && !isBeside(end, box)) continue;
    const isPrompt = blocks
      .slice(first, end)
      .some((block, i) => block.controlSize > 10 || cues.count(first + i, Cue.appeal) > 0);
    if (!isPrompt) kept.fill(1, first, end);
  }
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
      if (isText || (isData && selection.score(gap) >= DOUBTFUL)) kept[gap] = 1;
    }
    last = i;
  }
}

/** A question that is kept as a heading keeps its answer, though that is folded away in a panel. */
export function keepAnswers(selection: Selection): void {
  const { blocks, kept } = selection;
  for (let i = 0; i + 1 < blocks.length; i++) {
    const { lastCharacter, headingLevel, box, linkSize, jumpSize } = blocks[i] as Block;
    if (!kept[i] || lastCharacter !== 63 || linkSize > jumpSize) continue;
    if ((headingLevel === 0 && box.node.tag !== "summary") || !selection.isIn(i + 1, Family.panel)) continue;
    const { path } = (blocks[i + 1] as Block).box;
    for (let at = i + 1; blocks[at]?.box.path === path && (blocks[at] as Block).proseSize > 0; at++) {
      kept[at] = 1;
      i = at;
    }
  }
}

/** A heading stays with a kept section, and goes with a dropped one. */
export function matchHeadings(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const firstKept = kept.indexOf(1);
  for (let i = blocks.length - 1; i >= 0; i--) {
    const block = blocks[i] as Block;
    const level = block.headingLevel;
    if (level === 0 && block.box.node.tag !== "summary") continue;
    const opens = opensKeptSection(selection, i, level || 7);
    const isInContent = i > firstKept || (survey.headline >= 0 && i > survey.headline) || i === firstKept - 1;
    if (opens && isInContent && selection.score(i) >= leastForHeading(selection, i)) kept[i] = 1;
    // With nothing kept right after it, a plain heading that the model is not sure of introduces what was dropped.
    else if (
      !opens &&
      !kept[i + 1] &&
      block.linkSize === 0 &&
      (!block.endsSentence || block.lastCharacter === 63) &&
      block.box.alike < 3 &&
      selection.score(i) < 0.7
    )
      kept[i] = 0;
  }
}

/** The score that a heading needs beside its kept section. In a document its words, such as "Comments", are no objection. */
function leastForHeading(selection: Selection, index: number): number {
  const { isArticle, isThread } = selection.survey.claims;
  if (isThread || isClutter(selection, index)) return 3 * DOUBTFUL;
  return isArticle || (selection.blocks[index] as Block).linkSize > 0 ? DOUBTFUL : 0;
}

/** Looks a few blocks ahead, past an edit link or a date, but no further than the heading's own container. */
function opensKeptSection({ blocks, kept }: Selection, index: number, level: number): boolean {
  let container = (blocks[index] as Block).box;
  while (container.parent && container.size - (blocks[index] as Block).size < 25) container = container.parent;
  for (let i = index + 1; i < Math.min(container.end, index + 4); i++) {
    const block = blocks[i] as Block;
    const nextLevel = block.headingLevel;
    if (nextLevel > 0 && nextLevel <= level) return false;
    if (kept[i]) return true;
    if (block.size > 40 || nextLevel > 0) return false;
  }
  return false;
}
