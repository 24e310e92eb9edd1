import { oneLine } from "./invisible.js";
import { fragmentOf, type Survey } from "./survey.js";
import { attribute, createElement, find, findAll, Node, setAttribute, setChildren, TEXT, textOf } from "./tree.js";

/** Panels that are paired with their tabs by order alone are looked for this many times a page. */
const MAX_SEARCHES = 300;

/** Moves each tab's name to the top of its panel, since the panels are read one after another. */
export function labelTabs({ tabLists, targets }: Survey): void {
  const labelled = new Set<Node>();
  for (const [listNumber, list] of tabLists.entries()) {
    const marked = findAll(list, (node) => attribute(node, "role") === "tab");
    const tabs = marked.length > 0 ? marked : list.children.filter((node) => node.tag !== TEXT);
    let panels = tabs.flatMap((tab) => targets.get(panelId(tab)) ?? []);
    if (panels.length !== tabs.length && listNumber < MAX_SEARCHES) panels = panelsNear(list);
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
    list.children = [];
  }
}

function panelId(tab: Node): string {
  const control = find(tab, (node) => node.tag === "a" || node.tag === "button") ?? tab;
  const id =
    attribute(tab, "aria-controls") ?? attribute(control, "data-bs-target") ?? attribute(control, "data-target");
  return id?.replace("#", "") ?? fragmentOf(control);
}

const isPanel = (node: Node): boolean =>
  attribute(node, "role") === "tabpanel" || /(?:^|\s)(?:tabbed-block|tab-pane)(?:\s|$)/.test(node.className);

function panelsNear(list: Node): Node[] {
  for (let at = list.parent, n = 0; at && n < 3; at = at.parent, n++) {
    const panels = findAll(at, isPanel);
    if (panels.length > 0) return panels;
  }
  return [];
}

function contains(ancestor: Node, node: Node): boolean {
  return node === ancestor || (node.parent !== null && contains(ancestor, node.parent));
}
