// A session's records, told as what was sent, what was read, and what that did to the session.
import { exceeds, type Level } from "../core/labels.js";
import { oneLine } from "../core/text.js";
import type { AuditRecord, SessionRecord, Source } from "../runtime/exports.js";
import { briefly, verdictColour } from "./audit-table.js";
import { type Colour, paint, shortTime } from "./output.js";

type Event = readonly [verb: string, what: string, colour?: Colour];

/** A rendered page makes hundreds of requests. */
const MAX_HOPS = 24;
const MAX_LINE_CHARS = 2_000;
const INDENT = "    ";
const VERB_CHARS = 9;
const HOST_EVENTS = /^(?:session_(?:raise|vouch|said)|approval_request)$/;

function hopEvents({ hops, arguments: args }: AuditRecord): Event[] {
  const { query } = Object(args) as Record<string, unknown>;
  const events = hops.slice(0, MAX_HOPS).map(({ url, method, status, cached, refusedBy }): Event => {
    const what = url.startsWith("search:") && typeof query === "string" ? `${JSON.stringify(query)} to ${url}` : url;
    if (refusedBy) return ["refused", `${what} (${refusedBy})`, "red"];
    if (cached) return ["reused", `${what} (nothing was sent)`];
    // A hop that has no answer may not have left, but an investigator must assume that it did.
    return ["sent", `${method ? `${method} ` : ""}${what}${status ? ` (${status})` : ""}`];
  });
  return hops.length > MAX_HOPS
    ? [...events, ["and", `${hops.length - MAX_HOPS} more requests; --json has all`]]
    : events;
}

/** For a query or a guarded tool's arguments, which leave no hop. An error or a withheld answer shows that they went. */
function handedOver(what: string, { verdict, code, hops, decisions }: AuditRecord): Event {
  const wasAnswered = hops.length > 0 || decisions.some(({ hook }) => hook === "POST_TOOL_RESPONSE");
  if (wasAnswered || verdict === "allowed" || code === "tool_failed") return ["sent", what];
  if (verdict === "blocked") return ["refused", what, "red"];
  if (code === "invalid_arguments" || code === "search_unavailable") return ["asked", what];
  return ["unknown", `${what} (it may have been sent)`];
}

function outboundOf(record: AuditRecord): Event[] {
  const { tool, verdict, hops } = record;
  const { query } = Object(record.arguments) as Record<string, unknown>;
  const args = briefly(record.arguments);
  if (verdict === "pending") return [["unknown", `${args} (it has not ended, and may have been sent)`]];
  if (HOST_EVENTS.test(tool)) return [[verdict === "allowed" ? "noted" : "asked", args]];
  // Providers have hops only where there are several.
  if (tool === "web_search" && typeof query === "string" && !hops.some(({ url }) => url.startsWith("search:")))
    return [handedOver(`${JSON.stringify(query)} to the search provider`, record), ...hopEvents(record)];
  if (hops.length > 0) return hopEvents(record);
  return [tool === "web_fetch" ? ["asked", args] : handedOver(args, record)];
}

export class Timeline {
  readonly #session: SessionRecord;
  readonly #titles: ReadonlyMap<string, string>;
  #level: Level | undefined;

  constructor(session: SessionRecord, sources: readonly Source[]) {
    this.#session = session;
    this.#titles = new Map(sources.map(({ url, title }) => [url, title]));
  }

  /** For each of the session's records in turn. The lines are safe to print. */
  linesOf(record: AuditRecord, kept: string | undefined): string[] {
    const { time, tool, verdict, rule, code, taintBefore, caller, pages = [] } = record;
    const why = rule ?? code;
    const heading = `${shortTime(time)}  ${tool}${caller ? ` by ${caller}` : ""} at ${taintBefore}:`;
    const read = pages.map(({ url }): Event => ["read", `${url} ${this.#titles.get(url) ?? ""}`]);
    const events = [...outboundOf(record), ...read, ...this.#changesBy(record)];
    return [
      `  ${paint(oneLine(heading, MAX_LINE_CHARS))} ${paint(oneLine(`${verdict}${why ? ` (${why})` : ""}`), verdictColour(verdict))}`,
      ...events.map(
        ([verb, what, colour]) => INDENT + paint(verb.padEnd(VERB_CHARS) + oneLine(what, MAX_LINE_CHARS), colour),
      ),
      // Every line has the bar, so that a page cannot pass its words off as an event.
      ...(kept?.split(/\r\n|[\n\r\v\f\x85\u2028\u2029]/).map((line) => `${INDENT}| ${paint(line)}`) ?? []),
    ];
  }

  /** A call's taint can also rise because of a parallel call, so only the first record at a level is its cause. */
  #changesBy({ callId, tool, taintBefore = "PUBLIC", taintAfter = taintBefore, classification }: AuditRecord): Event[] {
    const { raisedBy, reason, exposedBy, exposure = "" } = this.#session;
    const from = this.#level ?? taintBefore;
    const hasRisen = exceeds(taintAfter, from);
    this.#level = hasRisen ? taintAfter : from;
    const events: Event[] = [];
    if (hasRisen && (tool === "session_raise" || classification === taintAfter || callId === raisedBy))
      events.push(["raised", `${from} to ${taintAfter}${callId === raisedBy ? `: ${reason}` : ""}`, "yellow"]);
    if (callId === exposedBy) events.push(["exposed", exposure, "yellow"]);
    return events;
  }
}
