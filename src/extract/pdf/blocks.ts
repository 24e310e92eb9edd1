import type { Line } from "./lines.js";

export interface Block {
  kind: "heading" | "paragraph" | "code";
  text: string;
  /** The font size, to the half point. */
  size: number;
}

/** What is usual in a document, against which each line is judged. */
interface Habits {
  bodySize: number;
  /** The distance between the lines of a paragraph, in font sizes. */
  leading: number;
  /** Of a full line of text. */
  lineWidth: number;
  /** Every word and hyphenated compound that stands whole on a line, in lower case. */
  words: Set<string>;
}

const HEADING_SCALE = 1.15;
const MINOR_HEADING_SCALE = 1.07;
const SECTION_NUMBER = /^\d{1,2}(?:\.\d{1,2})+\.? +\p{Lu}\p{Ll}/u;
const MAX_HEADING_CHARS = 160;
const PARAGRAPH_GAP = 1.15;
const MAX_CODE_INDENT = 80;
const BULLET = /^(?:[•◦▪‣●○■*–-]|\d{1,2}[.)]|\[\d{1,3}\]) /;
const DOT_LEADER = /(?: ?\.){6,}/g;
const UNSPACED = /[\u2e80-\ua4cf\uff00-\uffef]/;

/** Groups each page's lines into headings, paragraphs and code. */
export function layOut(pages: Line[][]): Block[][] {
  const habits = habitsOf(pages.flat());
  return pages.map((lines) => {
    const groups: Line[][] = [];
    for (const line of lines) {
      const group = groups.at(-1);
      if (group && continues(group, line, habits)) group.push(line);
      else groups.push([line]);
    }
    return groups.map((group) => blockOf(group, habits));
  });
}

function halfPoints(size: number): number {
  return Math.round(size * 2) / 2;
}

function commonest(weighted: [value: number, weight: number][]): number | undefined {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function habitsOf(lines: Line[]): Habits {
  const weightOf = ({ text, monospace }: Line): number => text.length / (monospace ? 10 : 1);
  const bodySize = commonest(lines.map((line) => [halfPoints(line.size), weightOf(line)])) ?? 10;
  const distances = lines.flatMap((line, index): [number, number][] => {
    const distance = Math.round((20 * (line.y - (lines[index + 1]?.y ?? line.y))) / line.size) / 20;
    return distance > 0.9 && distance < 2.5 ? [[distance, line.text.length]] : [];
  });
  const words = new Set<string>();
  for (const { text } of lines) {
    for (const word of text.toLowerCase().match(/\p{L}+(?:-\p{L}+)*/gu) ?? []) words.add(word);
  }
  const lineWidth =
    commonest(lines.map((line) => [Math.round((line.right - line.left) / 10) * 10, weightOf(line)])) ?? 0;
  return { bodySize, lineWidth, leading: commonest(distances) ?? 1.2, words };
}

function continues(group: Line[], line: Line, { leading }: Habits): boolean {
  const previous = group.at(-1) as Line;
  const drop = (previous.y - line.y) / line.size;
  if (drop < 0 || Math.abs(previous.size - line.size) > 0.06 * line.size) return false;
  const inCode = previous.monospace && group[0]?.monospace;
  if (inCode && line.monospace) return drop < 2.6 * leading;
  if (drop > PARAGRAPH_GAP * leading || inCode) return false;
  const endsShort = previous.right < Math.max(line.right, group[0]?.right ?? 0) - line.size;
  const indent = (line.left - previous.left) / line.size;
  if (line.monospace) return !/[:.]$/.test(previous.text) && !endsShort;
  return !(indent > 0.8 && endsShort && /[.!?:。]["”’)]?$/.test(previous.text));
}

function blockOf(lines: Line[], habits: Habits): Block {
  const size = halfPoints((lines[0] as Line).size);
  const scale = size / habits.bodySize;
  if (scale < HEADING_SCALE && lines.every((line) => line.monospace)) {
    return { kind: "code", text: codeText(lines, habits), size };
  }
  const text = proseText(lines, habits).replace(DOT_LEADER, " ......");
  if (isHeading(text, lines, scale)) return { kind: "heading", text: text.replace(/\s+/g, " "), size };
  return { kind: "paragraph", text, size };
}

function isHeading(text: string, lines: Line[], scale: number): boolean {
  if (text.length > MAX_HEADING_CHARS || text.includes("......") || !/\p{L}{2}/u.test(text)) return false;
  if (scale >= HEADING_SCALE) return true;
  const standsAlone = lines.length === 1 && text.length <= MAX_HEADING_CHARS / 2 && !/[.,;:\d]$/.test(text);
  return standsAlone && (scale >= MINOR_HEADING_SCALE || (scale >= 1 && SECTION_NUMBER.test(text)));
}

function codeText(lines: Line[], { leading }: Habits): string {
  const margin = lines.reduce((left, line) => Math.min(left, line.left), Number.POSITIVE_INFINITY);
  return lines
    .map((line, index) => {
      const characterWidth = (line.right - line.left) / line.text.length || line.size;
      const indent = Math.min(MAX_CODE_INDENT, Math.round((line.left - margin) / characterWidth));
      const followsBlank = (lines[index - 1]?.y ?? line.y) - line.y > 1.6 * leading * line.size;
      return (followsBlank ? "\n" : "") + " ".repeat(indent) + line.text;
    })
    .join("\n");
}

/** Undoes the breaks that the margin made, and keeps those that the author did. */
function proseText(lines: Line[], { words, lineWidth }: Habits): string {
  const margin = lines.reduce((right, line) => Math.max(right, line.right), Number.NEGATIVE_INFINITY);
  return lines
    .map((line, index) => {
      const next = lines[index + 1];
      if (!next) return line.text;
      if (!wraps(line, next, margin, lineWidth)) return `${line.text}\n`;
      if (!/\p{L}-$/u.test(line.text)) return isUnspaced(line, next) ? line.text : `${line.text} `;
      return isBrokenWord(line.text, next.text, words) ? line.text.slice(0, -1) : line.text;
    })
    .join("");
}

function isUnspaced(line: Line, next: Line): boolean {
  return UNSPACED.test(line.text.slice(-1)) || UNSPACED.test(next.text.charAt(0));
}

function isMostlyFigures({ text }: Line): boolean {
  return text.replace(/[^\d]/g, "").length > text.replace(/\P{L}/gu, "").length;
}

function wraps(line: Line, next: Line, margin: number, lineWidth: number): boolean {
  const isRow = next.hasColumns && (line.hasColumns || next.left <= line.left);
  if (isRow || isMostlyFigures(line) || BULLET.test(next.text) || line.text.search(DOT_LEADER) >= 0) return false;
  const nextWordChars = isUnspaced(line, next) ? 4 : `${next.text} `.indexOf(" ") + 3;
  if (line.right + (nextWordChars * (next.right - next.left)) / next.text.length < margin) return false;
  // The longest line of a narrow block may end a list item as well as meet a margin.
  const isNarrow = line.right - line.left < 0.6 * lineWidth;
  return !isNarrow || (line.text.includes(" ") && /^\p{Ll}/u.test(next.text));
}

/** Whether the hyphen at the end of a line only breaks a word, judged by how the document spells it elsewhere. */
function isBrokenWord(line: string, next: string, words: Set<string>): boolean {
  const token = line.slice(line.lastIndexOf(" ") + 1, -1).slice(-100);
  const head = /\p{L}*$/u.exec(token)?.[0].toLowerCase();
  const rest = /^\p{L}*/u.exec(next)?.[0].toLowerCase();
  if (!rest || words.has(`${head}-${rest}`)) return false;
  if (words.has(`${head}${rest}`)) return true;
  return /^\p{Ll}/u.test(next) && !/[-/]/.test(token);
}
