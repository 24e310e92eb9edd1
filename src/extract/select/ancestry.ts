import type { WordTable } from "../html/words.js";
import type { Block, Box } from "./block.js";
import { FAMILY_COUNT } from "./markup.js";
import type { Lexicon } from "./model.js";
import type { Survey } from "./survey.js";

/** What the lexicon makes of some words. Unknown words count for nothing. */
export class Opinion {
  lowest = 0;
  highest = 0;
  mean = 0;
  known = 0;

  constructor(words: readonly number[], table: WordTable) {
    let sum = 0;
    for (const word of words) {
      const value = table.get(word);
      sum += value;
      if (value !== 0) this.known++;
      if (value < this.lowest) this.lowest = value;
      if (value > this.highest) this.highest = value;
    }
    if (words.length > 0) this.mean = sum / words.length;
  }
}

/** An element that holds more of the page than this is a frame: its names do not describe what is in it. */
const FRAME_SHARE = 0.6;
const NO_SHARES: readonly number[] = Array.from({ length: FAMILY_COUNT }, () => 0);

/** What a box inherits from its ancestors, itself included. */
export class Ancestry {
  /** For each family, the share of the page's text under the nearest ancestor of that family, or 0. */
  readonly familyShares: readonly number[];
  /** The lexicon's view of the nearest ancestor that has names. */
  readonly near: Opinion;
  readonly nearInner: Opinion;
  /** Its view of all the ancestors that are not frames. */
  readonly lowest: number;
  readonly lowestInner: number;
  readonly sum: number;
  readonly sumInner: number;
  /** The share of the page's text under the ancestor that gave `lowestInner`. */
  readonly lowestInnerShare: number;
  /** Its best view of any ancestor. */
  readonly highest: number;
  /** The nearest ancestor that has several blocks and siblings like it: a post, a card, a section. */
  readonly record: Box | null;
  /** The nearest ancestor that holds the headline. */
  readonly withHeadline: Box;

  constructor(box: Box, above: Ancestry | undefined, { boxes, headline }: Survey, lexicon: Lexicon) {
    const body = boxes[0] as Box;
    const { families, words } = box.markup;
    const pageShare = box.size / body.size;
    this.familyShares = above?.familyShares ?? NO_SHARES;
    if (families !== 0) {
      const shares = this.familyShares.slice();
      for (let left = families; left !== 0; left &= left - 1) shares[31 - Math.clz32(left & -left)] = pageShare;
      this.familyShares = shares;
    }
    const inherits = above !== undefined && words.length === 0;
    this.near = inherits ? above.near : new Opinion(words, lexicon.names);
    this.nearInner = inherits ? above.nearInner : new Opinion(words, lexicon.innerNames);
    const counts = !inherits && box.proseSize <= FRAME_SHARE * body.proseSize && pageShare <= FRAME_SHARE;
    const lowestInner = counts ? this.nearInner.lowest : 0;
    this.lowest = Math.min(above?.lowest ?? 0, counts ? this.near.lowest : 0);
    this.lowestInner = Math.min(above?.lowestInner ?? 0, lowestInner);
    this.lowestInnerShare = lowestInner < (above?.lowestInner ?? 0) ? pageShare : (above?.lowestInnerShare ?? 0);
    this.sum = (above?.sum ?? 0) + (counts ? this.near.mean : 0);
    this.sumInner = (above?.sumInner ?? 0) + (counts ? this.nearInner.mean : 0);
    this.highest = Math.max(above?.highest ?? 0, this.near.highest);
    this.record = box.alike > 1 && box.end - box.first > 1 ? box : (above?.record ?? null);
    this.withHeadline = above && (headline < box.first || headline >= box.end) ? above.withHeadline : box;
  }
}

export function ancestriesOf(survey: Survey, lexicon: Lexicon): Ancestry[] {
  const ancestries: Ancestry[] = [];
  for (const box of survey.boxes) {
    ancestries.push(new Ancestry(box, box.parent ? ancestries[box.parent.index] : undefined, survey, lexicon));
  }
  return ancestries;
}

export const inlineWordsOf = (block: Block): readonly number[] => block.inlineMarkup?.words ?? [];
