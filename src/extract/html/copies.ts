import { type Node, removeAll, textLength, textOf } from "./tree.js";

const MAX_LEVELS = 8;
const MAX_COPY_LENGTH = 2000;

/** A page may hold a card once for each width of screen, and show one. Copies are found by their headings. */
export function removeResponsiveCopies(headings: readonly Node[]): void {
  const copies: Node[] = [];
  let previousText = "";
  for (const [i, heading] of headings.entries()) {
    const text = textOf(heading);
    const copy = text === previousText && i > 0 ? copyAround(headings[i - 1] as Node, heading) : undefined;
    if (copy) copies.push(copy);
    previousText = text;
  }
  removeAll(copies);
}

/** The box around `second` that stands beside one around `first` with the same text. */
function copyAround(first: Node, second: Node): Node | undefined {
  const boxes = boxesAround(first);
  for (const box of boxesAround(second)) {
    const twin = boxes.find((other) => other.parent === box.parent);
    if (!twin) continue;
    const isBox = box !== twin && box.tag === "div" && box.className !== "" && textLength(box) <= MAX_COPY_LENGTH;
    return isBox && textOf(box) === textOf(twin) ? box : undefined;
  }
  return undefined;
}

function boxesAround(heading: Node): Node[] {
  const boxes = [heading];
  for (let at = heading.parent; at && boxes.length < MAX_LEVELS; at = at.parent) boxes.push(at);
  return boxes;
}
