import type { Block } from "./block.js";
import type { Survey } from "./survey.js";

/** For each block, 1 to keep it. */
export function decide(survey: Survey, scores: Float32Array): Uint8Array {
  const threshold = bestThreshold(survey.blocks, scores);
  const kept = new Uint8Array(scores.length);
  for (let i = 0; i < scores.length; i++) kept[i] = (scores[i] as number) >= threshold ? 1 : 0;
  return kept;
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
