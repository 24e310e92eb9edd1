import type { Block } from "./block.js";
import { continueText } from "./continuity.js";
import { deferToReadability, trimEnding, trimOpening } from "./edges.js";
import {
  dropBiography,
  dropBylines,
  dropCaptions,
  dropCopies,
  dropHeadline,
  dropPullQuotes,
  dropSurroundings,
} from "./furniture.js";
import { keepManualWhole } from "./manuals.js";
import { dropPrompts, ruleOutConsent } from "./prompts.js";
import { alignRecords } from "./records.js";
import { Selection } from "./selection.js";
import { keepOffers } from "./shops.js";
import { fillGaps, keepCoarsePieces, keepNotes, matchHeadings } from "./structure.js";
import type { Survey } from "./survey.js";
import { dropFeeds } from "./teasers.js";
import { keepAuthors, keepReplies } from "./threads.js";
import { completeLists, completeTables } from "./wholes.js";

/** The model judges blocks one by one. These see to what a reader expects of the whole, each after the one before. */
export const RULES: readonly ((selection: Selection) => void)[] = [
  dropSurroundings,
  keepCoarsePieces,
  continueText,
  keepManualWhole,
  keepNotes,
  alignRecords,
  deferToReadability,
  fillGaps,
  keepReplies,
  dropCaptions,
  dropBiography,
  dropPullQuotes,
  dropFeeds,
  dropPrompts,
  trimOpening,
  trimEnding,
  matchHeadings,
  dropBylines,
  keepOffers,
  completeLists,
  completeTables,
  keepAuthors,
  dropCopies,
  dropHeadline,
];

export function decide(survey: Survey, scores: Float32Array, rules = RULES): Selection {
  ruleOutConsent(survey, scores);
  const selection = new Selection(survey, scores, bestThreshold(survey.blocks, scores));
  const chosen = selection.kept.slice();
  for (const rule of rules) rule(selection);
  if (!selection.kept.includes(1)) selection.kept.set(chosen);
  return selection;
}

/**
 * The score from which keeping a block raises the page's expected F1, which is half of that F1. So a page with a
 * clear article is cut strictly, and one where nothing is certain keeps its likeliest parts instead of nothing.
 */
function bestThreshold(blocks: readonly Block[], scores: Float32Array): number {
  let threshold = 0;
  for (let round = 0; round < 6; round++) {
    let [expected, found, kept] = [0, 0, 0];
    for (let i = 0; i < blocks.length; i++) {
      const [{ size }, score] = [blocks[i] as Block, scores[i] as number];
      expected += size * score;
      if (score < threshold) continue;
      found += size * score;
      kept += size;
    }
    threshold = found / (kept + expected);
  }
  return threshold;
}
