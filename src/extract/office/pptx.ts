import { damagedError } from "../archive/errors.js";
import {
  childOf,
  childrenOf,
  descendantsOf,
  isElement,
  isTrue,
  parseXml,
  prune,
  textIn,
  type XmlElement,
} from "../archive/xml.js";
import type { Inserts } from "./inserts.js";
import { type Parts, paragraphsIn } from "./parts.js";
import type { Prepared } from "./prepared.js";
import { slideStart } from "./slides.js";
import { asDrawn } from "./symbols.js";

const NAMESPACES =
  'xmlns="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"';

export function preparePptx(parts: Parts, main: string, inserts: Inserts): Prepared {
  const list = childOf(parts.open(main), "sldIdLst");
  if (!list) return { ...parts.finish("pptx"), entries: [] };
  const seen = new Set<string>();
  list.children = childrenOf(list, "sldId").filter((entry, i) => {
    const name = parts.relationshipAt(entry, main)?.target;
    if (name === undefined) throw damagedError();
    if (seen.has(name) || /^(?:0|false)$/.test(parts.open(name).attributes.show ?? "")) return false;
    seen.add(name);
    prepareSlide(parts, name, i + 1, inserts);
    return true;
  });
  const prepared = parts.finish("pptx");
  return list.children.length > 0 ? prepared : { ...prepared, entries: [] };
}

function prepareSlide(parts: Parts, name: string, number: number, inserts: Inserts): void {
  for (const part of [name, ...parts.related(name, "notesSlide")]) {
    parts.relationshipsOf(part);
    prune(parts.open(part), isHiddenShape);
    for (const run of descendantsOf(parts.open(part), "r")) editRun(run, inserts);
  }
  parts.openGraphicsOf(name);
  // Bullets and the kinds of placeholders are inherited from these.
  for (const layout of parts.related(name, "slideLayout")) {
    for (const part of [layout, ...parts.related(layout, "slideMaster")]) parts.open(part);
  }
  const shapes = childOf(parts.open(name), "cSld", "spTree");
  if (!shapes) throw damagedError();
  const comments = parts
    .related(name, "comments")
    .flatMap((part) => childrenOf(parts.open(part), "cm"))
    .map((comment) => inserts.addComment(undefined, [textIn(childOf(comment, "text")), ...paragraphsIn(comment)]));
  shapes.children = [textShape(inserts.add(slideStart(number))), ...shapes.children, textShape(comments.join(""))];
}

/** Every kind of shape has its name and its `hidden` two levels down, in the first of its properties. */
export function isHiddenShape(element: XmlElement): boolean {
  const properties = element.children.find(isElement);
  return properties?.name.startsWith("nv") === true && isTrue(childOf(properties, "cNvPr")?.attributes.hidden);
}

/** Spells out the signs of symbol fonts, and marks raised and lowered text. */
function editRun(run: XmlElement, inserts: Inserts): void {
  const text = childOf(run, "t");
  if (!text) return;
  const fontOf = (use: string): string | undefined => childOf(run, "rPr", use)?.attributes.typeface;
  const drawn = asDrawn(asDrawn(textIn(text), fontOf("latin")), fontOf("sym"), { onlyMoved: true });
  const baseline = Number.parseFloat(childOf(run, "rPr")?.attributes.baseline ?? "");
  text.children = [baseline ? inserts.addScript(baseline > 0 ? "sup" : "sub", drawn) : drawn];
}

function textShape(word: string): XmlElement {
  const paragraph = `<a:p><a:pPr><a:buNone/></a:pPr><a:r><a:t>${word}</a:t></a:r></a:p>`;
  return parseXml(`<sp ${NAMESPACES}><txBody>${paragraph}</txBody></sp>`, Number.POSITIVE_INFINITY).root;
}
