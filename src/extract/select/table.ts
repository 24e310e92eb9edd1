import type { Block, Box } from "./block.js";

/** The room for one block's features. A tree names a feature in one byte. */
export const ROW_WIDTH = 248;

const SPARE_ROWS = 1024;
let spare: Float32Array | undefined;

/** Writes the features of a page's blocks: a row for each, filled from left to right. */
export class FeatureTable {
  readonly values: Float32Array;
  private next = 0;

  constructor(values: Float32Array) {
    this.values = values;
  }

  static own(rows: number): FeatureTable {
    return new FeatureTable(new Float32Array(rows * ROW_WIDTH));
  }

  /** A table that holds only until the next is borrowed. Fresh memory for each page costs more than filling it. */
  static borrowed(rows: number): FeatureTable {
    if (rows > SPARE_ROWS) return FeatureTable.own(rows);
    spare ??= new Float32Array(SPARE_ROWS * ROW_WIDTH);
    return new FeatureTable(spare);
  }

  moveTo(row: number, column: number): void {
    this.next = row * ROW_WIDTH + column;
  }

  add(value: number): void {
    this.values[this.next++] = value;
  }

  addAll(values: readonly number[]): void {
    const { values: cells, next } = this;
    for (let i = 0; i < values.length; i++) cells[next + i] = values[i] as number;
    this.next += values.length;
  }

  /** Returns the place of the first in `values`. */
  addZeros(count: number): number {
    const { values, next } = this;
    for (let i = 0; i < count; i++) values[next + i] = 0;
    this.next += count;
    return next;
  }

  /** The first column not yet written in the current row. */
  get column(): number {
    return this.next % ROW_WIDTH;
  }
}

/** Sums of a quantity over any range of blocks, each in constant time. */
export class RunningSum {
  private readonly sums: number[];
  readonly total: number;

  constructor(blocks: readonly Block[], quantity: (block: Block, index: number) => number) {
    // A typed array takes longer to allocate than a page's sums take to add.
    this.sums = new Array(blocks.length + 1);
    let total = 0;
    this.sums[0] = 0;
    for (let i = 0; i < blocks.length; i++) {
      total += quantity(blocks[i] as Block, i);
      this.sums[i + 1] = total;
    }
    this.total = total;
  }

  /** The range may overhang either end of the page. It is negative when `end` comes before `first`. */
  between(first: number, end: number): number {
    const { sums } = this;
    return (sums[Math.min(end, sums.length - 1)] as number) - (sums[Math.max(first, 0)] as number);
  }

  within(box: Box): number {
    return (this.sums[box.end] as number) - (this.sums[box.first] as number);
  }
}

export const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

/** For each box, the nearest ancestor that holds more blocks than it does. For the body, the body. */
export function widerBoxes(boxes: readonly Box[]): Box[] {
  const wider: Box[] = [];
  for (const box of boxes) {
    const parent = box.parent ?? box;
    const isWider = parent === box || parent.end - parent.first > box.end - box.first;
    wider.push(isWider ? parent : (wider[parent.index] as Box));
  }
  return wider;
}

/** Numbers the distinct keys from 0, and gives each block the number of its key. */
export function groupsOf(blocks: readonly Block[], keyOf: (block: Block) => number): Int32Array {
  const numbers = new Map<number, number>();
  const groups = new Int32Array(blocks.length);
  for (let i = 0; i < blocks.length; i++) {
    const key = keyOf(blocks[i] as Block);
    const number = numbers.get(key) ?? numbers.size;
    if (number === numbers.size) numbers.set(key, number);
    groups[i] = number;
  }
  return groups;
}

export function sumByGroup(groups: Int32Array, quantity: RunningSum): Float32Array {
  const sums = new Float32Array(groups.length);
  for (let i = 0; i < groups.length; i++) {
    const group = groups[i] as number;
    sums[group] = (sums[group] as number) + quantity.between(i, i + 1);
  }
  return sums;
}
