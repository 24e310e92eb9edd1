// Undoes the line breaks that a margin made, and keeps those that the author did.

import { CJK } from "./characters.js";
import { commonest } from "./geometry.js";
import type { Line, LinkedText } from "./lines.js";

/** What is usual in a document, against which each line is judged. */
export interface Habits {
  bodySize: number;
  /** The distance between the lines of a paragraph, in font sizes. */
  leading: number;
  /** Of a full line of text. */
  lineWidth: number;
  /** Every word and hyphenated compound that stands whole on a line, in lower case. */
  words: Set<string>;
}

export const BULLET = /^(?:[•◦▪‣▶►●○■*–-]|\d{1,2}[.)]|\[\d{1,3}\]|\[[x ]\]) /;
export const DOT_LEADER = /(?: ?\.){6,}/g;

export const halfPoints = (size: number): number => Math.round(size * 2) / 2;

export function habitsOf(lines: Line[]): Habits {
  const weightOf = ({ text, isMonospace }: Line): number => text.length / (isMonospace ? 10 : 1);
  const steps = lines
    .map((line, index) => ({
      line,
      step: Math.round((20 * ((lines[index + 1]?.y ?? line.y) - line.y)) / line.size) / 20,
    }))
    .filter(({ step }) => step > 0.9 && step < 2.5);
  const words = new Set<string>();
  for (const { text } of lines) {
    for (const word of text.toLowerCase().match(/\p{L}+(?:-\p{L}+)*/gu) ?? []) words.add(word);
  }
  return {
    bodySize: commonest(lines, ({ size }) => halfPoints(size), weightOf) ?? 10,
    lineWidth: commonest(lines, ({ left, right }) => Math.round((right - left) / 10) * 10, weightOf) ?? 0,
    leading:
      commonest(
        steps,
        ({ step }) => step,
        ({ line }) => line.text.length,
      ) ?? 1.2,
    words,
  };
}

export function paragraphText(lines: Line[], habits: Habits): LinkedText {
  const margin = lines.reduce((right, line) => Math.max(right, line.right), -Infinity);
  return joinLines(lines, habits, (line, next) => !wraps(line, next, margin, habits.lineWidth));
}

/** Joins the parts into one line, but for the breaks that are to be kept. */
export function joinLines<T extends LinkedText>(
  lines: T[],
  habits: Habits,
  keepsBreak?: (line: T, next: T) => boolean,
): LinkedText {
  const joined: LinkedText = { text: "", links: [] };
  let lastWord = "";
  for (const [index, line] of lines.entries()) {
    const start = joined.text.length;
    const next = lines[index + 1];
    const space = line.text.lastIndexOf(" ");
    lastWord = (space < 0 ? lastWord + line.text : line.text.slice(space + 1)).slice(-2000);
    const seam = next ? seamOf(lastWord, line, next, habits, keepsBreak?.(line, next) ?? false) : "";
    if (seam) lastWord = "";
    joined.text += seam === undefined ? line.text.slice(0, -1) : line.text + seam;
    for (const link of line.links) {
      const last = joined.links.at(-1);
      const end = Math.min(start + link.end, joined.text.length);
      if (last?.url === link.url && link.start === 0 && start - last.end <= 1) last.end = end;
      else joined.links.push({ url: link.url, start: start + link.start, end });
    }
  }
  return joined;
}

/** What goes between two lines. Undefined if the first ends in a hyphen that only breaks a word. */
function seamOf(
  lastWord: string,
  line: LinkedText,
  next: LinkedText,
  habits: Habits,
  isBreak: boolean,
): string | undefined {
  const address = /(?:https?:|ftp:|www\.).*/.exec(lastWord)?.[0];
  if (address) {
    const rest = /^\S*/.exec(next.text)?.[0] ?? "";
    const link = line.links.at(-1);
    const url = link?.end === line.text.length ? link.url : undefined;
    const tail = rest.replace(/[.,;:)\]>]+$/, "");
    if (tail && url?.includes(address + tail)) return "";
    if (tail && address.endsWith("-") && url?.includes(address.slice(0, -1) + tail)) return undefined;
    if (
      !url?.replace(/\/$/, "").endsWith(address.replace(/\/$/, "")) &&
      !BULLET.test(next.text) &&
      continuesAddress(address, rest, isBreak)
    )
      return "";
  }
  if (isBreak) return "\n";
  if (/\p{L}-$/u.test(lastWord.slice(-3))) return isBrokenWord(lastWord, next.text, habits.words) ? undefined : "";
  // A range, a reference number or a path, broken after one of its signs.
  if (/[\p{L}\p{N}][-‐‑–—/_]$/u.test(lastWord.slice(-3)) && /^[\p{L}\p{N}]/u.test(next.text) && !address) return "";
  return isUnspaced(line, next) ? "" : " ";
}

/** Whether the next line's first word is the rest of an address, and not the sentence going on. */
function continuesAddress(address: string, rest: string, isBreak: boolean): boolean {
  if (/^(?:https?:|www\.|[(<[])/.test(rest) && !/\/\/$|=$/.test(address)) return false;
  if (/(?::\/{0,2}|www\.|[-_=&?#%~+])$/.test(address)) return true;
  if (/[,;)\]>”"]\.?$/.test(address)) return false;
  const looksLikePath =
    /^[!-~]+$/.test(rest) &&
    /[\w~%][/_=?#&]|\w\.[a-z]{2}|^[/_?#&%]\w|^\.[a-z]/i.test(rest) &&
    !/^(?:and\/or|e\.g|i\.e)/.test(rest);
  if (looksLikePath) return !isBreak || /[./]$/.test(address);
  if (isBreak) return false;
  if (address.endsWith(".")) return /^(?:html?|pdf|php|aspx?|txt|com|org|net|edu|gov)\b/.test(rest);
  // After a slash, a plain word could be either. The words that a sentence goes on with are few and short.
  return address.endsWith("/") && /^[a-z\d]/.test(rest) && !SENTENCE_WORD.test(rest);
}

const SENTENCE_WORD =
  /^(?:[a-z]{1,3}|about|after|also|before|contains?|describes?|does|from|gives?|have|instead|into|lists?|must|offers?|provides?|should|shows?|since|that|then|there|this|under|unless|until|using|were|when|where|which|while|will|with|without)[,.:;]?$/;

function isUnspaced(line: LinkedText, next: LinkedText): boolean {
  return CJK.test(line.text.slice(-1)) || CJK.test(next.text.charAt(0));
}

function isMostlyFigures({ text }: Line): boolean {
  return /\d/.test(text.slice(-3)) && text.replace(/[^\d]/g, "").length > text.replace(/\P{L}/gu, "").length;
}

function wraps(line: Line, next: Line, margin: number, lineWidth: number): boolean {
  const isRow = next.hasColumns && (line.hasColumns || next.left <= line.left);
  if (isRow || line.endsInEntry || isMostlyFigures(line) || BULLET.test(next.text) || line.text.search(DOT_LEADER) >= 0)
    return false;
  const nextWordChars = isUnspaced(line, next) ? 4 : `${next.text} `.indexOf(" ") + 3;
  if (line.right + (nextWordChars * (next.right - next.left)) / next.text.length < margin) return false;
  // The longest line of a narrow block may end a list item as well as meet a margin.
  const isNarrow = line.right - line.left < 0.6 * lineWidth;
  return !isNarrow || (line.text.includes(" ") && /^\p{Ll}/u.test(next.text));
}

/** Whether the hyphen at the end of a line only breaks a word, judged by how the document spells it elsewhere. */
function isBrokenWord(lastWord: string, next: string, words: Set<string>): boolean {
  const token = lastWord.slice(0, -1).slice(-100);
  const head = /\p{L}*$/u.exec(token)?.[0].toLowerCase();
  const rest = /^\p{L}*/u.exec(next)?.[0].toLowerCase();
  if (!rest || words.has(`${head}-${rest}`)) return false;
  if (words.has(`${head}${rest}`)) return true;
  return /^\p{Ll}/u.test(next) && !/[-/]/.test(token);
}
