import { trimmedLength } from "../code-at.js";
import type { Landmarks, LinkGroup } from "./landmarks.js";
import { proseLengthOf } from "./prose.js";
import { attribute, type Node, setAttribute, setChildren, TEXT } from "./tree.js";

/** A menu's own headings and notes. More text than this beside each link makes it a list of entries. */
const MAX_TEXT_PER_LINK = 8;
/** On a page with less prose, its links may be what it is for. */
const MIN_PROSE_LENGTH = 1000;
/** Each is read whole, and they may lie one inside another. */
const MAX_FALSE_MENUS = 32;
const USUAL_LINK_LENGTH = 15;
/** An attribute of our own: how many links the menu had. */
const EMPTIED = "#emptied";
const MENU_NAME = /nav|menu|footer/i;
const PAGER_NAME = /pagin|pager|paging|pagenav|page-nav/i;

/**
 * Empties the large menus around a page's content before anything else looks at them. They hold about a quarter of
 * all elements, and selection would drop them anyway. Their links stay among the landmarks, where a pager is sought.
 */
export function emptyMenus(body: Node, { linkGroups, links, main }: Landmarks): void {
  const menus: LinkGroup[] = [];
  let firstLink = links.length;
  let falseMenus = 0;
  // Backwards, each group comes before those inside it.
  for (const group of linkGroups.toReversed()) {
    const { element, first, count } = group;
    if (first >= firstLink || !isMarkedAsMenu(group, main !== undefined)) continue;
    if (unlinkedLength(element) <= MAX_TEXT_PER_LINK * count) {
      menus.push(group);
      firstLink = first;
    } else if (++falseMenus === MAX_FALSE_MENUS) break;
  }
  if (menus.length === 0 || proseLengthOf(body, MIN_PROSE_LENGTH) < MIN_PROSE_LENGTH) return;
  for (const { element, count } of menus) {
    setChildren(element, []);
    setAttribute(element, EMPTIED, String(count));
  }
}

/** About how much text an emptied menu had, by which it still sets apart what stands on either side. Else 0. */
export const emptiedLengthOf = (element: Node): number => USUAL_LINK_LENGTH * Number(attribute(element, EMPTIED) ?? 0);

function isMarkedAsMenu({ element, precedesTitle }: LinkGroup, hasMain: boolean): boolean {
  const { tag, className, id } = element;
  const isMarked = tag === "nav" || tag === "footer" || attribute(element, "role") === "navigation";
  // Under its title, a manual may call a chapter's contents a menu.
  const isNamed = (hasMain || precedesTitle) && (tag === "header" || MENU_NAME.test(className) || MENU_NAME.test(id));
  return (isMarked || isNamed) && !PAGER_NAME.test(`${className} ${attribute(element, "aria-label")}`);
}

function unlinkedLength(node: Node): number {
  if (node.tag === TEXT) return trimmedLength(node.text);
  if (node.tag === "a" || node.tag === "button" || node.tag === "select") return 0;
  let length = 0;
  for (const child of node.children) length += unlinkedLength(child);
  return length;
}
