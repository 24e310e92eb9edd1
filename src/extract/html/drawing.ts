import { ClassHints } from "./hints.js";
import { oneLine } from "./invisible.js";
import { VOID } from "./names.js";
import type { Openable } from "./openable.js";
import { Stylesheet } from "./stylesheet.js";
import { decodeEntities, isLetter, Tokenizer } from "./tokenizer.js";
import { append, attribute, createElement, findAll, Node, setAttribute, TEXT } from "./tree.js";
import { Visibility } from "./visibility.js";

/** An attribute of our own: the markup of an SVG image that has text in it, from its start tag on. */
export const DRAWING_SOURCE = "#source";

const MAX_DEPTH = 64;
const MAX_ELEMENTS = 20_000;
const MAX_TEXT_LENGTH = 2000;
const NOT_DRAWN = new Set("defs symbol mask clippath pattern marker metadata title desc style script".split(" "));
const SHAPES = new Set("rect path circle ellipse polygon polyline line image use".split(" "));
const PRESENTATION = ["display", "visibility", "opacity", "font-size"];

/** Whether the page's own styles hide an element. */
export type IsHidden = (element: Node) => boolean;

export const hiddenBy =
  (hints: ClassHints, visibility: Visibility): IsHidden =>
  (element) =>
    visibility.concealment(element, hints.of(element.className)) !== undefined;

/** The words that an SVG image shows, label by label in the order of its source. */
export function drawnText(svg: Node, isHiddenByPage: IsHidden, openable: Openable): string {
  const source = attribute(svg, DRAWING_SOURCE);
  if (source === undefined) return "";
  const { root, styles, hasShapes } = parseDrawing(source);
  root.parent = svg.parent;
  const sheet = new Stylesheet(styles);
  const isHiddenByOwn = hiddenBy(new ClassHints(sheet), new Visibility(sheet, openable));
  const extents = [attribute(root, "viewbox"), attribute(root, "width"), attribute(root, "height")].join(" ");
  const reach = 2 * Math.max(400, ...(extents.match(/[\d.]+/g) ?? []).slice(0, 6).map((length) => Number(length) || 0));

  const isShown = (node: Node): boolean => {
    if (NOT_DRAWN.has(node.tag)) return false;
    const shifts = /^translate\(([^)]*)/.exec(attribute(node, "transform") ?? "")?.[1]?.split(/[\s,]+/) ?? [];
    const offsets = [attribute(node, "x"), attribute(node, "y"), ...shifts];
    if (offsets.some((offset) => Math.abs(Number.parseFloat(offset ?? "")) > reach)) return false;
    setAttribute(node, "style", styleOf(node, hasShapes));
    return !isHiddenByPage(node) && !isHiddenByOwn(node);
  };
  const wordsOf = (node: Node): string => {
    if (node.tag === TEXT) return node.text;
    if (!isShown(node)) return "";
    const words = node.children.map(wordsOf).join("");
    // A span that is not moved to a new line goes on with the word before it.
    const goesOn =
      node.tag === "tspan" && (attribute(node, "x") ?? attribute(node, "y") ?? attribute(node, "dy")) === undefined;
    return goesOn ? words : ` ${words} `;
  };
  const labels: string[] = [];
  let isAnyPlaced = false;
  const visit = (node: Node, isPlaced: boolean): void => {
    if (node.tag === "text" || node.tag === "foreignobject") {
      const label = oneLine(wordsOf(node));
      if (label !== "" && label !== labels.at(-1)) labels.push(label);
      isAnyPlaced ||= label !== "" && (isPlaced || places(node) || findAll(node, places).length > 0);
    } else if (node.children.length > 0 && isShown(node)) {
      // Of the alternatives in a switch, only the first is drawn.
      const drawn = node.children.filter((child) => child.tag !== TEXT);
      for (const child of node.tag === "switch" ? drawn.slice(0, 1) : drawn) visit(child, isPlaced || places(node));
    }
  };
  visit(root, false);
  // Text that nothing moves stands on the image's top edge, out of sight.
  return isAnyPlaced || hasShapes ? oneLine(labels.join(" · "), MAX_TEXT_LENGTH) : "";
}

const places = (node: Node): boolean =>
  node.tag === "foreignobject" || ["y", "dy", "transform"].some((name) => attribute(node, name) !== undefined);

/** SVG's presentation attributes and fill, as the CSS that would do the same to HTML. */
function styleOf(node: Node, hasShapes: boolean): string {
  const written = attribute(node, "style") ?? "";
  const property = (name: string): string | undefined =>
    new RegExp(`(?<![\\w-])${name}\\s*:\\s*([^;]*)`).exec(written)?.[1] ?? attribute(node, name);
  const declarations = PRESENTATION.flatMap((name) =>
    attribute(node, name) ? `${name}:${attribute(node, name)}` : [],
  );
  if (node.tag === "text" || node.tag === "tspan") {
    const fill = property("fill") ?? "";
    if (/^(?:none|transparent)/.test(fill) || Number(property("fill-opacity")) < 0.05)
      declarations.push("display:none");
    // Over a shape, any colour may be legible.
    else if (fill !== "" && !hasShapes) declarations.push(`color:${fill}`);
  }
  return [...declarations, written].join(";");
}

function parseDrawing(markup: string): { root: Node; styles: Node[]; hasShapes: boolean } {
  const tokenizer = new Tokenizer(markup);
  const { source } = tokenizer;
  const open = [new Node("")];
  const styles: Node[] = [];
  let hasShapes = false;
  for (let count = 0; count < MAX_ELEMENTS && tokenizer.position < source.length; ) {
    const parent = open.at(-1) as Node;
    const text = tokenizer.readUntil("<", tokenizer.position);
    if (/\S/.test(text) || text === " ") append(parent, new Node(TEXT, decodeEntities(text)));
    const at = tokenizer.position;
    if (source.has("!--", at)) tokenizer.skipComment(at + 3);
    else if (source.has("![CDATA[", at)) append(parent, new Node(TEXT, tokenizer.readUntil("]]>", at + 8)));
    else if (source.has("/", at)) {
      const { name } = tokenizer.readTagName(at + 1);
      tokenizer.readAttributes(null);
      const depth = open.findLastIndex((node) => node.tag === name);
      if (depth > 0) open.length = depth;
    } else if (isLetter(source.byteAt(at))) {
      const { name, flags } = tokenizer.readTagName(at);
      const isShape = SHAPES.has(name);
      const element = new Node(name);
      tokenizer.readAttributes(isShape ? null : element);
      hasShapes ||= isShape;
      if (isShape) continue;
      count++;
      if (name === "style") styles.push(element);
      append(parent, element);
      if (tokenizer.selfClosing || flags & VOID) continue;
      if (open.length === MAX_DEPTH) break;
      open.push(element);
    }
  }
  return { root: open[0]?.children[0] ?? createElement("svg", false, []), styles, hasShapes };
}
