import { ToolError } from "../errors.js";
import type { Level } from "../policy/levels.js";
import type { Passage } from "../reading/find.js";
import { type OutlineEntry, outlineOf } from "../reading/outline.js";
import { readPart } from "../reading/part.js";
import { oneLine } from "../text.js";
import type { FetchParameters } from "./arguments.js";
import { enclose } from "./boundary.js";
import type { Page } from "./receive.js";
import type { Answer, FetchData, FetchWarning } from "./results.js";
import type { Shown } from "./snapshots.js";

/** For the line that says which part this is, and the boundary. */
const FRAME_CHARS = 220;
/** A smaller limit counts the content alone, since the header would crowd it out. */
const MIN_ANSWER_CHARS = 1000;
const MIN_CONTENT_CHARS = 200;
const MAX_OUTLINE_CHARS = 1500;
const MIN_OUTLINE_CHARS = 150;
/** What is printed around an outline's lines, and around a passage's path. */
const OUTLINE_FRAME_CHARS = 16;
const PASSAGE_LABEL_CHARS = 20;

const FRAGMENT_NOT_FOUND: FetchWarning = {
  code: "fragment_not_found",
  message: "The URL's fragment names no section, so this starts at the top.",
};

export interface Presentation {
  readonly shown: Shown;
  readonly classification: Level;
  readonly parameters: FetchParameters;
  /** Without its `#`. */
  readonly fragment: string;
  readonly warnings: readonly FetchWarning[];
  readonly maxChars: number;
  readonly hasBrowser: boolean;
}

/** Whether each of the other modes is there, and not the one just tried. */
interface Alternatives {
  readonly raw: boolean;
  readonly rendered: boolean;
  readonly lacksBrowser?: boolean;
}

function nextStep(code: FetchWarning["code"], { raw, rendered, lacksBrowser }: Alternatives): string | undefined {
  const browserHint = lacksBrowser ? " The operator can set web.fetch.browser to read such pages." : "";
  const otherwise = (rawHint: string): string => {
    if (rendered) return 'Try mode "rendered", or use another source.';
    return raw ? `Try mode "raw"${rawHint}, or use another source.` : "Use another source.";
  };
  const steps: Partial<Record<FetchWarning["code"], string>> = {
    little_content: raw ? 'Try mode "raw" to see the whole page.' : undefined,
    needs_javascript: otherwise(", whose scripts may hold the data") + browserHint,
    bot_wall: "This is not the page's content. Use another source.",
    login_wall: "The content is behind it. Use another source, or tell the user.",
    consent_wall: `This is not the page's content. ${otherwise("")}`,
    truncated: "If you rely on it, say that your source is incomplete.",
  };
  return steps[code];
}

export function explainWarning({ code, message }: FetchWarning, alternatives: Alternatives): string {
  return [message, nextStep(code, alternatives)].filter(Boolean).join(" ");
}

/**
 * The lines about a page, for the model or a terminal. What the page chose is held to one short line each, and is
 * shortened further to fit `maxChars`. Warnings are never cut.
 */
export function describePage(
  { title, url, author, date, classification, warnings }: Omit<FetchData, "content" | "totalChars">,
  maxChars = Number.POSITIVE_INFINITY,
): string[] {
  const ours = warnings.map(({ message }) => `Warning: ${message}`);
  if (classification !== "PUBLIC") ours.unshift(`Classification: ${classification}`);
  let spare = maxChars - ours.join("\n").length;
  const line = (label: string, value: string | undefined, most: number): string[] => {
    const fitting = Math.floor(Math.min(most, spare - label.length - 1));
    if (!value || fitting < 10) return [];
    const written = label + oneLine(value, fitting);
    spare -= written.length + 1;
    return [written];
  };
  // The URL has the first claim on the room, since it is what gets cited.
  const source = line("URL: ", url, Math.min(2000, spare * 0.75));
  const titled = line("Title: ", title, 200);
  return [...titled, ...source, ...line("Author: ", author, 100), ...line("Date: ", date, 40), ...ours];
}

function printOutline(outline: OutlineEntry[] | undefined): string {
  if (!outline) return "";
  const lines = outline.map(({ level, title, start }) => `${"  ".repeat(level - 1)}- ${title} (start=${start})`);
  return `Outline:\n${lines.join("\n")}\n\n---\n\n`;
}

function printPassages(passages: Passage[]): string {
  return passages
    .map(({ path, start, text }) => `[${[path.join(" > "), `start=${start}`].filter(Boolean).join(", ")}]\n${text}`)
    .join("\n\n");
}

/** One view of a document: what it adds to the data, the line that describes it, and the text inside the boundary. */
interface View {
  data: Pick<FetchData, "content" | "start" | "nextStart" | "outline" | "passages">;
  status: string;
  body: string;
}

function outlineWithin(page: Page, maxChars: number): OutlineEntry[] | undefined {
  const entries = outlineOf(page, maxChars - OUTLINE_FRAME_CHARS);
  return entries.length > 1 ? entries : undefined;
}

async function viewPassages(page: Page, words: string, room: number): Promise<View> {
  const { findPassages } = await import("../reading/find.js");
  const passages = findPassages(page, words, Math.max(room - PASSAGE_LABEL_CHARS, PASSAGE_LABEL_CHARS));
  while (passages.length > 1 && printPassages(passages).length > room) passages.pop();
  const content = printPassages(passages);
  const whole = `a document of ${page.content.length} characters`;
  if (passages.length > 0) {
    const status = `Found: ${passages.length} ${passages.length === 1 ? "passage" : "passages"} in ${whole}, the best first. To read on from one, call web_fetch with its start.`;
    return { data: { content, passages }, status, body: content };
  }
  const outline = outlineWithin(page, Math.min(room, MAX_OUTLINE_CHARS));
  const status = `Found: nothing in ${whole}. Try other words, or read it without find.`;
  return { data: { content, passages, ...(outline && { outline }) }, status, body: printOutline(outline) };
}

function viewPart(page: Page, start: number, room: number): View {
  const totalChars = page.content.length;
  if (start > 0 && start >= totalChars) {
    throw new ToolError(
      "invalid_arguments",
      `start is past the end: the document has ${totalChars} characters. Use a smaller start.`,
    );
  }
  // Every part leaves the outline's room free, so that all are cut, and counted, alike.
  const share = totalChars > room ? Math.min(MAX_OUTLINE_CHARS, Math.floor(room / 10)) : 0;
  const outlineChars = share >= MIN_OUTLINE_CHARS ? share : 0;
  const part = readPart(page, start, room - outlineChars);
  const outline = start === 0 && outlineChars > 0 ? outlineWithin(page, outlineChars) : undefined;
  const nextStart = part.end < totalChars ? part.end : undefined;

  const extent = `Part ${part.index} of ${part.count}: characters ${part.start} to ${part.end} of ${totalChars}.`;
  const onward =
    nextStart === undefined
      ? "This is the end."
      : `To continue, call web_fetch again with start=${nextStart}, or use find.`;
  return {
    data: { content: part.text, start: part.start, ...(nextStart && { nextStart }), ...(outline && { outline }) },
    status: part.text.length === totalChars ? `Whole document: ${totalChars} characters.` : `${extent} ${onward}`,
    body: `${printOutline(outline)}${part.lead}${part.text}${part.tail}`,
  };
}

/** Where reading starts, or undefined when the fragment names nothing. */
async function startOf({ shown: { page }, parameters, fragment }: Presentation): Promise<number | undefined> {
  // Models that must send every parameter send 0 for "none".
  if (parameters.start || parameters.find || !fragment) return parameters.start ?? 0;
  const start = (await import("../reading/fragment.js")).fragmentStart(page, fragment);
  return start !== undefined && start < page.content.length ? start : undefined;
}

/** Pages and formats a document that is already redacted. The answer, header and all, fits the limit. */
export async function present(presentation: Presentation): Promise<Answer<FetchData>> {
  const { shown, classification, parameters, hasBrowser } = presentation;
  const { page, url } = shown;
  const { title, author, date, site, language } = page;
  const alternatives = {
    raw: parameters.mode !== "raw",
    rendered: hasBrowser && parameters.mode !== "rendered",
    lacksBrowser: !hasBrowser,
  };
  const start = await startOf(presentation);
  const warnings = [
    ...page.warnings.map((warning) => ({ ...warning, message: explainWarning(warning, alternatives) })),
    ...presentation.warnings,
    ...(start === undefined ? [{ ...FRAGMENT_NOT_FOUND }] : []),
  ];
  const about = { url, title, author, date, site, language, classification, warnings };

  const limit = Math.min(presentation.maxChars, parameters.max_chars ?? Number.POSITIVE_INFINITY);
  const unframed = Math.max(limit, MIN_ANSWER_CHARS) - FRAME_CHARS;
  const header = describePage(about, unframed - MIN_CONTENT_CHARS).join("\n");
  const room = Math.min(limit, Math.max(unframed - header.length, MIN_CONTENT_CHARS));
  const view = parameters.find ? await viewPassages(page, parameters.find, room) : viewPart(page, start ?? 0, room);
  return {
    data: { ...about, totalChars: page.content.length, ...view.data },
    text: `${header}\n${view.status}\n\n${enclose(view.body)}`,
  };
}
