import type { Block } from "./block.js";
import { isLocal } from "./claims.js";
import { Cue } from "./cues.js";
import { Family } from "./markup.js";
import { textOfBlock } from "./outline.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";

/** Readability has found the article when it picked this share of what is kept. */
const AGREEMENT = 0.75;
/** A block with this score ends the article, whatever it looks like. */
const SURE = 0.85;
const MAX_NOTICE_SIZE = 120;
const MAX_LABEL_SIZE = 60;
const MAX_COPYRIGHT_SIZE = 250;
const COPYRIGHT = /^\(?(?:©|copyright\s+(?:©|\(c\)|\d{4}))|all rights reserved\.?$/i;

/** Where Readability has found the article, what it left out and the model doubts stays out. */
export function deferToReadability(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { claims, picked, headline } = survey;
  if (!claims.isArticle) return;
  const agreed = new RunningSum(blocks, (block, i) => (kept[i] && picked[i] ? block.size : 0));
  if (agreed.total < AGREEMENT * selection.keptSize().total) return;
  for (let i = 0; i < blocks.length; i++) {
    const { box, codeSize, size, linkSize } = blocks[i] as Block;
    if (!kept[i] || picked[i] || codeSize > 0 || box.node.tag === "table") continue;
    // Readability takes embedded posts and notes for furniture.
    if (selection.isIn(i, Family.quote | Family.note)) continue;
    const isSuspect = i < headline || linkSize * 2 > size;
    if (selection.score(i) < (isSuspect ? 0.6 : claims.news > 0 ? 0.5 : 0)) kept[i] = 0;
  }
}

/** After an article's last paragraph come links to more stories, credits, dates, and labels for what was dropped. */
export function trimEnding(selection: Selection): void {
  const { blocks, kept, genre } = selection;
  if (!genre.isArticle) return;
  const keptSize = selection.keptSize();
  for (let i = kept.length - 1; i >= 0 && keptSize.between(i, kept.length) * 4 < keptSize.total; i--) {
    if (!kept[i]) continue;
    const isAfterword = isLabel(selection, i) || isNotice(selection, i) || isMoreStories(selection, i);
    if (!(isAfterword && selection.score(i) < SURE) && !isCopyright(blocks[i] as Block)) return;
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
