import { timeSlices } from "../core/abort.js";
import { countWhile } from "../core/sorted.js";
import { type Frame, frameAt, type Layout, wrappingOf } from "../extract/structure.js";
import { cutBefore, splitsSurrogatePair } from "./offsets.js";

export interface LaidOut {
  readonly content: string;
  readonly layout: Layout;
}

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
const paginations = new WeakMap<Layout, { maxChars: number; starts: number[] }>();

/**
 * The part that begins at `start` (or one unit earlier, if that is inside a surrogate pair). With its lead and tail
 * it has at most `maxChars` characters, but never less than one code point.
 */
export async function readPart(doc: LaidOut, start: number, maxChars: number, signal: AbortSignal): Promise<Part> {
  const { content } = doc;
  const size = Math.max(1, Math.floor(maxChars));
  let from = Math.min(Math.max(0, Math.floor(start)), content.length);
  if (splitsSurrogatePair(content, from)) from--;
  const end = partEnd(doc, from, size);
  const { before, after } = await partsAround(doc, from, end, size, timeSlices(signal));
  const [lead, tail] = [leadAt(doc, from, size), tailAt(doc, end, size)];
  return { text: content.slice(from, end), start: from, end, lead, tail, index: before + 1, count: before + 1 + after };
}

/** The text from `start` to `end`, or the first part of it, if it does not fit `maxChars` with its lead and tail. */
export function readUpTo(doc: LaidOut, start: number, end: number, maxChars: number): Omit<Part, "index" | "count"> {
  const size = Math.max(1, Math.floor(maxChars));
  const from = splitsSurrogatePair(doc.content, start) ? start - 1 : start;
  const lead = leadAt(doc, from, size);
  const fits = lead.length + end - from + tailAt(doc, end, size).length <= size;
  const to = fits ? end : partEnd(doc, from, size);
  return { text: doc.content.slice(from, to), start: from, end: to, lead, tail: tailAt(doc, to, size) };
}

/** The table or code block around `offset`, unless repeating its frame would crowd out the text. */
function repeatableFrameAt(
  doc: LaidOut,
  offset: number,
  maxChars: number,
): (Frame & ReturnType<typeof wrappingOf>) | undefined {
  const frame = frameAt(doc.layout, offset);
  if (!frame || offset === frame.start || frame.bodyStart - frame.start > maxChars) return undefined;
  const { opening, closing } = wrappingOf(doc.content, frame);
  return opening.length + closing.length + 1 <= maxChars / 2 ? { ...frame, opening, closing } : undefined;
}

function leadAt(doc: LaidOut, start: number, maxChars: number): string {
  const frame = repeatableFrameAt(doc, start, maxChars);
  return frame && start >= frame.bodyStart && start <= frame.bodyEnd ? frame.opening : "";
}

function tailAt(doc: LaidOut, end: number, maxChars: number): string {
  const frame = repeatableFrameAt(doc, end, maxChars);
  if (frame?.kind !== "code" || end < frame.bodyStart || end > frame.bodyEnd) return "";
  return doc.content[end - 1] === "\n" ? frame.closing : `\n${frame.closing}`;
}

function partEnd(doc: LaidOut, start: number, maxChars: number): number {
  const { content } = doc;
  const limit = start + maxChars - leadAt(doc, start, maxChars).length;
  if (limit >= content.length) return content.length;
  return blockBoundary(doc, start, limit, maxChars) ?? cutInsideBlock(doc, start, limit, maxChars);
}

function blockBoundary(doc: LaidOut, start: number, limit: number, maxChars: number): number | undefined {
  const { content } = doc;
  const { blocks, sections } = doc.layout;
  const sectionAt = (offset: number): number | undefined =>
    sections[countWhile(sections, (each) => each <= offset) - 1];
  const blockStart = (index: number): number => blocks[index] ?? content.length;
  const section = sectionAt(limit) ?? 0;
  const endsSection = section > start && section >= limit - maxChars * SECTION_SLACK;

  const last = countWhile(blocks, (offset) => offset <= (endsSection ? section : limit)) - 1;
  if (blockStart(last) <= start) return undefined;
  const mustBeSplitAnyway = blockStart(last + 1) - blockStart(last) > maxChars;
  if (mustBeSplitAnyway && blockStart(last) - start < maxChars / 2) return undefined;

  // A heading or page marker stays with what follows it.
  const isTitle = (offset: number): boolean => sectionAt(offset) === offset;
  let first = last;
  while (blockStart(first - 1) > start && last - first < 3 && isTitle(blockStart(first - 1))) first--;
  return blockStart(first);
}

function cutInsideBlock(doc: LaidOut, start: number, limit: number, maxChars: number): number {
  const frame = repeatableFrameAt(doc, limit, maxChars);
  if (!frame) return cutBefore(doc.content, start, limit);
  const roomForTail = frame.kind === "code" ? frame.closing.length + 1 : 0;
  const cut = cutBefore(doc.content, start, Math.max(start, Math.min(limit - roomForTail, frame.bodyEnd)));
  return cut <= frame.bodyStart && frame.start > start ? Math.min(cut, frame.start) : cut;
}

/** How many parts come before `start` and after `end`. Counting cuts them all, so it lets other calls in between. */
async function partsAround(
  doc: LaidOut,
  start: number,
  end: number,
  maxChars: number,
  pause: () => Promise<void>,
): Promise<{ before: number; after: number }> {
  const { length } = doc.content;
  if (length / maxChars > MAX_COUNTED_PARTS)
    return { before: Math.ceil(start / maxChars), after: Math.ceil((length - end) / maxChars) };
  const known = paginations.get(doc.layout);
  const starts = known?.maxChars === maxChars ? known.starts : [];
  if (starts.length === 0) {
    for (let at = 0; at < length; at = partEnd(doc, at, maxChars), await pause()) starts.push(at);
    paginations.set(doc.layout, { maxChars, starts });
  }
  const partsBefore = (offset: number): number => countWhile(starts, (each) => each < offset);
  // From any start, the cuts soon fall in with those from the top, and the rest are already counted.
  let [at, extra] = [end, 0];
  for (; at < length && starts[partsBefore(at)] !== at; at = partEnd(doc, at, maxChars), await pause()) extra++;
  return { before: partsBefore(start), after: extra + starts.length - partsBefore(at) };
}
