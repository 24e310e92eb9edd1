import { codeAt } from "../code-at.js";

export const HASH_START = 0x01c9dc5;

/** One step of FNV-1a, cut to 30 bits so that the engine keeps the result unboxed. */
export const mix = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193) & 0x3fffffff;

export function hashOf(text: string, start = 0, end = text.length): number {
  let hash = HASH_START;
  for (let i = start; i < end; i++) hash = mix(hash, codeAt(text, i));
  return hash;
}

/** A table from word hashes to small numbers. It is one flat array, so the model file holds it ready for use. */
export class WordTable {
  /** Hash and value in turn. A value of 0 marks a free slot. */
  readonly slots: Int32Array;

  constructor(slots: Int32Array) {
    this.slots = slots;
  }

  static from(values: ReadonlyMap<number, number>): WordTable {
    const table = new WordTable(new Int32Array(2 * 2 ** Math.ceil(Math.log2(values.size * 1.5 + 2))));
    for (const [hash, value] of values) table.set(hash, value);
    return table;
  }

  private set(hash: number, value: number): void {
    const slot = this.slotOf(hash);
    this.slots[slot] = hash;
    this.slots[slot + 1] = value;
  }

  /** 0 for an unknown word. */
  get(hash: number): number {
    return this.slots[this.slotOf(hash) + 1] as number;
  }

  private slotOf(hash: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (hash ^ (hash >> 13)) & mask;
    while (slots[slot + 1] !== 0 && slots[slot] !== hash) slot = (slot + 2) & mask;
    return slot;
  }
}
