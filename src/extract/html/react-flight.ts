// Next.js sends what the server rendered as numbered rows that refer to each other, cut up among many scripts.
import { ATTRIBUTES, BLOCK, TAGS } from "./names.js";
import { parseHtml } from "./parse.js";
import { isObject, type Json } from "./rich-text.js";
import { MAX_SCRIPT_LENGTH, parseJson } from "./script-state.js";
import { createElement, interned, Node, TEXT } from "./tree.js";

const CHUNK = /^\s*self\.__next_f\.push\(\[1,\s*(".*")\]\);?\s*$/s;
/** A row is JSON up to the end of its line, or a text whose length in bytes is given. */
const ROW_START = /^\s*([\da-f]*):(?:T([\da-f]+),)?/;
const REFERENCE = /^\$[L@]?([\da-f]+)$/;
const MAX_DEPTH = 200;
const NOT_SHOWN = /^(?:head|title|meta|link|script|style|svg|template)$/;

export interface Flight {
  /** The HTML elements that the rows describe. */
  elements: Node[];
  /** The data for the components that run in the browser. */
  props: Json[];
}

export function readFlight(scripts: readonly string[]): Flight {
  const chunks = scripts.map((script) => parseJson(CHUNK.exec(script)?.[1] ?? '""'));
  const rows = rowsOf(Buffer.from(chunks.join("").slice(0, MAX_SCRIPT_LENGTH)));
  const props: Json[] = [];

  /** Each row is taken once, so that a few rows cannot unfold into a huge tree. */
  const take = (id: string): unknown => {
    const row = rows.get(id);
    rows.delete(id);
    return row;
  };
  const resolved = (value: unknown, depth: number): unknown => {
    if (depth > MAX_DEPTH) return undefined;
    if (Array.isArray(value)) return value.map((item) => resolved(item, depth + 1));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolved(item, depth + 1)]));
    if (typeof value !== "string" || value[0] !== "$" || value === "$") return value;
    if (value[1] === "$") return value.slice(1);
    const row = take(REFERENCE.exec(value)?.[1] ?? "none");
    return typeof row === "string" ? row : resolved(row, depth + 1);
  };
  const nodesOf = (value: unknown, isChild: boolean): readonly Node[] => {
    if (typeof value === "string" || typeof value === "number") return isChild ? [new Node(TEXT, String(value))] : [];
    if (isObject(value))
      return Object.entries(value).flatMap(([key, item]) => (isFallback(key) ? [] : nodesOf(item, key === "children")));
    if (!Array.isArray(value)) return [];
    const [mark, type, , own] = value;
    if (mark !== "$" || !isObject(own)) return value.flatMap((item) => nodesOf(item, isChild));
    if (typeof type === "string" && /^[a-z][a-z\d]*$/.test(type))
      return NOT_SHOWN.test(type) ? [] : [elementOf(type, own, nodesOf(own.children, true))];
    const { children, ...data } = own;
    props.push(data);
    return nodesOf(children, true);
  };
  // A row may be sent before the one that refers to it, but is numbered after it.
  const ids = [...rows.keys()].sort((a, b) => Number.parseInt(a, 16) - Number.parseInt(b, 16));
  return { elements: ids.flatMap((id) => nodesOf(resolved(take(id), 0), false)), props };
}

/** What is shown only while a page loads, or when it fails. */
const isFallback = (key: string): boolean => /^(?:notFound|error|loading|fallback|forbidden|unauthorized)/.test(key);

function rowsOf(stream: Buffer): Map<string, unknown> {
  const rows = new Map<string, unknown>();
  for (let at = 0; at < stream.length; ) {
    const [head = "", id, length] = ROW_START.exec(stream.toString("latin1", at, at + 24)) ?? [];
    const start = at + head.length;
    at = length ? start + Number.parseInt(length, 16) : stream.indexOf(10, start) + 1 || stream.length;
    const text = stream.toString("utf8", start, Math.min(at, stream.length));
    if (id) rows.set(id, length ? text : /^[[{"]/.test(text) ? parseJson(text) : undefined);
  }
  return rows;
}

function elementOf(type: string, props: Json, children: readonly Node[]): Node {
  const html = isObject(props.dangerouslySetInnerHTML) ? props.dangerouslySetInnerHTML.__html : undefined;
  const tag = type === "html" || type === "body" ? "div" : interned(type);
  const isBlock = ((TAGS.get(tag)?.flags ?? 0) & BLOCK) !== 0;
  const element = createElement(tag, isBlock, typeof html === "string" ? parseHtml(html).body.children : children);
  element.className = typeof props.className === "string" ? props.className : "";
  element.id = typeof props.id === "string" ? props.id : "";
  const attributes: string[] = [];
  for (const [name, value] of Object.entries(props)) {
    if (name === "id" || !ATTRIBUTES.get(name) || value === false) continue;
    if (isObject(value)) attributes.push(name, cssOf(value));
    else if (typeof value !== "object" && value !== undefined)
      attributes.push(interned(name.toLowerCase()), String(value));
  }
  if (attributes.length > 0) element.attributes = attributes;
  return element;
}

const cssOf = (style: Json): string =>
  Object.entries(style)
    .filter(([, value]) => typeof value !== "object")
    .map(([name, value]) => `${name.replace(/[A-Z]/g, "-$&")}:${value}`)
    .join(";");
