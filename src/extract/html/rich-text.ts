// The forms in which content systems keep an article: a tree of typed nodes, or Markdown.
import { parseHtml } from "./parse.js";
import { createElement, interned, Node, setAttribute, TEXT } from "./tree.js";

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const MAX_DEPTH = 24;
const TYPE_KEYS = ["nodeType", "type", "_type", "__typename"];
const CHILD_KEYS = ["content", "children", "blocks", "items", "json", "root", "document", "data"];
const TAG_BY_TYPE: [type: RegExp, tag: string][] = [
  [/^(?:li|.*list.?item)$/, "li"],
  [/^(?:ol|(?:ordered|numbered).?list)$/, "ol"],
  [/^(?:ul|.*list)$/, "ul"],
  [/quote/, "blockquote"],
  [/^(?:pre|code.?block)$/, "pre"],
  [/^(?:table)$/, "table"],
  [/^(?:tr|table.?row)$/, "tr"],
  [/^(?:th|table.?header(?:.?cell)?)$/, "th"],
  [/^(?:td|table.?cell)$/, "td"],
  [/^(?:p|block|unstyled|.*paragraph.*)$/, "p"],
];

const text = (written: string): Node => new Node(TEXT, written);

/** Reads the trees of Contentful, Portable Text, ProseMirror, Slate, Lexical, Draft.js and Editor.js by what they share. */
export function richText(value: unknown): Node | undefined {
  const blocks = typeof value === "object" ? nodesOf(value, false, 0) : [];
  return blocks.length > 0 ? createElement("div", true, blocks) : undefined;
}

function nodesOf(value: unknown, isInBlock: boolean, depth: number): readonly Node[] {
  if (depth > MAX_DEPTH) return [];
  if (typeof value === "string") return isInBlock ? inlineOf(value) : [createElement("p", true, inlineOf(value))];
  if (Array.isArray(value)) return value.flatMap((item) => nodesOf(item, isInBlock, depth + 1));
  if (!isObject(value)) return [];
  const type =
    TYPE_KEYS.map((key) => value[key])
      .find((name) => typeof name === "string")
      ?.slice(0, 50)
      .toLowerCase() ?? "";
  const tag = tagOf(value, type);
  const own = [value.text, value.value, value.html, value.content].find((inner) => typeof inner === "string");
  // An object with no type is a record, such as a teaser, unless it is a run of text inside a block.
  if (own !== undefined && type === "" && !isInBlock) return [];
  const inner = own ?? CHILD_KEYS.map((key) => value[key]).find((child) => typeof child === "object" && child !== null);
  const isLink = /link$/.test(type);
  const children = nodesOf(inner, isInBlock || isLink || tag !== undefined, depth + 1);
  if (tag !== undefined)
    return [createElement(interned(tag), true, tag === "ul" || tag === "ol" ? children.map(asItem) : children)];
  const href = value.url ?? value.href ?? (isObject(value.data) ? value.data.uri : undefined);
  if (!isLink || typeof href !== "string") return children;
  const link = createElement("a", false, children);
  setAttribute(link, "href", href);
  return [link];
}

const asItem = (node: Node): Node => (node.tag === "li" ? node : createElement("li", true, [node]));

function tagOf(node: Json, type: string): string | undefined {
  const style = typeof node.style === "string" ? node.style : "";
  if (/^h[1-6]$/.test(style)) return style;
  if (/^head(?:ing|er)|^h[1-6]$/.test(type)) {
    const level = node.level ?? node.tag ?? (isObject(node.attrs) ? node.attrs.level : undefined);
    return `h${/[1-6]/.exec(typeof level === "object" ? type : `${type}${level}`)?.[0] ?? 2}`;
  }
  return node.listItem ? "li" : TAG_BY_TYPE.find(([pattern]) => pattern.test(type))?.[1];
}

const inlineOf = (written: string): readonly Node[] =>
  hasMarkup(written) ? parseHtml(written).body.children : [text(written)];

export const hasMarkup = (written: string): boolean =>
  /<\/(?:p|div|li|a|b|i|em|span|strong|h\d)>|<br\s*\/?>/i.test(written);

export const isMarkdown = (written: string): boolean => /^(?:#{1,6} \S|```)|\]\((?:https?:)?\//m.test(written);

/** Headings, lists, code and links. Whatever else Markdown has stays as it was typed. */
export function fromMarkdown(markdown: string): Node[] {
  return markdown.split(/^```.*$/m).flatMap((part, i) => {
    if (i % 2 === 1) return createElement("pre", true, [text(part)]);
    return part.split(/\n\s*\n|\n(?=#{1,6} )|(?<=^#{1,6} .{1,300})\n/m).map((block) => {
      const [, hashes, title = ""] = /^\s*(#{1,6}) (.*)/s.exec(block) ?? [];
      if (hashes) return createElement(interned(`h${hashes.length}`), true, phrasesOf(title));
      const [lead = "", ...items] = block.split(/^ {0,8}(?:[-*+]|\d{1,3}\.) /m);
      const list = items.map((item) => createElement("li", true, phrasesOf(item)));
      const listTag = /^ {0,8}\d{1,3}\. /m.test(block) ? "ol" : "ul";
      return createElement("div", true, [
        createElement("p", true, phrasesOf(lead)),
        createElement(listTag, true, list),
      ]);
    });
  });
}

function phrasesOf(markdown: string): Node[] {
  return markdown
    .split(/(!?\[[^[\]]{0,300}\]\([^()\s]{1,1000}\)|`[^`]{1,300}`|\*\*[^*]{1,300}\*\*)/)
    .map((piece, i) => {
      if (i % 2 === 0) return text(piece);
      if (piece[0] === "`") return createElement("code", false, [text(piece.slice(1, -1))]);
      if (piece[0] === "*") return createElement("b", false, [text(piece.slice(2, -2))]);
      const [label = "", address = ""] = piece.slice(piece.indexOf("[") + 1, -1).split("](");
      const element = piece[0] === "!" ? new Node("img") : createElement("a", false, [text(label)]);
      element.attributes = piece[0] === "!" ? ["src", address, "alt", label] : ["href", address];
      return element;
    });
}
