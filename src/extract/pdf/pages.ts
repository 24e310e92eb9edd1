import type { PdfFile, Sheet } from "./file.js";
import { heightOf, overlapX, overlapY, widthOf } from "./geometry.js";
import { type Element, layOutPage } from "./page.js";
import { type Phrase, phrasesOf } from "./phrases.js";
import { type EdgeRow, edgeRowsOf, NEIGHBOURS, runningPhrases } from "./running.js";

/** "picture": images cover it. "drawing": it shows something, but no text. "overfull": some text was left out. */
export type PageState = "text" | "blank" | "drawing" | "picture" | "undecoded" | "overfull" | "damaged";

export interface Pages {
  elements: Element[][];
  states: PageState[];
  urls: string[];
  /** Why the later pages were not read. */
  stoppedBy?: "time" | "size";
}

/** Compressed pages can share their content, so a small file can hold any amount of text. */
const MAX_TEXT_CHARS = 20_000_000;
const MAX_PAGES = 100_000;
/** A scanner may stamp this much on its pictures. */
const MAX_STAMP_CHARS = 40;

/** Reads and lays out page after page. Only the few that telling a running header needs are held as words. */
export function readPages(file: PdfFile, stopAt: number): Pages {
  const pages: Pages = { elements: [], states: [], urls: [] };
  const edges: EdgeRow[][] = [];
  const waiting: { sheet: Sheet | undefined; phrases: Phrase[] }[] = [];
  let hasBody = false;
  const finishPage = (): void => {
    const { sheet, phrases = [] } = waiting.shift() ?? {};
    const index = pages.elements.length;
    const running = runningPhrases(edges, index);
    const rest = phrases.filter((phrase) => !running.has(phrase));
    // Until a page has shown something else, what the pages repeat is their content.
    hasBody ||= rest.length > 0 || sheet?.images.length !== 0;
    const body = hasBody ? rest : phrases;
    pages.elements.push(sheet ? layOutPage(sheet, body) : []);
    pages.states.push(sheet ? stateOf(sheet, body) : "damaged");
    for (const row of edges[index] ?? []) row.phrases = [];
  };
  let chars = 0;
  for (let index = 0; index < file.pageCount; index++) {
    if (chars > MAX_TEXT_CHARS || index === MAX_PAGES) pages.stoppedBy = "size";
    else if (index > 0 && Date.now() >= stopAt) pages.stoppedBy = "time";
    if (pages.stoppedBy) break;
    const sheet = file.sheet(index);
    const phrases = phrasesOf(sheet?.words ?? []);
    for (const { text } of [...phrases, ...(sheet?.sideways ?? [])]) chars += text.length;
    for (const url of sheet?.urls ?? []) chars += url.length;
    pages.urls.push(...(sheet?.urls ?? []));
    edges.push(sheet ? edgeRowsOf(phrases, sheet.box, index) : []);
    waiting.push({ sheet, phrases });
    if (waiting.length > NEIGHBOURS) finishPage();
  }
  while (waiting.length > 0) finishPage();
  return pages;
}

function stateOf(sheet: Sheet, body: Phrase[]): PageState {
  if (sheet.isOverfull) return "overfull";
  if (sheet.isUndecoded) return "undecoded";
  const { box, images, shapes, fills, rules } = sheet;
  const chars = [...body, ...sheet.sideways].reduce((sum, { text }) => sum + text.length, 0);
  const covered =
    images.reduce((sum, image) => sum + Math.max(0, overlapX(image, box)) * Math.max(0, overlapY(image, box)), 0) /
    (widthOf(box) * heightOf(box));
  if (chars === 0 ? covered > 0.6 : chars <= MAX_STAMP_CHARS && covered > 0.95 && body.every(({ size }) => size <= 10))
    return "picture";
  if (chars > 0 || sheet.words.length > 0) return "text";
  return images.length + shapes.length + fills.length + rules.length > 0 ? "drawing" : "blank";
}
