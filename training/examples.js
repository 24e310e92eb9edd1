// Reads corpus pages as the extractor does, and labels their blocks.
import { readBytes } from "../bench/corpus.js";
import { loadPage } from "../dist/extract/html/load.js";
import { surveyOf } from "../dist/extract/select/survey.js";
import { labelBlocks } from "./labels.js";
import { observeWords } from "./lexicon.js";

/** Nothing in an example is learned, so all folds share it. A page without a labelled block gives none. */
export function examplesOf(pages) {
  return pages.flatMap((page) => {
    const survey = surveyOf(loadPage(readBytes(page), { url: page.url, contentType: "text/html" }));
    const labelled = labelBlocks(page, survey.blocks);
    if (!labelled.weights.some((weight) => weight > 0)) return [];
    // The trees of a whole corpus would take gigabytes, and features need only each box's own element.
    for (const { node } of survey.boxes) node.children = [];
    return { page, survey, ...labelled, words: observeWords(survey, labelled) };
  });
}
