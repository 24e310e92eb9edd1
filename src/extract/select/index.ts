import type { HtmlPage } from "../html/page.js";
import type { Node } from "../html/tree.js";
import { scoreBlocks } from "./context.js";
import { decide } from "./decide.js";
import { PageFeatures } from "./features.js";
import { currentModel } from "./model.js";
import { prune } from "./prune.js";
import { surveyOf } from "./survey.js";

/** The element that holds the page's main content. The page's tree is pruned in place. */
export function selectContent(page: HtmlPage): Node {
  const survey = surveyOf(page);
  if (survey.blocks.length === 0) return page.body;
  const model = currentModel();
  const scores = scoreBlocks(new PageFeatures(survey, model.lexicon), model);
  return prune(survey, decide(survey, scores));
}
