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
 * Puts back the article that a page hides until its script has run, and returns its parts. Hidden text is also a way
 * to address a model behind the reader's back, so all of these must hold: the page shows no paragraph under its title,
 * the parts have several times the prose of all that is shown, and they are named as content or a script names them.
 */
export function restoreWithheld(
  hidden: readonly Hidden[],
  shownLength: number,
  scripts: () => Iterable<string>,
): Node[] {
  let best: Hidden[] = [];
  let bestLength = Math.max(SHELL_PROSE_LENGTH, 2 * shownLength);
  for (const run of runsOf(hidden)) {
    const length = run.reduce((sum, { element }) => sum + proseLengthOf(element, MAX_MEASURED_LENGTH), 0);
    if (length > bestLength) [best, bestLength] = [run, length];
  }
  const [first] = best;
  if (!first) return [];
  const parts = best.map(({ element }) => element);
  const parent = first.element.parent as Node;
  const frame = closest(
    parent,
    (node) => /^(?:main|body)$/.test(node.tag) || find(node, ({ tag }) => tag === "h1") !== undefined,
  );
  if (!frame || proseLengthOf(frame) >= SHELL_PROSE_LENGTH || firstParagraph(frame)) return [];
  if (!isAwaited(parts, scripts())) return [];
  const shown = new Set(parent.children);
  const restored = new Set(parts);
  // Each part goes back after the sibling that was shown before it.
  const after = new Map<Node | undefined, Node[]>([[undefined, []]]);
  let previous: Node | undefined;
  for (const node of first.siblings) {
    if (restored.has(node)) after.get(previous)?.push(node);
    if (!shown.has(node)) continue;
    previous = node;
    after.set(node, []);
  }
  setChildren(
    parent,
    [undefined, ...parent.children].flatMap((node) => [...(node ? [node] : []), ...(after.get(node) ?? [])]),
  );
  return parts;
}

/** Siblings of one tag and class, such as the sections of a text that fade in one by one, stand or fall together. */
function runsOf(hidden: readonly Hidden[]): Hidden[][] {
  const runs: Hidden[][] = [];
  for (const item of hidden) {
    const { element } = item;
    if (NOT_FOR_ALL.test(`${namesOf(element)} ${attribute(element, "role")}`)) continue;
    const last = runs.at(-1)?.[0]?.element;
    const isAlike = last?.parent === element.parent && last.tag === element.tag && last.className === element.className;
    // Elements with ids of their own are an app's views, of which one is shown at a time.
    if (isAlike && element.id === "") runs.at(-1)?.push(item);
    else runs.push([item]);
  }
  return runs;
}

const isLine = (node: Node): boolean =>
  node.tag === "p" || node.tag === "br" || (node.block && !node.children.some((child) => child.block));

function isAwaited(parts: readonly Node[], scripts: Iterable<string>): boolean {
  const first = parts[0] as Node;
  if (parts.length === 1 && findAll(first, isLine).length < 2) return false;
  const element = first.tag === "p" ? (first.parent as Node) : first;
  const isNamedAsContent = element.tag === "article" || element.tag === "main" || CONTENT.test(namesOf(element));
  const name = element.id || element.className.trim().split(/\s/)[0] || "";
  for (const script of scripts) if (isNamedAsContent || (name.length > 2 && script.includes(name))) return true;
  return false;
}
