import { namesOf } from "./media.js";
import { firstParagraph, proseLengthOf, SHELL_PROSE_LENGTH } from "./prose.js";
import { attribute, closest, find, findAll, type Node, setChildren } from "./tree.js";

/** An element that was removed as hidden, and the siblings among which it stood. */
export interface Hidden {
  element: Node;
  siblings: readonly Node[];
}

const CONTENT = /article|content|(?<![a-z])(?:post|entry|story|body|text|main|page|app|root|wrapper)(?![a-z])/i;
/** What opens over a page, and what it shows only to some readers. */
const NOT_FOR_ALL =
  /modal|popup|dialog|overlay|tooltip|dropdown|menu|cookie|consent|privacy|terms|paywall|premium|subscri|seo/i;
const MAX_MEASURED_LENGTH = 20_000;

/**
 * Puts back the article that a page hides until its script has run, and returns it. Hidden text is also a way to
 * address a model behind the reader's back, so all of these must hold: the page shows no paragraph under its title,
 * the element has several times the prose of all that is shown, and it is named as content or a script names it.
 */
export function restoreWithheld(
  hidden: readonly Hidden[],
  shownLength: number,
  scripts: () => Iterable<string>,
): Node | undefined {
  let best: Hidden | undefined;
  let bestLength = Math.max(SHELL_PROSE_LENGTH, 2 * shownLength);
  for (const candidate of hidden) {
    const { element } = candidate;
    if (NOT_FOR_ALL.test(`${namesOf(element)} ${attribute(element, "role")}`)) continue;
    const length = proseLengthOf(element, MAX_MEASURED_LENGTH);
    if (length > bestLength) [best, bestLength] = [candidate, length];
  }
  if (!best) return undefined;
  const { element, siblings } = best;
  const parent = element.parent as Node;
  const frame = closest(
    parent,
    (node) => /^(?:main|body)$/.test(node.tag) || find(node, ({ tag }) => tag === "h1") !== undefined,
  );
  if (!frame || proseLengthOf(frame) >= SHELL_PROSE_LENGTH || firstParagraph(frame)) return undefined;
  if (!isAwaited(element, scripts())) return undefined;
  const shown = new Set(parent.children);
  const previous = siblings.slice(0, siblings.indexOf(element)).findLast((node) => shown.has(node));
  setChildren(parent, parent.children.toSpliced(previous ? parent.children.indexOf(previous) + 1 : 0, 0, element));
  return element;
}

function isAwaited(element: Node, scripts: Iterable<string>): boolean {
  const lines = findAll(
    element,
    (node) => node.tag === "p" || node.tag === "br" || (node.block && !node.children.some((child) => child.block)),
  );
  if (lines.length < 2) return false;
  const isNamedAsContent = element.tag === "article" || element.tag === "main" || CONTENT.test(namesOf(element));
  const name = element.id || element.className.trim().split(/\s/)[0] || "";
  for (const script of scripts) if (isNamedAsContent || (name.length > 2 && script.includes(name))) return true;
  return false;
}
