import { attribute, type Node, TEXT, textOf } from "../html/tree.js";
import { Block, Box, headingLevel } from "./block.js";
import { type Markup, MarkupReader } from "./markup.js";
import { hasVisibleText } from "./tally.js";
import { isUnit } from "./units.js";

/** Past this many blocks the rest of a page is read in large pieces, which bounds time and memory. */
const MAX_FINE_BLOCKS = 20_000;
const COARSE_PIECES = 16;
const LANDMARKS = new Set(["nav", "aside", "footer", "form", "dialog"]);
const NO_MARKUP: Markup = { families: 0, words: [], shape: 0 };

/** A page as a flat list of text blocks, with the elements that hold them. Both are in document order. */
export interface Outline {
  readonly blocks: readonly Block[];
  /** The first is the body. */
  readonly boxes: readonly Box[];
}

export function outlineOf(body: Node): Outline {
  const reader = new OutlineReader();
  reader.readBox(body, null);
  return { blocks: reader.blocks, boxes: reader.boxes };
}

export function textOfBlock({ box, from, to }: Block): string {
  let text = "";
  for (let i = from; i < to; i++) {
    const child = box.node.children[i] as Node;
    text += child.block || child.tag === "br" ? ` ${textOf(child)} ` : textOf(child);
  }
  return text;
}

class OutlineReader {
  readonly blocks: Block[] = [];
  readonly boxes: Box[] = [];
  private readonly markup = new MarkupReader();
  /** The link or button around the box being read. */
  private wrapper: Node | null = null;
  /** What has been passed since the last block. */
  private passedPicture = false;
  private passedRule = false;

  readBox(node: Node, parent: Box | null): Box | undefined {
    const { blocks, boxes, wrapper } = this;
    // The body's classes describe the whole page, and a heading's id repeats its words.
    const markup = parent ? this.markup.read(node, headingLevel(node) > 0 ? "" : node.id) : NO_MARKUP;
    const box = new Box(node, parent, markup, boxes.length, blocks.length);
    boxes.push(box);
    if (node.tag === "a" || node.tag === "button") this.wrapper = node;
    if (isUnit(node)) this.readBlock(box, 0, node.children.length);
    else this.readChildren(box);
    this.wrapper = wrapper;
    box.end = blocks.length;
    if (!parent) return box;
    parent.size += box.size;
    parent.linkSize += box.linkSize;
    parent.proseSize += box.proseSize;
    parent.images += box.images;
    parent.inputs += box.inputs;
    if (box.size > 0) return box;
    boxes.pop();
    return undefined;
  }

  private readChildren(box: Box): void {
    const { children } = box.node;
    const inner: Box[] = [];
    let from = 0;
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as Node;
      const isBox = child.block || holdsBlock(child);
      if (!isBox && !endsBlankLine(children, i)) continue;
      this.readBlock(box, from, isBox ? i : i + 1);
      const coarseEnd = isBox && this.blocks.length >= MAX_FINE_BLOCKS ? endOfPiece(children, i) : i;
      if (coarseEnd > i) {
        this.readBlock(box, i, coarseEnd, true);
        i = coarseEnd - 1;
      } else if (isBox && child.children.length > 0) {
        const childBox = this.readBox(child, box);
        if (childBox) inner.push(childBox);
      } else if (child.tag === "hr") this.passedRule = true;
      from = i + 1;
    }
    this.readBlock(box, from, children.length);
    if (inner.length > 1) countAlike(inner);
    if (inner.some(hasId)) this.forgetSectionIds(inner);
  }

  private readBlock(box: Box, from: number, to: number, isCoarse = false): void {
    if (from === to) return;
    const { children } = box.node;
    const first = children[from] as Node;
    if (to === from + 1 && first.tag === TEXT && !hasVisibleText(first.text)) return;
    const block = new Block(box, from);
    block.to = to;
    block.isCoarse = isCoarse;
    for (let i = from; i < to; i++) this.readInline(children[i] as Node, block);
    if (block.size === 0) return;
    if (this.wrapper) addRole(this.wrapper, block, block.size);
    block.linkSize = Math.min(block.linkSize, block.size);
    block.followsPicture = this.passedPicture;
    block.followsRule = this.passedRule;
    this.passedPicture = this.passedRule = false;
    this.blocks.push(block);
    box.size += block.size;
    box.linkSize += block.linkSize;
    box.proseSize += block.proseSize;
  }

  private readInline(node: Node, block: Block): void {
    const { tag } = node;
    if (tag === TEXT) {
      block.addText(node.text);
      return;
    }
    if (tag === "img") {
      block.box.images++;
      this.passedPicture = true;
    } else if (tag === "input" || tag === "textarea" || tag === "select") block.box.inputs++;
    else if (block.size > 0 && (tag === "li" || tag === "tr" || tag === "br" || tag === "option")) block.lines++;
    const before = block.size;
    for (const child of node.children) this.readInline(child, block);
    const size = block.size - before;
    if (size === 0) return;
    addRole(node, block, size);
    // Highlighted code and long tables have thousands of classes, and none tells what the block is for.
    if (before > 200 || (node.className === "" && node.attributes.length === 0 && tag !== "time")) return;
    const markup = this.markup.read(node, "");
    block.inlineFamilies |= markup.families;
    if (size >= block.inlineSize && markup.words.length > 0) {
      block.inlineMarkup = markup;
      block.inlineSize = size;
    }
  }

  /** Manuals make each section's id from its heading. There "comments" names a subject, not a part of the page. */
  private forgetSectionIds(siblings: readonly Box[]): void {
    const sections = siblings.filter((box) => hasId(box) && this.isNamedAfterHeading(box));
    for (const box of sections) {
      if ((sections.length > 1 && box.alike > 1) || this.isBareSection(box))
        box.markup = this.markup.read(box.node, "");
    }
  }

  /** Real comments, teasers and forms have names or links inside. */
  private isBareSection({ node, first, end, inputs, linkSize, size }: Box): boolean {
    if ((node.tag !== "section" && node.className !== "section") || inputs > 0 || linkSize * 3 > size) return false;
    return this.blocks
      .slice(first, end)
      .every(({ box }) => box.node === node || box.parent?.node === node || box.node.tag === "pre");
  }

  private isNamedAfterHeading(box: Box): boolean {
    const first = this.blocks[box.first] as Block;
    if (headingLevel(first.box.node) === 0 || first.size > 200) return false;
    const heading = lettersOf(textOfBlock(first));
    return heading !== "" && lettersOf(box.node.id).endsWith(heading);
  }
}

const hasId = ({ node }: Box): boolean => node.id !== "";

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]+/g, "");

function addRole(node: Node, block: Block, size: number): void {
  switch (node.tag) {
    case "a": {
      const href = attribute(node, "href");
      if (href === undefined) return;
      if (block.links++ === 0) {
        block.href = href;
        block.linksStart = block.size - size;
      }
      block.linksEnd = block.size;
      block.linkSize += size;
      if (href.charCodeAt(0) === 35) block.jumpSize += size;
      return;
    }
    case "b":
    case "strong":
      block.boldSize += size;
      return;
    case "i":
    case "em":
    case "small":
      block.italicSize += size;
      return;
    case "code":
    case "pre":
      block.codeSize += size;
      return;
    case "button":
    case "label":
    case "select":
    case "textarea":
      block.controlSize += size;
  }
}

function holdsBlock(node: Node): boolean {
  if (node.children.length === 0 || node.tag === "select" || node.tag === "math") return false;
  for (const child of node.children) if (child.block || holdsBlock(child)) return true;
  return false;
}

/** Two line breaks in a row part paragraphs. */
function endsBlankLine(siblings: readonly Node[], at: number): boolean {
  if (at < 2 || (siblings[at] as Node).tag !== "br") return false;
  const before = siblings[at - 1] as Node;
  if (before.tag === TEXT && !hasVisibleText(before.text)) return (siblings[at - 2] as Node).tag === "br";
  return before.tag === "br";
}

/** Where the large piece that starts at `from` ends. A landmark is left to be a box, and judged as one. */
function endOfPiece(siblings: readonly Node[], from: number): number {
  const limit = Math.min(siblings.length, from + Math.ceil(siblings.length / COARSE_PIECES));
  let end = from;
  while (end < limit && !LANDMARKS.has((siblings[end] as Node).tag)) end++;
  // One sibling alone keeps its own names, which tell what it is.
  return end === from + 1 && (siblings[from] as Node).className !== "" ? from : end;
}

function countAlike(siblings: readonly Box[]): void {
  const counts = new Map<number, number>();
  for (const { markup } of siblings) counts.set(markup.shape, (counts.get(markup.shape) ?? 0) + 1);
  for (const box of siblings) box.alike = counts.get(box.markup.shape) as number;
}
