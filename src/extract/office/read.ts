// The library reads the text. Around it, the file is first edited to what a reader sees, and the result is then
// written by the same renderer as a page.
import { Archive, pack } from "../archive/archive.js";
import { MAX_TITLE_LENGTH } from "../archive/properties.js";
import type { Reading, ReadOptions } from "../document.js";
import { oneLine } from "../html/invisible.js";
import { createElement, hasText, isHeading, isMarkdownOnly, type Node, textOf } from "../html/tree.js";
import { blockNode, readingOf, textNode } from "../tree-reading.js";
import { toDocument } from "./anydoc.js";
import { prepareDocx } from "./docx.js";
import { Inserts } from "./inserts.js";
import { ModelConverter } from "./model.js";
import { isOdf, prepareOdf } from "./odf.js";
import { Parts } from "./parts.js";
import { preparePptx } from "./pptx.js";
import type { Prepared } from "./prepared.js";
import { headSlides } from "./slides.js";

const NO_TEXT = "This document shows no text. It may hold only pictures. Look for another version.";

/** Undefined for a zip file that is no Office or OpenDocument file. */
export async function readOffice(bytes: Uint8Array, options: ReadOptions): Promise<Reading | undefined> {
  const inserts = new Inserts();
  const prepared = await prepare(new Archive(bytes), inserts);
  if (!prepared) return undefined;
  const { metadata, warnings = [] } = prepared;
  const { blocks, notes } = convert(prepared, inserts);
  const title = metadata.title || (prepared.firstSheetName === undefined ? openingTitle(blocks) : "");
  const footnotes = new Map([...notes, ...inserts.comments]);
  const body = createElement("div", true, [...blocks, ...footnotes.values()]);
  const reading = readingOf(body, options, footnotes);
  if (!/\S/.test(reading.content)) warnings.push({ code: "no_text", message: NO_TEXT });
  return { ...reading, ...metadata, title, warnings: [...warnings, ...reading.warnings] };
}

async function prepare(archive: Archive, inserts: Inserts): Promise<Prepared | undefined> {
  if (isOdf(archive)) return prepareOdf(archive, inserts);
  const parts = new Parts(archive);
  const main = parts.mainPart();
  if (main === undefined) return undefined;
  switch (parts.open(main).name) {
    case "document":
      return prepareDocx(parts, main, inserts);
    case "presentation":
      return preparePptx(parts, main, inserts);
    case "workbook":
      return (await import("./xlsx.js")).prepareXlsx(parts, main, inserts);
    default:
      return undefined;
  }
}

function convert(
  { format, entries, firstSheetName }: Prepared,
  inserts: Inserts,
): { blocks: Node[]; notes: Map<string, Node> } {
  if (entries.length === 0) return { blocks: [], notes: new Map() };
  const document = toDocument(pack(entries), format);
  const converter = new ModelConverter(document, inserts);
  let blocks = firstSheetName === undefined ? converter.blocks(document.blocks) : converter.sheets(document.blocks);
  if (format === "pptx" || format === "odp") blocks = headSlides(blocks);
  if (firstSheetName !== undefined && blocks[0] && !isHeading(blocks[0]))
    blocks.unshift(blockNode("h2", textNode(firstSheetName)));
  return { blocks, notes: converter.citedNotes() };
}

function openingTitle(blocks: Node[]): string {
  const first = blocks.find(hasText);
  const words = first && isHeading(first) ? first.children.filter((node) => !isMarkdownOnly(node)) : [];
  return oneLine(words.map((node) => (node.tag === "br" ? " " : textOf(node))).join(""), MAX_TITLE_LENGTH);
}
