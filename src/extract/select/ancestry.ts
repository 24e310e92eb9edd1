import type { WordTable } from "../html/words.js";
import type { Block, Box } from "./block.js";
import { FAMILY_COUNT, type Markup } from "./markup.js";
import type { Lexicon } from "./model.js";
import type { Survey } from "./survey.js";
import type { FeatureTable } from "./table.js";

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

/** The lexicon's views of an element's names. */
interface Opinions {
  readonly anywhere: Opinion;
  readonly inner: Opinion;
}

/** What a box inherits from its ancestors, itself included. */
export class Ancestry {
  readonly families: number;
  private readonly ownFamilies: number;
  private readonly pageShare: number;
  /** The nearest ancestor, itself apart, that is of any family. */
  private readonly marked: Ancestry | undefined;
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

  constructor(box: Box, above: Ancestry | undefined, { boxes, headline }: Survey, own: Opinions) {
    const body = boxes[0] as Box;
    const { families, words } = box.markup;
    const pageShare = box.size / body.size;
    this.families = families | (above?.families ?? 0);
    this.ownFamilies = families;
    this.pageShare = pageShare;
    this.marked = above?.ownFamilies === 0 ? above.marked : above;
    const inherits = above !== undefined && words.length === 0;
    this.near = inherits ? above.near : own.anywhere;
    this.nearInner = inherits ? above.nearInner : own.inner;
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

  /** Adds, for each family, the share of the page's text under the nearest ancestor of that family, or 0. */
  addFamilyShares(table: FeatureTable): void {
    const first = table.addZeros(FAMILY_COUNT);
    let sought = this.families;
    for (let at: Ancestry | undefined = this; at && sought !== 0; at = at.marked) {
      for (let left = at.ownFamilies & sought; left !== 0; left &= left - 1)
        table.values[first + 31 - Math.clz32(left & -left)] = at.pageShare;
      sought &= ~at.ownFamilies;
    }
  }
}

export function ancestriesOf(survey: Survey, lexicon: Lexicon): Ancestry[] {
  const ancestries: Ancestry[] = [];
  // The elements of one template share their markup.
  const known = new Map<Markup, Opinions>();
  for (const box of survey.boxes) {
    const { markup } = box;
    let own = known.get(markup);
    if (!own) {
      own = {
        anywhere: new Opinion(markup.words, lexicon.names),
        inner: new Opinion(markup.words, lexicon.innerNames),
      };
      known.set(markup, own);
    }
    ancestries.push(new Ancestry(box, box.parent ? ancestries[box.parent.index] : undefined, survey, own));
  }
  return ancestries;
}

const NO_WORDS: readonly number[] = [];

export const inlineWordsOf = (block: Block): readonly number[] => block.inlineMarkup?.words ?? NO_WORDS;
