import {
  BLOCK,
  CLOSES_P,
  FORMATTING,
  HEADING,
  type Name,
  PREFORMATTED,
  SCOPE,
  SPECIAL,
  TABLE_FRAME,
  TABLE_PART,
  TAGS,
} from "./names.js";
import { append, Node, setChildren, TEXT } from "./tree.js";

/** Deeper nesting is flattened, so that every later step may recurse. */
export const MAX_DEPTH = 256;
/** Flattening resumes at this depth, which leaves room for the structure of what follows. */
const RESUME_DEPTH = 192;

const tagNamed = (name: string): Name => TAGS.get(name) as Name;
const [BODY, P, TBODY, TR] = ["body", "p", "tbody", "tr"].map(tagNamed) as [Name, Name, Name, Name];
/** Stands for a form that has ended while elements inside it are still open. */
const CLOSED_FORM: Name = { name: "#form", flags: 0 };
const lastChildOf = ({ children }: Node): Node | undefined =>
  children.length > 0 ? children[children.length - 1] : undefined;
const isBlank = (text: string): boolean => !/[^ \t\n\f\r]/.test(text);

/**
 * Nests elements as the HTML Standard's tree construction does. It departs from it in one way: formatting left open
 * in a closed block is not opened again in the next, which would let a small page make a huge tree.
 */
export class TreeBuilder {
  readonly body = new Node("body", "", true);
  current = this.body;
  nodeCount = 0;
  private readonly open: Node[] = [this.body];
  private readonly tags: Name[] = [BODY];
  private openParagraphs = 0;
  private openPreformatted = 0;
  /** How many elements of each name were closed by flattening, and still have an end tag to come. */
  private readonly flattened = new Map<string, number>();

  /** Whether what comes next would follow a block or open one, where white space means nothing. */
  get isBesideBlock(): boolean {
    return this.openPreformatted === 0 && (lastChildOf(this.current) ?? this.current).block;
  }

  addText(text: string): void {
    const last = lastChildOf(this.current);
    if (this.topFlags() & TABLE_FRAME) {
      if (!isBlank(text)) this.placeBeforeTable(new Node(TEXT, text));
    } else if (last?.tag === TEXT) last.text += text;
    else {
      this.nodeCount++;
      append(this.current, new Node(TEXT, text));
    }
  }

  /** Adds an element, after closing what its start tag closes. With `isOpen`, what follows goes inside it. */
  addElement(element: Node, tag: Name, isOpen: boolean): void {
    if (this.open.length >= MAX_DEPTH) this.flatten();
    if (tag.flags & TABLE_PART) {
      if (!this.prepareTable(tag.name) || tag.name === "col" || tag.name === "colgroup") return;
      append(this.current, element);
    } else {
      this.closeImplied(tag);
      if (!(this.topFlags() & TABLE_FRAME) || tag.name === "template") append(this.current, element);
      else if (tag.name === "form") return;
      else this.placeBeforeTable(element);
    }
    this.nodeCount++;
    if (isOpen) this.push(element, tag);
  }

  close(tag: Name): void {
    const { name, flags } = tag;
    if (this.flattened.size > 0 && this.closeFlattened(name)) return;
    if (this.tags[this.tags.length - 1] === tag) this.popTo(this.open.length - 1);
    else if (flags & FORMATTING) this.closeFormatting(name);
    else if (flags & TABLE_PART || name === "table") this.popTo(this.findInTable(name));
    else if (flags & HEADING) this.popTo(this.findHeading());
    else if (name === "p") {
      if (!this.closeParagraph()) this.addElement(new Node("p", "", true), P, false);
    } else if (name === "li") this.popTo(this.findOpen(name, SCOPE, "ul", "ol"));
    else if (name === "template" || name === "noscript" || name === "noframes") this.popTo(this.findOpen(name, 0));
    else if (name === "form") this.closeForm();
    else this.popTo(this.findOpen(name, flags & SPECIAL ? SCOPE : SPECIAL));
  }

  isOpen(name: string): boolean {
    return this.findOpen(name, 0) > 0;
  }

  private topFlags(): number {
    return (this.tags[this.tags.length - 1] as Name).flags;
  }

  private push(element: Node, tag: Name): void {
    this.open.push(element);
    this.tags.push(tag);
    this.current = element;
    if (tag === P) this.openParagraphs++;
    else if (tag.flags & PREFORMATTED) this.openPreformatted++;
  }

  /** Closes the element at `depth` and all inside it. Depth 0, the body, stands for "not found". */
  private popTo(depth: number): void {
    if (depth === 0) return;
    while (this.open.length > depth || this.tags[this.tags.length - 1] === CLOSED_FORM) {
      this.open.pop();
      const tag = this.tags.pop() as Name;
      if (tag === P) this.openParagraphs--;
      else if (tag.flags & PREFORMATTED) this.openPreformatted--;
    }
    this.current = this.open[this.open.length - 1] as Node;
  }

  private findOpen(name: string, stopFlags: number, stopName = "", otherStopName = ""): number {
    for (let depth = this.tags.length - 1; depth > 0; depth--) {
      const tag = this.tags[depth] as Name;
      if (tag.name === name) return depth;
      if (tag.flags & stopFlags || tag.name === stopName || tag.name === otherStopName) break;
    }
    return 0;
  }

  private findInTable(name: string): number {
    return this.findOpen(name, 0, "table", "template");
  }

  private findHeading(): number {
    const depth = this.tags.findLastIndex((tag) => tag.flags & (HEADING | SCOPE));
    return (this.tags[depth] as Name).flags & HEADING ? depth : 0;
  }

  private closeParagraph(): boolean {
    const depth = this.openParagraphs > 0 ? this.findOpen("p", SCOPE, "button") : 0;
    this.popTo(depth);
    return depth > 0;
  }

  private closeImplied({ name, flags }: Name): void {
    if (flags & CLOSES_P) {
      if (name === "li") this.closeItem("li", "li");
      else if (name === "dd" || name === "dt") this.closeItem("dd", "dt");
      else if (name === "table" && this.isDirectlyInTable()) this.popTo(this.findInTable(name));
      this.closeParagraph();
      if (flags & HEADING && this.topFlags() & HEADING) this.popTo(this.open.length - 1);
    } else if (name === "a" || name === "nobr") this.closeFormatting(name);
    else if (name === "button") this.popTo(this.findOpen(name, SCOPE));
    else if (name === "select" || name === "input" || name === "textarea") this.popTo(this.findOpen("select", SCOPE));
    else if (name === "option" || name === "optgroup") this.closeCurrent("option", name);
    else if (name === "rt" || name === "rp") this.closeCurrent("rt", "rp");
  }

  private closeCurrent(name: string, otherName: string): void {
    while (this.current.tag === name || this.current.tag === otherName) this.popTo(this.open.length - 1);
  }

  private closeItem(name: string, otherName: string): void {
    for (let depth = this.tags.length - 1; depth > 0; depth--) {
      const tag = this.tags[depth] as Name;
      if (tag.name === name || tag.name === otherName) this.popTo(depth);
      else if (!(tag.flags & SPECIAL) || tag.name === "div" || tag.name === "p" || tag.name === "address") continue;
      return;
    }
  }

  /** "</form>" closes the form alone: what is open inside it stays open. */
  private closeForm(): void {
    const depth = this.findOpen("form", SCOPE);
    if (depth === 0) return;
    this.closeCurrent("p", "li");
    this.tags[depth] = CLOSED_FORM;
    this.popTo(this.open.length);
  }

  /** The "adoption agency": `<b>1<p>2</b>3` becomes `<b>1</b><p><b>2</b>3`. */
  private closeFormatting(name: string): void {
    const depth = this.findOpen(name, SCOPE);
    if (depth === 0) return;
    const formatting = this.open[depth] as Node;
    if (formatting === this.current) {
      this.popTo(depth);
      return;
    }
    const inner = this.open.slice(depth + 1);
    const innerTags = this.tags.slice(depth + 1);
    this.popTo(depth);
    for (const [i, block] of inner.entries()) {
      const tag = innerTags[i] as Name;
      if (!(tag.flags & SPECIAL)) continue;
      detach(block);
      const next = inner.find((_, j) => j > i && (innerTags[j] as Name).flags & SPECIAL);
      if (next) detach(next);
      const copy = new Node(name);
      copy.className = formatting.className;
      copy.attributes = formatting.attributes;
      setChildren(copy, block.children);
      setChildren(block, [copy]);
      this.nodeCount++;
      if (this.topFlags() & TABLE_FRAME) this.placeBeforeTable(block);
      else append(this.current, block);
      this.push(block, tag);
    }
  }

  private isDirectlyInTable(): boolean {
    const nearest = this.tags.findLast((tag) => tag.flags & (TABLE_FRAME | SCOPE)) as Name;
    return (nearest.flags & TABLE_FRAME) !== 0;
  }

  /** Closes and opens what a row, cell or section needs around it. False outside a table, where its tag is ignored. */
  private prepareTable(name: string): boolean {
    const isCell = name === "td" || name === "th";
    for (let depth = this.tags.length - 1; depth > 0; depth--) {
      const holder = (this.tags[depth] as Name).name;
      const isSection = holder === "tbody" || holder === "thead" || holder === "tfoot";
      const fits = holder === "tr" ? isCell : isSection ? isCell || name === "tr" : false;
      if (!fits && holder !== "table" && holder !== "template") continue;
      this.popTo(depth + 1);
      if (holder === "table" && (isCell || name === "tr")) this.openImplied(TBODY);
      if (isCell && holder !== "tr") this.openImplied(TR);
      return true;
    }
    return false;
  }

  private openImplied(tag: Name): void {
    const element = new Node(tag.name, "", (tag.flags & BLOCK) !== 0);
    this.nodeCount++;
    append(this.current, element);
    this.push(element, tag);
  }

  /** "Foster parenting": what stands in a table but in no cell is shown before the table. */
  private placeBeforeTable(node: Node): void {
    const table = this.open[this.findInTable("table")] as Node;
    this.nodeCount++;
    if (table === this.body || !table.parent) append(this.current, node);
    else {
      const siblings = table.parent.children as Node[];
      node.parent = table.parent;
      siblings.splice(siblings.lastIndexOf(table), 0, node);
    }
  }

  private flatten(): void {
    for (const { name } of this.tags.slice(RESUME_DEPTH)) this.flattened.set(name, (this.flattened.get(name) ?? 0) + 1);
    this.popTo(RESUME_DEPTH);
  }

  private closeFlattened(name: string): boolean {
    if (this.open.length < RESUME_DEPTH) this.flattened.clear();
    const count = this.flattened.get(name);
    if (!count || this.findOpen(name, 0) >= RESUME_DEPTH) return false;
    this.flattened.set(name, count - 1);
    this.popTo(RESUME_DEPTH);
    return true;
  }
}

function detach(node: Node): void {
  const siblings = node.parent?.children as Node[] | undefined;
  siblings?.splice(siblings.lastIndexOf(node), 1);
  node.parent = null;
}
