import { MAX_DEPTH } from "./builder.js";
import { type ParsedHtml, STREAM_MARK } from "./parse.js";
import { attribute, findAll, hasText, type Node, removeAll, setChildren, textLength, textOf } from "./tree.js";

/** Puts content where a browser would show it: React's streamed parts, and shadow roots with their slots. */
export function assemble({ body, hasTemplates }: ParsedHtml): void {
  if (!hasTemplates && !body.children.some(isStreamed)) return;
  const streamed = findAll(body, (node) => isStreamed(node) || isStreamedInTable(node));
  removeAll(streamed);
  const parts = new Map<string, Node>();
  for (const holder of streamed) {
    for (const part of isStreamed(holder) ? [holder] : findAll(holder, isPart))
      parts.set(part.id.replace("S:", ":"), part);
  }
  compose(body, parts, 0);
}

const isPlaceholder = (node: Node): boolean =>
  node.tag === "template" || (node.id !== "" && /B:[\da-f]+$/.test(node.id));
/** Where a minifier has taken the comments that mark a fallback's end, its words or its class give it away. */
const isFallback = (node: Node): boolean =>
  /skeleton|spinner|loading|fallback|animate-pulse/i.test(node.className) ||
  (textLength(node) < 80 && /^\s*(?:loading|please wait)\b/i.test(textOf(node)));
const isPart = (node: Node): boolean => node.id !== "" && /S:[\da-f]+$/.test(node.id);
const isStreamed = (node: Node): boolean => isPart(node) && attribute(node, "hidden") !== undefined;
const isStreamedInTable = (node: Node): boolean =>
  node.tag === "table" && attribute(node, "hidden") !== undefined && findAll(node, isPart).length > 0;

function compose(element: Node, parts: Map<string, Node>, depth: number): void {
  if (element.children.some(isPlaceholder)) {
    // Parts can nest in one another without end; the tree must not.
    if (depth < MAX_DEPTH) {
      const children: Node[] = [];
      fillBoundaries(element.children, parts, children, depth);
      setChildren(element, children);
      attachShadowRoot(element);
    }
  }
  for (const child of element.children) if (child.children.length > 0) compose(child, parts, depth + 1);
}

/** `<template id="B:1">` and the fallback after it, or `<template id="P:1">` alone, give way to the part "S:1". */
function fillBoundaries(nodes: readonly Node[], parts: Map<string, Node>, filled: Node[], depth: number): void {
  let openBoundaries = 0;
  let fallback: Node | undefined;
  for (const [i, node] of nodes.entries()) {
    if (node === fallback && isFallback(node)) continue;
    if (openBoundaries > 0) {
      if (node.tag === STREAM_MARK) openBoundaries += node.text === "/$" ? -1 : 1;
      continue;
    }
    const key = isPlaceholder(node) ? node.id.replace(/[BP](:[\da-f]+)$/, "$1") : "";
    const part = depth < MAX_DEPTH ? parts.get(key) : undefined;
    if (!part) {
      filled.push(node);
      continue;
    }
    parts.delete(key);
    if (filled.at(-1)?.tag === STREAM_MARK && /B:[\da-f]+$/.test(node.id)) openBoundaries = 1;
    else if (node.tag === "template" && node.id.includes("B:")) fallback = nodes.slice(i + 1, i + 3).find(hasText);
    fillBoundaries(part.children, parts, filled, depth + 1);
  }
}

function attachShadowRoot(host: Node): void {
  const shadow = host.children.find(
    (child) => child.tag === "template" && (attribute(child, "shadowrootmode") ?? attribute(child, "shadowroot")),
  );
  if (!shadow) return;
  const slotted = new Map<string, Node[]>();
  for (const child of host.children) {
    if (child === shadow) continue;
    const name = attribute(child, "slot") ?? "";
    const group = slotted.get(name);
    if (group) group.push(child);
    else slotted.set(name, [child]);
  }
  for (const slot of findAll(shadow, (node) => node.tag === "slot")) {
    const name = attribute(slot, "name") ?? "";
    const assigned = slotted.get(name);
    slotted.delete(name);
    if (assigned) setChildren(slot, assigned);
    // No longer a slot to an inner host, but it may itself be assigned to one of that host's.
    slot.tag = "span";
  }
  setChildren(host, shadow.children);
}
