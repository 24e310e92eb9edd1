import type { Block } from "./block.js";
import { type Genre, genreOf } from "./genre.js";
import type { Survey } from "./survey.js";
import { RunningSum, share } from "./table.js";

/** Which blocks of a page are kept, while that is being decided. */
export class Selection {
  readonly survey: Survey;
  readonly blocks: readonly Block[];
  readonly scores: Float32Array;
  /** For each block, 1 or 0. */
  readonly kept: Uint8Array;
  readonly genre: Genre;
  /** For each box, its families and those of its ancestors, less any ancestor that frames most of the content. */
  private readonly inherited: Int32Array;

  constructor(survey: Survey, scores: Float32Array, threshold: number) {
    this.survey = survey;
    this.blocks = survey.blocks;
    this.scores = scores;
    this.kept = new Uint8Array(scores.length);
    for (let i = 0; i < scores.length; i++) this.kept[i] = (scores[i] as number) >= threshold ? 1 : 0;
    this.genre = genreOf(survey, this.kept);
    const keptSize = this.keptSize();
    this.inherited = new Int32Array(survey.boxes.length);
    for (const box of survey.boxes) {
      if (!box.parent || (keptSize.within(box) > keptSize.total / 2 && box.end - box.first > 2)) continue;
      this.inherited[box.index] = box.markup.families | (this.inherited[box.parent.index] as number);
    }
  }

  /** The sizes of the blocks that are kept at this moment. */
  keptSize(): RunningSum {
    return new RunningSum(this.blocks, (block, i) => block.size * (this.kept[i] as number));
  }

  /** Gives the mean score of the text that is kept at this moment between two blocks. */
  certaintyOfKept(): (first: number, end: number) => number {
    const keptSize = this.keptSize();
    const weighted = new RunningSum(this.blocks, (_, i) => keptSize.between(i, i + 1) * this.score(i));
    return (first, end) => share(weighted.between(first, end), keptSize.between(first, end));
  }

  /** Drops the kept blocks that pass the test, unless they are so much of the page that they must be its point. */
  dropIfMinor(test: (block: Block, index: number) => boolean): void {
    const found: number[] = [];
    let [size, total] = [0, 0];
    for (let i = 0; i < this.blocks.length; i++) {
      if (!this.kept[i]) continue;
      const block = this.blocks[i] as Block;
      total += block.size;
      if (!test(block, i)) continue;
      found.push(i);
      size += block.size;
    }
    if (size < 0.3 * total) for (const i of found) this.kept[i] = 0;
  }

  /** Whether the block lies in an element of one of the families, or is mostly made of one. */
  isIn(index: number, families: number): boolean {
    const { box, size, inlineMarkup, inlineSize } = this.blocks[index] as Block;
    const inline = inlineMarkup && inlineSize * 2 > size ? inlineMarkup.families : 0;
    return (((this.inherited[box.index] as number) | inline) & families) !== 0;
  }

  score(index: number): number {
    return this.scores[index] as number;
  }
}
