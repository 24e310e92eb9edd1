import { ToolError } from "../../core/errors.js";
import type { Job } from "../../core/job.js";
import type { Pool } from "../../core/pool.js";
import type { Layout, TextDocument } from "../../extract/structure.js";
import type { Gate } from "../../gate/gate.js";
import type { OutlineEntry } from "../../paging/outline.js";
import { readPart } from "../../paging/part.js";
import type { Findings } from "../../paging/search.js";
import { FIND, FRAGMENT, INDEX, type Index } from "./excerpt-jobs.js";
import { remarksOn } from "./remarks.js";
import { routeOf } from "./route.js";
import type { FetchData, FetchParameters, Page, Snapshot } from "./types.js";

const MAX_OUTLINE_CHARS = 1500;
const MIN_OUTLINE_CHARS = 150;
/** What is printed around an outline's lines. */
const OUTLINE_FRAME_CHARS = 16;
/** The remarks on a query take their room from the passages: at most half of it, and at most this. */
const MAX_REMARKS_CHARS = 600;
/** An answer always has this much room, even where `max_chars` allows its content less. */
const MIN_ROOM_CHARS = 200;

/** A redacted document, and what a call asks of it. */
export interface Paged {
  readonly shown: Pick<Snapshot, "page" | "url">;
  readonly parameters: FetchParameters;
  /** Its fragment, if it has one, says where to start. */
  readonly target: URL;
  readonly gate: Pick<Gate, "profile" | "deadline">;
  readonly pool: Pool;
  /** What a status calls all of the content, and says after its last part. Neither holds for a page that goes on. */
  readonly wording: { readonly whole: string; readonly end: string };
}

function printOutline(outline: OutlineEntry[] | undefined): string {
  if (!outline) return "";
  const lines = outline.map(({ level, title, start }) => `${"  ".repeat(level - 1)}- ${title} (start=${start})`);
  return `Outline:\n${lines.join("\n")}\n\n---\n\n`;
}

/** One excerpt of a document: what it adds to the data, the line that describes it, and the text inside the boundary. */
export interface Excerpt {
  data: Pick<FetchData, "content" | "start" | "nextStart" | "outline" | "passages">;
  status: string;
  body: string;
  /** With `find`, if the document lacks some of the query: the words, and the quoted phrases, as they were typed. */
  unmatched?: { words: string[]; phrases: string[] };
}

/** Reading on asks for the same index again. A redacted page is another object, and has its own. */
const indexes = new WeakMap<Page, Index & { outlineChars: number }>();

function run<Input, Output>(
  job: Job<TextDocument & Input, Output>,
  input: Input,
  { shown, gate, pool }: Paged,
): Promise<Output> {
  const { content, syntax, anchors } = shown.page;
  return pool.run(
    job,
    { content, syntax, ...input },
    { size: content.length + anchors.names.length },
    gate.deadline.signal,
  );
}

/** The layout, and an outline that fits `maxChars` if it has more than one entry. With 0, no outline is wanted. */
async function indexOf(paged: Paged, maxChars: number): Promise<{ layout: Layout; outline?: OutlineEntry[] }> {
  const { page } = paged.shown;
  const outlineChars = Math.max(0, maxChars - OUTLINE_FRAME_CHARS);
  let index = indexes.get(page);
  if (!index || (outlineChars > 0 && outlineChars !== index.outlineChars)) {
    index = { ...(await run(INDEX, { outlineChars }, paged)), outlineChars };
    indexes.set(page, index);
  }
  const { layout, outline } = index;
  return outlineChars > 0 && outline.length > 1 ? { layout, outline: structuredClone(outline) } : { layout };
}

export async function passagesOf(paged: Paged, words: string, room: number): Promise<Excerpt> {
  const shared = Math.max(room, MIN_ROOM_CHARS);
  const isSecret = paged.gate.profile.policy.secrets.occurIn(words);
  const remarksChars = Math.min(MAX_REMARKS_CHARS, Math.floor(shared / 2));
  let findings: Findings;
  let remarks: string;
  let maxChars = room;
  // What is said of the passages depends on which of them fit, so a tight answer is cut a second time.
  for (;;) {
    findings = await run(FIND, { words, maxChars }, paged);
    remarks = remarksOn(findings, remarksChars, isSecret);
    if (findings.printed.length + remarks.length <= shared) break;
    maxChars = maxChars === room ? shared - remarks.length : shared - remarksChars;
  }

  const { passages, printed: content, absent, partial, phrases } = findings;
  const lacking = {
    words: [...absent, ...partial],
    phrases: phrases.filter(({ occurs }) => !occurs).map(({ text }) => text),
  };
  const unmatched = lacking.words.length + lacking.phrases.length > 0 && { unmatched: lacking };
  const whole = `a document of ${paged.shown.page.content.length} characters`;
  if (passages.length > 0) {
    const status = `Found: ${passages.length} ${passages.length === 1 ? "passage" : "passages"} in ${whole}, the best first. To read on from one, call web_fetch with its start.`;
    return { data: { content, passages }, status: status + remarks, body: content, ...unmatched };
  }
  if (findings.hasMatch) {
    const status = `Found: matches in ${whole}, but no room for a passage. Ask for more with max_chars.`;
    return { data: { content, passages }, status: status + remarks, body: content, ...unmatched };
  }
  const { outline } = await indexOf(paged, Math.min(room, shared - remarks.length, MAX_OUTLINE_CHARS));
  const status = `Found: nothing in ${whole}. Try other words, or read it without find.${remarks}`;
  return {
    data: { content, passages, ...(outline && { outline }) },
    status,
    body: printOutline(outline),
    ...unmatched,
  };
}

export async function partOf(paged: Paged, start: number, room: number): Promise<Excerpt> {
  const { content } = paged.shown.page;
  const totalChars = content.length;
  if (start > 0 && start >= totalChars) {
    const message = `start is past the end: the document has ${totalChars} characters. Use a smaller start.`;
    throw new ToolError("invalid_arguments", message);
  }
  const whole = `${paged.wording.whole}: ${totalChars} characters.`;
  if (start === 0 && totalChars <= room) return { data: { content, start }, status: whole, body: content };

  // Only the first part has an outline, but all leave room for one, so that "Part 2 of 7" is the same from any start.
  const share = totalChars > room ? Math.min(MAX_OUTLINE_CHARS, Math.floor(room / 10)) : 0;
  const outlineChars = share >= MIN_OUTLINE_CHARS ? share : 0;
  const { layout, outline } = await indexOf(paged, start === 0 ? outlineChars : 0);
  const part = await readPart({ content, layout }, start, room - outlineChars, paged.gate.deadline.signal);
  const nextStart = part.end < totalChars ? part.end : undefined;

  const extent = `Part ${part.index} of ${part.count}: characters ${part.start} to ${part.end} of ${totalChars}.`;
  const onward =
    nextStart === undefined
      ? paged.wording.end
      : `To continue, call web_fetch again with start=${nextStart}, or use find.`;
  return {
    data: { content: part.text, start: part.start, ...(nextStart && { nextStart }), ...(outline && { outline }) },
    status: part.text.length === totalChars ? whole : `${extent} ${onward}`,
    body: `${printOutline(outline)}${part.lead}${part.text}${part.tail}`,
  };
}

/** Where reading starts, or undefined when the fragment names nothing. */
export async function startOf(paged: Paged): Promise<number | undefined> {
  const { shown, parameters, target, gate } = paged;
  const { anchors, content } = shown.page;
  const fragment = target.hash.slice(1);
  // Models that must send every parameter send 0 for "none".
  if (parameters.start || parameters.find || !fragment) return parameters.start ?? 0;
  const isRoute = routeOf(target, parameters.mode, gate.profile.policy) !== "";
  const start = await run(FRAGMENT, { anchors, fragment, isRoute }, paged);
  return start !== undefined && (start < content.length || (isRoute && start === 0)) ? start : undefined;
}
