import { emptiedLengthOf } from "./menus.js";
import { closest, type Node, TEXT } from "./tree.js";

/** What stands around the main heading, where a byline and a date are looked for. Each list has the nearest first. */
export interface Nearby {
  heading: Node | undefined;
  elements: Node[];
  /** The pieces of text just before the heading and just after it. */
  textsBefore: string[];
  textsAfter: string[];
}

const ELEMENTS_BEFORE = 20;
const ELEMENTS_NEAR = 60;
const ELEMENTS_AFTER = 400;

const isAside = (node: Node): boolean =>
  node.tag === "nav" || /^(?:comments?|respond)$|^comment-(?:list|form)/.test(node.id || node.className);

export function nearbyOf(body: Node, heading: Node | undefined): Nearby {
  const after = walk(heading ?? body, 1, ELEMENTS_AFTER);
  const before = heading ? walk(heading, -1, ELEMENTS_BEFORE) : { elements: [], texts: [] };
  const inside = heading && !closest(heading, isAside) ? heading.children.filter((node) => node.tag !== TEXT) : [];
  return {
    heading,
    elements: [
      ...after.elements.slice(0, ELEMENTS_NEAR),
      ...inside.slice(0, 5),
      ...before.elements,
      ...after.elements.slice(ELEMENTS_NEAR),
    ],
    textsBefore: heading ? before.texts.slice(0, 6) : [],
    textsAfter: heading ? after.texts.slice(0, 16) : [],
  };
}

interface Walk {
  step: 1 | -1;
  maxElements: number;
  elements: Node[];
  texts: string[];
}

/** Goes through the page from `start`, forwards or backwards. From the body, it goes through all that is inside. */
function walk(start: Node, step: 1 | -1, maxElements: number): Walk {
  const found: Walk = { step, maxElements, elements: [], texts: [] };
  if (start.tag === "body") visitFrom(start.children, 0, found);
  for (let at = start; at.parent; at = at.parent)
    visitFrom(at.parent.children, at.parent.children.indexOf(at) + step, found);
  return found;
}

function visitFrom(siblings: readonly Node[], from: number, found: Walk): void {
  const { step, elements, texts } = found;
  for (let i = from; i >= 0 && i < siblings.length && elements.length < found.maxElements; i += step) {
    const node = siblings[i] as Node;
    if (node.tag === TEXT) {
      if (texts.length < 16 && /[\p{L}\p{N}]/u.test(node.text)) texts.push(node.text.trim());
    } else if (!isAside(node)) {
      elements.push(node);
      // What stands above a large menu is not near the heading.
      if (step < 0 && emptiedLengthOf(node) > 0) found.maxElements = 0;
      visitFrom(node.children, step > 0 ? 0 : node.children.length - 1, found);
    }
  }
}
