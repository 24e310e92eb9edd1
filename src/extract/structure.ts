import { countWhile } from "../core/sorted.js";
import type { Reading } from "./document.js";
import { stripMarkup } from "./markdown/strip.js";

export type TextDocument = Pick<Reading, "content" | "syntax">;

interface Heading {
  level: number;
  title: string;
  start: number;
  /** Where the heading's own lines end. */
  end: number;
  parent: Heading | undefined;
}

/** A table or a fenced code block: its body cannot be read without the lines around it. */
export interface Frame {
  kind: "code" | "table";
  start: number;
  bodyStart: number;
  bodyEnd: number;
  end: number;
}

/** A line such as `[Page 3]`, in a PDF's text. */
interface PageMarker {
  number: number;
  start: number;
}

/** What cutting a document into parts needs. Typed arrays cross between threads at once, however long they are. */
export interface Layout {
  /** Where each block starts. A block runs up to the next, so the blocks add up to the whole. */
  blocks: Int32Array;
  /** Where each heading and page marker starts. */
  sections: Int32Array;
  /** The start, body start, body end and end of each frame. */
  frameEdges: Int32Array;
  /** For each frame, 1 if it is code and 0 if it is a table. */
  frameIsCode: Uint8Array;
}

/** Every list is in document order. */
export interface Structure extends TextDocument {
  layout: Layout;
  headings: Heading[];
  pages: PageMarker[];
}

type Scan = Omit<Structure, "layout"> & Record<"blocks" | "frameEdges" | "frameIsCode", number[]>;

/** Bounds time and memory on a file of nothing but headings or page markers. Any more are read as text. */
const MAX_HEADINGS = 200_000;
const MAX_TITLE_SOURCE_CHARS = 2000;
const BLANK = /^[ \t>]*$/;
const PAGE_MARKER = /^\[Page (\d+)\]$/;
const ATX_HEADING = /^ {0,3}(#{1,6})[ \t]+(?=\S)/;
const SETEXT_UNDERLINE = /^ {0,3}(?:=+|-{2,})[ \t]*$/;
export const LIST_ITEM = /^[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]/;
const OPENING_FENCE = /^([ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t][ \t>]*){0,8})(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING_FENCE = /^([ \t>]*)(`{3,}|~{3,})[ \t]*$/;
const DELIMITER_ROW = /^(?=.*\|)(?=.*-)[ \t>|:-]+$/;
const FRONT_MATTER = /^---\r?\n[\w-]+:[\s\S]{0,4000}?\n---\r?\n/;

const structures = new WeakMap<TextDocument, Structure>();

export function structureOf(doc: TextDocument): Structure {
  let structure = structures.get(doc);
  if (structure?.content !== doc.content) {
    structure = scan(doc);
    structures.set(doc, structure);
  }
  return structure;
}

/** The last of `items` that starts at or before `offset`. */
export function itemAt<Item extends { start: number }>(items: Item[], offset: number): Item | undefined {
  return items[countWhile(items, ({ start }) => start <= offset) - 1];
}

export function frameAt({ frameEdges, frameIsCode }: Layout, offset: number): Frame | undefined {
  const passed = countWhile(frameEdges, (edge) => edge <= offset);
  if (passed % 4 === 0) return undefined;
  const index = Math.floor(passed / 4);
  const [start = 0, bodyStart = 0, bodyEnd = 0, end = 0] = frameEdges.subarray(4 * index, 4 * index + 4);
  return { kind: frameIsCode[index] ? "code" : "table", start, bodyStart, bodyEnd, end };
}

/** The lines to put around a piece of a frame's body: a table's header rows, or a code block's fences. */
export function wrappingOf(content: string, frame: Frame): { opening: string; closing: string } {
  if (frame.kind === "table") return { opening: content.slice(frame.start, frame.bodyStart), closing: "" };
  const { text } = lineAt(content, frame.start);
  const [, prefix = "", fence = ""] = OPENING_FENCE.exec(text) ?? [];
  return { opening: `${indentOf(prefix)}${text.slice(prefix.length)}\n`, closing: indentOf(prefix) + fence };
}

const indentOf = (prefix: string): string => prefix.replace(/[^>\t]/g, " ");

function scan({ content, syntax }: TextDocument): Structure {
  const found: Scan = { content, syntax, blocks: [0], frameEdges: [], frameIsCode: [], headings: [], pages: [] };
  if (syntax === "markdown") scanMarkdown(found);
  else scanVerbatim(found);
  const { headings, pages } = found;
  const layout = {
    blocks: Int32Array.from(found.blocks),
    sections: Int32Array.from([...headings, ...pages], ({ start }) => start).sort(),
    frameEdges: Int32Array.from(found.frameEdges),
    frameIsCode: Uint8Array.from(found.frameIsCode),
  };
  return { content, syntax, layout, headings, pages };
}

interface Line {
  start: number;
  /** Past the line break. */
  end: number;
  /** Without the line break. */
  text: string;
}

function lineAt(content: string, start: number): Line {
  const lineFeed = content.indexOf("\n", start);
  if (lineFeed < 0) return { start, end: content.length, text: content.slice(start) };
  const textEnd = content[lineFeed - 1] === "\r" ? lineFeed - 1 : lineFeed;
  return { start, end: lineFeed + 1, text: content.slice(start, textEnd) };
}

function startBlock(structure: Scan, line: Line): void {
  if (line.start > 0) structure.blocks.push(line.start);
  const page = PAGE_MARKER.exec(line.text);
  // Only a document that opens with a marker is paged; elsewhere such a line is ordinary text.
  if (page && (line.start === 0 || structure.pages.length > 0) && structure.pages.length < MAX_HEADINGS) {
    structure.pages.push({ number: Number(page[1]), start: line.start });
  }
}

function scanVerbatim(structure: Scan): void {
  const { content } = structure;
  let inBlock = false;
  for (let line = lineAt(content, 0); line.start < content.length; line = lineAt(content, line.end)) {
    const blank = line.text.trim() === "";
    if (!blank && !inBlock) startBlock(structure, line);
    inBlock = !blank;
  }
}

function scanMarkdown(structure: Scan): void {
  const { content } = structure;
  let inBlock = false;
  let line = lineAt(content, FRONT_MATTER.exec(content)?.[0].length ?? 0);
  while (line.start < content.length) {
    const next = lineAt(content, line.end);
    if (BLANK.test(line.text)) {
      inBlock = false;
      line = next;
      continue;
    }
    const frame = codeFrom(content, line) ?? tableFrom(content, line, next);
    const heading: Heading | undefined = frame ? undefined : headingFrom(structure, line, inBlock ? undefined : next);
    if (frame) {
      structure.frameEdges.push(frame.start, frame.bodyStart, frame.bodyEnd, frame.end);
      structure.frameIsCode.push(Number(frame.kind === "code"));
    }
    if (heading) structure.headings.push(heading);
    const whole: Frame | Heading | undefined = frame ?? heading;
    if (whole || !inBlock || LIST_ITEM.test(line.text)) startBlock(structure, line);
    inBlock = !whole;
    line = whole ? lineAt(content, whole.end) : next;
  }
}

function codeFrom(content: string, first: Line): Frame | undefined {
  const [, prefix, fence] = OPENING_FENCE.exec(first.text) ?? [];
  if (prefix === undefined || fence === undefined) return undefined;
  const indent = indentOf(prefix);
  const quoted = indent.includes(">");
  let line = lineAt(content, first.end);
  for (; line.start < content.length; line = lineAt(content, line.end)) {
    const [, before = "", closing] = CLOSING_FENCE.exec(line.text) ?? [];
    if (closing?.startsWith(fence) && before.length < indent.length + 4 && before.includes(">") === quoted) break;
  }
  return { kind: "code", start: first.start, bodyStart: first.end, bodyEnd: line.start, end: line.end };
}

function tableFrom(content: string, header: Line, delimiter: Line): Frame | undefined {
  if (!header.text.includes("|") || !DELIMITER_ROW.test(delimiter.text)) return undefined;
  let row = lineAt(content, delimiter.end);
  while (row.text.includes("|") && !ATX_HEADING.test(row.text)) row = lineAt(content, row.end);
  return { kind: "table", start: header.start, bodyStart: delimiter.end, bodyEnd: row.start, end: row.start };
}

function headingFrom({ headings }: Scan, line: Line, underline: Line | undefined): Heading | undefined {
  if (headings.length >= MAX_HEADINGS) return undefined;
  const atx = ATX_HEADING.exec(line.text);
  const setext = !atx && underline && SETEXT_UNDERLINE.test(underline.text) && !LIST_ITEM.test(line.text);
  if (!atx && !setext) return undefined;
  const level = atx?.[1]?.length ?? (underline?.text.includes("=") ? 1 : 2);
  const source = line.text.slice(atx?.[0].length ?? 0, MAX_TITLE_SOURCE_CHARS).trim();
  const title = stripMarkup(source.replace(/ (?:#+|\{#[^\s{}]+\})$/, ""))
    .replace(/\s+/g, " ")
    .trim();
  let parent = headings.at(-1);
  while (parent && parent.level >= level) parent = parent.parent;
  return { level, title, start: line.start, end: setext ? underline.end : line.end, parent };
}
