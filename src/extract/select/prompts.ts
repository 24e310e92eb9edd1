import type { Block, Box } from "./block.js";
import { isLocal } from "./claims.js";
import { Cue } from "./cues.js";
import { Family } from "./markup.js";
import { textOfBlock } from "./outline.js";
import type { Selection } from "./selection.js";
import type { Survey } from "./survey.js";
import { RunningSum } from "./table.js";

const MAX_PROMPT_SIZE = 250;
const MAX_LABEL_SIZE = 30;
/** The model is seldom wrong above this score, and an appeal's words may be an article's subject. */
const CERTAIN = 0.93;
const SUBJECT_MENTIONS = 5;

/** A consent notice can outweigh a short page, so it is ruled out before the threshold is set. */
export function ruleOutConsent({ blocks, boxes, headline, cues }: Survey, scores: Float32Array): void {
  const notices = boxes.filter(({ markup }) => markup.families & (Family.consent | Family.dialog));
  if (notices.length === 0) return;
  const legal = new RunningSum(blocks, (_, i) => cues.count(i, Cue.legal));
  const controls = new RunningSum(blocks, (block) => block.controlSize);
  const prose = (boxes[0] as Box).proseSize;
  for (const box of notices) {
    const { first, end, markup } = box;
    const isPage = (first <= headline && headline < end) || (headline < 0 && box.proseSize === prose);
    const asks = controls.within(box) > 0 || (markup.families & Family.consent && markup.families & Family.dialog);
    if (!isPage && asks && legal.within(box) > 0 && !isInArticle(box)) scores.fill(0, first, end);
  }
}

function isInArticle({ parent, node }: Box): boolean {
  return node.tag === "article" || node.tag === "main" || (parent !== null && isInArticle(parent));
}

/** Lines in an article's text that point to other stories, ask something of the reader, or label an advertisement. */
export function dropPrompts(selection: Selection): void {
  if (!selection.genre.isArticle) return;
  const mayAppeal = !isAboutAppeals(selection);
  selection.dropIfMinor((block, i) => {
    if (block.codeSize > 0 || block.box.node.tag === "table") return false;
    return (
      isTeaser(selection, i) ||
      isTeaserSummary(selection, i) ||
      (mayAppeal && isAppeal(selection, i)) ||
      isAdvertisementLabel(selection, i)
    );
  });
}

function isTeaser({ survey, blocks, genre }: Selection, index: number): boolean {
  const { cues, claims } = survey;
  const block = blocks[index] as Block;
  if (isLabel(survey, index)) return index + 1 < blocks.length && isHeadlineLink(blocks[index + 1] as Block);
  if (!isHeadlineLink(block)) return false;
  if (cues.opens(index, Cue.pointer) || (index > 0 && isLabel(survey, index - 1))) return true;
  if (!genre.isReport || !isLocal(block.href, claims)) return false;
  // A list of links that the text leads up to is part of it.
  if (block.lines > 1) return blocks[index - 1]?.endsSentence === true && blocks[index + 1]?.endsSentence === true;
  if (block.linksStart === 0) return block.headingLevel === 0;
  return /^[^.]{1,40}[:»>|]/.test(textOfBlock(block).trim());
}

/** The line that shares a box with a teaser's linked heading, and with nothing else. */
function isTeaserSummary(selection: Selection, index: number): boolean {
  const card = (selection.blocks[index] as Block).box.parent;
  if (card?.first !== index - 1 || card.end !== index + 1 || selection.score(index) >= CERTAIN) return false;
  return (selection.blocks[index - 1] as Block).headingLevel > 0 && isTeaser(selection, index - 1);
}

const isLabel = ({ blocks, cues }: Survey, index: number): boolean =>
  (blocks[index] as Block).size <= MAX_LABEL_SIZE && cues.opens(index, Cue.pointer);

/** One link of several words, or a list of them, with at most a label before it. */
function isHeadlineLink({ links, linkSize, linksStart, size, words, lines }: Block): boolean {
  const isLinked = links > 0 && linksStart <= MAX_LABEL_SIZE && linkSize + linksStart >= 0.9 * size;
  return isLinked && linkSize >= 20 && words >= 4 * lines && size <= MAX_PROMPT_SIZE * lines;
}

/** In an article about newsletters or donations, those words come in many paragraphs that link to nothing. */
function isAboutAppeals({ survey, blocks, kept }: Selection): boolean {
  const mentions = blocks.filter((block, i) => kept[i] && block.links === 0 && survey.cues.count(i, Cue.appeal) > 0);
  return mentions.length >= SUBJECT_MENTIONS;
}

function isAppeal(selection: Selection, index: number): boolean {
  const { cues } = selection.survey;
  const { size, links, lines, headingLevel } = selection.blocks[index] as Block;
  if (size > MAX_PROMPT_SIZE || lines > 2 || headingLevel > 0 || selection.score(index) >= CERTAIN) return false;
  const appeals = cues.count(index, Cue.appeal);
  return appeals > 0 && appeals + Math.min(1, links) + cues.count(index, Cue.network) > 1;
}

function isAdvertisementLabel(selection: Selection, index: number): boolean {
  const { words, headingLevel, lines } = selection.blocks[index] as Block;
  if (lines > 1 || words > 5 || selection.survey.cues.count(index, Cue.advertisement) === 0) return false;
  return (
    selection.isIn(index, Family.promotion) || (headingLevel === 0 && (words === 1 || selection.score(index) < 0.8))
  );
}
