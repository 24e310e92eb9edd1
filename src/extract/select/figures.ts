import { FIGURE, isCaption, isFigure, isUndescribed, WRAPPED } from "../html/figures.js";
import { namesOf } from "../html/media.js";
import {
  attribute,
  closest,
  createElement,
  findAll,
  hasText,
  markdownOnly,
  type Node,
  removeAll,
  setAttribute,
  TEXT,
} from "../html/tree.js";
import type { Block, Box } from "./block.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";

/** What may be dropped beside a figure and still be its own: a credit, "Enlarge", or the byline over a lead picture. */
const MAX_CREDIT_SIZE = 60;
const MAX_SIZE_BESIDE_CAPTION = 400;
/** A line under a picture that is this short is its caption, though nothing names it so. */
const MAX_BARE_CAPTION_SIZE = 250;
/** How much dropped text may part a figure from the content. */
const MAX_DISTANCE = 200;
/** A gallery with its captions. What holds more is not looked into. */
const MAX_PIECE_SIZE = 20_000;
const MAX_IN_ROW = 4;
const MAX_UNDESCRIBED = 12;

const FURNITURE =
  /related|recommend|popular|trending|teaser|promo|sponsor|newsletter|subscri|sidebar|comment|author|(?<![a-z])(?:ads?|cta|share|modal|popup|lightbox-overlay|menu|masthead)(?![a-z])|advert/i;

/** A run of nodes that selection dropped from `box`, and the blocks in it: from `first` up to, but not including, `end`. */
export interface Piece {
  readonly box: Box;
  readonly nodes: readonly Node[];
  readonly first: number;
  readonly end: number;
}

/** Brings back, for Markdown alone, the figures and captions that stand in or beside the kept content. */
export class Figures {
  private readonly blocks: readonly Block[];
  private readonly keptCount: RunningSum;
  private readonly size: RunningSum;
  private readonly linkSize: RunningSum;
  /** For each place between blocks, the index of the kept block before it, and of that after it; or -1. */
  private readonly keptBefore: number[] = [-1];
  private readonly keptAfter: number[];
  readonly isWrapper: boolean;
  /** The end of the last piece that came back, which brings the next figure of a series near. */
  private rescuedUpTo = -1;

  constructor({ survey: { blocks, boxes }, kept }: Selection, keptCount: RunningSum) {
    this.blocks = blocks;
    this.keptCount = keptCount;
    this.size = new RunningSum(blocks, (block) => block.size);
    this.linkSize = new RunningSum(blocks, (block) => block.linkSize);
    this.keptAfter = new Array(blocks.length + 1).fill(-1);
    for (let i = 0; i < blocks.length; i++) this.keptBefore.push(kept[i] ? i : (this.keptBefore[i] as number));
    for (let i = blocks.length - 1; i >= 0; i--) this.keptAfter[i] = kept[i] ? i : (this.keptAfter[i + 1] as number);
    this.isWrapper = attribute((boxes[0] as Box).node, WRAPPED) !== undefined;
  }

  /** What stands in place of a dropped piece, if any of it comes back. */
  rescue(piece: Piece): Node | undefined {
    const { box, nodes, first, end } = piece;
    const wrapped = this.isWrapper ? partsOf(nodes, isWrapped) : [];
    if (wrapped.length > 0) return createElement("div", true, wrapped);
    const size = this.size.between(first, end);
    if (size > MAX_PIECE_SIZE || !this.isNear(piece)) return undefined;
    const parts = size > 0 && closest(box.node, isCaption) ? nodes : this.figuresIn(piece, size);
    if (parts.length === 0) return undefined;
    this.rescuedUpTo = end;
    removeAll(parts.filter(isCaption).flatMap((caption) => findAll(caption, isControl)));
    return markdownOnly(createElement("div", true, parts));
  }

  private figuresIn(piece: Piece, size: number): readonly Node[] {
    const { box, nodes, first, end } = piece;
    const parts = partsOf(nodes, (node) => isFigure(node) || isCaption(node)).filter(
      (part) => !isInFurniture(part, box),
    );
    if (parts.length === 0) return [];
    const captions = parts.filter(isCaption);
    const otherSize = size - captions.reduce((sum, caption) => sum + sizeOf(caption), 0);
    const isInside = this.isInside(piece);
    if (captions.length > 0) return otherSize <= MAX_SIZE_BESIDE_CAPTION + 100 * captions.length ? parts : [];
    const hasDocument = parts.some((part) => /^(?:PDF|Document)$/.test(attribute(part, "type") ?? ""));
    if (!isInside && !hasDocument && !this.isAtEdge(piece)) return [];
    const isBareCaption =
      isInside && end - first === 1 && size <= MAX_BARE_CAPTION_SIZE && this.linkSize.between(first, end) * 2 < size;
    if (isBareCaption && parts.length === 1 && parts[0]?.tag === "img" && this.blocks[first]?.headingLevel === 0)
      return nodes;
    // A player is often served with a notice about consent, which a script takes away.
    const isPlayer = hasDocument || (isInside && parts.every((part) => part.tag !== "img"));
    return otherSize <= (isPlayer ? MAX_SIZE_BESIDE_CAPTION : MAX_CREDIT_SIZE) ? parts : [];
  }

  /** Whether the piece's own box has content on both sides of it. */
  private isInside({ box, first, end }: Piece): boolean {
    return this.keptCount.between(box.first, first) > 0 && this.keptCount.between(end, box.end) > 0;
  }

  /** Whether it opens or closes a box of the content, rather than lying in the page around. */
  private isAtEdge({ box, first, end }: Piece): boolean {
    const holdsAll = this.keptCount.within(box) === this.keptCount.total;
    if (!holdsAll || /^(?:article|main)$/.test(box.node.tag)) return true;
    const neighbour = this.blocks[this.keptAfter[end] as number] ?? this.blocks[this.keptBefore[first] as number];
    return neighbour !== undefined && (neighbour.box === box || neighbour.box.parent === box);
  }

  private isNear(piece: Piece): boolean {
    const { box, first, end } = piece;
    const before = Math.max(
      (this.keptBefore[first] as number) + 1 || -1,
      this.rescuedUpTo <= first ? this.rescuedUpTo : -1,
    );
    const after = this.keptAfter[end] as number;
    // What stands directly in the body, outside the content, is the page's frame.
    if (!box.parent && !this.isInside(piece) && !this.isAtEdge(piece)) return false;
    return (
      (before >= 0 && this.size.between(before, first) <= MAX_DISTANCE) ||
      (after >= 0 && this.size.between(end, after) <= MAX_DISTANCE)
    );
  }
}

/** Where the address of an embed is a page's content, its menus must not be given in place of it. */
export function dropMenusOfWrapper({ survey: { blocks, boxes }, kept }: Selection): void {
  if (attribute((boxes[0] as Box).node, WRAPPED) === undefined) return;
  const isMenu = (node: Node): boolean =>
    /^(?:nav|footer|aside)$/.test(node.tag) || /footer|menu|sidebar/i.test(namesOf(node));
  for (const [i, block] of blocks.entries()) {
    if (block.headingLevel === 1 && block.linkSize === 0) kept[i] = 1;
    else if (block.linkSize * 2 > block.size && !/\.pdf/i.test(block.href)) kept[i] = 0;
    else if (closest(block.box.node, (node) => node.tag !== "body" && isMenu(node))) kept[i] = 0;
  }
}

/**
 * An address costs as much as a sentence or two. So a picture is given once, a row of pictures gives its first few,
 * and of those that nothing describes a page gives a limited number. The others keep only their alt text.
 */
export function thinFigures(root: Node): void {
  const seen = new Set<string>();
  let [inRow, undescribed] = [0, 0];
  const visit = (node: Node): void => {
    if (node.tag === TEXT && inRow > 0 && hasText(node)) inRow = 0;
    for (const child of node.children) visit(child);
    const address = node.tag === "img" ? attribute(node, FIGURE) : undefined;
    if (!address) return;
    if (seen.has(address) || ++inRow > MAX_IN_ROW || (isUndescribed(node) && ++undescribed > MAX_UNDESCRIBED))
      setAttribute(node, FIGURE, "");
    seen.add(address);
  };
  visit(root);
}

const isControl = (node: Node): boolean => node.tag === "button" || /share|social/i.test(node.className);
const isWrapped = (node: Node): boolean => attribute(node, WRAPPED) !== undefined;

function partsOf(nodes: readonly Node[], test: (node: Node) => boolean): Node[] {
  const parts: Node[] = [];
  for (const node of nodes) {
    if (test(node)) parts.push(node);
    else findAll(node, test, parts);
  }
  return parts;
}

function isInFurniture(part: Node, box: Box): boolean {
  for (let at: Node | null = part; at && at !== box.node; at = at.parent) {
    if (
      at.tag === "form" ||
      at.tag === "dialog" ||
      (at.tag === "aside" && !/fig|image|photo|media|box/i.test(at.className))
    )
      return true;
    if (!isCaption(at) && FURNITURE.test(namesOf(at))) return true;
  }
  return false;
}

/** Counted as a block's size is: without white space. */
function sizeOf(node: Node): number {
  return node.tag === TEXT
    ? node.text.replace(/\s+/g, "").length
    : node.children.reduce((sum, child) => sum + sizeOf(child), 0);
}
