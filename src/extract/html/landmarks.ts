import { attribute, type Node, setAttribute, TEXT } from "./tree.js";

/** What later steps need to look up, gathered in one walk before anything is removed. */
export interface Landmarks {
  /** The first element with each id, or anchor with each name. */
  targets: Targets;
  /** The elements that may open another. */
  controls: Node[];
  hrefs: string[];
  /** The `a` elements that have an `href`. */
  links: Node[];
  /** Links to a place on the page. */
  fragmentLinks: Node[];
  /** Links with a fragment after an address, which may be the page's own. */
  deepLinks: Node[];
  /** Inline elements whose class has "note" in it. */
  noteSpans: Node[];
  /** The JSON that an app's root element holds for its scripts. */
  states: string[];
  tabLists: Node[];
  /** Empty elements that take their name from another. */
  labelledIcons: Node[];
  /** The `h1` elements, and the first `main`. */
  titles: Node[];
  main: Node | undefined;
  hasPasswordField: boolean;
  /** The elements with many links that neither hold a title, `main` or `article` nor lie in one. Inner ones come first. */
  linkGroups: LinkGroup[];
  /** How many `h1`, `main` and `article` elements there are. */
  contentMarks: number;
}

export interface LinkGroup {
  readonly element: Node;
  /** Its links are `count` in a row from `first`, among all the page's. */
  readonly first: number;
  readonly count: number;
  precedesTitle: boolean;
}

/** A smaller group costs little to read. */
const MIN_GROUP_LINKS = 20;

/** Elements by id or name. Most pages look none up, so the index is made on first use. */
class Targets {
  private readonly entries: { name: string; element: Node }[] = [];
  private index: Map<string, Node> | undefined;

  add(name: string, element: Node): void {
    this.entries.push({ name, element });
  }

  get(name: string): Node | undefined {
    this.index ??= new Map(this.entries.toReversed().map((entry) => [entry.name, entry.element]));
    return this.index.get(name);
  }
}

const TAB_LIST = /(?:^|\s)(?:tabbed-labels|nav-tabs|tabs?|tabs?[-_]+(?:list|nav|buttons|headers?|labels))(?:\s|$)/;

export function landmarksOf(body: Node): Landmarks {
  const found: Landmarks = {
    targets: new Targets(),
    controls: [],
    hrefs: [],
    links: [],
    fragmentLinks: [],
    deepLinks: [],
    noteSpans: [],
    states: [],
    tabLists: [],
    labelledIcons: [],
    titles: [],
    main: undefined,
    hasPasswordField: false,
    linkGroups: [],
    contentMarks: 0,
  };
  visit(body, found, false);
  return found;
}

function visit(element: Node, found: Landmarks, inContent: boolean): void {
  const first = found.links.length;
  const { contentMarks } = found;
  if (element.id !== "") found.targets.add(element.id, element);
  const { attributes, tag } = element;
  for (let i = 0; i < attributes.length; i += 2) {
    const value = attributes[i + 1] as string;
    switch (attributes[i]) {
      case "href":
        if (tag === "a" || tag === "area") found.hrefs.push(value);
        if (tag === "a") found.links.push(element);
        if (value.length > 1 && value.charCodeAt(0) === 35) found.fragmentLinks.push(element);
        else if (value.includes("#", 1)) found.deepLinks.push(element);
        break;
      case "data-page":
      case "data-props":
      case "data-react-props":
        if (value[0] === "{") found.states.push(value);
        break;
      case "name":
        if (tag === "a") found.targets.add(value, element);
        break;
      case "aria-controls":
      case "data-tab":
      case "data-target":
      case "data-bs-target":
      case "onclick":
        found.controls.push(element);
        break;
      case "aria-labelledby":
        if (element.children.length === 0) found.labelledIcons.push(element);
        break;
      case "role":
        if (value === "tablist") found.tabLists.push(element);
        break;
      case "type":
        if (value === "password") found.hasPasswordField = true;
    }
  }
  if (tag === "ul" || tag === "div") {
    const isTabList = element.className.includes("tab") && TAB_LIST.test(element.className);
    if (isTabList && attribute(element, "role") !== "tablist") found.tabLists.push(element);
  } else if (tag === "span") {
    if (element.className !== "" && /note/i.test(element.className)) found.noteSpans.push(element);
  } else if (tag === "h1") {
    if (found.titles.push(element) === 1) for (const group of found.linkGroups) group.precedesTitle = true;
  } else if (tag === "main") found.main ??= element;
  const isContent = tag === "h1" || tag === "main" || tag === "article" || attribute(element, "role") === "main";
  if (isContent) found.contentMarks++;
  for (const child of element.children)
    if (child.tag !== TEXT && child.tag !== "template") visit(child, found, inContent || isContent);
  const count = found.links.length - first;
  if (count >= MIN_GROUP_LINKS && !inContent && found.contentMarks === contentMarks && tag !== "body")
    found.linkGroups.push({ element, first, count, precedesTitle: false });
}

/** The ids of the elements that some control opens. */
export function controlledIds({ controls }: Landmarks): Set<string> {
  const ids = new Set<string>();
  for (const control of new Set(controls)) {
    for (const name of ["aria-controls", "data-tab", "data-target", "data-bs-target"])
      for (const id of attribute(control, name)?.split(" ") ?? []) ids.add(id.replace("#", ""));
    const script = attribute(control, "onclick")?.slice(0, 200);
    for (const id of script?.match(/(?<=['"]#?)[\w-]+(?=['"])/g) ?? []) ids.add(id);
  }
  return ids;
}

/** Copies each icon's name to it, before the hidden element that holds the name is removed. */
export function nameIcons({ labelledIcons, targets }: Landmarks): void {
  for (const icon of labelledIcons) {
    const { children = [] } = targets.get(attribute(icon, "aria-labelledby") as string) ?? {};
    const name = children.length === 1 ? (children[0] as Node).text : "";
    if (name !== "" && name.length <= 80) setAttribute(icon, "aria-label", name);
  }
}

/** The id or name that a link such as "#caf%C3%A9" points at. */
export function fragmentOf(link: Node): string {
  const href = attribute(link, "href") ?? "";
  const fragment = href.startsWith("#") ? href.slice(1) : "";
  try {
    return fragment.includes("%") ? decodeURIComponent(fragment) : fragment;
  } catch {
    return fragment;
  }
}
