import type { Archive } from "../archive/archive.js";
import { damagedError, encryptedError } from "../archive/errors.js";
import { metadataIn } from "../archive/properties.js";
import {
  attributeOf,
  childOf,
  childrenOf,
  descendantsOf,
  elementLike,
  isElement,
  isTrue,
  parseXml,
  prune,
  textIn,
  walk,
  writeXml,
  type XmlElement,
  type XmlNode,
} from "../archive/xml.js";
import type { Inserts } from "./inserts.js";
import { TableEditor } from "./odf-tables.js";
import { CELLS_CUT, type Prepared } from "./prepared.js";
import { slideStart } from "./slides.js";
import { inheritedProperty } from "./styles.js";
import { asDrawn } from "./symbols.js";

const MANIFEST = "META-INF/manifest.xml";
const FORMATS = new Map<string, Prepared["format"]>([
  ["text", "odt"],
  ["spreadsheet", "ods"],
  ["presentation", "odp"],
]);
/** The family of styles that each element takes its own from. */
const FAMILIES = new Map(
  Object.entries({ span: "text", a: "text", p: "paragraph", h: "paragraph", table: "table", page: "drawing-page" }),
);
const SHAPE = /^(?:custom-shape|rect|ellipse|circle|polygon|path|line|connector|caption)$/;
const NAMESPACES = ["drawing", "presentation", "text"]
  .map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(" ");

export function isOdf(archive: Archive): boolean {
  if (!archive.has("mimetype")) return archive.has(MANIFEST) && archive.has("content.xml");
  return archive.read("mimetype").includes("opendocument");
}

/** Undefined for a drawing, a formula or a database. */
export function prepareOdf(archive: Archive, inserts: Inserts): Prepared | undefined {
  if (descendantsOf(archive.xmlIfSound(MANIFEST), "encryption-data").length > 0) throw encryptedError();
  const content = archive.xml("content.xml");
  const body = childOf(content, "body")?.children.find(isElement);
  if (!body) throw damagedError();
  const format = FORMATS.get(body.name);
  if (!format) return undefined;
  const sharedStyles = archive.has("styles.xml") ? archive.xml("styles.xml") : undefined;
  const styles = stylesOf(content, sharedStyles);

  // Slides are numbered before the hidden ones go.
  for (const [i, page] of childrenOf(body, "page").entries())
    page.children.unshift(textFrame(inserts.add(slideStart(i + 1)), "title"));
  prune(body, (element) => isUnseen(element) || styles.hides(element));
  if (format === "ods") for (const sheet of childrenOf(body, "table")) moveTextBoxesBelow(sheet);
  // Before any of our own words is put among the text.
  for (const span of descendantsOf(body, "span"))
    span.children = span.children.map((node) => (isElement(node) ? node : asDrawn(node, styles.fontOf(span))));
  const tables = new TableEditor();
  tables.editAll(body);
  walk(body, (element) => {
    if (element.children.some(isComment)) placeComments(element, inserts);
    if (format === "odt" && SHAPE.test(element.name)) boxText(element);
    if (element.name === "span") markScript(element, styles.positionOf(element), inserts);
    if (element.name === "p" && format === "odt" && styles.isTitle(element)) {
      element.name = "h";
      element.attributes[`${element.prefix}outline-level`] = "1";
    }
  });

  const entries: Prepared["entries"] = [["content.xml", writeXml(content)], ...formulasIn(body, archive)];
  if (sharedStyles) entries.push(["styles.xml", writeXml(sharedStyles)]);
  return {
    format,
    entries,
    metadata: metadataIn(childOf(archive.xmlIfSound("meta.xml"), "meta")),
    firstSheetName: format === "ods" ? attributeOf(childOf(body, "table"), "name") : undefined,
    warnings: tables.wasCut ? [{ ...CELLS_CUT }] : [],
  };
}

function stylesOf(content: XmlElement, shared: XmlElement | undefined) {
  const idOf = (family: string | undefined, name: string | undefined) => `${family} ${name}`;
  const lists = [childOf(shared, "styles"), childOf(content, "automatic-styles")];
  const styles = new Map(
    lists
      .flatMap((list) => childrenOf(list, "style"))
      .map((style) => [idOf(attributeOf(style, "family"), attributeOf(style, "name")), style]),
  );
  const property = (ownValue: (style: XmlElement) => string | undefined) => {
    const parentOf = (style: XmlElement) => idOf(attributeOf(style, "family"), attributeOf(style, "parent-style-name"));
    const ofStyle = inheritedProperty(styles, parentOf, ownValue);
    return (element: XmlElement): string | undefined => {
      const name = FAMILIES.has(element.name) ? attributeOf(element, "style-name") : undefined;
      return name && ofStyle(idOf(FAMILIES.get(element.name), name));
    };
  };
  const display = property(
    (style) =>
      attributeOf(childOf(style, "text-properties"), "display") ??
      attributeOf(childOf(style, "table-properties"), "display") ??
      attributeOf(childOf(style, "drawing-page-properties"), "visibility"),
  );
  const title = property((style) => (attributeOf(style, "name") === "Title" ? "Title" : undefined));
  const layers = descendantsOf(childOf(shared, "master-styles"), "layer");
  const hiddenLayers = new Set(layers.filter(isUnseen).map((layer) => attributeOf(layer, "name") ?? ""));
  return {
    hides: (element: XmlElement): boolean =>
      /^(?:none|false|hidden)$/.test(display(element) ?? "") ||
      (hiddenLayers.size > 0 && hiddenLayers.has(attributeOf(element, "layer") ?? "")),
    isTitle: (element: XmlElement): boolean => (title(element) ?? attributeOf(element, "style-name")) === "Title",
    fontOf: property((style) => attributeOf(childOf(style, "text-properties"), "font-name")),
    positionOf: property((style) => attributeOf(childOf(style, "text-properties"), "text-position")),
  };
}

function isUnseen(element: XmlElement): boolean {
  switch (element.name) {
    // Deleted text is kept here, apart from the place that it was deleted from.
    case "tracked-changes":
      return true;
    // A guide to pronunciation would run into the word that it stands above.
    case "ruby-text":
      return true;
    case "p":
    case "h":
      return descendantsOf(element, "hidden-paragraph").some(isUnseen);
    default:
      return (
        attributeOf(element, "display") === "none" ||
        isTrue(attributeOf(element, "is-hidden")) ||
        attributeOf(element, "class") === "page-number"
      );
  }
}

/** The library passes over the shapes that float above a sheet, so their paragraphs become rows at its end. */
function moveTextBoxesBelow(sheet: XmlElement): void {
  const isBox = ({ name }: XmlElement): boolean => name === "custom-shape" || name === "text-box";
  const paragraphs: XmlElement[] = [];
  walk(sheet, (element) => {
    if (!isBox(element)) return;
    for (const paragraph of descendantsOf(element, "p")) paragraphs.push(paragraph);
    element.children = [];
  });
  prune(sheet, isBox);
  for (const paragraph of paragraphs) {
    const row = elementLike(sheet, "table-row", [elementLike(sheet, "table-cell", [paragraph])]);
    sheet.children.push(elementLike(sheet, "table-row"), row);
  }
}

/** The library joins a shape's text to the word after it, but sets a text box apart. */
function boxText(shape: XmlElement): void {
  if (!childOf(shape, "p") && !childOf(shape, "list")) return;
  shape.name = "frame";
  shape.children = [elementLike(shape, "text-box", shape.children)];
}

const isComment = (node: XmlNode): node is XmlElement => isElement(node) && node.name === "annotation";

/** The library would run a comment, with its author and date, into the sentence around it. */
function placeComments(parent: XmlElement, inserts: Inserts): void {
  const wordFor = (comment: XmlElement): string =>
    inserts.addComment(textIn(childOf(comment, "creator")), descendantsOf(comment, "p").map(textIn));
  if (parent.name !== "table-cell" && parent.name !== "page") {
    parent.children = parent.children.map((node) => (isComment(node) ? wordFor(node) : node));
    return;
  }
  const words = parent.children.filter(isComment).map(wordFor).join("");
  parent.children = parent.children.filter((node) => !isComment(node));
  const paragraph = childrenOf(parent, "p").at(-1);
  if (paragraph) paragraph.children.push(words);
  else if (parent.name === "page") parent.children.push(textFrame(words, "outline"));
  else parent.children.push(childOf(textFrame(words, "outline"), "text-box", "p") as XmlElement);
}

/** A position is "super", "sub" or a percentage, and then a size. */
function markScript(span: XmlElement, position: string | undefined, inserts: Inserts): void {
  const rise = Number.parseFloat(position?.replace("super", "1").replace("sub", "-1") ?? "");
  if (rise && !span.children.some(isElement))
    span.children = [inserts.addScript(rise > 0 ? "sup" : "sub", inserts.plain(textIn(span)))];
}

function textFrame(word: string, role: "title" | "outline"): XmlElement {
  const box = `<drawing:text-box><text:p ${NAMESPACES}>${word}</text:p></drawing:text-box>`;
  return parseXml(
    `<drawing:frame ${NAMESPACES} presentation:class="${role}">${box}</drawing:frame>`,
    Number.POSITIVE_INFINITY,
  ).root;
}

/** Each formula is a small document in a folder of its own. */
function formulasIn(body: XmlElement, archive: Archive): Prepared["entries"] {
  const names = descendantsOf(body, "object").map((object) =>
    archive.locate(`${attributeOf(object, "href")}/content.xml`, ""),
  );
  return [...new Set(names)]
    .filter((name) => name !== "content.xml" && archive.has(name))
    .map((name) => [name, archive.read(name)]);
}
