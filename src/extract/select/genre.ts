import type { Block } from "./block.js";
import type { Survey } from "./survey.js";

/** Which rules against an article's furniture apply. A report is a news story, or any article as plain as one. */
export interface Genre {
  readonly isArticle: boolean;
  readonly isReport: boolean;
  /** It claims to be a thread, a shop, a listing or a manual. */
  readonly isOtherKind: boolean;
}

export const MIN_HEADLINE_WORDS = 5;
const MIN_PARAGRAPHS = 4;
const PARAGRAPHS_PER_HEADING = 8;

export function genreOf(survey: Survey, kept: Uint8Array): Genre {
  const { isArticle, news, thread, product, listing, manual } = survey.claims;
  const isOtherKind = !isArticle && thread + product + listing + manual > 0;
  const isReport = (isArticle && news > 0) || (!isOtherKind && readsAsReport(survey, kept));
  return { isArticle: isArticle || isReport, isReport, isOtherKind };
}

/** Many articles do not say that they are one. They are known by a sentence-like headline over plain paragraphs. */
function readsAsReport({ blocks, headline }: Survey, kept: Uint8Array): boolean {
  if (headline < 0 || (blocks[headline] as Block).words < MIN_HEADLINE_WORDS) return false;
  let [size, prose, paragraphs, headings, links] = [0, 0, 0, 0, 0];
  for (let i = headline + 1; i < blocks.length; i++) {
    if (!kept[i]) continue;
    const block = blocks[i] as Block;
    if (block.codeSize > 0 || block.box.node.tag === "table") return false;
    size += block.size;
    prose += block.proseSize;
    if (block.proseSize > 0) paragraphs++;
    else if (block.linkSize * 2 > block.size) links++;
    else if (block.headingLevel > 0) headings++;
  }
  const isProse = paragraphs >= MIN_PARAGRAPHS && prose >= 0.7 * size;
  return isProse && (headings - 1) * PARAGRAPHS_PER_HEADING <= paragraphs && links * 3 <= paragraphs;
}
