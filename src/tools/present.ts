import { ToolError } from "../errors.js";
import type { Level } from "../policy/levels.js";
import type { Passage } from "../reading/find.js";
import { type OutlineEntry, outlineOf } from "../reading/outline.js";
import { readPart } from "../reading/part.js";
import { oneLine } from "../text.js";
import type { FetchParameters } from "./arguments.js";
import { enclose } from "./boundary.js";
import type { Answer, FetchData, FetchWarning } from "./results.js";
import type { Shown } from "./snapshots.js";

/** For the lines that say which part this is, one late warning and the boundary. */
const FRAME_CHARS = 520;
/** Under a limit so small that the header would crowd out the text, the limit counts the content alone. */
const MIN_CONTENT_CHARS = 400;
const MAX_OUTLINE_CHARS = 1500;
const MIN_OUTLINE_CHARS = 150;
const PASSAGE_LABEL_CHARS = 200;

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

/** The warning with the next step. `canRender` is whether `mode: rendered` is there and not yet tried. */
export function explainWarning({ code, message }: FetchWarning, canRender: boolean): string {
  const rendered = canRender ? 'Try mode "rendered"' : undefined;
  const steps: Partial<Record<FetchWarning["code"], string>> = {
    little_content: 'Try mode "raw" to see the whole page.',
    needs_javascript: `${rendered ?? 'Try mode "raw", whose scripts may hold the data'}, or use another source.`,
    bot_wall: "This is not the page's content. Use another source.",
    login_wall: "The content is behind it. Use another source, or tell the user.",
    consent_wall: `This is not the page's content. ${rendered ?? 'Try mode "raw"'}, or use another source.`,
    truncated: "Fetch it again, or say that your source is incomplete.",
    no_text: "Look for a text version.",
  };
  return [message, steps[code]].filter(Boolean).join(" ");
}

/** The lines about a page, for the model or a terminal. What the page chose is held to one short line. */
export function describePage(data: Omit<FetchData, "content" | "totalChars">): string[] {
  const { title, url, author, date, classification, warnings } = data;
  return [
    title && `Title: ${oneLine(title, 200)}`,
    `URL: ${oneLine(url, 2000)}`,
    author && `Author: ${oneLine(author, 100)}`,
    date && `Date: ${oneLine(date, 40)}`,
    classification !== "PUBLIC" && `Classification: ${classification}`,
    ...warnings.map(({ message }) => `Warning: ${message}`),
  ].filter((line) => typeof line === "string" && line !== "") as string[];
}

function printOutline(outline: OutlineEntry[]): string {
  const lines = outline.map(({ level, title, start }) => `${"  ".repeat(level - 1)}- ${title} (start=${start})`);
  return `Outline:\n${lines.join("\n")}\n\n---\n\n`;
}

function printPassages(passages: Passage[]): string {
  return passages
    .map(({ path, start, text }) => `[${[path.join(" > "), `start=${start}`].filter(Boolean).join(", ")}]\n${text}`)
    .join("\n\n");
}

type Base = Omit<FetchData, "content">;

function answer(data: FetchData, status: string, body: string): Answer<FetchData> {
  return { data, text: `${[...describePage(data), status].join("\n")}\n\n${enclose(body)}` };
}

async function presentPassages(
  { shown }: Presentation,
  base: Base,
  words: string,
  room: number,
): Promise<Answer<FetchData>> {
  const { findPassages } = await import("../reading/find.js");
  const passages = findPassages(shown.page, words, Math.max(room - PASSAGE_LABEL_CHARS, Math.ceil(room / 2)));
  const content = printPassages(passages);
  const whole = `a document of ${base.totalChars} characters`;
  if (passages.length > 0) {
    const status = `Found: ${passages.length} ${passages.length === 1 ? "passage" : "passages"} in ${whole}, the best first. To read on from one, call web_fetch with its start.`;
    return answer({ ...base, content, passages }, status, content);
  }
  const outline = outlineOf(shown.page, Math.min(room, MAX_OUTLINE_CHARS));
  const status = `Found: nothing in ${whole}. Try other words, or read it without find.`;
  return answer({ ...base, content, passages, outline }, status, outline.length > 1 ? printOutline(outline) : "");
}

function presentPart({ shown }: Presentation, base: Base, start: number, room: number): Answer<FetchData> {
  const { totalChars } = base;
  if (start > 0 && start >= totalChars) {
    throw new ToolError(
      "invalid_arguments",
      `start is past the end: the document has ${totalChars} characters. Use a smaller start.`,
    );
  }
  // Every part leaves the outline's room free, so that all are cut, and counted, alike.
  const share = totalChars > room ? Math.min(MAX_OUTLINE_CHARS, Math.floor(room / 10)) : 0;
  const outlineChars = share >= MIN_OUTLINE_CHARS ? share : 0;
  const part = readPart(shown.page, start, room - outlineChars);
  const entries = start === 0 && outlineChars > 0 ? outlineOf(shown.page, outlineChars) : [];
  const outline = entries.length > 1 ? entries : undefined;
  const nextStart = part.end < totalChars ? part.end : undefined;

  const extent = `Part ${part.index} of ${part.count}: characters ${part.start} to ${part.end} of ${totalChars}.`;
  const onward =
    nextStart === undefined
      ? "This is the end."
      : `To continue, call web_fetch again with start=${nextStart}, or use find.`;
  const status = part.text.length === totalChars ? `Whole document: ${totalChars} characters.` : `${extent} ${onward}`;
  const data = {
    ...base,
    content: part.text,
    start: part.start,
    ...(nextStart && { nextStart }),
    ...(outline && { outline }),
  };
  return answer(data, status, `${outline ? printOutline(outline) : ""}${part.lead}${part.text}${part.tail}`);
}

/** Pages and formats a document that is already redacted. The answer, header and all, fits the limit. */
export async function present(presentation: Presentation): Promise<Answer<FetchData>> {
  const { shown, classification, parameters, fragment, hasBrowser } = presentation;
  const { title, author, date, site, language, content } = shown.page;
  const canRender = hasBrowser && parameters.mode !== "rendered";
  const explain = (warning: FetchWarning): FetchWarning => ({
    ...warning,
    message: explainWarning(warning, canRender),
  });
  const warnings = shown.page.warnings.map(explain);
  const base = {
    url: shown.url,
    title,
    author,
    date,
    site,
    language,
    classification,
    warnings,
    totalChars: content.length,
  };

  const limit = Math.min(presentation.maxChars, parameters.max_chars ?? Number.POSITIVE_INFINITY);
  const room = Math.max(limit - describePage(base).join("\n").length - FRAME_CHARS, Math.min(limit, MIN_CONTENT_CHARS));
  warnings.push(...presentation.warnings);
  if (parameters.find) return presentPassages(presentation, base, parameters.find, room);

  let { start } = parameters;
  // Models that must send every parameter send 0 for "none".
  if (!start && fragment) {
    start = (await import("../reading/fragment.js")).fragmentStart(shown.page, fragment);
    if (start === undefined)
      warnings.push({
        code: "fragment_not_found",
        message: "The URL's fragment names no section, so this starts at the top.",
      });
    else if (start >= content.length) start = 0;
  }
  return presentPart(presentation, base, start ?? 0, room);
}
