// Reads corpus pages as the extractor does, but with none of its short cuts, and labels their blocks. The model must
// know menus, since it meets those that are too small or too poorly marked to be skipped.
import { readBytes, sourceOf } from "../bench/corpus.js";
import { loadPage } from "../dist/extract/html/load.js";
import { surveyOf } from "../dist/extract/select/survey.js";
import { disguise } from "./disguise.js";
import { labelBlocks } from "./labels.js";
import { observeWords } from "./lexicon.js";

/** Small sets that stand for most of the world's languages. */
const SCARCE_SETS = new Set(["magic", "fundus"]);
const SCARCE_WEIGHT = 2;
const PAGE_WEIGHT = 2;
/** The share of a page's weight that its disguise has. What to keep of a shop depends on knowing that it is one. */
const DISGUISE_SHARES = { text: 0.35, other: 0.1 };
const TEXT_TYPES = new Set(["article", "forum", "documentation", undefined]);

/**
 * Each page gives an example as it is, and one in disguise, unless it has no labelled block. Nothing in an example is
 * learned, so all folds share it.
 */
export function examplesOf(rows) {
  return rows.flatMap((row) => {
    const load = () => loadPage(readBytes(row), sourceOf(row));
    const share = DISGUISE_SHARES[TEXT_TYPES.has(row.type) ? "text" : "other"];
    const plain = exampleOf(load(), row, 1 - share);
    if (!plain.weights.some((weight) => weight > 0)) return [];
    const page = load();
    // A disguise's words are no language's, so it teaches the lexicon nothing.
    return [{ ...plain, words: observeWords(plain.survey, plain) }, exampleOf(page, disguise(page, row), share)];
  });
}

function exampleOf(page, row, share) {
  const survey = surveyOf(page, { isComplete: true });
  const labelled = labelBlocks(row, survey.blocks);
  const factor = PAGE_WEIGHT * share * (SCARCE_SETS.has(row.set) ? SCARCE_WEIGHT : 1);
  labelled.weights = labelled.weights.map((weight) => factor * weight);
  // The trees of a whole corpus would take gigabytes, and features need only each box's own element.
  for (const { node } of survey.boxes) node.children = [];
  return { page: row, survey, ...labelled };
}
