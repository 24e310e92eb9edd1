import { type MarkedHeading, markHeadings } from "./bookmarks.js";
import { FIGURE_CAPTION } from "./figures.js";
import type { Bookmark } from "./file.js";
import { runsOf } from "./geometry.js";
import type { Line, LinkedText } from "./lines.js";
import type { Element } from "./page.js";
import { BULLET, DOT_LEADER, type Habits, habitsOf, halfPoints, joinLines, paragraphText } from "./prose.js";

export interface Heading {
  kind: "heading";
  text: string;
  /** The font size, to the half point. */
  size: number;
  /** Set if a bookmark gives it. */
  level?: number;
}

export type Block =
  | Heading
  | ({ kind: "paragraph" | "code" } & LinkedText)
  | { kind: "table"; rows: LinkedText[][] }
  | { kind: "figure"; labels: string[] };

const HEADING_SCALE = 1.15;
const MINOR_HEADING_SCALE = 1.07;
const SECTION_NUMBER = /^\d{1,2}(?:\.\d{1,2})+\.? +\p{Lu}\p{Ll}/u;
const MAX_HEADING_CHARS = 160;
const PARAGRAPH_GAP = 1.15;
const MAX_CODE_INDENT = 80;

/** Groups each page's lines into headings, paragraphs and code. */
export function blocksOf(pages: Element[][], bookmarks: readonly Bookmark[]): Block[][] {
  const habits = habitsOf(pages.flat().filter((element) => element.kind === "line"));
  const byPage: Bookmark[][] = pages.map(() => []);
  for (const bookmark of bookmarks) byPage[bookmark.page]?.push(bookmark);
  return pages.map((page, index) => {
    const elements = markHeadings(page, byPage[index] ?? [], habits.bodySize);
    const groups = runsOf(
      elements,
      (element, previous, group) =>
        element.kind === "line" && previous.kind === "line" && continues(group as Line[], element, habits),
    );
    return joinColumns(groups, habits);
  });
}

/** A sentence that runs from the foot of one column to the head of the next stays one paragraph. */
function joinColumns(groups: (Element | MarkedHeading)[][], habits: Habits): Block[] {
  const parts = groups.map((group) => ({ first: group[0], last: group.at(-1), block: blockOf(group, habits) }));
  const runs = runsOf(parts, ({ first, block }, { last, block: before }) => {
    if (first?.kind !== "line" || last?.kind !== "line" || block.kind !== "paragraph" || before.kind !== "paragraph")
      return false;
    return (
      first.y < last.y &&
      first.left > last.right &&
      first.size === last.size &&
      /[\p{Ll},-]$/u.test(last.text.slice(-2)) &&
      /^\p{Ll}/u.test(first.text) &&
      last.text.length > 20
    );
  });
  return runs.flatMap((run): Block[] => {
    const blocks = run.map(({ block }) => block);
    return run.length === 1 ? blocks : [{ kind: "paragraph", ...joinLines(blocks as LinkedText[], habits) }];
  });
}

function continues(group: Line[], line: Line, { leading }: Habits): boolean {
  const previous = group.at(-1) as Line;
  const drop = (line.y - previous.y) / line.size;
  if (drop < 0 || Math.abs(previous.size - line.size) > 0.06 * line.size)
    return drop > 0 && isAddressAcross(previous, line);
  const inCode = previous.isMonospace && group[0]?.isMonospace;
  if (inCode && line.isMonospace) return drop < 2.6 * leading;
  if (drop > PARAGRAPH_GAP * leading || inCode) return isAddressAcross(previous, line) && !inCode;
  const endsShort = previous.right < Math.max(line.right, group[0]?.right ?? 0) - line.size;
  if (group.length === 1 && previous.isBold && !line.isBold && previous.right < line.right - 5 * line.size)
    return false;
  const indent = (line.left - previous.left) / line.size;
  if (line.isMonospace) return isAddressAcross(previous, line) || (!/[:.]$/.test(previous.text) && !endsShort);
  // The next term of a list of definitions stands out to the left. So does a paragraph's second line, but not its third.
  const isTerm =
    indent < -0.8 && (group.length > 1 || (line.isBold && !previous.isBold)) && line.right < previous.right;
  return !((isTerm || (indent > 0.8 && endsShort)) && /[.!?:。]["”’)]?$/.test(previous.text));
}

function isAddressAcross(line: Line, next: Line): boolean {
  const link = line.links.at(-1);
  const isLinkedOn = link?.end === line.text.length && next.links[0]?.start === 0 && next.links[0].url === link.url;
  return isLinkedOn && next.y - line.y < 2 * line.size;
}

function blockOf(group: (Element | MarkedHeading)[], habits: Habits): Block {
  const first = group[0] as Element | MarkedHeading;
  switch (first.kind) {
    case "line":
      return blockOfLines(group as Line[], habits);
    case "marked": {
      const text = first.lines.length > 0 ? joinLines(first.lines, habits).text : first.title;
      return {
        kind: "heading",
        text: text.replace(/\s+/g, " "),
        size: halfPoints(first.lines.at(-1)?.size ?? 0),
        level: first.level,
      };
    }
    case "table":
      return { kind: "table", rows: first.rows.map((row) => row.map((cell) => joinLines(cell, habits))) };
    case "aligned":
      return { kind: "code", text: first.text, links: [] };
    default:
      return first;
  }
}

function blockOfLines(lines: Line[], habits: Habits): Block {
  const size = halfPoints((lines[0] as Line).size);
  const scale = size / habits.bodySize;
  if (scale < HEADING_SCALE && lines.every((line) => line.isMonospace)) {
    const isAddress = lines.length <= 3 && /^<?https?:\/\/\S+$/.test(lines.map(({ text }) => text).join(""));
    if (!isAddress) return { kind: "code", ...codeText(lines, habits) };
  }
  const paragraph = paragraphText(lines, habits);
  if (paragraph.links.length === 0) paragraph.text = paragraph.text.replace(DOT_LEADER, " ......");
  if (paragraph.links.length === 0 && isHeading(paragraph.text, lines, scale))
    return { kind: "heading", text: paragraph.text.replace(/\s+/g, " "), size };
  return { kind: "paragraph", ...paragraph };
}

function isHeading(text: string, lines: Line[], scale: number): boolean {
  if (lines[0]?.isAside || text.length > MAX_HEADING_CHARS || text.includes("......") || !/\p{L}{2}/u.test(text))
    return false;
  if (FIGURE_CAPTION.test(text) || (BULLET.test(text) && !/^\d/.test(text))) return false;
  if (scale >= HEADING_SCALE) return true;
  const standsAlone = lines.length === 1 && text.length <= MAX_HEADING_CHARS / 2 && !/[.,;:\d]$/.test(text);
  return standsAlone && (scale >= MINOR_HEADING_SCALE || (scale >= 1 && SECTION_NUMBER.test(text)));
}

function codeText(lines: Line[], { leading }: Habits): LinkedText {
  const margin = lines.reduce((left, line) => Math.min(left, line.left), Infinity);
  const code: LinkedText = { text: "", links: [] };
  for (const [index, line] of lines.entries()) {
    const characterWidth = (line.right - line.left) / line.text.length || line.size;
    const indent = Math.min(MAX_CODE_INDENT, Math.round((line.left - margin) / characterWidth));
    const followsBlank = line.y - (lines[index - 1]?.y ?? line.y) > 1.6 * leading * line.size;
    code.text += (index === 0 ? "" : followsBlank ? "\n\n" : "\n") + " ".repeat(Math.max(0, indent));
    const at = code.text.length;
    for (const { start, end, url } of line.links) code.links.push({ start: at + start, end: at + end, url });
    code.text += line.text;
  }
  return code;
}
