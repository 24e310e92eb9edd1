const ELEMENT_NODE = 1;
const TEXT_NODE = 3;
const UNCOUNTED = -1;
const JUMP_WEIGHT = 0.3;
/** The most text that a sketch may stand for. */
export const MAX_SIZE = 500_000;
const FILLER = "x".repeat(MAX_SIZE * 2);
const NO_ATTRIBUTES: readonly never[] = [];

/** The tags that Readability tells apart in a sketch. The names are property keys, which compare by pointer. */
const TAG_NAMES = new Map(
  `DIV P SECTION ARTICLE HEADER FOOTER ASIDE FORM FIGURE BLOCKQUOTE PRE UL OL LI DL DD DT TABLE TR TD TH A H1 H2 H3 H4 H5 H6`
    .split(" ")
    .map((name) => [name.toLowerCase(), Object.keys({ [name]: true })[0] as string]),
);

/** Any other tag becomes one that Readability has no rule for. */
export const tagNameOf = (tag: string): string => TAG_NAMES.get(tag) ?? "MAIN";

/**
 * As much of a DOM node as Mozilla Readability uses, and no more. A general DOM spends most of Readability's time
 * writing HTML that nobody reads and joining the same text again and again.
 */
export class LightNode {
  /** Tells Readability that it may rename an element in place, as with its own parser's nodes. */
  readonly __JSDOMParser__ = true;
  readonly nodeType: number;
  tagName: string;
  localName = "";
  className = "";
  id = "";
  role: string | null = null;
  href: string | null = null;
  parentNode: LightNode | null = null;
  firstChild: LightNode | null = null;
  lastChild: LightNode | null = null;
  previousSibling: LightNode | null = null;
  nextSibling: LightNode | null = null;
  /** Where Readability keeps its score. */
  readability: unknown = undefined;
  /** Readability sets this on tables. Declaring it keeps all nodes of one shape, which the engine reads faster. */
  _readabilityDataTable = false;
  /** The block that a text node stands for, or -1. */
  block = -1;
  /** The lengths and commas of the text at and beneath it. An element's are counted when asked for. */
  private length = UNCOUNTED;
  private linkLength = 0;
  private commas = 0;
  private endsInSpace = false;
  /** For an element, a cache: null after a change beneath it. */
  private text: string | null;
  private elements: LightNode[] | null = null;

  constructor(tagName: string, text: string | null = null) {
    this.nodeType = text === null ? ELEMENT_NODE : TEXT_NODE;
    this.tagName = tagName;
    this.text = text;
  }

  /** Filler of a length, with so many commas, that stands for a block's text. */
  static filler(block: number, length: number, commas: number, endsSentence: boolean): LightNode {
    const marks = ",".repeat(commas) + (endsSentence ? ". " : "");
    const node = new LightNode("", FILLER.slice(0, Math.max(0, length - marks.length)) + marks);
    node.block = block;
    node.length = Math.max(length, marks.length);
    node.commas = commas;
    node.endsInSpace = endsSentence;
    return node;
  }

  /** The length of its text, trimmed. */
  get textLength(): number {
    this.count();
    return this.length - (this.endsInSpace ? 1 : 0);
  }

  get commaCount(): number {
    this.count();
    return this.commas;
  }

  /** The share of its text that is in links. Readability counts one that leads within the page for less. */
  get linkDensity(): number {
    const { textLength } = this;
    return textLength === 0 ? 0 : this.linkLength / textLength;
  }

  private count(): void {
    if (this.length !== UNCOUNTED) return;
    this.length = this.linkLength = this.commas = 0;
    this.endsInSpace = false;
    for (let child = this.firstChild; child; child = child.nextSibling) {
      child.count();
      this.length += child.length;
      this.commas += child.commas;
      this.linkLength += child.tagName === "A" ? child.length * (child.href ? JUMP_WEIGHT : 1) : child.linkLength;
      if (child.length > 0) this.endsInSpace = child.endsInSpace;
    }
  }

  get nodeName(): string {
    return this.tagName;
  }

  get attributes(): readonly never[] {
    return NO_ATTRIBUTES;
  }

  get innerHTML(): string {
    return "";
  }

  /** Readability sets this to start again with looser rules when it has found nothing. Nothing is a fine answer. */
  set innerHTML(_html: string) {
    while (this.firstChild) this.firstChild.remove();
  }

  get textContent(): string {
    if (this.text !== null) return this.text;
    let text = "";
    for (let child = this.firstChild; child; child = child.nextSibling) text += child.textContent;
    this.text = text;
    return text;
  }

  get childNodes(): LightNode[] {
    const nodes = [];
    for (let child = this.firstChild; child; child = child.nextSibling) nodes.push(child);
    return nodes;
  }

  get children(): LightNode[] {
    if (this.elements) return this.elements;
    this.elements = [];
    for (let child = this.firstElementChild; child; child = child.nextElementSibling) this.elements.push(child);
    return this.elements;
  }

  get firstElementChild(): LightNode | null {
    return elementFrom(this.firstChild);
  }

  get nextElementSibling(): LightNode | null {
    return elementFrom(this.nextSibling);
  }

  getAttribute(name: string): string | null {
    return name === "role" ? this.role : name === "href" ? this.href : null;
  }

  hasAttribute(name: string): boolean {
    return this.getAttribute(name) !== null;
  }

  /** Readability writes attributes only to tidy its output, which is not used. */
  setAttribute(): void {}
  removeAttribute(): void {}

  getElementsByTagName(name: string): LightNode[] {
    return this.querySelectorAll(name);
  }

  querySelectorAll(selector: string): LightNode[] {
    const names = namesIn(selector);
    return names.length === 0 ? [] : this.collect(names, []);
  }

  appendChild(child: LightNode): LightNode {
    child.remove();
    this.link(child, this.lastChild, null);
    return child;
  }

  replaceChild(child: LightNode, old: LightNode): void {
    child.remove();
    this.link(child, old, old.nextSibling);
    old.remove();
  }

  removeChild(child: LightNode): void {
    child.remove();
  }

  remove(): void {
    const { parentNode, previousSibling, nextSibling } = this;
    if (!parentNode) return;
    if (previousSibling) previousSibling.nextSibling = nextSibling;
    else parentNode.firstChild = nextSibling;
    if (nextSibling) nextSibling.previousSibling = previousSibling;
    else parentNode.lastChild = previousSibling;
    this.parentNode = this.previousSibling = this.nextSibling = null;
    parentNode.noteChange();
  }

  private link(child: LightNode, previous: LightNode | null, next: LightNode | null): void {
    child.parentNode = this;
    child.previousSibling = previous;
    child.nextSibling = next;
    if (previous) previous.nextSibling = child;
    else this.firstChild = child;
    if (next) next.previousSibling = child;
    else this.lastChild = child;
    this.noteChange();
  }

  private noteChange(): void {
    this.elements = null;
    let node: LightNode | null = this;
    for (; node && (node.text !== null || node.length !== UNCOUNTED); node = node.parentNode) {
      node.text = null;
      node.length = UNCOUNTED;
    }
  }

  private collect(names: readonly string[], found: LightNode[]): LightNode[] {
    for (let child = this.firstChild; child; child = child.nextSibling) {
      if (child.nodeType !== ELEMENT_NODE) continue;
      for (let i = 0; i < names.length; i++) if (names[i] === child.tagName) found.push(child);
      if (child.firstChild) child.collect(names, found);
    }
    return found;
  }
}

function elementFrom(start: LightNode | null): LightNode | null {
  let node = start;
  while (node && node.nodeType !== ELEMENT_NODE) node = node.nextSibling;
  return node;
}

const namesBySelector = new Map<string, readonly string[]>();

/** The names in one of Readability's few selectors that a sketch can hold. Most searches are for none, and end here. */
function namesIn(selector: string): readonly string[] {
  let names = namesBySelector.get(selector);
  if (!names) {
    names = selector.split(",").flatMap((name) => TAG_NAMES.get(name.toLowerCase()) ?? []);
    namesBySelector.set(selector, names);
  }
  return names;
}

export class LightDocument {
  readonly documentElement = new LightNode("HTML");
  readonly firstChild = this.documentElement;
  readonly body = this.documentElement.appendChild(new LightNode("BODY"));
  readonly title = "";

  createElement(name: string): LightNode {
    return new LightNode(tagNameOf(name.toLowerCase()));
  }

  getElementsByTagName(name: string): LightNode[] {
    return this.documentElement.getElementsByTagName(name);
  }
}
