import { frameAt, itemAt, type Structure, structureOf, type TextDocument } from "../extract/structure.js";
import { chooseHits } from "./choose.js";
import { printPassages, wholesAt } from "./cuts.js";
import type { Span } from "./offsets.js";
import { charsOf, type Passage, passageOf, pathChars } from "./passage.js";
import { parseQuery, type Query } from "./query.js";
import { type Hit, rank } from "./rank.js";
import { splitUnit, type Unit, unitsOf } from "./units.js";

export type { Passage };

const MAX_TOTAL_CHARS = 4000;
const DEFINITION_CHARS = 1200;
const BEST_SECTION_CHARS = 3000;
const CONTEXT_CHARS = 500;
/** What is left of a table, list or code block is shown if it is no longer than a mark or two would be. */
const REMNANT_CHARS = 100;
const MIN_PIECE_CHARS = 24;

/** The passages that best match some words, the best first. As `printPassages` writes them, they fit `maxChars`. */
export function findPassages(doc: TextDocument, words: string, maxChars: number): Passage[] {
  const structure = structureOf(doc);
  const units = unitsOf(doc);
  const query = parseQuery(words);
  const { owed, further } = chooseHits(structure, units, query);
  const budget = Math.max(MAX_TOTAL_CHARS, owed.length * CONTEXT_CHARS);
  const passagesOf = (spans: Span[]): Passage[] => spans.map((span) => passageOf(structure, span));
  const spareAfter = (spans: Span[]): number => {
    const passages = passagesOf(spans);
    return Math.min(budget - charsOf(passages), maxChars - printPassages(structure, passages).length);
  };

  let spans: Span[] = [];
  for (const [position, hit] of [...owed, ...further].entries()) {
    const spare = spareAfter(spans);
    // Each hit that is owed a passage leaves the next ones their share of the room.
    const share = Math.floor(spare / Math.max(1, owed.length - position));
    const wanted = Math.min(wantedChars(units[hit.index] as Unit, hit, position === 0), share);
    const fitting = (choices: Iterable<Span[]>, room: number): Span[] | undefined => {
      for (const choice of choices) {
        const merged = choice.reduce((all, added) => merge(structure, all, added), spans);
        if (spareAfter(merged) >= spare - room) return merged;
      }
      return undefined;
    };
    const isOwed = position < owed.length;
    const choices = (): Iterable<Span[]> => choicesFor(structure, units, hit, wanted, isOwed);
    const next = fitting(choices(), share) ?? (isOwed && share < spare ? fitting(choices(), spare) : undefined);
    if (next) spans = next;
    else if (position === 0) return narrow(structure, units[hit.index] as Unit, hit.query ?? query, maxChars);
  }
  return passagesOf(spans);
}

function wantedChars(unit: Unit, hit: Hit, isBest: boolean): number {
  if (!hit.defines) return isBest ? 2 * CONTEXT_CHARS : CONTEXT_CHARS;
  return isBest && unit.kind !== "row" ? BEST_SECTION_CHARS : DEFINITION_CHARS;
}

/** The ways to show a hit, the fullest first: with less and less context, and at last without its table's header. */
function* choicesFor(structure: Structure, units: Unit[], hit: Hit, wanted: number, isOwed: boolean): Iterable<Span[]> {
  const withHeader = (span: Span): Span[] => {
    // Rows mean little without the names of their columns.
    const frame = frameAt(structure.layout, span.start);
    return frame?.kind === "table" ? [{ start: frame.start, end: frame.bodyStart }, span] : [span];
  };
  yield withHeader(withRemnants(structure, withContext(structure, units, hit, wanted)));
  for (let chars = wanted; chars >= MIN_PIECE_CHARS; chars *= 0.8)
    yield withHeader(withContext(structure, units, hit, chars));
  const bare = withContext(structure, units, hit, 0);
  yield withHeader(bare);
  yield [bare];
  if (!isOwed || !hit.query) return;
  for (let chars = Math.min(wanted, bare.end - bare.start); chars >= 2 * MIN_PIECE_CHARS; chars *= 0.7)
    yield [bestPiece(structure, units[hit.index] as Unit, hit.query, chars)];
}

/** A hit's units with their neighbours in the same section: those after a definition, else those on both sides. */
function withContext(structure: Structure, units: Unit[], hit: Hit, maxChars: number): Span {
  const unit = units[hit.index] as Unit;
  const last = hit.last ?? hit.index;
  const span = { start: unit.start, end: (units[last] as Unit).end };
  const level = unit.kind === "heading" ? (itemAt(structure.headings, unit.start)?.level ?? 6) : 6;
  const endsSection = (next: Unit): boolean =>
    next.kind === "heading" && (itemAt(structure.headings, next.start)?.level ?? 0) <= level;
  let before = hit.defines || unit.kind === "heading" ? undefined : units[hit.index - 1];
  let after = units[last + 1];
  for (let step = 2; before || after; step++) {
    if (after && !endsSection(after) && after.end - span.start <= maxChars) {
      span.end = after.end;
      after = units[last + step];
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

function withRemnants(structure: Structure, { start, end }: Span): Span {
  const starts = wholesAt(structure, start).map((whole) => whole.start);
  const ends = wholesAt(structure, end - 1).map((whole) => whole.end);
  return {
    start: Math.min(start, ...starts.filter((edge) => start - edge <= REMNANT_CHARS)),
    end: Math.max(end, ...ends.filter((edge) => edge - end <= REMNANT_CHARS)),
  };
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

function bestPiece(structure: Structure, unit: Unit, query: Query, maxChars: number): Span {
  const pieces = splitUnit(structure.content, unit, Math.floor(maxChars));
  return pieces[rank(structure, pieces, query)[0]?.index ?? 0] as Unit;
}

/** When not even the best unit fits: the best piece of it that does, under a shorter path if need be. */
function narrow(structure: Structure, unit: Unit, query: Query, maxChars: number): Passage[] {
  const { path } = passageOf(structure, unit);
  while (path.length > 0 && pathChars(path) > maxChars / 3) path.shift();
  for (let chars = Math.min(maxChars, unit.end - unit.start); chars >= 2; chars *= 0.8) {
    const passages = [{ ...passageOf(structure, bestPiece(structure, unit, query, chars)), path }];
    if (printPassages(structure, passages).length <= maxChars) return passages;
  }
  return [];
}
