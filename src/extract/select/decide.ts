import type { Block } from "./block.js";
import { continueText, keepInsets } from "./continuity.js";
import { deferToReadability, trimEnding } from "./edges.js";
import {
  dropBiography,
  dropBylines,
  dropCaptions,
  dropHeadline,
  dropPullQuotes,
  dropRepeatedLinks,
  dropSurroundings,
} from "./furniture.js";
import { dropPrompts, dropShareButtons, dropTeaserSections, ruleOutConsent } from "./prompts.js";
import { alignRecords } from "./records.js";
import { Selection } from "./selection.js";
import { keepOffers, keepPrice } from "./shops.js";
import {
  fillGaps,
  keepAnswers,
  keepCoarsePieces,
  keepDocumentWhole,
  keepNotes,
  keepPlainPage,
  matchHeadings,
} from "./structure.js";
import type { Survey } from "./survey.js";
import { dropComments, dropProfiles, keepAuthors, keepReplies } from "./threads.js";
import { completeLists, completeQuotes, completeTables } from "./wholes.js";

/** The model judges blocks one by one. These see to what a reader expects of the whole, each after the one before. */
const RULES: readonly ((selection: Selection) => void)[] = [
  dropSurroundings,
  keepCoarsePieces,
  continueText,
  keepPlainPage,
  keepDocumentWhole,
  keepNotes,
  keepInsets,
  alignRecords,
  deferToReadability,
  fillGaps,
  keepAnswers,
  keepReplies,
  completeQuotes,
  dropComments,
  dropCaptions,
  dropBiography,
  dropPullQuotes,
  dropTeaserSections,
  dropPrompts,
  dropShareButtons,
  trimEnding,
  matchHeadings,
  dropBylines,
  keepPrice,
  keepOffers,
  completeLists,
  completeTables,
  keepAuthors,
  dropProfiles,
  dropRepeatedLinks,
  dropHeadline,
];

export function decide(survey: Survey, scores: Float32Array): Selection {
  ruleOutConsent(survey, scores);
  const selection = new Selection(survey, scores, bestThreshold(survey.blocks, scores));
  const chosen = selection.kept.slice();
  for (const rule of RULES) rule(selection);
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
