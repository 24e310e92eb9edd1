// A chart's or a diagram's text means little without the picture, and would pass for tables and headings.
import type { Drawing } from "./drawing.js";
import { type Box, boundsOf, count, extend, heightOf, holdsMiddle, overlapX, overlapY, widthOf } from "./geometry.js";
import { textOf } from "./lines.js";
import { type Phrase, rowsOf } from "./phrases.js";

export interface Figure extends Box {
  kind: "figure";
  labels: string[];
}

export const FIGURE_CAPTION =
  /^(?:Fig(?:ure|ura|uur|\.)?|Chart|Graph(?:ique)?|Diagram|Abb(?:ildung|\.)|Gráfico|Рис(?:унок|\.)|図|图|圖|그림) ?[A-Z]?[-.]?\d+(?:[-.]\d+)*[a-z]?(?:[.:：]| [^\p{Ll}]|$)/iu;

/** In points: how far apart the parts of a drawing may lie, and how far outside it its labels. */
const REACH = { part: 12, label: 14, caption: 70 };
const MAX_DRAWINGS = 200;
const MAX_LABEL_CHARS = 60;

const isNear = (a: Box, b: Box, reach: number): boolean => overlapX(a, b) > -reach && overlapY(a, b) > -reach;

/** Where a page has drawings with a figure's caption, or plotted lines. Each box takes in the labels around it. */
export function figureBoxes(drawing: Drawing, page: Box, phrases: readonly Phrase[]): Box[] {
  const captions = phrases.filter(({ text }) => FIGURE_CAPTION.test(text));
  const plots = drawing.shapes.filter((shape) => widthOf(shape) > 60 && heightOf(shape) > 25);
  if (captions.length === 0 && plots.length === 0 && drawing.shapes.length < 20) return [];
  const isBackground = (box: Box): boolean => widthOf(box) > 0.9 * widthOf(page);
  const parts = [...drawing.shapes, ...drawing.images, ...drawing.fills, ...drawing.rules].filter(
    (box) => !isBackground(box),
  );
  return clustersOf(parts).flatMap((box) => {
    if (widthOf(box) < 60 || heightOf(box) < 40) return [];
    const inside = phrases.filter((phrase) => holdsMiddle(box, phrase));
    if (count(inside, ({ text }) => text.length > MAX_LABEL_CHARS) > 1) return [];
    const isWithin = (part: Box): boolean => holdsMiddle(box, part);
    const hasShapes =
      drawing.shapes.some(isWithin) || drawing.images.some(isWithin) || count(drawing.fills, isWithin) > 2;
    const hasCaption = captions.some(
      (caption) => overlapY(caption, box) > -REACH.caption && overlapX(caption, box) > -REACH.caption,
    );
    const hasScale =
      count(
        phrases,
        (phrase) => isNear(phrase, box, REACH.label) && !isWithin(phrase) && /^[-−]?[\d.,]+%?$/.test(phrase.text),
      ) >= 3;
    const isPlot = hasScale && (plots.some(isWithin) || count(drawing.shapes, isWithin) >= 20);
    const isChart = hasCaption && (hasShapes || hasScale || inside.length === 0);
    return isPlot || isChart ? withLabels(box, phrases) : [];
  });
}

function clustersOf(parts: readonly Box[]): Box[] {
  let clusters: Box[] = [];
  for (const part of parts) {
    const near = clusters.filter((cluster) => isNear(cluster, part, REACH.part));
    if (near.length === 1) extend(near[0] as Box, part);
    else if (near.length > 1)
      clusters = [...clusters.filter((cluster) => !near.includes(cluster)), boundsOf([part, ...near])];
    else if (clusters.length < MAX_DRAWINGS) clusters.push(boundsOf([part]));
  }
  return clusters;
}

/** The numbers along the axes, and then the axes' titles. */
function withLabels(drawn: Box, phrases: readonly Phrase[]): Box {
  const around = (box: Box, isLabel: (phrase: Phrase) => boolean): Box =>
    boundsOf([
      box,
      ...phrases.filter(
        (phrase) => isNear(phrase, box, REACH.label) && !FIGURE_CAPTION.test(phrase.text) && isLabel(phrase),
      ),
    ]);
  const withScales = around(drawn, ({ text }) => text.length <= 12 && !/\p{L}\.$/u.test(text));
  return around(
    withScales,
    (phrase) => phrase.text.length <= 40 && phrase.left > drawn.left + 20 && phrase.right < drawn.right - 20,
  );
}

/** Keeps each label once, and leaves out the numbers that step evenly along an axis. */
export function figureOf(box: Box, phrases: Phrase[]): Figure {
  const texts = rowsOf(phrases)
    .flatMap((row) => row.phrases)
    .sort((a, b) => a.order - b.order)
    .map(textOf);
  const values = texts.map((text) => Number(text.replace("−", "-").replace(/[,%$ ]/g, "") || "x"));
  const isMiddle = (at: number): boolean => {
    const [before = NaN, value = NaN, after = NaN] = [values[at - 1], values[at], values[at + 1]];
    return before !== value && Math.abs(before + after - 2 * value) < 1e-9;
  };
  const labels = texts.filter(
    (text, at) => /[\p{L}\p{N}]/u.test(text) && !isMiddle(at - 1) && !isMiddle(at) && !isMiddle(at + 1),
  );
  return { ...box, kind: "figure", labels: [...new Set(labels)] };
}
