// For formats that are not HTML, but are turned into a page's tree so that one renderer writes and escapes them all.
import type { Reading, ReadOptions } from "./document.js";
import { NOTE_REFERENCE } from "./html/footnotes.js";
import { attribute, createElement, findAll, Node, setAttribute, TEXT, textOf } from "./html/tree.js";
import { LinkResolver } from "./html/urls.js";
import { render } from "./markdown/render.js";
import { findUrls } from "./urls.js";

const MAX_CONTENT_CHARS = 20_000_000;

export const textNode = (text: string): Node => new Node(TEXT, text);
export const blockNode = (tag: string, ...children: Node[]): Node => createElement(tag, true, children);

export function linkNode(href: string, children: Node[]): Node {
  const link = createElement("a", false, children);
  setAttribute(link, "href", href);
  return link;
}

export function noteReference(label: string): Node {
  const link = new Node("a");
  setAttribute(link, NOTE_REFERENCE, label);
  // Two bare links in a row would be set apart by a space.
  return createElement("span", false, [link]);
}

/** The body must hold the notes that it cites. Links to places in the document itself are left as text. */
export function readingOf(body: Node, options: ReadOptions, footnotes = new Map<string, Node>()): Reading {
  const { format = "markdown", url, skipLinks } = options;
  const resolver = new LinkResolver(url);
  const resolve = (href: string): string => (href.startsWith("#") ? "" : resolver.resolve(href));
  const links = skipLinks ? [] : resolver.webLinks(referencesIn(body), MAX_CONTENT_CHARS);
  const { content, anchors, truncated } = render(body, { format, resolve, footnotes, maxLength: MAX_CONTENT_CHARS });
  const message = `The text passes the limit of ${MAX_CONTENT_CHARS} characters, and its end is missing.`;
  return {
    title: "",
    content,
    warnings: truncated ? [{ code: "truncated", message }] : [],
    syntax: format === "markdown" ? "markdown" : "verbatim",
    anchors,
    links,
  };
}

/** The targets of links, and the addresses that are only spelled out. */
function referencesIn(body: Node): string[] {
  const targets = findAll(body, (node) => node.tag === "a").map((link) => attribute(link, "href") ?? "#");
  return [...targets.filter((href) => !href.startsWith("#")), ...findUrls(textOf(body)).map(({ url }) => url)];
}
