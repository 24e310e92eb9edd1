import { swollenError } from "../archive/errors.js";
import { MAX_TITLE_LENGTH } from "../archive/properties.js";
import { NOTE, NOTE_REFERENCE } from "../html/footnotes.js";
import { oneLine } from "../html/invisible.js";
import type { HtmlPage } from "../html/page.js";
import {
  attribute,
  closest,
  firstText,
  hasText,
  isHeading,
  markdownOnly,
  type Node,
  setAttribute,
  textOf,
} from "../html/tree.js";
import { blockNode, textNode } from "../tree-reading.js";

/** All chapters are in memory at once, so together they get the room of one very large page. */
const MAX_NODES = 4_000_000;

/** Joins chapters into one document. */
export class Book {
  readonly blocks: Node[] = [];
  readonly footnotes = new Map<string, Node>();
  /** A file's own `title` heads it only if it says something new. */
  readonly #usedTitles: Set<string>;
  #chapterCount = 0;
  #nodeCount = 0;

  constructor(title: string) {
    this.#usedTitles = new Set(["", title]);
  }

  add(
    { body, footnotes, resources, truncated }: HtmlPage,
    listedTitle: string | undefined,
    hasContents: boolean,
  ): void {
    const labels = new Map<string | undefined, string>();
    for (const [label, note] of footnotes) {
      // Each chapter counts its notes from 1.
      const unique = this.footnotes.has(label) ? `${label}-${this.footnotes.size + 1}` : label;
      labels.set(label, unique);
      this.footnotes.set(unique, note);
    }
    this.#adopt(body, labels);
    if (truncated || this.#nodeCount > MAX_NODES)
      throw swollenError(`has more than the limit of ${MAX_NODES} elements and texts`);
    if (!hasText(body)) return;
    this.#chapterCount++;
    const titleElement = resources.find(({ tag }) => tag === "title");
    const ownTitle = titleElement ? oneLine(textOf(titleElement), MAX_TITLE_LENGTH) : "";
    if (!closest(firstText(body) ?? null, isHeading)) {
      const title = listedTitle || (this.#usedTitles.has(ownTitle) || /\.x?html?$/.test(ownTitle) ? "" : ownTitle);
      // A file that the table of contents passes over carries on the chapter before it.
      if (title) this.blocks.push(blockNode("h1", textNode(title)));
      else if (!hasContents) this.blocks.push(markdownOnly(blockNode("h1", textNode(`Chapter ${this.#chapterCount}`))));
    }
    this.#usedTitles.add(ownTitle);
    this.blocks.push(body);
  }

  /** Gives notes their new labels, and makes links to the book's other files lead nowhere outside it. */
  #adopt(node: Node, labels: Map<string | undefined, string>): void {
    this.#nodeCount++;
    for (const name of labels.size > 0 ? [NOTE, NOTE_REFERENCE] : []) {
      const label = labels.get(attribute(node, name));
      if (label !== undefined) setAttribute(node, name, label);
    }
    const href = node.tag === "a" ? attribute(node, "href") : undefined;
    if (href !== undefined && !/^\s*[a-z]+:/i.test(href)) setAttribute(node, "href", "#");
    for (const child of node.children) this.#adopt(child, labels);
  }
}
