import { readFileSync } from "node:fs";
import { WordTable } from "../html/words.js";
import type { Forest } from "./forest.js";

/** How strongly each word speaks for content (above 0) or against it, in hundredths. */
export interface Lexicon {
  /** Words of class names and ids, anywhere in a page. */
  readonly names: WordTable;
  /** The same words on an element whose parent is mostly content. */
  readonly innerNames: WordTable;
  /** The first words of blocks. */
  readonly text: WordTable;
  /** The same words in a block that stands amid content. */
  readonly innerWords: WordTable;
}

export interface Model {
  readonly lexicon: Lexicon;
  /** Judges each block by what the page says about it. */
  readonly first: Forest;
  /** Judges it again, knowing how the blocks around it were judged. */
  readonly second: Forest;
}

export const MODEL_FILE = new URL("../../../data/content-model.bin", import.meta.url);

let current: Model | undefined;

export function currentModel(): Model {
  current ??= decodeModel(readFileSync(MODEL_FILE));
  return current;
}

/** Lets cross-validation read a page with a model that has not seen its site. */
export function useModel(model: Model): void {
  current = model;
}

/** The file is a series of little-endian arrays, each after its length in bytes. They are used where they lie. */
export function encodeModel({ lexicon, first, second }: Model): Uint8Array {
  const arrays = [
    ...[lexicon.names, lexicon.innerNames, lexicon.text, lexicon.innerWords].map((table) => table.slots),
    ...[first, second].flatMap((trees) => [Int32Array.of(trees.depth), trees.features, trees.thresholds, trees.leaves]),
  ];
  const parts = arrays.flatMap((array) => [Int32Array.of(array.byteLength), array]);
  return Buffer.concat(parts.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)));
}

export function decodeModel(bytes: Uint8Array): Model {
  const { buffer } = new Uint8Array(bytes);
  const view = new DataView(buffer);
  let end = 0;
  const next = (width: number): [ArrayBuffer, number, number] => {
    const start = end + 4;
    end = start > buffer.byteLength ? start : start + view.getInt32(end, true);
    if (end > buffer.byteLength) throw new Error("The content model's file is cut short. Install the package again.");
    return [buffer, start, (end - start) / width];
  };
  const table = (): WordTable => new WordTable(new Int32Array(...next(4)));
  const forest = (): Forest => ({
    depth: new Int32Array(...next(4))[0] as number,
    features: new Uint8Array(...next(1)),
    thresholds: new Float32Array(...next(4)),
    leaves: new Float32Array(...next(4)),
  });
  return {
    lexicon: { names: table(), innerNames: table(), text: table(), innerWords: table() },
    first: forest(),
    second: forest(),
  };
}
