import { oneLine } from "./invisible.js";
import { fragmentOf, type Landmarks } from "./landmarks.js";
import { attribute, createElement, find, findAll, Node, setAttribute, setChildren, TEXT, textOf } from "./tree.js";

/** Panels that are paired with their tabs by order alone are looked for this many times a page. */
const MAX_SEARCHES = 300;

/** Moves each tab's name to the top of its panel, since the panels are read one after another. */
export function labelTabs({ tabLists, targets }: Landmarks): void {
  const labelled = new Set<Node>();
  for (const [listNumber, list] of tabLists.entries()) {
    const marked = findAll(list, (node) => attribute(node, "role") === "tab");
    const tabs = marked.length > 0 ? marked : list.children.filter((node) => node.tag !== TEXT && node.tag !== "input");
    if (marked.length === 0 && !tabs.every(isControl)) continue;
    let panels = tabs.flatMap((tab) => targets.get(panelId(tab)) ?? []);
    if (panels.length !== tabs.length && listNumber < MAX_SEARCHES) panels = panelsNear(list, tabs);
    // An accordion may call itself a tab list too, but holds its panels.
    if (
      panels.length !== tabs.length ||
      find(list, isPanel) ||
      panels.some((panel) => contains(list, panel) || contains(panel, list))
    )
      continue;
    const names = tabs.map((tab) => oneLine(textOf(tab)));
    if (names.some((name) => name.length > 100) || new Set(panels).size < panels.length) continue;
    for (const [i, panel] of panels.entries()) {
      if (labelled.has(panel)) continue;
      labelled.add(panel);
      setAttribute(panel, "role", "tabpanel");
      const name = names[i] as string;
      if (name === "" || oneLine(textOf(panel).slice(0, 2000)).startsWith(name)) continue;
      const label = createElement("p", true, [createElement("strong", false, [new Node(TEXT, name)])]);
      setChildren(panel, [label, ...panel.children]);
    }
    setChildren(list, []);
  }
}

function panelId(tab: Node): string {
  const control = find(tab, (node) => node.tag === "a" || node.tag === "button") ?? tab;
  const id =
    attribute(tab, "aria-controls") ??
    attribute(control, "data-bs-target") ??
    attribute(control, "data-target") ??
    attribute(control, "data-tab");
  return id?.replace("#", "") ?? fragmentOf(control);
}

const isPanel = (node: Node): boolean =>
  attribute(node, "role") === "tabpanel" ||
  /(?:^|\s)(?:tabbed-block|tab-?(?:pane|panel|content))(?:\s|$)/.test(node.className);

/** A tab switches panels on this page; a link in the same dress leads to another. */
function isControl(tab: Node): boolean {
  const link = tab.tag === "a" ? tab : find(tab, (node) => node.tag === "a");
  return tab.children.length <= 5 && (attribute(link ?? tab, "href") ?? "#").startsWith("#");
}

function panelsNear(list: Node, tabs: Node[]): Node[] {
  const elementsIn = (node: Node | undefined): Node[] => node?.children.filter((child) => child.tag !== TEXT) ?? [];
  for (let at = list.parent, n = 0; at && n < 3; at = at.parent, n++) {
    const panels = findAll(at, isPanel);
    if (panels.length === 1 && tabs.length > 1) return findAll(panels[0] as Node, isPanel);
    if (panels.length > 0) return panels;
    const siblings = elementsIn(at);
    // Radio buttons switch the children of the box after them.
    if (n === 0 && tabs[0]?.tag === "label") return elementsIn(siblings[siblings.indexOf(list) + 1]);
  }
  return [];
}

function contains(ancestor: Node, node: Node): boolean {
  return node === ancestor || (node.parent !== null && contains(ancestor, node.parent));
}
