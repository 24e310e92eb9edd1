import { unescape as unescapeQuery } from "node:querystring";
import { oneLine } from "./invisible.js";
import { mathmlToTex } from "./mathml.js";
import { attribute, createElement, find, Node, TEXT, textOf } from "./tree.js";

/**
 * Reduces a typeset formula, with all its copies for eyes and for screen readers, to a `math` element whose text is TeX.
 * Undefined if the element turns out not to be one.
 */
export function readFormula(element: Node): Node | undefined {
  const { tag, className } = element;
  if (tag === "script") return formula(textOf(element), /mode\s*=\s*display/.test(attribute(element, "type") ?? ""));
  if (tag === "img") return formula(texOfPicture(element), className.includes("display"));
  const isDisplay = /display|block/i.test(className) || /true|block/.test(attribute(element, "display") ?? "");
  const source = attribute(element, "data-latex") ?? attribute(element, "data-tex") ?? attribute(element, "data-math");
  if (source && tag !== "math") return formula(source, isDisplay || element.block);
  // A class such as "math" may also name a whole section.
  if (tag !== "math" && tag !== "mjx-container" && !/katex|mwe-math|MathJax|MJX/.test(className)) return undefined;
  const math = tag === "math" ? element : find(element, (node) => node.tag === "math");
  if (math) return formula(texOf(math), isDisplay || attribute(math, "display") === "block");
  const labelled = find(element, (node) => attribute(node, "data-latex") !== undefined || node.tag === "img");
  const label = labelled && (attribute(labelled, "data-latex") ?? attribute(labelled, "alt"));
  return formula(label ?? attribute(element, "aria-label") ?? "", isDisplay);
}

/** Whether an element without a telling class carries its own TeX: in an attribute, or in a picture's description or address. */
export function hasTexSource(element: Node): boolean {
  const { attributes } = element;
  if (element.tag === "img" && texInAddress(element) !== "") return true;
  for (let i = 0; i < attributes.length; i += 2) {
    const name = attributes[i];
    if (name === "data-latex" || name === "data-tex" || name === "data-math") return true;
    if (name === "alt" && /[\\^_]/.test(attributes[i + 1] as string))
      return /latex|\/math\/|equation/i.test(attribute(element, "src")?.slice(0, 200) ?? "");
  }
  return false;
}

function texOfPicture(image: Node): string {
  const alt = attribute(image, "alt") ?? "";
  return /[\\^_=]/.test(alt) ? alt : texInAddress(image) || alt;
}

/** The last part of the path of a service that draws the TeX in its query. */
const TEX_SERVICE =
  /[./](?:(?:la|mime|math)?tex(?:\.(?:php|cgi))?|math(?:\.(?:php|svg|png))?|equation|formula|chart|(?:svg|png|gif)\.image)\/?\?/i;
const TEX_PARAMETERS = ["latex", "tex", "math", "formula", "eq", "from"];
/** Commands that set up the picture and are no part of the formula. */
const PICTURE_OPTIONS = /\\(?:(?:dpi|bg|fn)\{\w*\}|(?:bg|fn)_[a-z]+|inline\b)/g;

function texInAddress(image: Node): string {
  const address = attribute(image, "data-src") ?? attribute(image, "src") ?? "";
  const start = address.indexOf("?");
  if (start < 0 || address.length > 4000 || !TEX_SERVICE.test(address.slice(Math.max(0, start - 16), start + 1)))
    return "";
  const query = address.slice(start + 1);
  const parameters = new URLSearchParams(query);
  if (address.endsWith("chart", start)) return parameters.get("cht") === "tx" ? (parameters.get("chl") ?? "") : "";
  const named = TEX_PARAMETERS.map((name) => parameters.get(name)).find(Boolean);
  // Several parameters, one with a plain name and value, or a version number, are no formula.
  const isBare = !/&\w+=|^\w{2,}=[\w.-]*$|^(?:[vw]=)?\d{3,}$/.test(query);
  const tex = named ?? (isBare ? unescapeQuery(query).replaceAll("&space;", " ").replaceAll("&plus;", "+") : "");
  return tex.replace(PICTURE_OPTIONS, "").trim();
}

/** MathJax 2 leaves its source in a script, after a preview and the typeset copy. */
export function isCopyOfScript(siblings: readonly Node[], index: number): boolean {
  const following = siblings
    .slice(index + 1, index + 5)
    .find((node) => node.tag !== TEXT && !/MathJax|MJX/.test(node.className));
  return /MathJax|MJX/.test(siblings[index]?.className ?? "") && following?.tag === "script";
}

function texOf(math: Node): string {
  const annotation = find(
    math,
    (node) =>
      node.tag === "annotation" &&
      /tex/i.test(attribute(node, "encoding") ?? "") &&
      !/^text\//.test(attribute(node, "encoding") ?? ""),
  );
  if (annotation) return textOf(annotation);
  const alternative = attribute(math, "alttext") ?? "";
  return /[\\^_=]/.test(alternative) ? alternative : mathmlToTex(math);
}

function formula(source: string, isDisplay: boolean): Node | undefined {
  // A TeX comment runs to the end of its line, and the formula is about to become one line.
  const tex = oneLine(source.replace(/(?<!\\)%.*\n/g, " "))
    .replace(/^\{\\(?:display|text)style (.*)\}$/, "$1")
    .replace(/^\$\$?(.*?)\$?\$$/, "$1")
    .trim();
  return tex === "" ? undefined : createElement("math", isDisplay, [new Node(TEXT, tex)]);
}
