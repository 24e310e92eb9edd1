import { damagedError, swollenError } from "../archive/errors.js";
import { childOf, childrenOf, descendantsOf, elementLike, prune, textIn, type XmlElement } from "../archive/xml.js";
import { linkNode, textNode } from "../tree-reading.js";
import type { Inserts } from "./inserts.js";
import { type Parts, paragraphsIn } from "./parts.js";
import { isHiddenShape } from "./pptx.js";
import { CELLS_CUT, MAX_CELL_CHARS, MAX_CELLS, type Prepared } from "./prepared.js";
import { closeUp, firstRows, type PlacedCell, referenceOf, seenCells, uncalculatedFormula } from "./xlsx-grid.js";
import { CellValues, richText } from "./xlsx-values.js";

const LINK_FORMULA = /^HYPERLINK\(\s*"([^"]+)"\s*[,)]/i;

export function prepareXlsx(parts: Parts, main: string, inserts: Inserts): Prepared {
  const list = childOf(parts.open(main), "sheets");
  if (!list) throw damagedError();
  const editor = new SheetEditor(parts, new CellValues(parts, main), inserts);
  const shown = childrenOf(list, "sheet").filter((entry) => {
    if (/hidden/i.test(entry.attributes.state ?? "") || editor.wasCut) return false;
    const relationship = parts.relationshipAt(entry, main);
    if (!relationship) throw damagedError();
    return relationship.type !== "chartsheet" && editor.edit(relationship.target);
  });
  list.children = shown;
  return {
    ...parts.finish("xlsx"),
    ...(shown.length === 0 && { entries: [] }),
    firstSheetName: shown[0]?.attributes.name,
    warnings: editor.wasCut ? [{ ...CELLS_CUT }] : [],
  };
}

/** Writes into the cells what the library would miss: dates as shown, links, notes and text boxes. */
class SheetEditor {
  wasCut = false;
  readonly #parts: Parts;
  readonly #values: CellValues;
  readonly #inserts: Inserts;
  #placesLeft = MAX_CELLS;
  #charsLeft = MAX_CELL_CHARS;

  constructor(parts: Parts, values: CellValues, inserts: Inserts) {
    this.#parts = parts;
    this.#values = values;
    this.#inserts = inserts;
  }

  /** Whether the sheet shows anything. */
  edit(name: string): boolean {
    const notes = this.#notesOf(name);
    const boxes = this.#textBoxesOf(name);
    const { root, isWhole } = this.#parts.openStart(name);
    const links = this.#linksOf(root, name);
    const cells = seenCells(root, notes.keys());
    const { kept, places } = firstRows(cells, this.#placesLeft);
    this.#placesLeft -= places;
    this.wasCut = !isWhole || kept.length < cells.length;
    for (const cell of kept) {
      const reference = links.size + notes.size > 0 ? referenceOf(cell) : "";
      this.#editCell(cell.element, links.get(reference), notes.get(reference));
    }
    const { row = 0, column = 1 } = kept.at(-1) ?? {};
    const below = boxes.map((text, i): PlacedCell => {
      const element = elementLike(root, "c");
      setText(element, text);
      return { row: row + 2 * (i + 1), column, element };
    });
    closeUp(root, kept.concat(below));
    return kept.length + below.length > 0;
  }

  #editCell(cell: XmlElement, listedLink: string | undefined, note: Note | undefined): void {
    this.#charsLeft -= this.#values.sharedLength(cell);
    if (this.#charsLeft < 0) throw swollenError(`repeats text past the limit of ${MAX_CELL_CHARS} characters`);
    const link = listedLink ?? LINK_FORMULA.exec(textIn(childOf(cell, "f")))?.[1];
    const formula = uncalculatedFormula(cell);
    if (link === undefined && !note && !formula && !this.#values.isBeyondLibrary(cell)) {
      prune(cell, ({ name }) => name === "f");
      return;
    }
    const shown = formula ?? this.#values.shown(cell);
    const text = link === undefined ? shown : this.#inserts.add(linkNode(link, [textNode(shown)]));
    setText(cell, text + (note ? this.#inserts.addComment(note.author, [note.text]) : ""));
  }

  /** By the reference of the cell, or of the first in a range. */
  #linksOf(sheet: XmlElement, name: string): Map<string | undefined, string | undefined> {
    return new Map(
      childrenOf(childOf(sheet, "hyperlinks"), "hyperlink").map((link) => {
        const { ref, location } = link.attributes;
        const target = this.#parts.relationshipAt(link, name)?.target;
        return [ref?.split(":")[0], target && location ? `${target}#${location}` : target];
      }),
    );
  }

  #notesOf(name: string): Map<string, Note> {
    const rootsOf = (type: string) => this.#parts.related(name, type).map((part) => this.#parts.open(part));
    const notes = new Map<string, Note>();
    for (const comment of rootsOf("threadedComment").flatMap((root) => childrenOf(root, "threadedComment"))) {
      const { ref = "" } = comment.attributes;
      notes.set(ref, { text: `${notes.get(ref)?.text ?? ""} ${textIn(childOf(comment, "text"))}` });
    }
    // A thread also has a note of the older kind, which only says that older programs cannot edit it.
    for (const root of rootsOf("comments")) {
      const authors = descendantsOf(root, "author").map(textIn);
      for (const comment of descendantsOf(root, "comment")) {
        const { ref = "", authorId } = comment.attributes;
        if (!notes.has(ref))
          notes.set(ref, { author: authors[Number(authorId)], text: richText(childOf(comment, "text")) });
      }
    }
    return notes;
  }

  #textBoxesOf(name: string): string[] {
    return this.#parts.related(name, "drawing").flatMap((part) => {
      const drawing = this.#parts.open(part);
      prune(drawing, (element) => isHiddenShape(element) || element.name === "Fallback");
      return descendantsOf(drawing, "txBody")
        .flatMap(paragraphsIn)
        .filter((text) => /\S/.test(text));
    });
  }
}

interface Note {
  author?: string | undefined;
  text: string;
}

function setText(cell: XmlElement, text: string): void {
  cell.attributes = { t: "str" };
  cell.children = [elementLike(cell, "v", [text])];
}
