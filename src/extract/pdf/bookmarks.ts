// A file's bookmarks say which lines are headings, and at which level.
import { oneLine } from "../html/invisible.js";
import type { Bookmark } from "./file.js";
import type { Line } from "./lines.js";
import type { Element } from "./page.js";

export interface MarkedHeading {
  kind: "marked";
  level: number;
  title: string;
  /** None if the page does not print the title on lines of its own. */
  lines: Line[];
}

const MAX_TITLE_CHARS = 200;
const MAX_TITLE_LINES = 4;
const MAX_PAGE_BOOKMARKS = 200;
/** What scanners and programs that join files put in. */
const MECHANICAL = /^(?:(?:page|slide|seite|folie|blank page)? ?\d*|.*\.(?:pdf|docx?|tiff?|jpe?g)|_\w+|OLE_LINK\d+)$/i;
/** The number that a page may print before a title, once squashed: "3.2", "A.1", "IV", "Chapter 3", "第3章". */
const NUMBERING = /^(?:\p{L}{0,10}\d{1,8}[章節节部]?|[a-z]|[ivx]{1,5}|(?:appendix|annex|part|chapter)[a-z]{1,5})?$/u;

const squash = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");

/** Replaces the lines that a page's bookmarks name by headings. A title that is not found is put where it points. */
export function markHeadings(
  elements: Element[],
  bookmarks: readonly Bookmark[],
  bodySize: number,
): (Element | MarkedHeading)[] {
  if (bookmarks.length === 0) return elements;
  const texts = elements.map((element) => (element.kind === "line" ? squash(element.text) : ""));
  const placed: (Element | MarkedHeading)[][] = elements.map((element) => [element]);
  const inserted: MarkedHeading[][] = [...elements, undefined].map(() => []);
  let next = 0;
  for (const { title: given, level, y } of bookmarks.slice(0, MAX_PAGE_BOOKMARKS)) {
    const title = oneLine(given, MAX_TITLE_CHARS);
    const wanted = squash(title);
    if (!wanted || MECHANICAL.test(title)) continue;
    const match = bestMatch(elements, texts, wanted, y) ?? nearMatch(elements, texts, wanted, y, bodySize);
    if (match) {
      const [start, end] = match;
      placed.fill([], start, end);
      placed[start] = [{ kind: "marked", level, title, lines: elements.slice(start, end) as Line[] }];
      texts.fill("", start, end);
      next = end;
    } else {
      const below =
        y === undefined
          ? next
          : elements.findIndex(
              (element) => element.kind !== "aligned" && (element.kind === "line" ? element.y : element.bottom) > y,
            );
      inserted[below < 0 ? elements.length : below]?.push({ kind: "marked", level, title, lines: [] });
    }
  }
  return inserted.flatMap((headings, index) => [...headings, ...(placed[index] ?? [])]);
}

/** The lines that spell the title: the nearest to the place pointed to, or else the largest. */
function bestMatch(
  elements: Element[],
  texts: string[],
  wanted: string,
  y: number | undefined,
): [number, number] | undefined {
  let best: [number, number] | undefined;
  let bestScore = -Infinity;
  for (let start = 0; start < texts.length; start++) {
    let text = "";
    for (
      let end = start + 1;
      end <= start + MAX_TITLE_LINES && texts[end - 1] && text.length < wanted.length + 12;
      end++
    ) {
      text += texts[end - 1];
      const isNumbered = text.endsWith(wanted) && NUMBERING.test(text.slice(0, -wanted.length));
      if (!isNumbered && !(text.length > 3 && wanted.endsWith(text) && NUMBERING.test(wanted.slice(0, -text.length))))
        continue;
      const [first, last] = [elements[start], elements[end - 1]] as [Line, Line];
      const distance = y === undefined ? 0 : Math.abs(first.y - y);
      const score = 10 * Math.min(first.size, last.size) + (last.isBold ? 10 : 0) - distance / 4;
      if (score > bestScore) [best, bestScore] = [[start, end], score];
    }
  }
  return best;
}

/** A bookmark may shorten its heading, or spell a formula in it otherwise. */
function nearMatch(
  elements: Element[],
  texts: string[],
  wanted: string,
  y: number | undefined,
  bodySize: number,
): [number, number] | undefined {
  const start = elements.findIndex((line, index) => {
    const text = texts[index];
    if (!text || line.kind !== "line" || !(line.isBold || line.size > 1.1 * bodySize)) return false;
    if (y !== undefined && (line.y < y - line.size || line.y > y + 4 * line.size)) return false;
    return text.includes(wanted.slice(0, 8)) || text.includes(wanted.slice(-8));
  });
  return start < 0 ? undefined : [start, start + 1];
}
