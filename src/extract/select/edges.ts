import type { Block } from "./block.js";
import { isLocal } from "./claims.js";
import { Cue } from "./cues.js";
import { MIN_HEADLINE_WORDS } from "./genre.js";
import { textOfBlock } from "./outline.js";
import type { Selection } from "./selection.js";

/** Between mean scores. */
const CLEAR_GAP = 0.2;
const MAX_SHORT_STORY_SIZE = 1500;
const MIN_MENU_LINKS = 3;
const UNSURE = 0.55;
/** A block with this score ends the article, whatever it looks like. */
const SURE = 0.85;
const MAX_NOTICE_SIZE = 120;
const MAX_LABEL_SIZE = 60;
const MAX_COPYRIGHT_SIZE = 250;
const COPYRIGHT = /^\(?(?:©|copyright\s+(?:©|\(c\)|\d{4}))|all rights reserved\.?$/i;

/**
 * Under a short story, the model can be unsure of so much that it keeps it all. Where Readability has picked the
 * likeliest prose, and what follows its pick is clearly less likely, the story ends where Readability says.
 */
export function deferToReadability(selection: Selection): void {
  const { survey, blocks, kept, genre } = selection;
  const { picked, headline, claims } = survey;
  const isHomePage = claims.host !== "" && claims.slugWords === 0;
  if (genre.isOtherKind || isHomePage || headline < 0 || (blocks[headline] as Block).words < MIN_HEADLINE_WORDS) return;
  let likeliest = -1;
  for (const [i, { proseSize }] of blocks.entries()) {
    if (kept[i] && proseSize > 0 && (likeliest < 0 || selection.score(i) > selection.score(likeliest))) likeliest = i;
  }
  if (!picked[likeliest]) return;
  const [first, end] = [picked.indexOf(1), picked.lastIndexOf(1) + 1];
  const certainty = selection.certaintyOfKept();
  const isShort = selection.keptSize().between(first, end) <= MAX_SHORT_STORY_SIZE;
  if (!isShort || certainty(first, end) - certainty(end, blocks.length) < CLEAR_GAP) return;
  // Readability can take one section for the whole text, and the next are set in the same template.
  const places = new Set(blocks.filter((block, i) => picked[i] && block.proseSize > 0).map(({ box }) => box.path));
  if (blocks.some(({ box }, i) => i >= end && kept[i] && places.has(box.path))) return;
  for (let i = end; i < blocks.length; i++) if (selection.score(i) < UNSURE) kept[i] = 0;
}

/** A row of links that opens the content, and that the model doubts, is a menu. */
export function trimOpening(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const first = blocks.findIndex((_, i) => kept[i] && i !== survey.headline);
  if (first < 0 || selection.score(first) >= UNSURE) return;
  const { links, lines, linkSize, size, codeSize } = blocks[first] as Block;
  if (links >= MIN_MENU_LINKS && lines === 1 && linkSize > 0.7 * size && codeSize === 0) kept[first] = 0;
}

/** After an article's last paragraph come links to more stories, credits, dates, and labels for what was dropped. */
export function trimEnding(selection: Selection): void {
  const { blocks, kept, genre } = selection;
  if (!genre.isArticle) return;
  const keptSize = selection.keptSize();
  for (let i = kept.length - 1; i >= 0 && keptSize.between(i, kept.length) * 4 < keptSize.total; i--) {
    if (!kept[i]) continue;
    const isBareLabel = isLabel(selection, i);
    const isAfterword = isBareLabel || isNotice(selection, i) || isMoreStories(selection, i);
    const isPointer = isBareLabel && selection.survey.cues.opens(i, Cue.pointer);
    if (!(isAfterword && selection.score(i) < SURE) && !isPointer && !isCopyright(blocks[i] as Block)) return;
    kept[i] = 0;
  }
}

const isCopyright = (block: Block): boolean =>
  block.size <= MAX_COPYRIGHT_SIZE && block.codeSize === 0 && COPYRIGHT.test(textOfBlock(block).trim());

function isLabel({ blocks }: Selection, index: number): boolean {
  const { size, headingLevel, endsSentence, lastCharacter, lines } = blocks[index] as Block;
  return size <= MAX_LABEL_SIZE && lines === 1 && (lastCharacter === 58 || (headingLevel > 0 && !endsSentence));
}

function isNotice(selection: Selection, index: number): boolean {
  const { cues } = selection.survey;
  const { size, codeSize, links, digits, endsSentence } = selection.blocks[index] as Block;
  if (size > MAX_NOTICE_SIZE || codeSize > 0) return false;
  if (cues.opens(index, Cue.filing)) return links + digits > 0;
  if (cues.opens(index, Cue.credit)) return !endsSentence;
  return links > 0 && (cues.opens(index, Cue.pointer) || cues.count(index, Cue.network) > 0);
}

function isMoreStories(selection: Selection, index: number): boolean {
  const { href, linkSize, size, words, lines } = selection.blocks[index] as Block;
  const areHeadlines = linkSize > 0.7 * size && words >= 4 * lines;
  return areHeadlines && isLocal(href, selection.survey.claims);
}
