// Trains the content model on a whole corpus, and cross-validates the same recipe by site.
//   npm run train -- CORPUS_DIR
import { mkdirSync, writeFileSync } from "node:fs";
import {
  FOLDS,
  foldModelFile,
  formatLeftOut,
  formatScores,
  readBytes,
  readCorpus,
  scoreSets,
  sourceOf,
} from "../bench/corpus.js";
import { readDocument } from "../dist/extract/read.js";
import { decodeModel, encodeModel, MODEL_FILE, useModel } from "../dist/extract/select/model.js";
import { requireLightGbm } from "./boost.js";
import { examplesOf } from "./examples.js";
import { learnModel } from "./learn.js";

async function train(directory) {
  const pages = readCorpus(directory);
  requireLightGbm();
  console.error(`Labelling ${pages.length} pages of ${new Set(pages.map((page) => page.site)).size} sites`);
  const examples = examplesOf(pages);
  const model = encodeModel(learnModel(examples));
  const readings = new Map();
  for (let fold = 0; fold < FOLDS; fold++) {
    console.error(`Fold ${fold + 1} of ${FOLDS}`);
    const foldModel = encodeModel(learnModel(examples.filter(({ page }) => page.fold !== fold)));
    const file = foldModelFile(model, fold);
    mkdirSync(new URL(".", file), { recursive: true });
    writeFileSync(file, foldModel);
    useModel(decodeModel(foldModel));
    for (const page of pages.filter((page) => page.fold === fold)) {
      const options = { ...sourceOf(page), format: "text" };
      const { content, leftOut } = await readDocument(readBytes(page), options);
      readings.set(page, { content, leftOut });
    }
  }
  console.log(formatScores(scoreSets(pages, (page) => readings.get(page).content)));
  console.log(formatLeftOut(pages, (page) => readings.get(page)));
  writeFileSync(MODEL_FILE, model);
  console.error(`Wrote ${model.length} bytes to data/content-model.bin`);
}

if (process.argv.length !== 3) {
  console.error("Usage: npm run train -- CORPUS_DIR");
  process.exit(2);
}
await train(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
