import { frameAt, itemAt, type Structure, structureOf, type TextDocument } from "../extract/structure.js";
import { shorten } from "./offsets.js";
import { parseQuery, type Query } from "./query.js";
import { type Hit, rank } from "./rank.js";
import { splitUnit, type Unit, unitsOf } from "./units.js";

export interface Passage {
  /** The headings above the passage, outermost first, and its page in a paged document. */
  path: string[];
  start: number;
  /** A slice of the content. */
  text: string;
}

interface Span {
  start: number;
  end: number;
}

const MAX_TOTAL_CHARS = 4000;
const MAX_HITS = 8;
/** A hit that scores less than this share of the best is left out. */
const MIN_SCORE_SHARE = 0.45;
const DEFINITION_CHARS = 1200;
const BEST_SECTION_CHARS = 3000;
const CONTEXT_CHARS = 500;
const MAX_PATH_TITLE_CHARS = 80;
const PATH_SEPARATOR_CHARS = 3;

/** The passages that best match some words, the best first. With their paths they have at most `maxChars`. */
export function findPassages(doc: TextDocument, words: string, maxChars: number): Passage[] {
  const structure = structureOf(doc);
  const units = unitsOf(doc);
  const query = parseQuery(words);
  const hits = rank(structure, units, query);
  const [best] = hits;
  if (!best) return [];

  const budget = Math.min(maxChars, MAX_TOTAL_CHARS);
  const passagesOf = (spans: Span[]): Passage[] => spans.map((span) => passageOf(structure, span));
  let spans: Span[] = [];
  for (const hit of hits.slice(0, MAX_HITS)) {
    if (hit.score < best.score * MIN_SCORE_SHARE) break;
    const unit = units[hit.index] as Unit;
    const room = budget - charsOf(passagesOf([...spans, { start: unit.start, end: unit.start }]));
    const wanted = wantedChars(unit, hit, hit === best);
    const span = withContext(structure, units, hit, Math.min(wanted, room));
    const header = tableHeaderFor(structure, span);
    const choices = [header ? [header, span] : [span], [span]].map((added) =>
      added.reduce((merged, next) => merge(structure, merged, next), spans),
    );
    const fitting = choices.find((choice) => charsOf(passagesOf(choice)) <= budget);
    if (fitting) spans = fitting;
    else if (hit === best) return narrow(structure, unit, query, budget);
  }
  return passagesOf(spans);
}

function wantedChars(unit: Unit, hit: Hit, isBest: boolean): number {
  if (!hit.defines) return isBest ? 2 * CONTEXT_CHARS : CONTEXT_CHARS;
  return isBest && unit.kind !== "row" ? BEST_SECTION_CHARS : DEFINITION_CHARS;
}

/** A hit's unit with its neighbours in the same section: those after a definition, else those on both sides. */
function withContext(structure: Structure, units: Unit[], hit: Hit, maxChars: number): Span {
  const unit = units[hit.index] as Unit;
  const span = { start: unit.start, end: unit.end };
  const level = unit.kind === "heading" ? (itemAt(structure.headings, unit.start)?.level ?? 6) : 6;
  const endsSection = (next: Unit): boolean =>
    next.kind === "heading" && (itemAt(structure.headings, next.start)?.level ?? 0) <= level;
  let before = hit.defines || unit.kind === "heading" ? undefined : units[hit.index - 1];
  let after = units[hit.index + 1];
  for (let step = 2; before || after; step++) {
    if (after && !endsSection(after) && after.end - span.start <= maxChars) {
      span.end = after.end;
      after = units[hit.index + step];
    } else {
      after = undefined;
    }
    if (before && span.end - before.start <= maxChars) {
      span.start = before.start;
      before = before.kind === "heading" ? undefined : units[hit.index - step];
    } else {
      before = undefined;
    }
  }
  return span;
}

/** Rows mean little without the names of their columns. */
function tableHeaderFor(structure: Structure, { start }: Span): Span | undefined {
  const frame = frameAt(structure.layout, start);
  if (frame?.kind !== "table" || frame.bodyStart - frame.start > CONTEXT_CHARS) return undefined;
  return { start: frame.start, end: frame.bodyStart };
}

/** Adds a span. Spans that overlap, or meet within a section, become one in the place of the better. */
function merge({ headings }: Structure, spans: Span[], added: Span): Span[] {
  const reaches = (end: number, start: number): boolean =>
    end > start || (end === start && itemAt(headings, start)?.start !== start);
  const touching = spans.filter(({ start, end }) => reaches(added.end, start) && reaches(end, added.start));
  if (touching.length === 0) return [...spans, added];
  const joined = {
    start: Math.min(added.start, ...touching.map(({ start }) => start)),
    end: Math.max(added.end, ...touching.map(({ end }) => end)),
  };
  return spans.map((span) => (span === touching[0] ? joined : span)).filter((span) => !touching.includes(span));
}

/** When not even the best unit fits: the best piece of it that does. */
function narrow(structure: Structure, unit: Unit, query: Query, budget: number): Passage[] {
  const { path } = passageOf(structure, unit);
  while (path.length > 0 && pathChars(path) > budget / 3) path.shift();
  const room = Math.floor(budget - pathChars(path));
  if (room < 2) return [];
  const pieces = splitUnit(structure.content, unit, room);
  const piece = pieces[rank(structure, pieces, query)[0]?.index ?? 0];
  return piece ? [{ ...passageOf(structure, piece), path }] : [];
}

function passageOf({ content, headings, pages }: Structure, { start, end }: Span): Passage {
  const path: string[] = [];
  for (let heading = itemAt(headings, start); heading; heading = heading.parent) {
    if (heading.title) path.unshift(shorten(heading.title, MAX_PATH_TITLE_CHARS));
  }
  const page = itemAt(pages, start);
  if (page) path.push(`Page ${page.number}`);
  return { path, start, text: content.slice(start, end).trimEnd() };
}

function pathChars(path: string[]): number {
  return path.reduce((sum, title) => sum + title.length + PATH_SEPARATOR_CHARS, 0);
}

function charsOf(passages: Passage[]): number {
  return passages.reduce((sum, { path, text }) => sum + pathChars(path) + text.length, 0);
}
