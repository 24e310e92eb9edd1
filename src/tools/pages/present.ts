// One answer from several pages that policy has released.
import { type ToolError, withLabel } from "../../core/errors.js";
import { higherLabel, type Labelled, PUBLIC_LABEL } from "../../core/labels.js";
import type { Pool } from "../../core/pool.js";
import { oneLine } from "../../core/text.js";
import type { Gate } from "../../gate/gate.js";
import type { Answer, ToolFailure } from "../../gate/tool.js";
import { parseQuestion, unmatchedIn } from "../../paging/across/question.js";
import type { Secrets } from "../../policy/secrets.js";
import { pageSeenOf } from "../fetch/answer.js";
import { type About, limitsOf, prepare } from "../fetch/present.js";
import { remarksOn } from "../fetch/remarks.js";
import type { FetchData, FetchParameters, PageData } from "../fetch/types.js";
import { type Entry, Listing } from "./entries.js";
import { bestPassages, type Claim, equalParts, type Granted, sameAs } from "./portions.js";
import type { PageRead, Visit } from "./visit.js";

/** What a hit or a link says of a page, and the visit to it if there was one. */
interface Row extends Pick<Entry, "url" | "title" | "date" | "snippet"> {
  readonly visit?: Visit;
}

interface Presentation extends Pick<FetchParameters, "mode" | "find" | "max_chars"> {
  /** The answer's first words. */
  readonly opening: string;
  readonly rows: readonly Row[];
  readonly gate: Gate;
  readonly pool: Pool;
}

/** `first` is what a fetch of the first page that was read would have as its data. */
type Presented = Answer<{ pages: PageData[]; first?: FetchData }>;

/** A row whose page was read. */
interface Prepared extends Pick<Claim, "about" | "cut"> {
  readonly index: number;
  readonly visit: Labelled<PageRead>;
}

interface Served extends Prepared {
  readonly portion: Granted;
  readonly data: FetchData;
}

const MAX_FAILURE_CHARS = 500;
const ABOUT_PASSAGES = "Only the best passages are shown. To read on from one, call web_fetch with its URL and start.";

/** Only the first line: later ones may quote a server's error page. */
export function failureOf({ code, message, retryable, rule }: ToolError, secrets: Secrets): ToolFailure {
  const line = oneLine(secrets.scrub(message).split("\n", 1).join(""), MAX_FAILURE_CHARS);
  return { code, message: line, retryable, ...(rule && { rule }) };
}

function isCopy(page: PageRead, of: PageRead): boolean {
  const placeOf = ({ parameters, target }: PageRead): string =>
    parameters.find ? "" : `${parameters.start || ""}${target.hash}`;
  return page.shown.page.content === of.shown.page.content && placeOf(page) === placeOf(of);
}

function statusOf({ opening, find, gate }: Presentation, read: readonly Prepared[], maxChars: number): string {
  const pages = read.flatMap(({ visit }) => visit.candidates ?? []);
  if (!find || pages.length === 0) return opening;
  const remarks = remarksOn(
    unmatchedIn(parseQuestion(find), pages),
    maxChars / 4,
    gate.profile.policy.secrets.occurIn(find),
  );
  return `${opening} ${ABOUT_PASSAGES}${remarks}`;
}

async function preparedOf({ visit, title }: Row, index: number, { gate, pool }: Presentation): Promise<Prepared[]> {
  if (!visit || visit.error) return [];
  const { about, cut } = await prepare({ ...visit, gate, pool });
  return [{ index, visit, about: { ...about, title: about.title || title }, cut }];
}

function entryOf({ visit, ...row }: Row, about: About | undefined, secrets: Secrets): Entry {
  if (about) return { ...row, about, url: about.url, title: about.title, date: about.date ?? row.date };
  const failure = visit?.error && `Not read (${visit.error.code}): ${failureOf(visit.error, secrets).message}`;
  return { ...row, url: secrets.scrub(row.url), failure };
}

/** Divides the listing's room among the pages. A copy of an earlier page gets none. */
async function serve(
  read: readonly Prepared[],
  { room, openingChars }: Listing,
  { find, mode }: Presentation,
  maxChars: number,
): Promise<Served[]> {
  const originalOf = (page: Prepared): Prepared => read.find((other) => isCopy(page.visit, other.visit)) ?? page;
  const originals = read.filter((page) => originalOf(page) === page);
  const claims = originals.map(
    ({ index, visit, about, cut }): Claim => ({
      place: index + 1,
      content: visit.shown.page.content,
      about,
      candidates: visit.candidates,
      openingChars: openingChars[index] as number,
      cut,
    }),
  );
  const granted =
    find && mode !== "links" ? bestPassages(claims, find, room, maxChars) : await equalParts(claims, room, maxChars);
  return read.map((page) => {
    const portion: Granted = granted[originals.indexOf(page)] ?? {
      status: sameAs(originalOf(page).index + 1),
      data: { content: "", ...(find && { passages: [] }) },
    };
    const data = { ...page.about, totalChars: page.visit.shown.page.content.length, ...portion.data };
    return { ...page, portion, data };
  });
}

function pageDataOf(visit: Visit, { url, title }: Entry, served: Served | undefined, secrets: Secrets): PageData {
  const common = { url, title, classification: visit.label.level };
  const error = visit.error ?? served?.portion.error;
  if (error) return { ...common, error: failureOf(error, secrets) };
  const { warnings, nextPage, leftOut, passages, content, nextStart } = (served as Served).data;
  const given = { warnings, nextPage, leftOut, nextStart, ...(passages ? { passages } : { content }) };
  return { ...common, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}

async function memoryOf(served: readonly Served[]): Promise<Pick<Presented, "marks" | "sources">> {
  const memories = [];
  for (const { visit, data } of served) memories.push(await visit.memoryOf(data));
  return {
    marks: new Map(memories.flatMap(({ marks = [] }) => [...marks])),
    sources: memories.flatMap(({ sources = [] }) => sources),
  };
}

/** The pages' own text alone. The list around it may quote the titles and snippets of search results. */
function ownTextOf(served: readonly Served[]): string {
  return served
    .flatMap(({ about, portion }) => (portion.body ? `URL: ${about.url}\n${portion.body}` : []))
    .join("\n\n");
}

async function presentRows(presentation: Presentation): Promise<Presented> {
  const { rows, gate } = presentation;
  const { secrets } = gate.profile.policy;
  const limits = limitsOf(gate.profile, presentation.max_chars);
  const read = (await Promise.all(rows.map((row, index) => preparedOf(row, index, presentation)))).flat();
  const entries = rows.map((row, index) => entryOf(row, read.find((page) => page.index === index)?.about, secrets));
  const status = statusOf(presentation, read, limits.answer);
  const listing = new Listing(entries, limits.answer - status.length - 2);
  const served = await serve(read, listing, presentation, limits.content);
  const byRow = rows.map((_, index) => served.find((page) => page.index === index));
  const pages = rows.flatMap(({ visit }, index) =>
    visit ? pageDataOf(visit, entries[index] as Entry, byRow[index], secrets) : [],
  );
  return {
    data: { pages, first: served[0]?.data },
    text: `${status}\n\n${listing.print(byRow.map((page) => page?.portion))}`,
    pages: served.map(({ visit }) => pageSeenOf(visit)),
    pageText: ownTextOf(served),
    ...(await memoryOf(served)),
  };
}

/** The answer has the highest label of its pages, those whose failure it tells of included. */
export async function presentPages(presentation: Presentation): Promise<Labelled<Presented>> {
  const label = presentation.rows.map(({ visit }) => visit?.label ?? PUBLIC_LABEL).reduce(higherLabel, PUBLIC_LABEL);
  try {
    return { ...(await presentRows(presentation)), label };
  } catch (error) {
    throw withLabel(error, label);
  }
}
