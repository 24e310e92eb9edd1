import { structureOf, type TextDocument } from "../extract/structure.js";
import { shorten } from "./offsets.js";

export interface OutlineEntry {
  /** 1 for the document's topmost headings, whatever their rank in its source. */
  level: number;
  title: string;
  start: number;
}

export interface Outline {
  entries: OutlineEntry[];
  printed: string;
}

const MAX_TITLE_CHARS = 70;
/** In place of the depth of a number: 1 for "3", 2 for "3.2". */
const UNNUMBERED = 9;
/** What a printed line needs beyond its indent, title and offset: a bullet, " (start=", ")" and the line break. */
const LINE_OVERHEAD_CHARS = 12;

/** "3.2 Tokens", "A.1 Notes", "IV. Results", "Chapter 7", "§ 12", "第3章". A year is no such number. */
const NUMBERING =
  /^(?:(?:chapter|section|part|appendix|annex|article|kapitel|chapitre|capítulo|глава) (?:\d{1,3}|[a-z]|[ivxlc]{1,6})\b|§ ?\d+|第.{1,5}[章節节条]|\d{1,3}(?=[.):\s])|[a-z](?=\.[\d ])|[ivxlc]{1,6}(?=\. ))(?:\.\d{1,3})*/iu;

/** An outline of two or more entries that fits `maxChars` as it is printed. One that lacks some sections says so. */
export function printedOutline(doc: TextDocument, maxChars: number): Outline | undefined {
  const total = sectionsOf(doc).length;
  const print = (entries: OutlineEntry[], shown: number): string => {
    const lines = entries.map(({ level, title, start }) => `${"  ".repeat(level - 1)}- ${title} (start=${start})\n`);
    const note = shown < total ? `[Thinned: ${shown} of ${total} sections shown. Use find for the others.]\n` : "";
    return `Outline:\n${lines.join("")}${note}\n---\n\n`;
  };
  let entries = outlineOf(doc, maxChars - print([], total).length);
  if (entries.length < total) entries = outlineOf(doc, maxChars - print([], entries.length).length - 1);
  return entries.length > 1 ? { entries, printed: print(entries, entries.length) } : undefined;
}

/** Every section of a document, in order. */
function sectionsOf(doc: TextDocument): OutlineEntry[] {
  const { headings, pages } = structureOf(doc);
  const titled = headings.filter(({ title }) => title !== "");
  const ranks = [...new Set(titled.map(({ level }) => level))].sort();
  // A paged document whose only heading is its title is better mapped by its pages.
  return titled.length < 2 && pages.length > 1
    ? pages.map(({ number, start }) => ({ level: 1, title: `Page ${number}`, start }))
    : titled.map(({ level, title, start }) => ({ level: ranks.indexOf(level) + 1, title, start }));
}

/** The sections of a document, as many as fit in `maxChars` when each is printed on a line of its own. */
export function outlineOf(doc: TextDocument, maxChars: number): OutlineEntry[] {
  const { length } = doc.content;
  const sections = sectionsOf(doc).map((section) => ({ ...section, title: shorten(section.title, MAX_TITLE_CHARS) }));
  let outline: OutlineEntry[] = [];
  let room = maxChars;
  for (const entries of tiersOf(sections, length, maxChars)) {
    const chars = printedChars(entries);
    if (chars > room) {
      outline = outline.concat(fillGaps(outline, entries, room, length));
      break;
    }
    outline = outline.concat(entries).sort(byStart);
    room -= chars;
  }
  return outline.sort(byStart);
}

/**
 * The sections in the order in which they get room: level by level, the numbered before the rest. Where one numbering
 * runs through the document, it is the author's own outline, and goes before all but a few top headings.
 */
function tiersOf(sections: OutlineEntry[], length: number, maxChars: number): OutlineEntry[][] {
  const numbers = sections.map(({ title }) => NUMBERING.exec(title)?.[0]);
  const tiers = new Map<number, OutlineEntry[]>();
  for (const [index, section] of sections.entries()) {
    // A converter may give "2" and "2.1" one level.
    const depth = numbers[index]?.split(".", UNNUMBERED - 1).length ?? UNNUMBERED;
    const key = section.level * 10 + depth;
    if (!tiers.has(key)) tiers.set(key, []);
    tiers.get(key)?.push(section);
  }

  const count = numbers.filter(Boolean).length;
  const [first, last] = [numbers.findIndex(Boolean), numbers.findLastIndex(Boolean)];
  const reach = (sections[last + 1]?.start ?? length) - (sections[first]?.start ?? length);
  // Steps start again from 1 in each procedure.
  const runsThrough = reach > length / 2 && new Set(numbers.filter(Boolean)).size > count / 2;
  const [early, late]: [OutlineEntry[][], OutlineEntry[][]] = [[], []];
  let spare = maxChars / 4;
  for (const [key, entries] of [...tiers].sort(([a], [b]) => a - b)) {
    const isNumbered = key % 10 !== UNNUMBERED;
    spare = isNumbered ? -1 : spare - printedChars(entries);
    (isNumbered || !runsThrough || spare >= 0 ? early : late).push(entries);
  }
  return [...early, ...late];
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
