// Which elements are blocks of code.
import { isGutter, isLine } from "./code.js";
import { CODE, NAMED_FOR_CODE } from "./hints.js";
import { attribute, find, findAll, hasText, type Node, TEXT, textOf } from "./tree.js";

const MONOSPACE = /monospace|consolas|courier/i;

export function isCodeBlock(element: Node, hints: number, style: string): boolean {
  switch (element.tag) {
    case "pre":
    case "xmp":
    case "listing":
    case "plaintext":
      return true;
    case "code":
      return element.block || hasLines(element);
    case "textarea":
      return textOf(element).trim().includes("\n");
    case "div":
      if (isStackOfLines(element)) return true;
      if (hints & CODE) return !element.className.includes("whitespace-pre") || element.className.includes("mono");
      if (hints & NAMED_FOR_CODE && holdsBareLines(element)) return true;
      return MONOSPACE.test(style) && (/white-space\s*:\s*pre/.test(style) || isIndentedByHand(element));
    case "p":
      return hints & NAMED_FOR_CODE || MONOSPACE.test(style) ? isIndentedByHand(element) : false;
    default:
      return false;
  }
}

/** A box with a `pre` for each line. */
const isStackOfLines = ({ children }: Node): boolean =>
  children.length > 1 && children.every((node) => node.tag === "pre" && isLine(node));

/** Whether a `code` element outside any `pre` is laid out as a block of lines. */
function hasLines(code: Node): boolean {
  if (findAll(code, (node) => node.block || node.tag === "br" || isLine(node)).length > 1) return true;
  if (isIndentedByHand(code)) return true;
  const siblings = code.parent?.children ?? [];
  const standsAlone =
    siblings.length <= 3 &&
    siblings.every((node) => node === code || node.block || (node.tag === TEXT && node.text.trim() === ""));
  return (
    standsAlone &&
    (find(code, (node) => node.tag === "br" || node.tag === "pre") !== undefined ||
      (code.parent?.tag !== "p" && textOf(code).trim().includes("\n")))
  );
}

/** Outside a `pre`, code is laid out with `br` and no-break spaces. */
function isIndentedByHand(element: Node): boolean {
  const startsIndented = (node: Node | undefined): boolean => node !== undefined && /^\s?\u00a0\s/.test(textOf(node));
  return element.children.some((node, i) => node.tag === "br" && startsIndented(element.children[i + 1]));
}

/** Whether a box that is named for code holds the lines itself, rather than a `pre` or prose. */
function holdsBareLines(box: Node): boolean {
  if (find(box, (node) => /^(?:pre|p|h\d|table|ul|img|textarea)$/.test(node.tag))) return false;
  const isNumbered = (node: Node): boolean =>
    node.children.length > 1 && isGutter(node.children[0] as Node) && hasText(node.children[0] as Node);
  return (
    box.children.some((node) => node.tag === "br") ||
    box.children.filter((node) => isLine(node) || isNumbered(node)).length > 1
  );
}

/** A server's list of files is a `pre` with a link on each line, and the links are what it is read for. */
export function isListOfLinks(pre: Node): boolean {
  if (pre.className !== "" || !pre.children.every((node) => /^(?:#text|a|img|hr)$/.test(node.tag))) return false;
  const links = pre.children.filter((node) => node.tag === "a" && /^[^#]+$/.test(attribute(node, "href") ?? ""));
  if (links.length < 2) return false;
  const lines = textOf(pre).trim().split("\n");
  const names = new Set(links.map((link) => textOf(link).trim().split(" ")[0]));
  return lines.every((line) => names.has(line.trim().split(" ")[0]));
}
