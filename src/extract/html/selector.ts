import type { Node } from "./tree.js";

interface Compound {
  tag: string;
  id: string;
  classes: string[];
  /** Whether its element must be the parent of the next one's, and not just an ancestor. */
  isParent: boolean;
}

/** Tags, classes and ids joined by spaces or ">". Anything else depends on a state that we do not know. */
export interface Selector {
  /** From the element itself outwards. */
  compounds: Compound[];
  specificity: number;
}

const PLAIN = /^[\w\s.#>-]{1,200}$/;

export const isPlain = (written: string): boolean => PLAIN.test(written);

export function parseSelector(written: string): Selector | null {
  if (!isPlain(written)) return null;
  const compounds: Compound[] = [];
  let specificity = 0;
  let isParent = false;
  for (const part of written.match(/>|[^\s>]+/g)?.reverse() ?? []) {
    if (part !== ">") {
      const compound: Compound = { tag: "", id: "", classes: [], isParent };
      for (const name of part.split(/(?=[.#])/)) {
        if (name[0] === "#") compound.id = name.slice(1);
        else if (name[0] === ".") compound.classes.push(name.slice(1));
        else compound.tag = name.toLowerCase();
      }
      specificity += (compound.id ? 10_000 : 0) + 100 * compound.classes.length + (compound.tag ? 1 : 0);
      compounds.push(compound);
    }
    isParent = part === ">";
  }
  return { compounds, specificity };
}

export function matches(element: Node, { compounds }: Selector): boolean {
  let at: Node | null = element;
  for (let i = 0; i < compounds.length; i++) {
    const compound = compounds[i] as Compound;
    if (i > 0 && !compound.isParent) while (at && !fits(at, compound)) at = at.parent;
    if (!at || !fits(at, compound)) return false;
    at = at.parent;
  }
  return true;
}

function fits(element: Node, { tag, id, classes }: Compound): boolean {
  if ((tag !== "" && element.tag !== tag) || (id !== "" && element.id !== id)) return false;
  for (const name of classes) if (!hasClass(element.className, name)) return false;
  return true;
}

function hasClass(className: string, name: string): boolean {
  for (let at = className.indexOf(name); at >= 0 && name !== ""; at = className.indexOf(name, at + name.length)) {
    const end = at + name.length;
    const startsName = at === 0 || className.charCodeAt(at - 1) <= 32;
    if (startsName && (end === className.length || className.charCodeAt(end) <= 32)) return true;
  }
  return false;
}
