// Whether two elements that touch hold one word or two, where the style sheet that would tell is not in the page.
import { attribute, firstText, type Node } from "../html/tree.js";

const FIELD =
  /(?:^|[\s_-])(?:tag|chip|pill|label|(?:sub)?title|heading|desc(?:ription)?|summary|name|value|date|author|price|count|caption|category|meta)(?:\s|$)/i;

const isField = ({ tag, className }: Node): boolean =>
  tag === "time" || tag.includes("-") || (className !== "" && FIELD.test(className));

/** Elements that are named as the fields of a record, where a letter meets a word. `tail` is the end of the left one. */
export function areTwoFields(left: Node, right: Node, tail: string): boolean {
  if (!isField(left) && !isField(right)) return false;
  const seam = tail.slice(-2).padStart(2) + (firstText(right)?.text.slice(0, 2) ?? "");
  return /^(?:[\p{Ll}\p{Lu}]{2}[\p{Ll}\p{Lu}\d]|.\d[\p{Ll}\p{Lu}]{2})/u.test(seam);
}

/** A phrase or a label of its own, as opposed to a part of a word that is set off: `Git<b>Hub</b>`. */
export function isLeadIn(element: Node): boolean {
  if (element.block || !/^(?:b|strong|em|span|a)$/.test(element.tag)) return false;
  return /^\p{Lu}.*(?:\S \S|:$)/u.test(firstText(element)?.text.slice(0, 100) ?? "");
}

export const areTwoLinks = (left: Node, right: Node): boolean =>
  left.tag === "a" && right.tag === "a" && attribute(left, "href") !== attribute(right, "href");

/** An editor or a search cuts text anywhere, so two of its pieces that touch are one word. */
export function mayShareWord(left: Node, right: Node): boolean {
  if (left.tag === "mark" || right.tag === "mark" || left.tag === "wbr") return true;
  if (left.tag !== right.tag || left.className !== "" || right.className !== "") return false;
  if (left.tag === "span") return attribute(left, "style") !== undefined && attribute(right, "style") !== undefined;
  return /^(?:b|strong|i|em|u|font)$/.test(left.tag);
}
