import type { Block, Document, Inline, List, Style } from "@firecrawl/anydoc-wasm";
import { NOTE } from "../html/footnotes.js";
import { createElement, find, Node, setAttribute, setChildren } from "../html/tree.js";
import { blockNode, linkNode, noteReference, textNode } from "../tree-reading.js";
import type { Inserts } from "./inserts.js";
import { documentTable, sheetContent } from "./tables.js";

const STYLE_TAGS: [keyof Style, string][] = [
  ["code", "code"],
  ["strike", "s"],
  ["italic", "i"],
  ["bold", "b"],
];
const LIST_TYPES = { decimal: "1", lowerAlpha: "a", upperAlpha: "A", lowerRoman: "i", upperRoman: "I" };

/** Turns the library's model of a document into a page's tree. */
export class ModelConverter {
  readonly #inserts: Inserts;
  readonly #notes: Map<string, Block[]>;
  /** The label of each note cited so far. One that only hidden text cited is never among them. */
  readonly #labels = new Map<string, string>();

  constructor({ notes }: Document, inserts: Inserts) {
    this.#inserts = inserts;
    this.#notes = new Map(notes.map(({ id, blocks }) => [id, blocks]));
  }

  readonly blocks = (blocks: Block[]): Node[] => blocks.flatMap((block) => this.#block(block));

  sheets(blocks: Block[]): Node[] {
    return blocks.flatMap((block) => (block.table ? sheetContent(block.table, this.blocks) : this.#block(block)));
  }

  /** By label. Call it last. */
  citedNotes(): Map<string, Node> {
    const notes = new Map<string, Node>();
    // A note may cite another, which then joins this loop.
    for (const [id, label] of this.#labels) {
      const note = createElement("div", true, this.blocks(this.#notes.get(id) ?? []));
      setAttribute(note, NOTE, label);
      notes.set(label, note);
    }
    return notes;
  }

  #block({ kind, level = 1, anchor, content = [], list, table, blocks = [], text = "" }: Block): Node | Node[] {
    switch (kind) {
      case "heading": {
        const heading = createElement(`h${Math.min(6, Math.max(1, level))}`, true, this.#inlines(content));
        heading.id = this.#inserts.plain(anchor ?? "");
        return heading;
      }
      case "paragraph":
        return createElement("p", true, this.#inlines(content));
      case "list":
        return list ? this.#list(list) : [];
      case "table":
        return table ? documentTable(table, this.blocks) : [];
      case "blockQuote":
        return createElement("blockquote", true, this.blocks(blocks));
      case "codeBlock":
        return blockNode("pre", textNode(this.#inserts.plain(text)));
      case "math":
        return blockNode("math", textNode(this.#inserts.plain(text)));
      case "rule":
        return blockNode("hr");
    }
  }

  #list({ marker, start, items }: List): Node {
    // A number such as "2.1" is more than Markdown can count, so it is written out after a bullet.
    const isCounted = marker !== "bullet" && !items.some(({ markerLabel }) => markerLabel);
    const itemNodes = items.map(({ blocks, markerLabel }, i) => {
      const item = createElement("li", true, this.blocks(blocks));
      const label = isCounted || marker === "bullet" ? undefined : (markerLabel ?? `${start + i}.`);
      const opening = label && find(item, (node) => node.block);
      if (opening) setChildren(opening, [textNode(`${label} `), ...opening.children]);
      return item;
    });
    const node = createElement(isCounted ? "ol" : "ul", true, itemNodes);
    if (isCounted) node.attributes = ["type", LIST_TYPES[marker], ...(start === 1 ? [] : ["start", String(start)])];
    return node;
  }

  #inlines(inlines: Inline[]): Node[] {
    return inlines.flatMap((inline) => this.#inline(inline));
  }

  #inline({
    kind,
    text = "",
    style,
    content = [],
    target,
    alt = "",
    anchor = "",
    noteId = "",
    checked,
  }: Inline): Node | Node[] {
    switch (kind) {
      case "text":
        return STYLE_TAGS.reduce(
          (nodes, [name, tag]) => (style?.[name] ? [createElement(tag, false, nodes)] : nodes),
          this.#inserts.expand(text),
        );
      case "link":
        return !target || target.kind === "anchor"
          ? this.#inlines(content)
          : linkNode(target.value, this.#inlines(content));
      case "image":
        return Object.assign(new Node("img"), { attributes: ["alt", this.#inserts.plain(alt)] });
      case "anchor":
        return Object.assign(new Node("span"), { id: anchor });
      case "noteRef":
        if (!this.#labels.has(noteId)) this.#labels.set(noteId, String(this.#labels.size + 1));
        return noteReference(this.#labels.get(noteId) as string);
      case "lineBreak":
        return new Node("br");
      case "math":
        return createElement("math", false, [textNode(this.#inserts.plain(text))]);
      case "checkbox":
        return textNode(checked ? "☑" : "☐");
    }
  }
}
