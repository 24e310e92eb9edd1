import { randomBytes } from "node:crypto";
import { NOTE } from "../html/footnotes.js";
import { createElement, markdownOnly, type Node, setAttribute, textOf } from "../html/tree.js";
import { blockNode, noteReference, textNode } from "../tree-reading.js";

/**
 * Carries through the Office library what its model has no place for: superscripts, comments, a cell's link, the start
 * of a slide. Each goes into the XML as a word that no file can guess, and takes that word's place afterwards.
 */
export class Inserts {
  /** As footnotes, by label. */
  readonly comments = new Map<string, Node>();
  readonly #nodes: Node[] = [];
  readonly #prefix = `x${randomBytes(8).toString("hex")}`;
  readonly #word = new RegExp(`${this.#prefix}(\\d+)x`);

  /** Gives the word that stands for the node. */
  add(node: Node): string {
    return `${this.#prefix}${this.#nodes.push(node) - 1}x`;
  }

  addScript(tag: "sup" | "sub", text: string): string {
    return this.add(createElement(tag, false, [textNode(text)]));
  }

  addComment(author: string | undefined, paragraphs: string[]): string {
    const text = this.plain(paragraphs.join(" ")).trim();
    if (text === "") return "";
    const label = `comment-${this.comments.size + 1}`;
    const byline =
      author?.trim() && !text.startsWith(author)
        ? [markdownOnly(createElement("span", false, [textNode(`${author}: `)]))]
        : [];
    const note = blockNode("div", ...byline, textNode(text));
    setAttribute(note, NOTE, label);
    this.comments.set(label, note);
    return this.add(markdownOnly(noteReference(label)));
  }

  expand(text: string): Node[] {
    if (!text.includes(this.#prefix)) return [textNode(text)];
    return text.split(this.#word).flatMap((piece, i) => {
      if (i % 2 === 1) return this.#nodes[Number(piece)] ?? [];
      return piece === "" ? [] : textNode(piece);
    });
  }

  /** For where only text can stand, as in a code block. */
  plain(text: string): string {
    return this.expand(text).map(textOf).join("");
  }
}
