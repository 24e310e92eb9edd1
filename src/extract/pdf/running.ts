// Running headers, footers and page numbers: lines at the edge of a page that the pages around it repeat.
import { type Box, commonest, heightOf } from "./geometry.js";
import { type Phrase, type Row, rowsOf } from "./phrases.js";

export interface EdgeRow {
  phrases: Phrase[];
  isAtTop: boolean;
  /** From its own edge of the page. */
  distance: number;
  /** Its text with "#" for each number. */
  pattern: string;
  numbers: number[];
  /** The numbers at either end of it, less the page's index. Among page numbers, this is the same on every page. */
  offsets: number[];
}

/** How far to look, in pages. Left and right pages differ, and a chapter's first page has no header. */
export const NEIGHBOURS = 4;
const EDGE_SHARE = 0.17;
/** In points. A browser prints its header this close to the edge, with the text right below. */
const MARGIN = 30;
const MAX_ROWS = 3;
const ROMAN = /^(?=.)x{0,3}(?:ix|iv|v?i{0,3})$/;
const LONE_PAGE_NUMBER = /^(?:[-–—] ?#+ ?[-–—]|page #(?: ?(?:of|\/) ?#)?)$/;

/** The rows near the top and the bottom that a gap sets off from the rest. */
export function edgeRowsOf(phrases: readonly Phrase[], page: Box, index: number): EdgeRow[] {
  const rows = rowsOf(phrases);
  const bodySize =
    commonest(
      phrases,
      ({ size }) => size,
      ({ text }) => text.length,
    ) ?? 10;
  return [true, false].flatMap((isAtTop) => {
    const inward = isAtTop ? rows.slice(0, MAX_ROWS + 1) : rows.slice(-MAX_ROWS - 1).reverse();
    const distanceOf = (row: Row): number => (isAtTop ? row.y - page.top : page.bottom - row.y);
    const last = inward.findLastIndex((row, at) => {
      const next = inward[at + 1];
      if (at === MAX_ROWS || distanceOf(row) > EDGE_SHARE * heightOf(page)) return false;
      if (distanceOf(row) < MARGIN) return true;
      // The head of a table that runs over several pages repeats too, but sits close above its columns.
      const headsColumns = next && row.phrases.length > 1 && next.phrases.length >= row.phrases.length;
      return !next || Math.abs(next.y - row.y) > (headsColumns ? 2.6 : 1.7) * row.size;
    });
    // Larger type is a title, even if several slides share it.
    const candidates = inward.slice(0, last + 1).filter(({ size }) => size < Math.max(1.25 * bodySize, 12.5));
    return candidates.map((row) => {
      const text = row.phrases
        .map((phrase) => phrase.text)
        .join(" ")
        .toLowerCase();
      const tokens = text.split(" ");
      const ends = [tokens[0], tokens.at(-1)].map((token = "") => numberOf(token));
      return {
        phrases: row.phrases,
        isAtTop,
        distance: distanceOf(row),
        pattern: text.replace(/\d+/g, "#"),
        numbers: (text.match(/\d+/g) ?? []).map(Number),
        offsets: ends.filter((number) => number > 0).map((number) => number - index),
      };
    });
  });
}

function numberOf(token: string): number {
  if (!ROMAN.test(token)) return /^\d{1,5}$/.test(token) ? Number(token) : 0;
  const digits = [...token].map((letter) => (letter === "x" ? 10 : letter === "v" ? 5 : 1));
  return digits.reduce((sum, digit, at) => sum + (digit < (digits[at + 1] ?? 0) ? -digit : digit), 0);
}

/** `pages` has the edge rows of every page read so far. */
export function runningPhrases(pages: readonly EdgeRow[][], index: number): Set<Phrase> {
  const isRunning = (row: EdgeRow): boolean => {
    if (LONE_PAGE_NUMBER.test(row.pattern)) return true;
    const isBareNumber = row.offsets.length > 0 && !row.pattern.includes(" ");
    if (isBareNumber && !row.isAtTop && row.offsets[0] === 1) return true;
    let repeats = 0;
    for (let step = -NEIGHBOURS; step <= NEIGHBOURS; step++) {
      for (const other of (step !== 0 && pages[index + step]) || []) {
        const isNumberedAlike = row.offsets.some((offset) => other.offsets.includes(offset));
        if (isNumberedAlike && isBareNumber) return true;
        if (other.isAtTop !== row.isAtTop || Math.abs(other.distance - row.distance) > 2.5) continue;
        const counts = row.numbers.every((number, at) => [number, number + step].includes(other.numbers[at] ?? -1));
        if (other.pattern === row.pattern && counts) return true;
        // Once may be chance, as with two numbered notes.
        if (isNumberedAlike && ++repeats === 2) return true;
      }
    }
    return false;
  };
  return new Set(pages[index]?.filter(isRunning).flatMap(({ phrases }) => phrases));
}
