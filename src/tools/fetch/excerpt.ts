import { ToolError } from "../../core/errors.js";
import type { Job } from "../../core/job.js";
import type { Pool } from "../../core/pool.js";
import type { Layout, TextDocument } from "../../extract/structure.js";
import type { Gate } from "../../gate/gate.js";
import type { Span } from "../../paging/offsets.js";
import type { Outline } from "../../paging/outline.js";
import { readPart, readUpTo } from "../../paging/part.js";
import type { Findings } from "../../paging/search.js";
import { FIND, FRAGMENT, INDEX, type Index } from "./excerpt-jobs.js";
import { remarksOn, remarksRoom } from "./remarks.js";
import { routeOf } from "./route.js";
import type { FetchData, FetchParameters, Page, Snapshot } from "./types.js";

const MAX_OUTLINE_CHARS = 1500;
const MIN_OUTLINE_CHARS = 150;
/** An answer always has this much room, even where `max_chars` allows its content less. */
export const MIN_ROOM_CHARS = 200;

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

/** One excerpt of a document: what it adds to the data, the line that describes it, and the text inside the boundary. */
export interface Excerpt {
  data: Pick<FetchData, "content" | "start" | "nextStart" | "outline" | "passages">;
  status: string;
  body: string;
  /**
   * With `find`, if the document lacks some of the query: the words, and the quoted phrases, as they were typed.
   * `absent` has those of the words that did not match even in part.
   */
  unmatched?: { words: string[]; phrases: string[]; absent: string[] };
}

/** Reading on asks for the same index again. A redacted page is another object, and has its own. */
const indexes = new WeakMap<Page, Index & { outlineChars: number }>();
/** Likewise for what the last fragment named. */
const sections = new WeakMap<Page, { fragment: string; span: Span | undefined }>();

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

/** The layout, and an outline that fits `outlineChars` if there is one. With 0, no outline is wanted. */
async function indexOf(paged: Paged, outlineChars: number): Promise<{ layout: Layout; outline?: Outline }> {
  const { page } = paged.shown;
  let index = indexes.get(page);
  if (!index || (outlineChars > 0 && outlineChars !== index.outlineChars)) {
    index = { ...(await run(INDEX, { outlineChars }, paged)), outlineChars };
    indexes.set(page, index);
  }
  const { layout, outline } = index;
  return outlineChars > 0 ? { layout, outline: structuredClone(outline) } : { layout };
}

export async function passagesOf(paged: Paged, words: string, room: number): Promise<Excerpt> {
  const shared = Math.max(room, MIN_ROOM_CHARS);
  const isSecret = paged.gate.profile.policy.secrets.occurIn(words);
  let findings: Findings;
  let remarks: string;
  let maxChars = room;
  // What is said of the passages depends on which of them fit, so a tight answer is cut a second time.
  for (;;) {
    findings = await run(FIND, { words, maxChars }, paged);
    remarks = remarksOn(findings, shared, isSecret);
    if (findings.printed.length + remarks.length <= shared) break;
    maxChars = maxChars === room ? shared - remarks.length : shared - remarksRoom(shared);
  }

  const { passages, printed: content, absent, partial, phrases } = findings;
  const lacking = {
    words: [...absent, ...partial],
    absent,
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
    data: { content, passages, ...(outline && { outline: outline.entries }) },
    status,
    body: outline?.printed ?? "",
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
  const section = await sectionOf(paged);
  if (section && section.start <= start && start < section.end && section.end < totalChars)
    return partOfSection(paged, start, section.end, room);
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
    data: {
      content: part.text,
      start: part.start,
      ...(nextStart && { nextStart }),
      ...(outline && { outline: outline.entries }),
    },
    status: part.text.length === totalChars ? whole : `${extent} ${onward}`,
    body: `${outline?.printed ?? ""}${part.lead}${part.text}${part.tail}`,
  };
}

async function partOfSection(paged: Paged, start: number, end: number, room: number): Promise<Excerpt> {
  const { content } = paged.shown.page;
  const { layout } = await indexOf(paged, 0);
  const part = readUpTo({ content, layout }, start, end, room);
  const extent = `characters ${part.start} to ${part.end} of ${content.length}`;
  const onward = `call web_fetch again with start=${part.end}.`;
  return {
    data: { content: part.text, start: part.start, ...(part.end < content.length && { nextStart: part.end }) },
    status:
      part.end < end
        ? `Part of a section that ends at ${end}: ${extent}. To continue, ${onward}`
        : `Section: ${extent}. It ends here. To read what follows it, ${onward}`,
    body: `${part.lead}${part.text}${part.tail}`,
  };
}

/** What the URL's fragment names, if it has one that names something. */
async function sectionOf(paged: Paged): Promise<Span | undefined> {
  const { shown, parameters, target, gate } = paged;
  const { anchors, content } = shown.page;
  const fragment = target.hash.slice(1);
  if (!fragment) return undefined;
  const isRoute = routeOf(target, parameters.mode, gate.profile.policy) !== "";
  let known = sections.get(shown.page);
  if (known?.fragment !== fragment) {
    const span = await run(FRAGMENT, { anchors, fragment, isRoute }, paged);
    known = {
      fragment,
      span: span && (span.start < content.length || (isRoute && span.start === 0)) ? span : undefined,
    };
    sections.set(shown.page, known);
  }
  return known.span;
}

/** Where reading starts, or undefined when the fragment names nothing. */
export async function startOf(paged: Paged): Promise<number | undefined> {
  const { parameters, target } = paged;
  // Models that must send every parameter send 0 for "none".
  if (parameters.start || parameters.find || !target.hash) return parameters.start ?? 0;
  return (await sectionOf(paged))?.start;
}
