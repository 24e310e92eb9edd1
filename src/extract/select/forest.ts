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

/** Each step down a tree waits for the one before, so several trees are walked side by side. A forest has a multiple. */
export const TREES_AT_ONCE = 4;

/** The probability for the row of features that starts at `start`. */
export function predict({ depth, features, thresholds, leaves }: Forest, rows: Float32Array, start: number): number {
  const width = 1 << depth;
  let sum = 0;
  for (let treeA = 0; treeA < leaves.length; treeA += TREES_AT_ONCE * width) {
    const treeB = treeA + width;
    const treeC = treeB + width;
    const treeD = treeC + width;
    let a = 1;
    let b = 1;
    let c = 1;
    let d = 1;
    for (let level = 0; level < depth; level++) {
      a = (a << 1) | +((rows[start + (features[treeA + a] as number)] as number) > (thresholds[treeA + a] as number));
      b = (b << 1) | +((rows[start + (features[treeB + b] as number)] as number) > (thresholds[treeB + b] as number));
      c = (c << 1) | +((rows[start + (features[treeC + c] as number)] as number) > (thresholds[treeC + c] as number));
      d = (d << 1) | +((rows[start + (features[treeD + d] as number)] as number) > (thresholds[treeD + d] as number));
    }
    sum += (leaves[treeA + a - width] as number) + (leaves[treeB + b - width] as number);
    sum += (leaves[treeC + c - width] as number) + (leaves[treeD + d - width] as number);
  }
  return 1 / (1 + Math.exp(-sum));
}
