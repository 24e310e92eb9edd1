import { MAX_DEPTH } from "./builder.js";
import { type ParsedHtml, STREAM_MARK } from "./parse.js";
import { attribute, findAll, type Node, removeAll, setChildren } from "./tree.js";

/** Puts content where a browser would show it: React's streamed parts, and shadow roots with their slots. */
export function assemble({ body, tags }: ParsedHtml): void {
  if (!tags.has("template")) return;
  const streamed = findAll(body, (node) => isStreamed(node) || isStreamedInTable(node));
  removeAll(streamed);
  const parts = new Map<string, Node>();
  for (const holder of streamed) {
    for (const part of isStreamed(holder) ? [holder] : findAll(holder, isPart))
      parts.set(part.id.replace("S:", ":"), part);
  }
  compose(body, parts, 0);
}

const isPart = (node: Node): boolean => node.id !== "" && /S:[\da-f]+$/.test(node.id);
const isStreamed = (node: Node): boolean => isPart(node) && attribute(node, "hidden") !== undefined;
const isStreamedInTable = (node: Node): boolean =>
  node.tag === "table" && attribute(node, "hidden") !== undefined && findAll(node, isPart).length > 0;

function compose(element: Node, parts: Map<string, Node>, depth: number): void {
  if (element.children.some((child) => child.tag === "template")) {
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
  for (const node of nodes) {
    if (openBoundaries > 0) {
      if (node.tag === STREAM_MARK) openBoundaries += node.text === "/$" ? -1 : 1;
      continue;
    }
    const key = node.tag === "template" ? node.id.replace(/[BP](:[\da-f]+)$/, "$1") : "";
    const part = depth < MAX_DEPTH ? parts.get(key) : undefined;
    if (!part) {
      filled.push(node);
      continue;
    }
    parts.delete(key);
    if (filled.at(-1)?.tag === STREAM_MARK && /B:[\da-f]+$/.test(node.id)) openBoundaries = 1;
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
