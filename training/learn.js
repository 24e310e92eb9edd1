// Learns a whole model from examples. Nothing here looks at a page that it is not given.
import { draw } from "../bench/corpus.js";
import { addContext, firstScores } from "../dist/extract/select/context.js";
import { PageFeatures } from "../dist/extract/select/features.js";
import { ROW_WIDTH } from "../dist/extract/select/table.js";
import { fitForest } from "./boost.js";
import { lexiconOf, tallyWords } from "./lexicon.js";

const FIRST_FOREST = {
  num_iterations: 80,
  learning_rate: 0.14,
  max_depth: 6,
  num_leaves: 40,
  min_data_in_leaf: 100,
  feature_fraction: 0.3,
  lambda_l2: 50,
};
const SECOND_FOREST = { ...FIRST_FOREST, num_iterations: 200, learning_rate: 0.07, extra_trees: true };
const LEXICON_PARTS = 6;
const FOREST_PARTS = 2;
/** The second forest learns from these blocks, which are more than it is asked about in use. */
const isHopeful = (score) => score >= 0.015;

/**
 * Each stage learns from what the stage before says about sites that it has not seen, as will be so in use. Otherwise
 * it would trust that stage too much.
 */
export function learnModel(examples) {
  const parts = Array.from({ length: LEXICON_PARTS }, (_, part) =>
    examples.filter(({ page }) => draw(`part ${page.site}`) % LEXICON_PARTS === part),
  );
  const tallies = parts.map(tallyWords);
  const lessons = parts.flatMap((examplesOfPart, part) => {
    const lexicon = lexiconOf(tallies.toSpliced(part, 1));
    return examplesOfPart.map((example) => ({ example, part, features: new PageFeatures(example.survey, lexicon) }));
  });
  const { width } = lessons[0].features;
  for (let part = 0; part < FOREST_PARTS; part++) {
    const isHeldOut = (lesson) => lesson.part % FOREST_PARTS === part;
    const others = lessons.filter((lesson) => !isHeldOut(lesson));
    const forest = fitForest(others, width, FIRST_FOREST);
    for (const lesson of lessons.filter(isHeldOut)) {
      lesson.scores = firstScores(lesson.features, forest);
      addContext(lesson.features, lesson.scores, isHopeful);
    }
  }
  return {
    lexicon: lexiconOf(tallies),
    first: fitForest(lessons, width, FIRST_FOREST),
    second: fitForest(lessons, ROW_WIDTH, SECOND_FOREST, (lesson, i) => isHopeful(lesson.scores[i])),
  };
}
