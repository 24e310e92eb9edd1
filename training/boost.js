// Fits a forest with LightGBM, and lays its trees out as the extractor reads them.
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { draw } from "../bench/corpus.js";
import { TREES_AT_ONCE } from "../dist/extract/select/forest.js";
import { ROW_WIDTH } from "../dist/extract/select/table.js";

const PYTHON = process.env.PYTHON ?? "python3";
const FIT_SCRIPT = fileURLToPath(new URL("fit.py", import.meta.url));
/** Lighter rows are sampled in proportion to their weight: there are many, and each matters little. */
const MIN_WEIGHT = 0.012;
const COMMON_PARAMETERS = {
  objective: "cross_entropy",
  max_bin: 31,
  use_missing: false,
  seed: 1,
  deterministic: true,
  force_col_wise: true,
  num_threads: 1,
  verbosity: -1,
};

export function requireLightGbm() {
  try {
    execFileSync(PYTHON, ["-c", "import lightgbm"], { stdio: "ignore" });
  } catch (cause) {
    throw new Error(`${PYTHON} cannot import lightgbm. Set PYTHON to one that can: see docs/extraction.md.`, { cause });
  }
}

/** `lessons` pair an example with its features. `isWanted(lesson, block)` can leave blocks out. */
export function fitForest(lessons, width, parameters, isWanted = () => true) {
  const directory = mkdtempSync(join(tmpdir(), "triggerfish-train-"));
  try {
    const path = join(directory, "rows.f32");
    const file = openSync(path, "w");
    for (const lesson of lessons) writeSync(file, rowsOf(lesson, width, isWanted));
    closeSync(file);
    const settings = JSON.stringify({ ...COMMON_PARAMETERS, ...parameters });
    const trees = execFileSync(PYTHON, [FIT_SCRIPT, path, String(width + 2), settings], { maxBuffer: 1 << 28 });
    return layOut(JSON.parse(trees), parameters.max_depth);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

function rowsOf(lesson, width, isWanted) {
  const { page, labels, weights } = lesson.example;
  const rows = new Float32Array(labels.length * (width + 2));
  let end = 0;
  let credit = (draw(page.id) / 2 ** 32) * MIN_WEIGHT;
  for (const [i, weight] of weights.entries()) {
    if (weight === 0 || !isWanted(lesson, i)) continue;
    if (weight < MIN_WEIGHT) {
      credit += weight;
      if (credit < MIN_WEIGHT) continue;
      credit -= MIN_WEIGHT;
    }
    rows.set([labels[i], Math.max(weight, MIN_WEIGHT)], end);
    rows.set(lesson.features.table.values.subarray(i * ROW_WIDTH, i * ROW_WIDTH + width), end + 2);
    end += width + 2;
  }
  return rows.subarray(0, end);
}

function layOut(trees, depth) {
  const width = 2 ** depth;
  const size = Math.ceil(trees.length / TREES_AT_ONCE) * TREES_AT_ONCE * width;
  const features = new Uint8Array(size);
  const thresholds = new Float32Array(size);
  const leaves = new Float32Array(size);
  const place = (node, start, at) => {
    if (at >= width) {
      leaves[start + at - width] = node.leaf_value;
      return;
    }
    // A leaf that comes early is copied to all the places beneath it.
    features[start + at] = node.split_feature ?? 0;
    thresholds[start + at] = node.threshold ?? 0;
    place(node.left_child ?? node, start, 2 * at);
    place(node.right_child ?? node, start, 2 * at + 1);
  };
  for (const [i, tree] of trees.entries()) place(tree, i * width, 1);
  return { depth, features, thresholds, leaves };
}
