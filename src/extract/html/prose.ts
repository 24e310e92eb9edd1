import { isHeading, type Node, TEXT, textLength } from "./tree.js";

/** With less prose than this, a page is a shell around content that is elsewhere. */
export const SHELL_PROSE_LENGTH = 250;
/** Consent forms, the wordiest of walls, stay under this. A page with more is no wall, no shell and no mere opening. */
export const MAX_PROSE_LENGTH = 5001;
/** Notices and the labels of controls are shorter. */
const MIN_PARAGRAPH_LENGTH = 100;
const NOTICE = /cookie|consent|gdpr|footer|banner|notice|alert|browser|no-?js|no-?script|newsletter/i;

/** The characters of text outside links, buttons, menus and footers. Stops counting at `limit`. */
export function proseLengthOf(node: Node, limit = MAX_PROSE_LENGTH): number {
  const { tag } = node;
  if (tag === TEXT) return textLength(node);
  if (tag === "a" || tag === "nav" || tag === "footer" || tag === "button") return 0;
  let length = 0;
  for (const child of node.children) {
    length += proseLengthOf(child, limit - length);
    if (length >= limit) break;
  }
  return length;
}

/** A paragraph of the page's own, which makes it a short page and no shell. It is for elements with little prose. */
export function firstParagraph(element: Node): Node | undefined {
  for (const child of element.children) {
    const isFrame = /^(?:#text|a|nav|header|footer|aside|form|noscript)$/.test(child.tag) || isHeading(child);
    if (isFrame || NOTICE.test(`${child.className} ${child.id}`)) continue;
    const paragraph = firstParagraph(child);
    if (paragraph) return paragraph;
  }
  if (!element.block) return undefined;
  const inline = element.children.filter((child) => !child.block);
  return inline.reduce((sum, child) => sum + proseLengthOf(child), 0) >= MIN_PARAGRAPH_LENGTH ? element : undefined;
}
