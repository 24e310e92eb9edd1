import { isMostlyRightToLeft } from "./bidi.js";
import { FIGURE_CAPTION, type Figure, figureBoxes, figureOf } from "./figures.js";
import type { Sheet } from "./file.js";
import { type Box, boundsOf, holdsMiddle, middleY, runsOf, turned } from "./geometry.js";
import { type Line, lineOf, textOf } from "./lines.js";
import { isPhrase, regionsOf } from "./order.js";
import { type Phrase, phraseOf, phrasesOf, rowsOf } from "./phrases.js";
import { joinRules, latticesOf } from "./tables/lattice.js";
import { ruledTable } from "./tables/ruled.js";
import type { Table } from "./tables/table.js";
import { type Aligned, withTables } from "./tables/unruled.js";
import { wordAt } from "./words.js";

export type Element = Line | Table | Aligned | Figure;

const MAX_LATTICES = 100;

/** What a page holds, in the order in which it is read. */
export function layOutPage(sheet: Sheet, upright: Phrase[]): Element[] {
  const rules = joinRules(sheet.rules);
  const sideways = [0, 1, 2, 3].map((quarters) =>
    phrasesOf(sheet.sideways.filter(({ turn }) => turn === (sheet.turn + quarters) % 4)),
  );
  const standIns = new Map(
    sideways.flatMap((phrases, at) => phrases.map((phrase) => [phrase, standInFor(phrase, at)] as const)),
  );
  const free = new Set([...upright, ...standIns.values()]);
  const solids: (Table | Figure)[] = [];
  const claim = (box: Box, read: (inside: Phrase[]) => Table | Figure | undefined): void => {
    const inside = [...free].filter((phrase) => holdsMiddle(box, phrase) && !FIGURE_CAPTION.test(phrase.text));
    const solid = inside.length > 0 ? read(inside) : undefined;
    if (!solid) return;
    solids.push(solid);
    for (const phrase of inside) free.delete(phrase);
  };
  for (const box of figureBoxes(sheet, sheet.box, upright))
    claim(withSideways(box, [...standIns.values()]), (inside) => figureOf(box, inside));
  for (const lattice of latticesOf(rules).slice(-MAX_LATTICES)) claim(lattice, (inside) => ruledTable(lattice, inside));

  const regions = regionsOf<Phrase | Table | Figure>(
    [...upright.filter((phrase) => free.has(phrase)), ...solids],
    rules.horizontal,
  );
  const leftOver = sideways.flatMap((phrases) =>
    regionsOf(
      phrases.filter((phrase) => free.has(standIns.get(phrase) as Phrase)),
      [],
    ),
  );
  return [...regions.flatMap((region) => readRegion(region, rules.horizontal)), ...leftOver.flatMap(readAside)];
}

/** A phrase that runs another way, as one upright word in its place, for the cell or the figure that it lies in. */
function standInFor(phrase: Phrase, quarters: number): Phrase {
  const box = turned(phrase, 4 - quarters);
  const text = textOf(phrase);
  const first = phrase.words[0] as Phrase["words"][0];
  return phraseOf([
    { ...wordAt(text, box.left, box.right, middleY(box) + 0.3 * phrase.size, first, phrase.order), isSpaced: true },
  ]);
}

/** The title of a chart's upright axis stands some way off. */
function withSideways(box: Box, sideways: Phrase[]): Box {
  const wider = { ...box, left: box.left - 45, right: box.right + 45 };
  const labels = sideways.filter((phrase) => holdsMiddle(wider, phrase));
  return boundsOf([box, ...labels]);
}

/** A watermark or a stamp in the margin may have the largest type on its page, but it is no heading. */
function readAside(region: Phrase[]): Element[] {
  return readRegion(region, []).map((element) => (element.kind === "line" ? { ...element, isAside: true } : element));
}

function readRegion(items: (Phrase | Table | Figure)[], rules: readonly Box[]): Element[] {
  const isRightToLeft = isMostlyRightToLeft(items.map((item) => (isPhrase(item) ? item.text : "")).join(""));
  const fromTop = items.toSorted((a, b) => (isPhrase(a) ? middleY(a) : a.top) - (isPhrase(b) ? middleY(b) : b.top));
  return runsOf(fromTop, (item, previous) => isPhrase(item) && isPhrase(previous)).flatMap((run): Element[] => {
    if (!run.every(isPhrase)) return run as (Table | Figure)[];
    return withTables(rowsOf(run), rules).map((part) => ("kind" in part ? part : lineOf(part, isRightToLeft)));
  });
}
