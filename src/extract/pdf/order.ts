// Reading order. A page is cut at the gutters between columns of text, and what is left is read from the top down.
import { isMostlyRightToLeft } from "./bidi.js";
import { CJK } from "./characters.js";
import { type Box, boundsOf, count, median, middleX, middleY, runsOf, widthOf } from "./geometry.js";
import { isMonospace, type Phrase, rowsOf } from "./phrases.js";

/** A phrase, or a box that is already read, such as a table. */
type Item = Phrase | Box;

interface Split<T> {
  left: T[];
  right: T[];
}

const MAX_DEPTH = 12;
const MAX_GUTTERS_TRIED = 16;
const MAX_ITEMS = 10_000;
/** In points. */
const MIN_GUTTER = 5;

export const isPhrase = (item: Item): item is Phrase => "words" in item;

/** The single-column regions of a page, in the order in which they are read. */
export function regionsOf<T extends Item>(items: T[], rules: readonly Box[], depth = 0): T[][] {
  const split = depth < MAX_DEPTH && items.length <= MAX_ITEMS ? bestSplit(items, rules) : undefined;
  if (!split) return items.length > 0 ? [items] : [];
  const inColumns = new Set([...split.left, ...split.right]);
  const middle = middleY(boundsOf([...inColumns]));
  const others = items.filter((item) => !inColumns.has(item));
  const text = [...inColumns].map((item) => (isPhrase(item) ? item.text : "")).join("");
  return [
    others.filter((item) => middleY(item) < middle),
    ...(isMostlyRightToLeft(text) ? [split.right, split.left] : [split.left, split.right]),
    others.filter((item) => middleY(item) >= middle),
  ].flatMap((part) => regionsOf(part, rules, depth + 1));
}

/** The tallest pair of columns, and of those the one with the widest gutter. */
function bestSplit<T extends Item>(items: T[], rules: readonly Box[]): Split<T> | undefined {
  const sorted = items.toSorted((a, b) => a.top - b.top);
  const splits = guttersOf(items).flatMap((x) => splitsAt(sorted, x));
  const scored = splits.map((split) => {
    const gutter = boundsOf(split.right).left - boundsOf(split.left).right;
    return { split, score: split.left.length + split.right.length + Math.min(gutter, 99) / 100 };
  });
  for (const { split } of scored.sort((a, b) => b.score - a.score)) {
    const trimmed = withoutEnds(split);
    if (areColumns(trimmed, rules)) return trimmed;
  }
  return undefined;
}

/** Where a gutter may end: at an edge that several lines begin at, or after one that several end at. */
function guttersOf(items: readonly Item[]): number[] {
  const { left, right } = boundsOf(items);
  const edges = items
    .flatMap((item) => [item.left, item.right + MIN_GUTTER + 1])
    .filter((x) => x > left + 40 && x < right - 40);
  return runsOf(
    edges.sort((a, b) => a - b),
    (x, _, run) => x - (run[0] as number) < 1.5,
  )
    .filter((run) => run.length >= 2)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_GUTTERS_TRIED)
    .map((run) => run[0] as number);
}

/** The stretches of the page in which nothing crosses the gutter that ends at `x`. */
function splitsAt<T extends Item>(fromTop: T[], x: number): Split<T>[] {
  const splits: Split<T>[] = [];
  let split: Split<T> = { left: [], right: [] };
  let blockedTo = -Infinity;
  for (const item of fromTop) {
    if (item.left < x - 1 && item.right > x - MIN_GUTTER) {
      if (split.left.length >= 2 && split.right.length >= 2) {
        const isAbove = (other: T): boolean => middleY(other) < item.top;
        splits.push({ left: split.left.filter(isAbove), right: split.right.filter(isAbove) });
      }
      split = { left: [], right: [] };
      blockedTo = Math.max(blockedTo, item.bottom);
    } else if (middleY(item) > blockedTo) {
      (item.left < x - 1 ? split.left : split.right).push(item);
    }
  }
  return [...splits, split].filter(({ left, right }) => left.length >= 2 && right.length >= 2);
}

/** A heading or a table, above or below the columns, may happen to leave their gutter free. */
function withoutEnds<T extends Item>({ left, right }: Split<T>): Split<T> {
  const onLeft = new Set<Item>(left);
  let bottom = -Infinity;
  const bands = runsOf(
    [...left, ...right].sort((a, b) => a.top - b.top),
    (item, previous) => {
      bottom = Math.max(bottom, previous.bottom);
      return item.top - bottom < 12;
    },
  );
  const belongs = (band: T[]): boolean => {
    const phrases = band.filter((item) => isPhrase(item)) as Phrase[];
    const lefts = count(band, (item) => onLeft.has(item));
    if (lefts === 0 || lefts === band.length) return lefts === 0 || (band.length > 3 && band === bands[0]);
    return phrases.length < 6 || crossings(phrases, onLeft) < 4 || proseShare(phrases) > 0.5;
  };
  const first = bands.findIndex(belongs);
  const kept = first < 0 ? [] : bands.slice(first, bands.findLastIndex(belongs) + 1).flat();
  return { left: kept.filter((item) => onLeft.has(item)), right: kept.filter((item) => !onLeft.has(item)) };
}

/** How often the pen went from one side to the other. */
function crossings(phrases: readonly Phrase[], onLeft: ReadonlySet<Item>): number {
  const drawn = phrases.toSorted((a, b) => a.order - b.order);
  return count(drawn, (phrase, index) => index > 0 && onLeft.has(phrase) !== onLeft.has(drawn[index - 1] as Phrase));
}

function isWordy({ text }: Phrase): boolean {
  if (CJK.test(text)) return text.length >= 10;
  return text.length >= 18 && (text.match(/\p{L}{2}[^ ]* /gu)?.length ?? 0) >= 2;
}

function proseShare(phrases: readonly Phrase[]): number {
  let prose = 0;
  let all = 0;
  for (const phrase of phrases) {
    all += phrase.text.length;
    if (isWordy(phrase)) prose += phrase.text.length;
  }
  return prose / (all || 1);
}

/** Lines of text that mostly go on from the line before, as opposed to cells that each begin anew. */
function flows(phrases: readonly Phrase[]): boolean {
  const lines = phrases.filter((phrase) => isWordy(phrase));
  if (lines.length < 2 || proseShare(phrases) < 0.7) return false;
  const width = median(lines.map(widthOf));
  // A line may begin with a name, but a cell seldom ends in a comma or a word such as "of".
  const endsOpen = ({ text }: Phrase): boolean => /(?:\p{L} \p{Ll}{1,3}|\p{L}[,-])$/u.test(text.slice(-6));
  const goesOn = (line: Phrase, at: number): boolean =>
    (at > 0 && endsOpen(lines[at - 1] as Phrase)) ||
    /^\p{Ll}/u.test(line.text) ||
    (!/\p{Lu}/u.test(line.text.charAt(0)) && Math.abs(widthOf(line) - width) < 0.12 * width);
  return count(lines, goesOn) >= 0.4 * lines.length;
}

/** The baselines at which a paragraph or a cell begins after a gap. */
function startsOf(phrases: readonly Phrase[]): number[] {
  const rows = rowsOf(phrases);
  const steps = rows.slice(1).map((row, index) => row.y - (rows[index] as Box & { y: number }).y);
  const leading = Math.min(...steps.filter((step) => step > (rows[0]?.size ?? 0)), 2 * (rows[0]?.size ?? 0));
  return rows
    .slice(1)
    .filter((_, index) => (steps[index] as number) > 1.2 * leading)
    .map(({ y }) => y);
}

function shareAmong(baselines: readonly number[], others: readonly number[]): number {
  const known = new Set(others.map(Math.round));
  const isKnown = (y: number): boolean => [-1, 0, 1].some((step) => known.has(Math.round(y) + step));
  return count(baselines, isKnown) / (baselines.length || 1);
}

/** Whether two sides are read one after the other. Otherwise they are read across, as a table's columns are. */
function areColumns(split: Split<Item>, rules: readonly Box[]): boolean {
  const left = split.left.filter(isPhrase);
  const right = split.right.filter(isPhrase);
  if (left.length < 2 || right.length < 2) return false;
  const [leftBox, rightBox] = [boundsOf(split.left), boundsOf(split.right)];
  if (Math.min(leftBox.bottom, rightBox.bottom) <= Math.max(leftBox.top, rightBox.top)) return false;
  const [leftYs, rightYs] = [left, right].map((side) => rowsOf(side).map(({ y }) => y)) as [number[], number[]];
  const lines = Math.min(leftYs.length, rightYs.length);
  const isDrawnInTurn = crossings([...left, ...right], new Set(left)) <= Math.max(1, Math.min(3, lines / 4));
  if (lines < 2) return false;
  if (!isDrawnInTurn) {
    if (lines < 3 || !flows(left) || !flows(right) || left.every(isMonospace) || right.every(isMonospace)) return false;
    const whole = boundsOf([leftBox, rightBox]);
    const isCrossing = (rule: Box): boolean =>
      rule.left < middleX(leftBox) &&
      rule.right > middleX(rightBox) &&
      rule.top > whole.top &&
      rule.bottom < whole.bottom;
    const [leftStarts, rightStarts] = [startsOf(left), startsOf(right)];
    const startTogether =
      Math.min(leftStarts.length, rightStarts.length) >= 2 && shareAmong(leftStarts, rightStarts) > 0.7;
    return !startTogether && !rules.some(isCrossing);
  }
  const aligned = Math.max(shareAmong(leftYs, rightYs), shareAmong(rightYs, leftYs));
  const balance = Math.min(widthOf(leftBox), widthOf(rightBox)) / Math.max(widthOf(leftBox), widthOf(rightBox));
  if (aligned < 0.75) return lines >= 3 || (flows(left) && flows(right));
  if (flows(left) && flows(right)) return true;
  if (balance > 0.6 && (flows(left) || flows(right))) return lines >= 4;
  // An index, or a list of contents.
  const isEntry = ({ text }: Phrase): boolean => /(?:\p{L}.*, |\. ?\. ?)\d+$/u.test(text.slice(-60));
  if ([left, right].every((side) => count(side, isEntry) > 0.3 * side.length)) return true;
  return lines >= 12 && balance > 0.6 && Math.min(shareAmong(leftYs, rightYs), shareAmong(rightYs, leftYs)) < 0.85;
}
