/**
 * Gradient-boosted trees. Each is filled out to the same depth and laid out as a heap, so that walking it takes a
 * fixed number of steps and no branch that the processor could guess wrong.
 */
export interface Forest {
  readonly depth: number;
  /** `2 ** depth` entries a tree. Entry 0 is unused, and the children of entry `n` are `2n` and `2n + 1`. */
  readonly features: Uint8Array;
  /** A value above the threshold goes to the second child. */
  readonly thresholds: Float32Array;
  readonly leaves: Float32Array;
}

/** The probability for the row of features that starts at `start`. */
export function predict(forest: Forest, rows: Float32Array, start: number): number {
  const { depth, features, thresholds, leaves } = forest;
  const width = 1 << depth;
  let sum = 0;
  for (let tree = 0; tree < leaves.length; tree += width) {
    let node = 1;
    for (let level = 0; level < depth; level++) {
      const value = rows[start + (features[tree + node] as number)] as number;
      node = 2 * node + Number(value > (thresholds[tree + node] as number));
    }
    sum += leaves[tree + node - width] as number;
  }
  return 1 / (1 + Math.exp(-sum));
}
