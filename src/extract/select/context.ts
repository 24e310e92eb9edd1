import type { Ancestry } from "./ancestry.js";
import { type Block, type Box, headingLevel } from "./block.js";
import type { PageFeatures } from "./features.js";
import { type Forest, predict } from "./forest.js";
import type { Model } from "./model.js";
import { ROW_WIDTH, RunningSum, share, sumByGroup } from "./table.js";

/** Outside these scores the second forest hardly ever changes what is kept, so it is not asked. */
const UNLIKELY = 0.04;
const CERTAIN = 0.96;
const isInDoubt = (score: number): boolean => score >= UNLIKELY && score < CERTAIN;
const ANCESTOR_LEVELS = 4;

/** For each block, the probability that it is content. */
export function scoreBlocks(features: PageFeatures, model: Model): Float32Array {
  const scores = firstScores(features, model.first);
  addContext(features, scores, isInDoubt);
  for (let i = 0; i < scores.length; i++) {
    if (isInDoubt(scores[i] as number)) scores[i] = predict(model.second, features.table.values, i * ROW_WIDTH);
  }
  return scores;
}

export function firstScores({ survey, table }: PageFeatures, forest: Forest): Float32Array {
  const scores = new Float32Array(survey.blocks.length);
  for (let i = 0; i < scores.length; i++) scores[i] = predict(forest, table.values, i * ROW_WIDTH);
  return scores;
}

/** Adds to each wanted row what the first forest made of the blocks around it. A change needs `npm run train`. */
export function addContext(features: PageFeatures, scores: Float32Array, isWanted: (score: number) => boolean): void {
  const { table, size, wider, paths, pathSizes } = features;
  const { blocks, boxes } = features.survey;
  const content = new RunningSum(blocks, (block, i) => block.size * (scores[i] as number));
  const pathContent = sumByGroup(paths, content);
  const density = (first: number, end: number): number => share(content.between(first, end), size.between(first, end));
  const core = coreOf(boxes, content);
  const sectionEnds = sectionEndsOf(blocks);
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  const spine = spineOf(features, scores, pathContent);
  const run = mainRunOf(blocks, scores);
  const picked = new RunningSum(blocks, (block, i) => block.size * (features.survey.picked[i] as number));
  const agreed = new RunningSum(blocks, (_, i) => (features.survey.picked[i] ? content.between(i, i + 1) : 0));
  const { opening, box: story } = features.story;
  let heading = 0;
  let ruleAt = -1;
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i] as Block;
    const score = scores[i] as number;
    if (headingLevel(block.box.node) > 0) heading = i;
    if (block.followsRule) ruleAt = i;
    if (!isWanted(score)) continue;
    const path = paths[i] as number;
    const records = (features.ancestries[block.box.index] as Ancestry).record?.parent;
    table.moveTo(i, features.width);
    table.add(score);
    table.add(score / best);
    table.add(Math.round(Math.log2(content.total + 1)));
    table.add(density(i - 1, i));
    table.add(density(i + 1, i + 2));
    table.add(density(i - 3, i));
    table.add(density(i + 1, i + 4));
    table.add(density(i - 10, i));
    table.add(density(i + 1, i + 11));
    table.add(content.between(0, i) / content.total);
    table.add(content.between(i + 1, blocks.length) / content.total);
    table.add(scores[heading] as number);
    table.add(density(heading + 1, sectionEnds[i] as number));
    table.add((pathContent[path] as number) / (pathSizes[path] as number));
    table.add((pathContent[path] as number) / content.total);
    table.add(i < core.first ? -1 : i < core.end ? block.box.depth - core.depth : -2);
    table.add(content.within(core) / core.size);
    table.add(records ? content.within(records) / records.size : -1);
    table.add(records ? content.within(records) / content.total : -1);
    table.add(spine.text.between(0, i) / spine.text.total);
    table.add(spine.text.between(i + 1, blocks.length) / spine.text.total);
    table.add(Math.min(spine.text.between(i + 1, blocks.length), 2000));
    table.add(spine.holders.has(block.box.parent) || spine.holders.has(block.box) ? 1 : 0);
    table.add(block.box.depth - spine.depth);
    table.add(ruleAt < 0 ? -1 : content.between(ruleAt, blocks.length) / content.total);
    table.add(i < run.first ? i - run.first : i < run.end ? 0 : i - run.end + 1);
    table.add(Math.round(5 * share(content.between(run.first, run.end), content.total)));
    table.add(Math.round(5 * share(agreed.total, content.total)));
    table.add(Math.round(5 * share(agreed.total, picked.total)));
    table.add(Math.round(5 * share(content.within(story), content.total)));
    table.add(size.between(opening, i) - content.between(opening, i));
    table.add(density(Math.min(opening, i), Math.max(opening, i)));
    let box = features.groupAround(block);
    for (let level = 0; level < ANCESTOR_LEVELS; level++, box = wider[box.index] as Box) {
      table.add(share(content.within(box) - block.size * score, box.size - block.size));
      table.add(content.within(box) / content.total);
    }
  }
}

/** The stretch of blocks in which content most outweighs the rest. */
function mainRunOf(blocks: readonly Block[], scores: Float32Array): { first: number; end: number } {
  const best = { first: 0, end: 0 };
  for (let i = 0, first = 0, gain = 0, bestGain = 0; i < blocks.length; i++) {
    if (gain <= 0) [first, gain] = [i, 0];
    gain += (blocks[i] as Block).size * ((scores[i] as number) - 0.5);
    if (gain > bestGain) [bestGain, best.first, best.end] = [gain, first, i + 1];
  }
  return best;
}

/** The blocks at the place in the template that has the most content: an article's paragraphs, a thread's messages. */
function spineOf({ survey, paths }: PageFeatures, scores: Float32Array, pathContent: Float32Array): Spine {
  let main = 0;
  for (let path = 1; path < pathContent.length; path++) {
    if ((pathContent[path] as number) > (pathContent[main] as number)) main = path;
  }
  const members = survey.blocks.filter((_, i) => paths[i] === main);
  return {
    text: new RunningSum(survey.blocks, (block, i) => (paths[i] === main ? block.size * (scores[i] as number) : 0)),
    holders: new Set(members.map(({ box }) => (box.end - box.first > 1 ? box : box.parent))),
    depth: (members[0] as Block).box.depth,
  };
}

interface Spine {
  readonly text: RunningSum;
  readonly holders: ReadonlySet<Box | null>;
  readonly depth: number;
}

/** The box that, taken whole, would best match the content. */
export function coreOf(boxes: readonly Box[], content: RunningSum): Box {
  let core = boxes[0] as Box;
  let best = 0;
  for (const box of boxes) {
    const match = content.within(box) / (box.size + content.total);
    if (match >= best) [core, best] = [box, match];
  }
  return core;
}

/** For each block, the index of the next heading after it. */
function sectionEndsOf(blocks: readonly Block[]): Int32Array {
  const ends = new Int32Array(blocks.length);
  for (let i = blocks.length - 1, end = blocks.length; i >= 0; i--) {
    ends[i] = end;
    if (headingLevel((blocks[i] as Block).box.node) > 0) end = i;
  }
  return ends;
}
