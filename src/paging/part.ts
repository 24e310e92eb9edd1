import { countWhile } from "../core/sorted.js";
import { type Frame, frameAt, itemAt, type Structure, structureOf, type TextDocument } from "../extract/structure.js";
import { cutBefore, splitsSurrogatePair } from "./offsets.js";

export interface Part {
  /** Exactly `content.slice(start, end)`. */
  text: string;
  start: number;
  end: number;
  /** To show before `text`: the header of a table, or the fence of a code block, that began in an earlier part. */
  lead: string;
  /** To show after `text`: the fence that closes a code block which goes on in the next part. */
  tail: string;
  /** Counts from 1. */
  index: number;
  count: number;
}

/** Past this many parts, cutting them all to count them costs more than an exact count is worth. */
const MAX_COUNTED_PARTS = 4000;
/** A part gives up this much of its room to end where a section does. */
const SECTION_SLACK = 0.1;

/** Where the parts start when a document is read from the top, for the size last asked for. */
const paginations = new WeakMap<Structure, { maxChars: number; starts: number[] }>();

/**
 * The part that begins at `start` (or one unit earlier, if that is inside a surrogate pair). With its lead and tail
 * it has at most `maxChars` characters, but never less than one code point.
 */
export function readPart(doc: TextDocument, start: number, maxChars: number): Part {
  const { content } = doc;
  const size = Math.max(1, Math.floor(maxChars));
  let from = Math.min(Math.max(0, Math.floor(start)), content.length);
  if (splitsSurrogatePair(content, from)) from--;
  if (from === 0 && content.length <= size) {
    return { text: content, start: 0, end: content.length, lead: "", tail: "", index: 1, count: 1 };
  }
  const structure = structureOf(doc);
  const end = partEnd(structure, from, size);
  const text = content.slice(from, end);
  const index = partsBefore(structure, from, size) + 1;
  return {
    text,
    start: from,
    end,
    lead: leadAt(structure, from, size),
    tail: tailAt(structure, end, size),
    index,
    count: index + partsFrom(structure, end, size),
  };
}

/** The table or code block around `offset`, unless repeating its frame would crowd out the text. */
function repeatableFrameAt(structure: Structure, offset: number, maxChars: number): Frame | undefined {
  const frame = frameAt(structure, offset);
  if (!frame || offset === frame.start) return undefined;
  return frame.opening.length + frame.closing.length + 1 <= maxChars / 2 ? frame : undefined;
}

function leadAt(structure: Structure, start: number, maxChars: number): string {
  const frame = repeatableFrameAt(structure, start, maxChars);
  return frame && start >= frame.bodyStart && start <= frame.bodyEnd ? frame.opening : "";
}

function tailAt(structure: Structure, end: number, maxChars: number): string {
  const frame = repeatableFrameAt(structure, end, maxChars);
  if (frame?.kind !== "code" || end < frame.bodyStart || end > frame.bodyEnd) return "";
  return structure.content[end - 1] === "\n" ? frame.closing : `\n${frame.closing}`;
}

function partEnd(structure: Structure, start: number, maxChars: number): number {
  const { content } = structure;
  const limit = start + maxChars - leadAt(structure, start, maxChars).length;
  if (limit >= content.length) return content.length;
  return blockBoundary(structure, start, limit, maxChars) ?? cutInsideBlock(structure, start, limit, maxChars);
}

function blockBoundary(structure: Structure, start: number, limit: number, maxChars: number): number | undefined {
  const { content, blocks, headings, pages } = structure;
  const blockStart = (index: number): number => blocks[index] ?? content.length;
  const section = Math.max(itemAt(headings, limit)?.start ?? 0, itemAt(pages, limit)?.start ?? 0);
  const endsSection = section > start && section >= limit - maxChars * SECTION_SLACK;

  const last = countWhile(blocks, (offset) => offset <= (endsSection ? section : limit)) - 1;
  if (blockStart(last) <= start) return undefined;
  const mustBeSplitAnyway = blockStart(last + 1) - blockStart(last) > maxChars;
  if (mustBeSplitAnyway && blockStart(last) - start < maxChars / 2) return undefined;

  // A heading or page marker stays with what follows it.
  const isTitle = (offset: number): boolean =>
    itemAt(headings, offset)?.start === offset || itemAt(pages, offset)?.start === offset;
  let first = last;
  while (blockStart(first - 1) > start && last - first < 3 && isTitle(blockStart(first - 1))) first--;
  return blockStart(first);
}

function cutInsideBlock(structure: Structure, start: number, limit: number, maxChars: number): number {
  const frame = repeatableFrameAt(structure, limit, maxChars);
  if (!frame) return cutBefore(structure.content, start, limit);
  const roomForTail = frame.kind === "code" ? frame.closing.length + 1 : 0;
  const cut = cutBefore(structure.content, start, Math.max(start, Math.min(limit - roomForTail, frame.bodyEnd)));
  return cut <= frame.bodyStart && frame.start > start ? Math.min(cut, frame.start) : cut;
}

function startsFromTop(structure: Structure, maxChars: number): number[] | undefined {
  if (structure.content.length / maxChars > MAX_COUNTED_PARTS) return undefined;
  let pagination = paginations.get(structure);
  if (pagination?.maxChars !== maxChars) {
    pagination = { maxChars, starts: [] };
    for (let start = 0; start < structure.content.length; start = partEnd(structure, start, maxChars)) {
      pagination.starts.push(start);
    }
    paginations.set(structure, pagination);
  }
  return pagination.starts;
}

function partsBefore(structure: Structure, start: number, maxChars: number): number {
  const starts = startsFromTop(structure, maxChars);
  if (!starts) return Math.ceil(start / maxChars);
  return countWhile(starts, (offset) => offset < start);
}

function partsFrom(structure: Structure, start: number, maxChars: number): number {
  const starts = startsFromTop(structure, maxChars);
  if (!starts) return Math.ceil((structure.content.length - start) / maxChars);
  let count = 0;
  for (let at = start; at < structure.content.length; at = partEnd(structure, at, maxChars)) {
    const before = partsBefore(structure, at, maxChars);
    if (starts[before] === at) return count + starts.length - before;
    count++;
  }
  return count;
}
