// What Word shows and the library would pass over without a word, rewritten as ordinary rows and text.
import {
  attributeOf,
  childOf,
  childrenOf,
  elementLike,
  isElement,
  textIn,
  walk,
  type XmlElement,
  type XmlNode,
} from "../archive/xml.js";
import { asDrawn } from "./symbols.js";

export const valueAt = (parent: XmlElement | undefined, ...path: string[]): string | undefined =>
  attributeOf(childOf(parent, ...path), "val");

export const isOn = (flag: XmlElement | undefined): boolean =>
  flag !== undefined && !/^(?:0|false|off)$/.test(valueAt(flag) ?? "");

/** Lifts rows and cells out of content controls, and words from under their guides to pronunciation. */
export function unwrapAll(story: XmlElement): void {
  walk(story, (element) => {
    if (element.name === "tbl" || element.name === "tr") element.children = element.children.flatMap(withoutControl);
    else if (element.children.some(hasRuby)) element.children = element.children.flatMap(withoutRuby);
  });
}

function withoutControl(node: XmlNode): XmlNode[] {
  if (!isElement(node) || (node.name !== "sdt" && node.name !== "customXml")) return [node];
  return (childOf(node, "sdtContent") ?? node).children.flatMap(withoutControl);
}

const hasRuby = (node: XmlNode): node is XmlElement => isElement(node) && childOf(node, "ruby") !== undefined;

function withoutRuby(node: XmlNode): XmlNode[] {
  if (!hasRuby(node)) return [node];
  return node.children.flatMap((child) => {
    if (!isElement(child) || child.name === "rPr") return [];
    if (child.name === "ruby") return childOf(child, "rubyBase")?.children ?? [];
    return elementLike(node, "r", [...childrenOf(node, "rPr").slice(0, 1), child]);
  });
}

/** Some characters have elements of their own. Without them, 5-10 μg would read as 510 g. */
export function spellOut(run: XmlElement, font: string | undefined): void {
  const text = (words: string): XmlElement => elementLike(run, "t", [words], { "xml:space": "preserve" });
  run.children = run.children.flatMap((node) => {
    if (!isElement(node)) return node;
    switch (node.name) {
      case "t":
        return { ...node, children: [asDrawn(textIn(node), font)] };
      case "noBreakHyphen":
        return text("-");
      case "sym": {
        const code = Number.parseInt(attributeOf(node, "char") ?? "", 16) || 0xfffd;
        return text(asDrawn(String.fromCharCode(code), attributeOf(node, "font")));
      }
      default: {
        const answer = node.name === "fldChar" && answerIn(childOf(node, "ffData"));
        return answer ? [text(answer), node] : node;
      }
    }
  });
}

/** The state of a form's check box or list. */
function answerIn(field: XmlElement | undefined): string | undefined {
  const box = childOf(field, "checkBox");
  if (box) return isOn(childOf(box, "checked") ?? childOf(box, "default")) ? "☒" : "☐";
  const list = childOf(field, "ddList");
  return valueAt(childrenOf(list, "listEntry")[Number(valueAt(list, "result") ?? valueAt(list, "default") ?? 0)]);
}
