// Which of a page's links become known to a session under `known_urls_only`.
import { destination } from "../../extract/markdown/escape.js";
import { knownMarks } from "../marks.js";
import type { FetchData, Page } from "./types.js";

/** Each link is a row in the store, and this many take a few tens of milliseconds to write. */
const MAX_LINKS = 5_000;
const MAX_SHOWN_CHARS = 100_000;
const MAX_LINK_CHARS = 2_000;
const HREF = /\shref=["']?([^\s"'<>]+)["'\s>]/gi;

export function linkMarksOf(links: readonly string[]): Pick<Page, "linkMarks" | "hasMoreLinks"> {
  // Markdown must encode some characters of a link, and the model knows only that spelling.
  const spellings = links.slice(0, MAX_LINKS).flatMap((link) => [link, destination(link).replaceAll("\\&", "&")]);
  return { linkMarks: knownMarks(spellings), hasMoreLinks: links.length > MAX_LINKS };
}

/**
 * The stretches of text that an answer shows, widened to whole words. The model chooses where a part begins and ends,
 * and could otherwise make up a URL by cutting one.
 */
export function shownWords({ content }: Page, { start = 0, content: part, passages }: FetchData): string {
  const stretches = (passages ?? [{ start, text: part }]).map((shown) => {
    const from = Math.max(0, shown.start - MAX_LINK_CHARS);
    const to = shown.start + Math.min(shown.text.length, MAX_SHOWN_CHARS) + MAX_LINK_CHARS;
    const stretch = content.slice(from, to);
    const words = stretch.split(/[\s"<>]+/).slice(from > 0 ? 1 : 0, to < content.length ? -1 : undefined);
    // Written as Markdown links, so that the relative ones of raw HTML are resolved too.
    const hrefs = Array.from(stretch.matchAll(HREF), ([, href]) => `](${href})`);
    return [...words, ...hrefs].join(" ");
  });
  return stretches
    .join(" ")
    .replace(/\\(?=[/&])/g, "")
    .replace(/&amp;|\\u0026/g, "&");
}
