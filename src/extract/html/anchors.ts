import { attribute, find, isHeading, type Node, setAttribute, textLength, textOf } from "./tree.js";

/** An attribute of our own: the ids of removed elements that now lead to this one, joined by newlines. */
const INHERITED_IDS = "#ids";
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

const PERMALINK =
  /^(?:[#¶§🔗⚓\u200b\s\p{Co}]+|link|anchor|[#¶🔗\s]*(?:permalink|section titled|(?:direct )?link to) ?.*)$/iu;
const CONTROL =
  /^(?:\[ ?(?:edit|bearbeiten|modifier|editar|modifica|править|編集|编辑).{0,40}\]|Edit(?: (?:this )?(?:section|source|page))?|[✎✏🖉]\ufe0f?|Copy link.{0,20})$/iu;

/** A control in or beside a heading: a "¶" or "#" that links to it, or a link to edit its section. */
export function isHeadingControl(element: Node, previous: Node | undefined): boolean {
  const parent = element.parent as Node;
  const heading = isHeading(parent) ? parent : parent.parent && isHeading(parent.parent) ? parent.parent : undefined;
  if (!heading && parent.tag !== "dt" && !(previous && isHeading(previous))) return false;
  if (element.children.length > 8) return false;
  const text = textOf(element).replace(/\s+/g, " ").trim();
  if (element.tag === "a" && attribute(element, "href")?.includes("#")) {
    // The link may be around the heading's own words.
    if (text === "" || (PERMALINK.test(text) && (!heading || textLength(heading) > textLength(element)))) return true;
  }
  if (!CONTROL.test(text) || (heading && textLength(heading) === textLength(element))) return false;
  if (text[0] === "[") return element.tag === "a" || find(element, (node) => node.tag === "a") !== undefined;
  return element.tag === "button" || /edit/i.test(attribute(element, "href") ?? "");
}
