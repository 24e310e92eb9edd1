import type { Block, Box } from "./block.js";
import { Cue } from "./cues.js";
import type { Selection } from "./selection.js";
import { isClutter, LONG_DOCUMENT_SIZE } from "./structure.js";
import { RunningSum } from "./table.js";

/** A place in the page's template belongs to the text once this much prose is kept there. */
const MIN_PLACE_SIZE = 250;
const MIN_TEXT_SIZE = 4000;
/** More than an article's closing appeal and its author's biography together. */
const MIN_LOSS_IN_ARTICLE = 2000;
const MIN_LOSS = 150;
const MIN_COPY_BLOCKS = 10;

/**
 * Some of the model's examples have labels that stop short, so it can tire of a long text. Where much prose is dropped
 * from the very places in the template that hold what is kept, the text goes on, and all of it is kept.
 */
export function continueText(selection: Selection): void {
  const { survey, blocks, kept, genre } = selection;
  const { claims, cues } = survey;
  if (claims.isThread || claims.product + claims.listing > claims.article + claims.manual) return;
  const copies = copiesIn(blocks);
  const isProse = ({ proseSize, linkSize, size }: Block, i: number): boolean =>
    proseSize > 0 && linkSize * 2 < size && !copies[i] && !isClutter(selection, i) && cues.count(i, Cue.appeal) === 0;
  const prose = new RunningSum(blocks, (block, i) => (isProse(block, i) ? block.size : 0));
  const keptAt = new Map<number, number>();
  for (const [i, { box }] of blocks.entries()) {
    if (kept[i]) keptAt.set(box.path, (keptAt.get(box.path) ?? 0) + prose.between(i, i + 1));
  }
  const leastAtPlace = !genre.isArticle && selection.keptSize().total >= LONG_DOCUMENT_SIZE ? 1 : MIN_PLACE_SIZE;
  const isText = ({ box }: Block, i: number): boolean =>
    prose.between(i, i + 1) > 0 && (keptAt.get(box.path) ?? 0) >= leastAtPlace;
  const first = blocks.findIndex((block, i) => kept[i] && isText(block, i));
  if (first < 0) return;
  const end = endOfPiece(selection, first);
  const last = blocks.findLastIndex((block, i) => i < end && isText(block, i));

  const keptProse = new RunningSum(blocks, (_, i) => (kept[i] ? prose.between(i, i + 1) : 0)).between(first, last + 1);
  const lostProse = prose.between(first, last + 1) - keptProse;
  const leastLoss = genre.isArticle && keptProse < LONG_DOCUMENT_SIZE ? MIN_LOSS_IN_ARTICLE : MIN_LOSS;
  if (keptProse < MIN_TEXT_SIZE || lostProse < leastLoss) return;

  let frame = (blocks[first] as Block).box;
  while (frame.parent && frame.end <= last) frame = frame.parent;
  for (let i = first; i < Math.min(frame.end, end); i++) {
    const isAtKnownPlace = keptAt.has((blocks[i] as Block).box.path);
    if ((isAtKnownPlace || (i < last && !genre.isReport)) && !copies[i] && !isClutter(selection, i)) kept[i] = 1;
  }
}

/** Some pages hold a copy of their text for each width of screen: a long run of blocks that have all come before. */
function copiesIn(blocks: readonly Block[]): Uint8Array {
  const copies = new Uint8Array(blocks.length);
  const seen = new Set<number>();
  for (let i = 0, runStart = 0; i <= blocks.length; i++) {
    const hash = blocks[i]?.hash;
    if (hash !== undefined && seen.has(hash)) continue;
    if (i - runStart >= MIN_COPY_BLOCKS) copies.fill(1, runStart, i);
    if (hash !== undefined) seen.add(hash);
    runStart = i + 1;
  }
  return copies;
}

/** An endless page sets further articles in the same template, each under a headline like the first. */
function endOfPiece({ survey, blocks, genre }: Selection, first: number): number {
  if (!genre.isArticle) return blocks.length;
  const headline = blocks[survey.headline]?.box;
  const next = blocks.findIndex(({ box }, i) => i > Math.max(first, survey.headline) && box.path === headline?.path);
  let article: Box | null = (blocks[first] as Block).box;
  while (article && article.node.tag !== "article") article = article.parent;
  return Math.min(next < 0 ? blocks.length : next, article?.end ?? blocks.length);
}
