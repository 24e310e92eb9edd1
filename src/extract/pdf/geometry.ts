/** In points, as the text is read: `left` and `right` grow along a line, and `top` and `bottom` down the page. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Quarter turns, anticlockwise, from the file's own x axis to the direction of the text. */
export type Turn = 0 | 1 | 2 | 3;

/** A rectangle in the file's coordinates, as it lies for a reader of text at that turn. */
export function boxAt(turn: Turn, x1: number, y1: number, x2: number, y2: number): Box {
  const box = { left: Math.min(x1, x2), right: Math.max(x1, x2), top: -Math.max(y1, y2), bottom: -Math.min(y1, y2) };
  return turned(box, turn);
}

export function turned(box: Box, quarters: number): Box {
  if (quarters % 4 === 0) return box;
  return turned({ left: -box.bottom, right: -box.top, top: box.left, bottom: box.right }, (quarters + 3) % 4);
}

export const widthOf = (box: Box): number => box.right - box.left;
export const heightOf = (box: Box): number => box.bottom - box.top;
export const middleX = (box: Box): number => (box.left + box.right) / 2;
export const middleY = (box: Box): number => (box.top + box.bottom) / 2;

/** Negative for the gap between boxes that do not overlap. */
export const overlapX = (a: Pick<Box, "left" | "right">, b: Pick<Box, "left" | "right">): number =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left);
export const overlapY = (a: Box, b: Box): number => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);

export function holdsMiddle(outer: Box, inner: Box): boolean {
  const x = middleX(inner);
  const y = middleY(inner);
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

export function extend(box: Box, other: Box): void {
  if (other.left < box.left) box.left = other.left;
  if (other.right > box.right) box.right = other.right;
  if (other.top < box.top) box.top = other.top;
  if (other.bottom > box.bottom) box.bottom = other.bottom;
}

export function boundsOf(boxes: readonly Box[]): Box {
  const bounds = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const box of boxes) extend(bounds, box);
  return bounds;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

export function count<T>(items: readonly T[], matches: (item: T, index: number) => unknown): number {
  let total = 0;
  for (let index = 0; index < items.length; index++) if (matches(items[index] as T, index)) total++;
  return total;
}

/** Cuts a list before each item that does not go with the group so far. */
export function runsOf<T>(items: readonly T[], goesWith: (item: T, previous: T, run: T[]) => boolean): T[][] {
  const runs: T[][] = [];
  let run: T[] | undefined;
  for (const item of items) {
    if (run && goesWith(item, run[run.length - 1] as T, run)) {
      run.push(item);
    } else {
      run = [item];
      runs.push(run);
    }
  }
  return runs;
}

/** The value with the greatest total weight. */
export function commonest<T>(
  items: readonly T[],
  of: (item: T) => number,
  weigh: (item: T) => number,
): number | undefined {
  const totals = new Map<number, number>();
  for (const item of items) {
    const value = of(item);
    totals.set(value, (totals.get(value) ?? 0) + weigh(item));
  }
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}
