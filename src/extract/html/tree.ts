import { trimmedLength } from "../code-at.js";

/** The `tag` of a text node. */
export const TEXT = "#text";

/** The text of a node that stands for a margin: it parts words, but not a word from its punctuation. */
export const GAP = "\f";

/**
 * The children or attributes of all nodes that have none, so never changed in place. To the engine `[]` is an array of
 * integers, and every walk would be compiled for two kinds of array.
 */
const NONE = [null].slice(1) as readonly unknown[] as readonly never[];

/**
 * The engine's one copy of a name. As long as every tag and attribute name is such a copy, as literals are, comparing
 * two is a pointer check. A single one that was computed slows each walk that meets it, for good.
 */
export const interned = (name: string): string => Object.keys({ __proto__: null, [name]: 0 })[0] as string;

/** An element or a run of text. One class serves both, so that every walk over the tree stays monomorphic. */
export class Node {
  /** The lower-case tag name, or `TEXT`. */
  tag: string;
  /** The decoded characters of a text node, white space as written. Empty for an element. */
  text: string;
  /** Whether the element starts and ends a line: by its tag, or by its style. */
  block: boolean;
  parent: Node | null = null;
  /** To prune, assign a new array. */
  children: readonly Node[] = NONE;
  id = "";
  className = "";
  /** Names and values in turn, apart from `id` and `class`. Only those listed in names.ts are kept. */
  attributes: readonly string[] = NONE;
  /** Free for content selection to use, as an index into its own arrays. */
  mark = 0;

  constructor(tag: string, text = "", block = false) {
    this.tag = tag;
    this.text = text;
    this.block = block;
  }
}

export function attribute(node: Node, name: string): string | undefined {
  const { attributes } = node;
  for (let i = 0; i < attributes.length; i += 2) if (attributes[i] === name) return attributes[i + 1];
  return undefined;
}

export function setAttribute(node: Node, name: string, value: string): void {
  node.attributes = [name, value, ...node.attributes];
}

const MARKDOWN_ONLY = "markdown-only";

/** Marks an element as one that plain text leaves out: a figure, or a label that is ours and not the page's. */
export function markdownOnly(element: Node): Node {
  setAttribute(element, MARKDOWN_ONLY, "");
  return element;
}

export const isMarkdownOnly = (element: Node): boolean => attribute(element, MARKDOWN_ONLY) !== undefined;

const TEXT_ONLY = "text-only";

/** Marks an element as one that Markdown leaves out, because a line of ours says the same. */
export const textOnly = (element: Node): void => setAttribute(element, TEXT_ONLY, "");

export const isTextOnly = (element: Node): boolean => attribute(element, TEXT_ONLY) !== undefined;

export function append(parent: Node, child: Node): void {
  child.parent = parent;
  const children = parent.children as Node[];
  // A push reserves room for many more, which few elements would use.
  if (children.length === 0) parent.children = [child];
  else if (children.length === 1) parent.children = [children[0] as Node, child];
  else if (children.length === 2) parent.children = [children[0] as Node, children[1] as Node, child];
  else children.push(child);
}

export function setChildren(parent: Node, children: readonly Node[]): void {
  // A copy, since `map` and `flatMap` give yet another kind of array.
  const own: Node[] = NONE.slice();
  for (const child of children) {
    child.parent = parent;
    own.push(child);
  }
  parent.children = own;
}

export function createElement(tag: string, block: boolean, children: readonly Node[]): Node {
  const element = new Node(tag, "", block);
  setChildren(element, children);
  return element;
}

/** All text beneath a node, as written, with a space at each block boundary and line break. */
export function textOf(node: Node): string {
  if (node.tag === TEXT) return node.text;
  let text = "";
  for (const child of node.children) {
    const inner = textOf(child);
    text += child.block || child.tag === "br" ? ` ${inner} ` : inner;
  }
  return text;
}

/** The first descendant, in document order, that passes the test. */
export function find(node: Node, test: (node: Node) => boolean): Node | undefined {
  for (const child of node.children) {
    const found = test(child) ? child : find(child, test);
    if (found) return found;
  }
  return undefined;
}

/** The descendants that pass the test, without looking inside those that do. */
export function findAll(node: Node, test: (node: Node) => boolean, found: Node[] = []): Node[] {
  for (const child of node.children) {
    if (test(child)) found.push(child);
    else findAll(child, test, found);
  }
  return found;
}

/** The node itself or its nearest ancestor that passes the test. */
export function closest(node: Node | null, test: (node: Node) => boolean): Node | undefined {
  for (let at = node; at; at = at.parent) if (test(at)) return at;
  return undefined;
}

/** The first text node that is not blank. */
export function firstText(node: Node): Node | undefined {
  return find(node, (inner) => inner.tag === TEXT && trimmedLength(inner.text) > 0);
}

export function hasText(node: Node): boolean {
  if (node.tag === TEXT) return trimmedLength(node.text) > 0;
  for (const child of node.children) if (hasText(child)) return true;
  return false;
}

/** The number of characters beneath a node, not counting text nodes that are only white space. */
export function textLength(node: Node): number {
  if (node.tag === TEXT) return trimmedLength(node.text);
  let length = 0;
  for (const child of node.children) length += textLength(child);
  return length;
}

export const isHeading = ({ tag }: Node): boolean =>
  tag === "h1" || tag === "h2" || tag === "h3" || tag === "h4" || tag === "h5" || tag === "h6";

/** Takes nodes out of the tree, visiting each parent once however many of its children go. */
export function removeAll(nodes: Iterable<Node>): void {
  const removed = new Set(nodes);
  for (const parent of new Set([...removed].map((node) => node.parent))) {
    if (parent) parent.children = parent.children.filter((child) => !removed.has(child));
  }
}
