import { createRequire } from "node:module";
import { attribute } from "../html/tree.js";
import type { Block, Box } from "./block.js";
import { LightDocument, LightNode, MAX_SIZE, tagNameOf } from "./light-dom.js";
import { Family } from "./markup.js";
import type { Outline } from "./outline.js";

type ReadabilityClass = new (
  document: LightDocument,
  options: {
    charThreshold: number;
    disableJSONLD: boolean;
    keepClasses: boolean;
    serializer: (n: LightNode) => LightNode;
  },
) => { parse(): { content: LightNode } | null };

const Readability = createRequire(import.meta.url)("@mozilla/readability/Readability.js") as ReadabilityClass;

/**
 * Readability joins, tidies and searches an element's text each time that it wants a length, which is most of its work.
 * A sketch knows the same figures. Every choice is still the library's, and what only tidies its output is left out.
 */
class SketchReadability extends Readability {
  _getInnerText(node: LightNode): string {
    return node.textContent.slice(0, node.textLength);
  }

  _getCharCount(node: LightNode): number {
    return node.commaCount;
  }

  _getLinkDensity(node: LightNode): number {
    return node.linkDensity;
  }

  _getTextDensity(node: LightNode, tags: string[]): number {
    const { textLength } = node;
    let inTags = 0;
    for (const inner of node.querySelectorAll(tags.join())) inTags += inner.textLength;
    return textLength === 0 ? 0 : inTags / textLength;
  }

  _isElementWithoutContent(node: LightNode): boolean {
    return node.textLength === 0 && node.firstElementChild === null;
  }

  _isWhitespace(node: LightNode): boolean {
    return node.block >= 0 && node.textLength === 0;
  }

  _getArticleMetadata(): object {
    return { title: "" };
  }

  _cleanStyles(): void {}
  _postProcessContent(): void {}
}

/** Readability's time grows with the page's size times its depth, and it has nothing to say about a book or a log. */
const MAX_WORK = 40_000;
const MIN_PROSE_SIZE = 140;

/**
 * For each block, 1 if Mozilla Readability takes it for part of the article. It is shown a sketch of the page: no
 * menus, no bare wrappers, no inline markup, and for each block filler with its length, commas and share of links.
 */
export function askReadability(outline: Outline): Uint8Array {
  const picked = new Uint8Array(outline.blocks.length);
  const body = outline.boxes[0] as Box;
  if (body.proseSize < MIN_PROSE_SIZE || body.size > MAX_SIZE) return picked;
  const document = new LightDocument();
  if (sketch(outline, document) > MAX_WORK) return picked;
  const options = { charThreshold: 1, disableJSONLD: true, keepClasses: true, serializer: (node: LightNode) => node };
  const article = new SketchReadability(document, options).parse();
  if (article) markBlocks(article.content, picked);
  return picked;
}

/** Fills the document, and returns the sum of its blocks' depths. */
function sketch({ blocks, boxes }: Outline, document: LightDocument): number {
  const elements: (LightNode | null)[] = [document.body];
  let work = 0;
  for (const [index, block] of blocks.entries()) {
    for (let box = boxes[elements.length]; box && box.first <= index; box = boxes[elements.length]) {
      const parent = elements[(box.parent as Box).index];
      elements.push(parent && !isMenu(box) ? addElement(box, parent) : null);
    }
    const element = elements[block.box.index];
    if (!element) continue;
    addText(block, index, element);
    work += block.box.depth;
  }
  return work;
}

/** A part without running text that is nearly all links, or is marked as standing around the content. */
function isMenu({ proseSize, linkSize, size, markup, first, end }: Box): boolean {
  if (proseSize > 0) return false;
  const isAround = markup.families & (Family.navigation | Family.footer | Family.dialog | Family.sidebar);
  return isAround !== 0 || (end - first > 3 && linkSize > 0.8 * size);
}

function addElement(box: Box, parent: LightNode): LightNode {
  const { node, markup } = box;
  const isBareWrapper = node.tag === "div" && box.size === box.parent?.size && box.depth > 1 && markup.families === 0;
  if (isBareWrapper && parent.tagName === "DIV") return parent;
  // Links and header cells are added with the text, where they count.
  const isPlain = node.tag === "a" || node.tag === "th";
  const element = parent.appendChild(new LightNode(tagNameOf(isPlain ? "" : node.tag)));
  element.className = node.className;
  element.id = node.id;
  element.role = attribute(node, "role") ?? null;
  return element;
}

function addText(block: Block, index: number, element: LightNode): void {
  const { node } = block.box;
  let holder = element;
  if (node.tag === "ul" || node.tag === "ol") holder = element.appendChild(new LightNode("LI"));
  else if (node.tag === "table") {
    element.appendChild(new LightNode("TH"));
    holder = element.appendChild(new LightNode("TD"));
  } else if (element.tagName === "DIV" && block.size < block.box.size) holder = element.appendChild(new LightNode("P"));
  const length = block.size + block.words;
  const linkLength = Math.round((length * block.linkSize) / block.size);
  const text = LightNode.filler(index, length - linkLength, block.commas, block.stops > 0);
  if (linkLength === 0) {
    holder.appendChild(text);
    return;
  }
  const link = holder.appendChild(new LightNode("A"));
  link.href = block.jumpSize * 2 > block.linkSize ? "#part" : null;
  link.appendChild(LightNode.filler(index, linkLength, 0, false));
  if (linkLength < length) holder.appendChild(text);
}

function markBlocks(node: LightNode, picked: Uint8Array): void {
  if (node.block >= 0) picked[node.block] = 1;
  for (let child = node.firstChild; child; child = child.nextSibling) markBlocks(child, picked);
}
