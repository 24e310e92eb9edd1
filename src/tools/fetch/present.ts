import type { Profile } from "../../config/profile.js";
import { ToolError } from "../../core/errors.js";
import type { Level } from "../../core/labels.js";
import type { Answer } from "../../gate/tool.js";
import type { Passage } from "../../paging/find.js";
import { type OutlineEntry, outlineOf } from "../../paging/outline.js";
import { readPart } from "../../paging/part.js";
import { enclose } from "../boundary.js";
import { describePage, explainWarning } from "./header.js";
import type { Shown } from "./inbound.js";
import { routeOf } from "./route.js";
import type { FetchData, FetchParameters, FetchWarning, Page } from "./types.js";

/** Room for the line that says which part this is, and for the boundary's markers. */
const FRAME_CHARS = 220;
/** Below this, `max_chars` limits the content alone, since the header would leave it no room. */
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

const PAGE_CHANGED: FetchWarning = {
  code: "page_changed",
  message: "The page has changed since this session last read it, so earlier start values may not line up.",
};

interface Presentation {
  readonly shown: Shown;
  readonly classification: Level;
  readonly parameters: FetchParameters;
  /** Its fragment, if it has one, says where to start. */
  readonly target: URL;
  /** The session last saw another version of this page. */
  readonly hasChanged: boolean;
  readonly profile: Profile;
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

/** One excerpt of a document: what it adds to the data, the line that describes it, and the text inside the boundary. */
interface Excerpt {
  data: Pick<FetchData, "content" | "start" | "nextStart" | "outline" | "passages">;
  status: string;
  body: string;
}

function outlineWithin(page: Page, maxChars: number): OutlineEntry[] | undefined {
  const entries = outlineOf(page, maxChars - OUTLINE_FRAME_CHARS);
  return entries.length > 1 ? entries : undefined;
}

async function passagesOf(page: Page, words: string, room: number): Promise<Excerpt> {
  const { findPassages } = await import("../../paging/find.js");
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

function partOf(page: Page, start: number, room: number): Excerpt {
  const totalChars = page.content.length;
  if (start > 0 && start >= totalChars) {
    throw new ToolError(
      "invalid_arguments",
      `start is past the end: the document has ${totalChars} characters. Use a smaller start.`,
    );
  }
  // Only the first part has an outline, but all leave room for one, so that "Part 2 of 7" is the same from any start.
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
async function startOf({ shown: { page }, parameters, target, profile }: Presentation): Promise<number | undefined> {
  const fragment = target.hash.slice(1);
  // A fragment that chose a page of an application need not name a section too.
  const isRoute = routeOf(target, parameters.mode, profile.policy) !== "" && !page.anchors.has(fragment);
  // Models that must send every parameter send 0 for "none".
  if (parameters.start || parameters.find || !fragment || isRoute) return parameters.start ?? 0;
  const start = (await import("../../paging/fragment.js")).fragmentStart(page, fragment);
  return start !== undefined && start < page.content.length ? start : undefined;
}

/** Pages and formats a document that is already redacted. The answer, header and all, fits the limit. */
export async function present(presentation: Presentation): Promise<Answer<FetchData>> {
  const { shown, classification, parameters, profile } = presentation;
  const { page, url } = shown;
  const { title, author, date, site, language } = page;
  const start = await startOf(presentation);
  const warnings = [
    ...page.warnings.map((warning) => ({ ...warning, message: explainWarning(warning, [parameters.mode], profile) })),
    ...(presentation.hasChanged ? [{ ...PAGE_CHANGED }] : []),
    ...(start === undefined ? [{ ...FRAGMENT_NOT_FOUND }] : []),
  ];
  const about = { url, title, author, date, site, language, classification, warnings };

  const limit = Math.min(profile.fetch.maxChars, parameters.max_chars ?? Number.POSITIVE_INFINITY);
  const unframed = Math.max(limit, MIN_ANSWER_CHARS) - FRAME_CHARS;
  const header = describePage(about, unframed - MIN_CONTENT_CHARS).join("\n");
  const room = Math.min(limit, Math.max(unframed - header.length, MIN_CONTENT_CHARS));
  const excerpt = parameters.find ? await passagesOf(page, parameters.find, room) : partOf(page, start ?? 0, room);
  return {
    data: { ...about, totalChars: page.content.length, ...excerpt.data },
    text: `${header}\n${excerpt.status}\n\n${enclose(excerpt.body)}`,
  };
}
