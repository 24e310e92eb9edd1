// Bounded looks at what stands around a figure. A page may have thousands of figures, so none walks a large element.
import { lengthOf, trimmedLength } from "../code-at.js";
import { type Node, TEXT } from "./tree.js";

/** How far around a picture its caption, link and card are sought. */
export const MAX_LEVELS = 8;
/** With more children than this, an element is a run of content and not the frame of one figure. */
export const MAX_FRAME_CHILDREN = 12;
/** A credit or a label. An element with more text than this holds more than its figure. */
export const MAX_LABEL_LENGTH = 100;

/** A longer text counts with its white space, which would otherwise be read again for each picture beside it. */
const MAX_TRIMMED_LENGTH = 10_000;

/** Whether an element holds little text and few nodes. */
export function isShorter(element: Node, maxLength: number): boolean {
  return fits(element, { length: maxLength, nodes: Math.ceil(60 + maxLength / 4) });
}

/** Takes what a node holds out of the room that is left. */
function fits(node: Node, room: { length: number; nodes: number }): boolean {
  if (node.tag === TEXT)
    room.length -= lengthOf(node.text) > MAX_TRIMMED_LENGTH ? lengthOf(node.text) : trimmedLength(node.text);
  if (room.length <= 0 || room.nodes-- <= 0) return false;
  for (const child of node.children) if (!fits(child, room)) return false;
  return true;
}

/** The elements around a figure that hold less text than `maxLength`, from the inside out. */
export function boxesAround(figure: Node, maxLength = MAX_LABEL_LENGTH): Node[] {
  const boxes: Node[] = [];
  for (let at = figure.parent; at && boxes.length < MAX_LEVELS && at.tag !== "body"; at = at.parent) {
    if (at.children.length > MAX_FRAME_CHILDREN || !isShorter(at, maxLength)) break;
    boxes.push(at);
  }
  return boxes;
}

/** Where a node stands among its siblings. Asked in document order, it takes constant time in a long run of them. */
export class Positions {
  private readonly lastIndexes = new Map<Node, number>();

  /** Up to three siblings on one side of the node, the nearest first. */
  beside(node: Node, side: "before" | "after"): Node[] {
    const parent = node.parent as Node;
    const { children } = parent;
    let index = children.indexOf(node, this.lastIndexes.get(parent));
    if (index < 0) index = children.length <= MAX_FRAME_CHILDREN ? children.indexOf(node) : -1;
    if (index < 0) return [];
    if (children.length > MAX_FRAME_CHILDREN) this.lastIndexes.set(parent, index);
    return side === "after"
      ? children.slice(index + 1, index + 4)
      : children.slice(Math.max(0, index - 3), index).reverse();
  }
}
