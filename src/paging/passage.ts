import { itemAt, type Structure } from "../extract/structure.js";
import { type Span, shorten } from "./offsets.js";

export interface Passage {
  /** The headings above the passage, outermost first, and its page in a paged document. */
  path: string[];
  start: number;
  /** A slice of the content. */
  text: string;
}

const MAX_PATH_TITLE_CHARS = 80;
const PATH_SEPARATOR_CHARS = 3;

export function passageOf({ content, headings, pages }: Structure, { start, end }: Span): Passage {
  const path: string[] = [];
  for (let heading = itemAt(headings, start); heading; heading = heading.parent) {
    if (heading.title) path.unshift(shorten(heading.title, MAX_PATH_TITLE_CHARS));
  }
  const page = itemAt(pages, start);
  if (page) path.push(`Page ${page.number}`);
  return { path, start, text: content.slice(start, end).trimEnd() };
}

export function endOf({ start, text }: Passage): number {
  return start + text.length;
}

export function pathChars(path: string[]): number {
  return path.reduce((sum, title) => sum + title.length + PATH_SEPARATOR_CHARS, 0);
}

export function charsOf(passages: Passage[]): number {
  return passages.reduce((sum, { path, text }) => sum + pathChars(path) + text.length, 0);
}
