// Takes each rule of selection away in turn, and shows what that does to cross-validated F1, in thousandths.
//   npm run train -- CORPUS_DIR && node bench/rules.js CORPUS_DIR
import { readFileSync } from "node:fs";
import { loadPage } from "../dist/extract/html/load.js";
import { scoreBlocks } from "../dist/extract/select/context.js";
import { decide, RULES } from "../dist/extract/select/decide.js";
import { PageFeatures } from "../dist/extract/select/features.js";
import { decodeModel, MODEL_FILE } from "../dist/extract/select/model.js";
import { textOfBlock } from "../dist/extract/select/outline.js";
import { surveyOf } from "../dist/extract/select/survey.js";
import { foldModelFiles, readBytes, readCorpus, scoreSets, sourceOf } from "./corpus.js";

const models = foldModelFiles(readFileSync(MODEL_FILE))?.map((file) => decodeModel(readFileSync(file)));
if (process.argv.length !== 3 || !models) {
  console.error("Usage: npm run train -- CORPUS_DIR && node bench/rules.js CORPUS_DIR");
  process.exit(2);
}

const VARIANTS = new Map([
  ["all rules", RULES],
  ["no rules", []],
  ...RULES.map((rule) => [`without ${rule.name}`, RULES.filter((other) => other !== rule)]),
]);

/** The text of the blocks that each variant keeps. Variants that agree share one string. */
function textsOf(page) {
  const survey = surveyOf(loadPage(readBytes(page), sourceOf(page), { skipsMenus: true }));
  if (survey.blocks.length === 0) return new Map();
  const model = models[page.fold];
  const scores = scoreBlocks(new PageFeatures(survey, model.lexicon), model);
  const blocks = survey.blocks.map(textOfBlock);
  const byChoice = new Map();
  const textOf = (rules) => {
    const { kept } = decide(survey, scores.slice(), rules);
    const choice = kept.join("");
    if (!byChoice.has(choice)) byChoice.set(choice, blocks.filter((_, i) => kept[i]).join("\n"));
    return byChoice.get(choice);
  };
  return new Map([...VARIANTS].map(([name, rules]) => [name, textOf(rules)]));
}

const pages = readCorpus(process.argv[2]);
const texts = new Map(pages.map((page) => [page, textsOf(page)]));
const scoresOf = (name) => scoreSets(pages, (page) => texts.get(page).get(name) ?? "");
const baseline = scoresOf("all rules");
const table = {};
for (const name of [...VARIANTS.keys()].slice(1)) {
  const gains = Object.entries(scoresOf(name)).map(([set, { f1 }]) => [set, 1000 * (f1 - baseline[set].f1)]);
  const changed = pages.filter((page) => texts.get(page).get(name) !== texts.get(page).get("all rules"));
  table[name] = { pages: changed.length, ...Object.fromEntries(gains.map(([set, gain]) => [set, +gain.toFixed(1)])) };
}
console.table(table);
