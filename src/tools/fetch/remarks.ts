// What the status of a `find` says about the query. It stands outside the boundary, so it quotes only the query.
import { oneLine } from "../../core/text.js";
import type { Findings } from "../../paging/search.js";

/** How long a quotation may be, and how many words a list may name. The first that fits is used. */
const BREVITIES = [
  { chars: 60, count: 12 },
  { chars: 30, count: 5 },
  { chars: 16, count: 2 },
];

interface Remarkable extends Partial<Findings> {
  /** In mode "links": no line has all the words. */
  readonly isLoose?: boolean;
}

/** Remarks take their room from the passages: at most half of it, and at most 600 characters. */
export const remarksRoom = (room: number): number => Math.min(600, Math.floor(room / 2));

/** A line with its leading break, or nothing. A query that holds a secret is not quoted, since a piece would pass the scrubbing. */
export function remarksOn(findings: Remarkable, room: number, isSecret: boolean): string {
  const maxChars = remarksRoom(room);
  const lineOf = (sentences: string[]): string => (sentences.length > 0 ? `\n${sentences.join(" ")}` : "");
  let sentences: string[] = [];
  for (const { chars, count } of BREVITIES) {
    const quote = (text: string): string => (isSecret ? "[SECRET]" : `"${oneLine(text, chars).toWellFormed()}"`);
    sentences = sentencesOn(findings, quote, count);
    if (lineOf(sentences).length <= maxChars) break;
  }
  while (lineOf(sentences).length > maxChars) sentences.pop();
  return lineOf(sentences);
}

/** The most needed first. */
function sentencesOn(findings: Remarkable, quote: (text: string) => string, most: number): string[] {
  const {
    phrases = [],
    absent = [],
    partial = [],
    unshown = [],
    others = 0,
    isShortened = false,
    isLoose = false,
  } = findings;
  const listing = (label: string, words: string[]): string | false => {
    const more = words.length > most ? ` and ${words.length - most} more` : "";
    return words.length > 0 && `${label}: ${words.slice(0, most).map(quote).join(", ")}${more}.`;
  };
  return [
    isLoose && "These have only some of the words.",
    ...phrases.map(({ text, occurs }) => `${quote(text)} ${occurs ? "occurs exactly" : "does not occur exactly"}.`),
    listing("Matched nothing", absent),
    listing("Matched only in part", partial),
    listing("Matched, but no room to show", unshown),
    isShortened && "The query is too long, so its last words were not used.",
    others > 0 && `${others} more ${others === 1 ? "place matches" : "places match"}: add rarer words to narrow it.`,
  ].filter((sentence) => sentence !== false);
}

/** The remarks in an answer's text: the line under its status, which a blank line parts from the page. */
export function remarksIn(text: string): string | undefined {
  return /^Found: .*\n(.+)/m.exec(text.slice(0, text.indexOf("\n\n")))?.[1];
}
