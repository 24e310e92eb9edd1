import { isGutter } from "./code.js";
import { knownLanguageIn } from "./code-language.js";
import { attribute, find, isHeading, type Node, setAttribute, TEXT, textLength, textOf } from "./tree.js";

const BUTTON_WORDS = /copy(?: code| to clipboard)?|copied!?|select all|\bcode\b|[:!]/gi;
const MAX_SIBLINGS = 9;

/** Removes what a highlighter sets around code in its frame: a copy button, the language's name, line numbers. */
export function removeCodeFurniture(blocks: readonly Node[]): void {
  for (const pre of blocks) {
    let inner = pre;
    for (let n = 0; n < 3 && isFrame(inner.parent); n++) {
      const frame = inner.parent;
      frame.children = frame.children.filter((node) => node === inner || !isFurniture(node, pre));
      if (frame.children.some((node) => node !== inner && textLength(node) > 0)) break;
      inner = frame;
    }
  }
}

const isFrame = (node: Node | null): node is Node =>
  (node?.tag === "div" || node?.tag === "figure") && node.children.length <= MAX_SIBLINGS;

function isFurniture(node: Node, pre: Node): boolean {
  if (node.tag === TEXT || isHeading(node)) return false;
  if (isGutter(node)) return true;
  if (node.tag === "pre" || node.tag === "p" || textLength(node) > 40 || find(node, isContent)) return false;
  const text = textOf(node).trim().toLowerCase();
  const label = text.replace(BUTTON_WORDS, "").trim();
  if (label === "") return text !== "";
  const language = attribute(pre, "data-lang");
  if (label !== language && label !== knownLanguageIn(label)) return false;
  if (!language) setAttribute(pre, "data-lang", label);
  return true;
}

const isContent = (node: Node): boolean => node.tag === "pre" || isHeading(node);
