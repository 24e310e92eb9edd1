import { structureOf, type TextDocument } from "../extract/structure.js";
import { shorten } from "./offsets.js";

export interface OutlineEntry {
  /** 1 for the document's topmost headings, whatever their rank in its source. */
  level: number;
  title: string;
  start: number;
}

const MAX_TITLE_CHARS = 70;
/** What a printed line needs beyond its indent, title and offset: a bullet, " (start=", ")" and the line break. */
const LINE_OVERHEAD_CHARS = 12;

/** The sections of a document, as many as fit in `maxChars` when each is printed on a line of its own. */
export function outlineOf(doc: TextDocument, maxChars: number): OutlineEntry[] {
  const { headings, pages, content } = structureOf(doc);
  const titled = headings.filter(({ title }) => title !== "");
  const ranks = [...new Set(titled.map(({ level }) => level))].sort();
  // A paged document whose only heading is its title is better mapped by its pages.
  const sections =
    titled.length < 2 && pages.length > 1
      ? pages.map(({ number, start }) => ({ level: 1, title: `Page ${number}`, start }))
      : titled.map(({ level, title, start }) => ({
          level: ranks.indexOf(level) + 1,
          title: shorten(title, MAX_TITLE_CHARS),
          start,
        }));

  let outline: OutlineEntry[] = [];
  let room = maxChars;
  for (let level = 1; level <= 6; level++) {
    const entries = sections.filter((section) => section.level === level);
    const chars = printedChars(entries);
    if (chars > room) {
      outline = outline.concat(fillGaps(outline, entries, room, content.length));
      break;
    }
    outline = outline.concat(entries).sort(byStart);
    room -= chars;
  }
  return outline.sort(byStart);
}

function byStart(a: OutlineEntry, b: OutlineEntry): number {
  return a.start - b.start;
}

function printedChars(entries: OutlineEntry[]): number {
  let chars = 0;
  for (const { level, title, start } of entries) {
    chars += 2 * (level - 1) + title.length + String(start).length + LINE_OVERHEAD_CHARS;
  }
  return chars;
}

/** Of a level that does not fit whole, the entries that leave the shortest stretches of text without a signpost. */
function fillGaps(kept: OutlineEntry[], entries: OutlineEntry[], room: number, length: number): OutlineEntry[] {
  const all = kept.concat(entries).sort(byStart);
  const isKept = new Set(kept);
  const spacedBy = (gap: number): OutlineEntry[] => {
    const chosen: OutlineEntry[] = [];
    let previous = Number.NEGATIVE_INFINITY;
    for (const entry of all) {
      if (!isKept.has(entry)) {
        if (entry.start - previous < gap) continue;
        chosen.push(entry);
      }
      previous = entry.start;
    }
    return chosen;
  };
  let best: OutlineEntry[] = [];
  let tooNarrow = 0;
  let wideEnough = 2 * length;
  while (wideEnough - tooNarrow > 1) {
    const gap = Math.floor((tooNarrow + wideEnough) / 2);
    const chosen = spacedBy(gap);
    if (printedChars(chosen) > room) {
      tooNarrow = gap;
    } else {
      wideEnough = gap;
      best = chosen;
    }
  }
  return best;
}
