import { randomUUID } from "node:crypto";
import type { CitationCheck } from "./citations.js";
import { highest, type Level, parseLevel } from "./policy/levels.js";
import type { Outcome, Source, Taint } from "./store/store.js";
import { oneLine } from "./text.js";
import { type FetchArguments, parseUrl, type SearchArguments } from "./tools/arguments.js";
import type { CallOptions } from "./tools/call.js";
import { defineTools, type ToolDefinition } from "./tools/definitions.js";
import type { Gateway } from "./tools/gateway.js";
import { knownMark } from "./tools/marks.js";
import { recordable } from "./tools/record.js";
import type { FetchData, SearchData, ToolResult } from "./tools/results.js";

/** One conversation. The tool calls never reject; the other methods reject on bad input or when the store fails. */
export interface Session {
  readonly id: string;
  /** The two tools as this configuration offers them. */
  readonly toolDefinitions: readonly ToolDefinition[];
  search(args: SearchArguments, options?: CallOptions): Promise<ToolResult<SearchData>>;
  fetch(args: FetchArguments, options?: CallOptions): Promise<ToolResult<FetchData>>;
  /** Runs a call as the model made it. `args` may be an object or its JSON, and need not be valid. */
  call(tool: string, args: unknown, options?: CallOptions): Promise<ToolResult<SearchData | FetchData>>;
  taint(): Promise<Taint>;
  /** Tells the session what it learned elsewhere. A level below the present one changes nothing. */
  raiseTaint(level: Level, reason: string): Promise<Taint>;
  /** Lets the session fetch these URLs under `web.fetch.known_urls_only`. */
  vouch(urls: string | readonly string[]): Promise<void>;
  /** The pages that the session really read, oldest first. */
  sources(): Promise<Source[]>;
  /** Sorts the URLs in an answer by what the session knows of them. */
  checkCitations(answer: string): Promise<CitationCheck>;
}

/** A handle on a session, which comes into being in the store when it is first used. */
export function sessionOf(gateway: Gateway, id: string, knownTaint: Level = "PUBLIC"): Session {
  const { store, settings } = gateway;
  const { secrets } = settings.policy;
  let lastTaint = knownTaint;

  const call: Session["call"] = async (tool, args, options) => {
    const result = await gateway.call(id, tool, args, options, lastTaint);
    lastTaint = highest(lastTaint, result.taint);
    return result;
  };
  /** What the host tells a session is audited like a call. */
  const record = async (tool: string, args: object, effects: Omit<Outcome, "record">): Promise<void> => {
    const entry = {
      callId: randomUUID(),
      time: new Date().toISOString(),
      session: id,
      tool,
      arguments: recordable(args, secrets),
    };
    lastTaint = highest(
      lastTaint,
      await store.commit({ record: { ...entry, verdict: "allowed", hops: [], decisions: [] }, ...effects }),
    );
  };
  const taint = async (): Promise<Taint> => {
    const { level = "PUBLIC", reason } = (await store.session(id)) ?? {};
    return reason === undefined ? { level } : { level, reason };
  };

  return {
    id,
    toolDefinitions: defineTools(settings),
    call,
    search: (args, options) => call("web_search", args, options) as Promise<ToolResult<SearchData>>,
    fetch: (args, options) => call("web_fetch", args, options) as Promise<ToolResult<FetchData>>,
    taint,
    async raiseTaint(level, reason) {
      const raise = {
        level: parseLevel(level),
        reason: oneLine(secrets.scrub(String(reason ?? "")), 500).toWellFormed() || "raised by the host",
      };
      await record("session_raise", raise, { raise });
      return taint();
    },
    async vouch(urls) {
      const parsed = [urls].flat().map(parseUrl);
      await record(
        "session_vouch",
        { urls: parsed.map(({ href }) => href) },
        { marks: new Map(parsed.map((url) => [knownMark(url), ""])) },
      );
    },
    sources: () => store.sources(id),
    async checkCitations(answer) {
      if (typeof answer !== "string") throw new TypeError("checkCitations takes the answer's text, as a string.");
      return (await import("./citations.js")).checkCitations(answer, (marks) => store.marks(id, marks));
    },
  };
}
