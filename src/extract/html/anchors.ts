import { attribute, hasText, isHeading, type Node, setAttribute, textOf } from "./tree.js";

/** An attribute of our own: the ids of removed elements that now lead to this one, joined by newlines. */
export const INHERITED_IDS = "#ids";
/** Bounds the work of adding them one at a time. */
const MAX_ATTRIBUTES = 64;

export function addAnchors(element: Node, ids: readonly string[]): void {
  if (ids.length > 0 && element.attributes.length < MAX_ATTRIBUTES)
    setAttribute(element, INHERITED_IDS, ids.join("\n"));
}

/** Adds every fragment identifier that leads to an element. */
export function collectAnchors(element: Node, ids: string[]): string[] {
  if (element.id !== "") ids.push(element.id);
  const { attributes } = element;
  for (let i = 0; i < attributes.length; i += 2) {
    const value = attributes[i + 1] as string;
    if (attributes[i] === "name" && element.tag === "a") ids.push(value);
    else if (attributes[i] === INHERITED_IDS) for (const id of value.split("\n")) ids.push(id);
  }
  return ids;
}

/** A "¶" or "#" that links to the heading it stands in or beside. */
export function isPermalink(link: Node, previous: Node | undefined): boolean {
  const parent = link.parent;
  const isAtHeading =
    parent && (isHeading(parent) || parent.tag === "dt" || (parent.parent && isHeading(parent.parent)));
  if (!isAtHeading && !(previous && isHeading(previous))) return false;
  if (!attribute(link, "href")?.includes("#")) return false;
  return !hasText(link) || /^(?:[#¶§🔗⚓\u200b\s\p{Co}]+|link|permalink|anchor)$/iu.test(textOf(link).trim());
}
