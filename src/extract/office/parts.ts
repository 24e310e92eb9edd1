import { posix } from "node:path";
import type { Archive } from "../archive/archive.js";
import { damagedError } from "../archive/errors.js";
import { metadataIn } from "../archive/properties.js";
import { childrenOf, descendantsOf, textIn, writeXml, type XmlElement } from "../archive/xml.js";
import type { Metadata } from "../document.js";
import type { Prepared } from "./prepared.js";

interface Relationship {
  /** The last word of its type, which the strict and the transitional standard share. */
  type: string;
  /** A part's name, or else an address as written. */
  target: string;
}

const USUAL_MAIN_PARTS = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"];

/** The parts of a docx, xlsx or pptx file. Those that are opened go to the library, as edited, and no others do. */
export class Parts {
  readonly #archive: Archive;
  readonly #opened = new Map<string, XmlElement>();
  readonly #relationships = new Map<string, Map<string, Relationship>>();

  constructor(archive: Archive) {
    this.#archive = archive;
  }

  mainPart(): string | undefined {
    const named = this.related("", "officeDocument")[0] ?? USUAL_MAIN_PARTS.find((name) => this.#archive.has(name));
    if (named === undefined && [...this.relationshipsOf("").values()].some(({ type }) => type === "officeDocument")) {
      throw damagedError();
    }
    return named?.endsWith(".xml") ? named : undefined;
  }

  open(name: string): XmlElement {
    const root = this.#opened.get(name) ?? this.#archive.xml(name);
    this.#opened.set(name, root);
    return root;
  }

  /** Opens as much of a part as the limit on elements allows. */
  openStart(name: string): { root: XmlElement; isWhole: boolean } {
    const start = this.#archive.startOfXml(name);
    this.#opened.set(name, start.root);
    return start;
  }

  /** By their ids. */
  relationshipsOf(part: string): Map<string, Relationship> {
    let found = this.#relationships.get(part);
    if (found) return found;
    found = new Map();
    const name = posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
    for (const { attributes } of this.#archive.has(name) ? childrenOf(this.open(name), "Relationship") : []) {
      const { Id = "", Type = "", Target = "", TargetMode } = attributes;
      const target = TargetMode === "External" ? Target : this.#archive.locate(Target, part);
      found.set(Id, { type: posix.basename(Type), target });
    }
    this.#relationships.set(part, found);
    return found;
  }

  /** The relationship that an element of a part names in its `r:id`. */
  relationshipAt({ attributes }: XmlElement, part: string): Relationship | undefined {
    const key = Object.keys(attributes).find((name) => name.endsWith(":id"));
    return this.relationshipsOf(part).get(attributes[key ?? ""] ?? "");
  }

  /** The names of the parts of these types that a part refers to. */
  related(part: string, ...types: string[]): string[] {
    const targets = [...this.relationshipsOf(part).values()].flatMap(({ type, target }) =>
      types.includes(type) && this.#archive.has(target) ? target : [],
    );
    return [...new Set(targets)];
  }

  /** A part of which there is only one, such as the styles. Careless writers leave it beside the main part, unnamed. */
  companion(main: string, type: string): string | undefined {
    const usual = posix.join(posix.dirname(main), `${type}.xml`);
    return this.related(main, type)[0] ?? (this.#archive.has(usual) ? usual : undefined);
  }

  openCompanion(main: string, type: string): XmlElement | undefined {
    const name = this.companion(main, type);
    return name === undefined ? undefined : this.open(name);
  }

  /** The library reads the text of charts and diagrams. */
  openGraphicsOf(part: string): void {
    for (const name of this.related(part, "chart", "diagramData")) this.open(name);
  }

  finish(format: Prepared["format"]): Prepared {
    const entries: Prepared["entries"] = Array.from(this.#opened, ([name, root]) => [name, writeXml(root)]);
    return { format, entries, metadata: this.#metadata() };
  }

  #metadata(): Metadata {
    return metadataIn(this.#archive.xmlIfSound(this.related("", "core-properties")[0] ?? "docProps/core.xml"));
  }
}

/** The text of each paragraph of a comment or a text box. */
export function paragraphsIn(element: XmlElement | undefined): string[] {
  return descendantsOf(element, "p").map((paragraph) => descendantsOf(paragraph, "t").map(textIn).join(""));
}
