import type { Node } from "../html/tree.js";
import { HASH_START, mix } from "../html/words.js";
import type { Markup } from "./markup.js";
import { Tally } from "./tally.js";

/** An element that holds text and is, or contains, a block-level element. */
export class Box {
  readonly node: Node;
  readonly parent: Box | null;
  readonly depth: number;
  markup: Markup;
  /** Its place in `Outline.boxes`, which is in document order. */
  readonly index: number;
  /** Its blocks are those from `first` up to, but not including, `end`. */
  readonly first: number;
  end = 0;
  size = 0;
  linkSize = 0;
  proseSize = 0;
  images = 0;
  inputs = 0;
  /** How many children of its parent have its shape, itself included. */
  alike = 1;
  /** Stands for the shapes of the box and all its ancestors. */
  readonly path: number;

  constructor(node: Node, parent: Box | null, markup: Markup, index: number, first: number) {
    this.node = node;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.markup = markup;
    this.index = index;
    this.first = first;
    this.path = mix(mix(parent?.path ?? HASH_START, markup.shape), markup.shape >> 15);
  }
}

const MAX_HEADING_SIZE = 160;

/**
 * What is kept or dropped as one: a run of inline content, or a whole data table, plain list or code block.
 * It is made of the children of `box.node` from `from` up to, but not including, `to`.
 */
export class Block extends Tally {
  readonly box: Box;
  readonly from: number;
  to = 0;
  linkSize = 0;
  /** The part of `linkSize` that leads within the page. */
  jumpSize = 0;
  boldSize = 0;
  italicSize = 0;
  codeSize = 0;
  controlSize = 0;
  lines = 1;
  links = 0;
  /** The families of all its inline elements. */
  inlineFamilies = 0;
  /** The markup of its largest inline element that has names, and that element's size. */
  inlineMarkup: Markup | null = null;
  inlineSize = 0;
  /** Where its first link leads. */
  href = "";
  /** Its size before its first link, and up to the end of its last. */
  linksStart = 0;
  linksEnd = 0;
  /** Whether a picture or a rule stands in it, or between it and the block before. */
  followsPicture = false;
  followsRule = false;
  /** Whether it is many blocks taken as one, far into a very large page. */
  isCoarse = false;

  constructor(box: Box, from: number) {
    super();
    this.box = box;
    this.from = from;
  }

  /** 1 to 6, or 0. Some pages set whole paragraphs as headings. */
  get headingLevel(): number {
    return this.size > MAX_HEADING_SIZE ? 0 : headingLevel(this.box.node);
  }

  /** The size of its running text: none for a label, a menu or a row of links. */
  get proseSize(): number {
    const plain = this.size - this.linkSize - this.controlSize;
    return plain >= 60 && plain >= 25 * this.lines && plain * 2 > this.size ? plain : 0;
  }
}

/** 1 to 6, or 0 for what is no heading. */
export function headingLevel({ tag }: Node): number {
  return tag.length === 2 && tag.charCodeAt(0) === 104 && tag !== "hr" ? tag.charCodeAt(1) - 48 : 0;
}
