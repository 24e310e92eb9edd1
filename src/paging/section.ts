// Where the thing that a fragment names ends. The content keeps only where each id starts, so the end is read from it.
import { countWhile } from "../core/sorted.js";
import { stripMarkup } from "../extract/markdown/strip.js";
import { frameAt, itemAt, type Structure } from "../extract/structure.js";
import { itemOf, listAt } from "./lists.js";

/** An id, where it starts, and the page's other ids, the outer before the inner where they start together. */
export interface Place {
  name: string;
  start: number;
  anchors: Map<string, number>;
}

/** Ids that pages give to the element around all their content or all their posts. */
const LANDMARK =
  /^(?:(?:page|site|main|article|entry|post|body)[-_]?)?(?:top|main|content|body|article|primary|readme|comments|answers|replies|posts)$/i;
const POST = /(?:post|comment|answer|reply|message|msg)[-_]?\d|^[pc]\d{4}/i;
const LONG_NUMBER = /\d{4}/;
const FOOTNOTE = /^\[\^[^\]\s]+\]: /;
/** A line all in bold, as a definition term is written, perhaps with a permalink after it. */
const TERM = /^[ >]*\[?\*\*.*\*\*(?:\]\(\S*\))?(?: ?\[?[¶§#]\S*)?:?\s*$/;
const OPENS_IN_BOLD = /^[ >]*\[?\*\*/;
/** A bold line that labels part of a definition, and is not the next term. */
const LABEL = /:\**\s*$|^[ >]*\*\*(?:note|warning|caution|tip|examples?|parameters|returns|raises|see also)\*\*/i;
const MAX_OPENING_CHARS = 1000;
const MAX_ID_CHARS = 200;

export function placeEnd(structure: Structure, place: Place): number {
  const { content, headings } = structure;
  const { name, start } = place;
  if (itemAt(headings, start)?.start === start)
    return (POST.test(name) ? postEnd(structure, place) : undefined) ?? sectionEnd(structure, start);
  // A manual may define a term called "body" or "content".
  const isOnlyTerm = TERM.test(lineFrom(content, start)) && start > 0 && namesAt(place, start).length === 1;
  if (LANDMARK.test(name) && !isOnlyTerm && !isLaterMember(structure, start)) return content.length;
  return (
    footnoteEnd(structure, start) ??
    rowEnd(structure, place) ??
    itemEnd(structure, place) ??
    (POST.test(name) || LONG_NUMBER.test(name) ? postEnd(structure, place) : undefined) ??
    definitionEnd(structure, place) ??
    (start === 0 ? content.length : sectionEnd(structure, start))
  );
}

/** A row or an item after the first cannot be where an element around the content starts. */
function isLaterMember(structure: Structure, start: number): boolean {
  return ((frameAt(structure.layout, start) ?? listAt(structure, start))?.start ?? start) < start;
}

function namesAt({ anchors }: Place, offset: number): string[] {
  return [...anchors.keys()].filter((name) => anchors.get(name) === offset);
}

/** From a heading: up to the next of the same or a higher level. From within a section: up to the next heading. */
export function sectionEnd(structure: Structure, start: number): number {
  const { content, headings } = structure;
  let index = countWhile(headings, (heading) => heading.start < start);
  let opening = headings[index];
  if (!opening) return content.length;
  if (hasText(content, start, opening.start)) return opening.start;
  // Headings with nothing between them are names for one thing, and share what follows.
  for (let next = headings[++index]; next; next = headings[++index]) {
    if (next.level > opening.level) continue;
    if (next.level < opening.level || hasText(content, opening.end, next.start)) return next.start;
    opening = next;
  }
  return content.length;
}

function hasText(content: string, start: number, end: number): boolean {
  return end - start > MAX_OPENING_CHARS || stripMarkup(content.slice(start, end)).trim() !== "";
}

/** The blocks after the one that holds `offset`, with the first line of each. */
function* blocksAfter({ content, layout }: Structure, offset: number): Iterable<{ start: number; line: string }> {
  for (const start of layout.blocks.subarray(countWhile(layout.blocks, (block) => block <= offset)))
    yield { start, line: lineFrom(content, start) };
}

function lineFrom(content: string, start: number): string {
  return content.slice(start, start + MAX_OPENING_CHARS).split("\n", 1)[0] ?? "";
}

function footnoteEnd(structure: Structure, start: number): number | undefined {
  if (!FOOTNOTE.test(lineFrom(structure.content, start))) return undefined;
  for (const block of blocksAfter(structure, start)) if (!/^\s/.test(block.line)) return block.start;
  return structure.content.length;
}

/** An id at the top of a table is the table's. */
function rowEnd({ content, layout }: Structure, { start }: Place): number | undefined {
  const frame = frameAt(layout, start);
  if (frame?.kind !== "table") return undefined;
  return start < frame.bodyStart ? frame.end : content.indexOf("\n", start) + 1 || frame.end;
}

function itemEnd(structure: Structure, place: Place): number | undefined {
  const list = listAt(structure, place.start);
  const item = list && itemOf(list, place.start);
  if (!list || !item) return undefined;
  return place.start === list.start && isAround(place, item.end) ? list.end : item.end;
}

/** Whether an id at the first of a series is that of the whole series: the next member has none as far out. */
function isAround(place: Place, nextStart: number): boolean {
  const here = namesAt(place, place.start);
  return here.length - here.indexOf(place.name) > namesAt(place, nextStart).length;
}

/** The posts of a thread have ids that differ only in their numbers. A post may have headings of its own. */
function postEnd({ content }: Structure, { name, start, anchors }: Place): number | undefined {
  const shapeOf = (id: string): string => id.replace(/\d+/g, "0");
  const shape = shapeOf(name);
  let end: number | undefined;
  for (const [other, offset] of anchors) {
    if (offset !== start && shapeOf(other) === shape)
      end = Math.min(end ?? content.length, offset > start ? offset : content.length);
  }
  return end;
}

/**
 * Up to the next term. Markdown does not nest definitions, so these terms are taken to be inside this one: those with
 * no id where others have one, members (`os.DirEntry.name` in `os.DirEntry`), and those that a colon introduces.
 */
function definitionEnd(structure: Structure, place: Place): number | undefined {
  const { content, headings } = structure;
  const { name, start, anchors } = place;
  const opener = [TERM, OPENS_IN_BOLD].find((pattern) => pattern.test(lineFrom(content, start)));
  if (!opener) return undefined;
  const [from, to] = [itemAt(headings, start)?.start ?? 0, sectionEnd(structure, start)];
  const termIds = new Map<number, string>();
  for (const [id, offset] of anchors) {
    const isOther = offset >= from && offset < to && offset !== start;
    if (isOther && opener.test(lineFrom(content, offset))) termIds.set(offset, id);
  }

  // Terms with nothing between them share a definition.
  const synonyms = new Set([name]);
  let hasDefinition = opener !== TERM;
  let introduced = "";
  for (const block of blocksAfter(structure, start)) {
    if (block.start >= to) break;
    const id = termIds.get(block.start) ?? "";
    const isTerm = termIds.size > 0 ? id !== "" : opener.test(block.line) && !LABEL.test(block.line);
    hasDefinition ||= !TERM.test(block.line);
    if (!isTerm) continue;
    if (!hasDefinition) synonyms.add(id);
    else if (/:\s*$/.test(content.slice(Math.max(start, block.start - 8), block.start))) introduced = id;
    else if (!isMember(id, synonyms) && sharedChars(id, introduced) <= sharedChars(id, name))
      return !hasTermBefore(structure, from, start, opener) && isAround(place, block.start) ? undefined : block.start;
  }
  return undefined;
}

function isMember(id: string, owners: Set<string>): boolean {
  return Array.from(id.slice(0, MAX_ID_CHARS).matchAll(/\./g)).some(({ index }) => owners.has(id.slice(0, index)));
}

/** How long a beginning two ids share. */
function sharedChars(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function hasTermBefore(structure: Structure, from: number, start: number, opener: RegExp): boolean {
  for (const block of blocksAfter(structure, from - 1)) {
    if (block.start >= start) break;
    if (opener.test(block.line)) return true;
  }
  return false;
}
