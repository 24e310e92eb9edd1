import type { LeftOut } from "../document.js";
import { keepFacts } from "../facts/index.js";
import type { HtmlPage } from "../html/page.js";
import type { Node } from "../html/tree.js";
import { scoreBlocks } from "./context.js";
import { decide } from "./decide.js";
import { PageFeatures } from "./features.js";
import { leftOutOf } from "./left-out.js";
import { currentModel } from "./model.js";
import { prune } from "./prune.js";
import { surveyOf } from "./survey.js";
import { FeatureTable } from "./table.js";

export interface Selected {
  /** The element that holds the page's main content. */
  readonly root: Node;
  readonly leftOut: LeftOut[];
  /** Who began the thread, where that corrects the page's metadata. */
  readonly author?: string | undefined;
}

/** The page's tree is pruned in place. */
export function selectContent(page: HtmlPage): Selected {
  const survey = surveyOf(page);
  if (survey.blocks.length === 0) return { root: page.body, leftOut: [] };
  const model = currentModel();
  const table = FeatureTable.borrowed(survey.blocks.length);
  const scores = scoreBlocks(new PageFeatures(survey, model.lexicon, table), model);
  const selection = decide(survey, scores);
  const { additions, author } = keepFacts(page, selection);
  const leftOut = leftOutOf(selection);
  return { root: additions.addTo(prune(selection)), leftOut, author };
}
