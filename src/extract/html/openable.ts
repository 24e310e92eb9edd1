import { controlledIds, fragmentOf, type Landmarks } from "./landmarks.js";
import { attribute, closest, find, findAll, isHeading, type Node, TEXT, textLength, textOf } from "./tree.js";

const PANEL =
  /accordi[oa]n|collaps|expand|spoiler|faq|toggle|disclos|carousel|swiper|slick|slider?(?![a-z])|(?<![a-z])tab(?:s|bed|pane|panel|content|item)?(?![a-z])|(?:read|show|see|view)[-_]?more|more[-_]?(?:text|content|info)|(?<![\w-])more(?![\w-])|full[-_]?(?:text|desc)|transcript/i;
const OVERLAY = /modal|popup|dialog|overlay|tooltip|dropdown|menu|nav|cookie|consent/i;
const MORE =
  /^\W*(?:(?:read|show|see|view) (?:more|all|full)|more\W*$|mehr|weiterlesen|(?:lire|voir) (?:plus|la suite)|(?:leer|ver) más)/i;
/** A hidden wrapper is taken for the page itself only with this many links, pictures and headings in it. */
const MIN_PAGE_PARTS = 12;

/** Tells which of the elements that are hidden when a page loads a reader would get to see. */
export class Openable {
  private readonly landmarks: Landmarks;
  private readonly body: Node;
  private readonly lengths = new Map<Node, number>();
  private controlled: Set<string> | undefined;
  private titleHolders: Set<Node> | undefined;

  constructor(body: Node, landmarks: Landmarks) {
    this.body = body;
    this.landmarks = landmarks;
  }

  /** `previous` and `next` are the elements beside it, one of which may be the control that opens it. */
  includes(element: Node, previous: Node | undefined, next: Node | undefined): boolean {
    if (element.children.length === 0) return false;
    const role = attribute(element, "role") ?? "";
    if (role === "tabpanel" || /-(?:tab|(?:tab|accordion)-?(?:panel?|item|content))$/.test(element.tag)) return true;
    const names = `${element.className} ${element.id} ${attribute(element, "data-testid") ?? ""}`;
    if (OVERLAY.test(role) || (OVERLAY.test(names) && !PANEL.test(names))) return this.holdsTitle(element);
    if (PANEL.test(names) || this.isControlled(element, role)) return true;
    if ((previous && (isToggle(previous) || isQuestionFor(previous, element))) || (next && offersMore(next)))
      return true;
    // A nameless element is not taken for a panel just because it lies in one.
    if (element.block && names !== "  " && PANEL.test(element.parent?.className.slice(0, 200) ?? "")) return true;
    return this.holdsTitle(element) || this.holdsMostOfPage(element);
  }

  private isControlled(element: Node, role: string): boolean {
    if (role === "region" && attribute(element, "aria-labelledby")) return true;
    if (/closed|inactive/.test(attribute(element, "data-state") ?? "")) return true;
    if ((attribute(element, "x-show") ?? attribute(element, "x-collapse")) !== undefined) return true;
    if (element.id === "") return false;
    this.controlled ??= new Set([...controlledIds(this.landmarks), ...this.landmarks.fragmentLinks.map(fragmentOf)]);
    return this.controlled.has(element.id);
  }

  /** Some pages hide everything until their script has run. Such a wrapper holds every title and most of the text. */
  private holdsTitle(element: Node): boolean {
    if (!this.titleHolders) {
      const { titles, main } = this.landmarks;
      const last = ancestorsOf(titles.at(-1) ?? main);
      this.titleHolders = new Set(ancestorsOf(titles[0] ?? main).filter((ancestor) => last.includes(ancestor)));
    }
    return this.titleHolders.has(element) && this.lengthOf(element) * 2 > this.lengthOf(this.body);
  }

  /** Or it holds nearly all of the main text, and is built like a page rather than like a note to a machine. */
  private holdsMostOfPage(element: Node): boolean {
    const isPart = (node: Node): boolean => node.tag === "a" || node.tag === "img" || isHeading(node);
    if (!element.block || findAll(element, isPart).length < MIN_PAGE_PARTS) return false;
    const frame = closest(element.parent, (node) => node.tag === "main") ?? this.body;
    return this.lengthOf(element) > 0.6 * this.lengthOf(frame);
  }

  private lengthOf(node: Node): number {
    const length = this.lengths.get(node) ?? textLength(node);
    this.lengths.set(node, length);
    return length;
  }
}

function ancestorsOf(node: Node | undefined): Node[] {
  const ancestors: Node[] = [];
  for (let at = node ?? null; at; at = at.parent) ancestors.push(at);
  return ancestors;
}

const isShort = (element: Node): boolean => element.children.length <= 9 && textLength(element) < 300;

function isToggle(element: Node): boolean {
  const expands = (node: Node): boolean => node.tag !== TEXT && attribute(node, "aria-expanded") !== undefined;
  if (expands(element) || element.tag === "button" || element.tag === "dt") return true;
  if (attribute(element, "onclick") !== undefined && element.tag !== "a" && isShort(element)) return true;
  return (
    /toggle|trigger|question|accordion/i.test(element.className) ||
    (isShort(element) && find(element, expands) !== undefined)
  );
}

/** An accordion with no telling names: a box of its own for a question, or a title with an arrow, and its answer. */
function isQuestionFor(label: Node, answer: Node): boolean {
  const siblings = answer.parent?.children ?? [];
  if (!answer.block || label.tag === "p" || label.tag === "h1" || siblings.length > 5 || !isShort(label)) return false;
  if (siblings.some((node) => node !== label && node !== answer && textLength(node) > 0)) return false;
  const text = textOf(label).trim();
  return /[?？]$/.test(text) || (text !== "" && find(label, (node) => node.tag === "svg") !== undefined);
}

const offersMore = (element: Node): boolean => isShort(element) && MORE.test(textOf(element).trim());
