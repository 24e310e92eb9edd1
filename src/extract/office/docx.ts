import {
  attributeOf,
  childOf,
  childrenOf,
  descendantsOf,
  elementLike,
  isElement,
  isTrue,
  prune,
  textIn,
  walk,
  type XmlElement,
} from "../archive/xml.js";
import { isOn, spellOut, unwrapAll, valueAt } from "./docx-text.js";
import type { Inserts } from "./inserts.js";
import { type Parts, paragraphsIn } from "./parts.js";
import type { Prepared } from "./prepared.js";
import { inheritedProperty } from "./styles.js";

/** The styles of the table and the paragraph that a run stands in. */
interface Setting {
  table?: string | undefined;
  paragraph?: string | undefined;
}

type RunProperty = (run: XmlElement, setting: Setting) => XmlElement | undefined;

/** A hidden run keeps these, or the field that it opens or closes would swallow the text after it. */
const FIELD_MARKS = new Set(["fldChar", "instrText"]);

const EMBEDDED_FILE = "Part of this document is a file embedded in it, such as HTML, and was not read.";

export function prepareDocx(parts: Parts, main: string, inserts: Inserts): Prepared {
  const editRuns = runEditor(parts.openCompanion(main, "styles"), inserts);
  parts.openCompanion(main, "numbering");
  const stories = [main, ...["footnotes", "endnotes", "comments"].flatMap((type) => parts.companion(main, type) ?? [])];
  for (const name of new Set(stories)) {
    unwrapAll(parts.open(name));
    prune(parts.open(name), isUnseen);
    editRuns(parts.open(name), {});
    parts.openGraphicsOf(name);
  }
  placeComments(parts.open(main), parts.openCompanion(main, "comments"), inserts);
  const embedsFiles = descendantsOf(parts.open(main), "altChunk").length > 0;
  return { ...parts.finish("docx"), warnings: embedsFiles ? [{ code: "truncated", message: EMBEDDED_FILE }] : [] };
}

function isUnseen(element: XmlElement): boolean {
  switch (element.name) {
    case "del":
    case "moveFrom":
      return true;
    case "tr":
      return childOf(element, "trPr", "del") !== undefined || isOn(childOf(element, "trPr", "hidden"));
    case "tc":
      return childOf(element, "tcPr", "cellDel") !== undefined;
    case "anchor":
    case "inline":
      return isTrue(childOf(element, "docPr")?.attributes.hidden);
    default:
      // The older kind of shape has a style like CSS.
      return /visibility:\s*hidden/.test(element.attributes.style ?? "");
  }
}

/** Empties hidden runs, and marks raised and lowered ones, which the library would fuse with their base: 106 for 10⁶. */
function runEditor(styles: XmlElement | undefined, inserts: Inserts) {
  const vanish = runProperty(styles, "vanish");
  const alignment = runProperty(styles, "vertAlign");
  const fonts = runProperty(styles, "rFonts");
  const editRun = (run: XmlElement, setting: Setting): void => {
    if (isOn(vanish(run, setting))) {
      run.children = run.children.filter((node) => isElement(node) && FIELD_MARKS.has(node.name));
      return;
    }
    spellOut(run, attributeOf(fonts(run, setting), "ascii"));
    const position = valueAt(alignment(run, setting));
    if (position !== "superscript" && position !== "subscript") return;
    for (const text of childrenOf(run, "t")) {
      text.children = [inserts.addScript(position === "subscript" ? "sub" : "sup", textIn(text))];
    }
  };
  return function editRuns(element: XmlElement, outer: Setting, inFormula = false): void {
    let setting = outer;
    if (element.name === "tbl") setting = { table: valueAt(element, "tblPr", "tblStyle") };
    else if (element.name === "p") setting = { ...outer, paragraph: valueAt(element, "pPr", "pStyle") };
    else if (element.name === "r" && !inFormula) editRun(element, setting);
    else if (element.name === "r" && childrenOf(element, "rPr").some((own) => isOn(childOf(own, "vanish"))))
      element.children = [];
    for (const node of element.children)
      if (isElement(node)) editRuns(node, setting, inFormula || element.name === "oMath");
  };
}

/** Finds a property where Word does: on the run, in its style, its paragraph's, its table's, then in the defaults. */
function runProperty(root: XmlElement | undefined, name: string): RunProperty {
  const styles = childrenOf(root, "style");
  const ofStyle = inheritedProperty(
    new Map(styles.map((style) => [attributeOf(style, "styleId") ?? "", style])),
    (style) => valueAt(style, "basedOn"),
    (style) => childOf(style, "rPr", name),
  );
  const normal = styles.find(
    (style) => attributeOf(style, "type") === "paragraph" && isTrue(attributeOf(style, "default")),
  );
  const byDefault = childOf(root, "docDefaults", "rPrDefault", "rPr", name);
  return (run, { table, paragraph = attributeOf(normal, "styleId") }) =>
    childOf(run, "rPr", name) ??
    ofStyle(valueAt(run, "rPr", "rStyle")) ??
    ofStyle(paragraph) ??
    ofStyle(table) ??
    byDefault;
}

function placeComments(document: XmlElement, comments: XmlElement | undefined, inserts: Inserts): void {
  const unplaced = new Map(childrenOf(comments, "comment").map((comment) => [attributeOf(comment, "id"), comment]));
  if (unplaced.size === 0) return;
  walk(document, (element) => {
    if (element.name !== "commentReference") return;
    const id = attributeOf(element, "id");
    const comment = unplaced.get(id);
    unplaced.delete(id);
    const word = inserts.addComment(attributeOf(comment, "author"), paragraphsIn(comment));
    Object.assign(element, elementLike(element, "t", [word]));
  });
}
