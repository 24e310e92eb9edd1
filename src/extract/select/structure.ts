import type { Block, Box } from "./block.js";
import { Cue } from "./cues.js";
import { CLUTTER, Family } from "./markup.js";
import type { Selection } from "./selection.js";

/** Below this score the model has a real objection to a block, not just a doubt. */
const DOUBTFUL = 0.1;
const MAX_NOTE_BLOCKS = 12;
export const LONG_DOCUMENT_SIZE = 15_000;
const MAX_GAP_BLOCKS = 3;
const MIN_SENTENCE_WORDS = 6;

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
      const isWritten = linkSize * 2 < size || (gap === last + 1 && isIntroducedList(selection, gap));
      const isText = selection.score(gap) >= 2.5 * DOUBTFUL && isWritten && !isClutter(selection, gap);
      if (isText || (isData && selection.score(gap) >= DOUBTFUL)) kept[gap] = 1;
    }
    last = i;
  }
}

/** A sentence that ends in a colon promises the list, links or not. A label such as "Read more:" does not. */
function isIntroducedList({ survey, blocks }: Selection, index: number): boolean {
  const { lastCharacter, words } = blocks[index - 1] as Block;
  const isPromise =
    lastCharacter === 58 && words >= MIN_SENTENCE_WORDS && survey.cues.count(index - 1, Cue.pointer) === 0;
  return isPromise && /^[uo]l$/.test((blocks[index] as Block).box.node.tag);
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
