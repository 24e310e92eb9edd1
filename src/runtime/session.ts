import type { Profile } from "../config/profile.js";
import { highest, type Label, type Labelled, type Level, parseLevel } from "../core/labels.js";
import { oneLine } from "../core/text.js";
import type { TraceHeaders } from "../core/tracing.js";
import type { Approver } from "../gate/callbacks.js";
import { type Asker, provenanceOf } from "../gate/provenance.js";
import { newRecord, recordable } from "../gate/record.js";
import type { CallRequest } from "../gate/run.js";
import type { Runnable, ToolDefinition, ToolResult } from "../gate/tool.js";
import type { Outcome, Source, Standing, Store, Taint } from "../store/store.js";
import { fetchTool } from "../tools/fetch/tool.js";
import type { FetchArguments, FetchData, FetchResources } from "../tools/fetch/types.js";
import { type GuardedFunction, type GuardOptions, guardedFunction } from "../tools/guarded/function.js";
import { guardedTool } from "../tools/guarded/tool.js";
import { knownMarks, marksOf } from "../tools/marks.js";
import { searchTool } from "../tools/search/tool.js";
import type { SearchArguments, SearchData } from "../tools/search/types.js";
import { TOOLS, type ToolResources } from "../tools/table.js";
import { parseUrl } from "../tools/web-url.js";
import { type CitationCheck, checkCitations } from "./citations.js";

export interface CallOptions {
  signal?: AbortSignal;
  /** Takes the place of the `approve` given to `createWebTools`, for this call. */
  approve?: Approver;
}

/** What a door may add to a call's options. */
export interface DoorOptions extends CallOptions, Pick<Asker, "client"> {
  traceHeaders?: TraceHeaders;
  /** Told the numbers, and never the words, of an MCP server's progress. */
  onProgress?(progress: { progress: number; total?: number }): void;
  /** Told the label of the result itself, which may be lower than the session's. */
  onLabel?(label: Label): void;
}

export interface Exposure {
  /** Whether the session has been given untrusted text. That is never undone. */
  exposed: boolean;
  /** What first gave it some. */
  reason?: string;
}

/** One conversation. The tool calls never reject; the other methods reject on bad input or when the store fails. */
export interface Session {
  readonly id: string;
  /** The two tools as this configuration offers them. */
  readonly toolDefinitions: readonly ToolDefinition[];
  search(args: SearchArguments, options?: CallOptions): Promise<ToolResult<SearchData>>;
  fetch(args: FetchArguments, options?: CallOptions): Promise<ToolResult<FetchData>>;
  /** Runs a call as the model made it. `args` may be an object or its JSON, and need not be valid. */
  call(tool: string, args: unknown, options?: CallOptions): Promise<ToolResult<SearchData | FetchData>>;
  /**
   * Puts a function of the host under this session's policy. What it returns resolves to a result, as the web tools
   * do, and never rejects. Throws a TypeError at once if `tool` is wrong.
   */
  // biome-ignore lint/suspicious/noExplicitAny: a function that does not type its arguments must be able to read them
  guard<Args extends object = Record<string, any>, Data = unknown>(
    tool: GuardOptions,
    run: GuardedFunction<Args, Data>,
  ): (args: Args | string, options?: CallOptions) => Promise<ToolResult<Data>>;
  /** Tells the session the user's own words. They name targets for acting tools, and vouch for their URLs. */
  userSaid(text: string): Promise<void>;
  exposure(): Promise<Exposure>;
  taint(): Promise<Taint>;
  /** Tells the session what it learned elsewhere. A level below the present one changes nothing. */
  raiseTaint(level: Level, reason: string): Promise<Taint>;
  /** Lets the session fetch these URLs under `web.fetch.known_urls_only`. */
  vouch(urls: string | readonly string[]): Promise<void>;
  /** The pages that the session really read, oldest first. */
  sources(): Promise<Source[]>;
  /** Sorts the URLs in an answer by what the session knows of them, and looks for its quotations in their pages. */
  checkCitations(answer: string): Promise<CitationCheck>;
}

interface Backing {
  readonly id: string;
  readonly known: Standing;
  readonly asker: Asker;
  currentProfile(): Profile;
  readonly store: Store;
  readonly resources: FetchResources;
  toolNamed(name: unknown, options: DoorOptions | undefined): Runnable<ToolResources> | undefined;
  startCall(
    request: CallRequest<ToolResources>,
    options: DoorOptions | undefined,
  ): Promise<Labelled<ToolResult<unknown>>>;
}

export function sessionOf({
  id,
  known,
  asker,
  currentProfile,
  store,
  resources,
  toolNamed,
  startCall,
}: Backing): Session {
  let offered: { under: Profile; definitions: ToolDefinition[] } | undefined;
  let lastStanding = known;
  const learn = ({ taint, exposure }: Standing): void => {
    lastStanding = { taint: highest(lastStanding.taint, taint), exposure: lastStanding.exposure ?? exposure };
  };

  const run = async <Data>(
    request: Omit<CallRequest<ToolResources>, "lastStanding">,
    options?: DoorOptions,
  ): Promise<ToolResult<Data>> => {
    const { label, ...result } = await startCall({ ...request, lastStanding }, options);
    learn({ taint: result.taint, exposure: result.exposed ? (label.exposure ?? "") : undefined });
    options?.onLabel?.(label);
    return result as ToolResult<Data>;
  };
  const call = <Data>(name: string, written: unknown, options?: DoorOptions): Promise<ToolResult<Data>> =>
    run({ name, written, tool: toolNamed(name, options) }, options);
  /** What the host tells a session is audited like a call. */
  const tell = async (event: string, args: object, effects: Omit<Outcome, "record">): Promise<void> => {
    const { policy } = currentProfile();
    const record = {
      ...newRecord(id, event, recordable(args, policy.secrets), "allowed"),
      ...provenanceOf(asker, policy),
    };
    learn(await store.commit({ record, ...effects }));
  };
  const taint = async (): Promise<Taint> => {
    const { level = "PUBLIC", reason } = (await store.session(id)) ?? {};
    return reason === undefined ? { level } : { level, reason };
  };

  return {
    id,
    get toolDefinitions() {
      const under = currentProfile();
      if (offered?.under !== under) offered = { under, definitions: TOOLS.map((tool) => tool.definition(under)) };
      return offered.definitions;
    },
    call,
    search: (args, options) => call(searchTool.name, args, options),
    fetch: (args, options) => call(fetchTool.name, args, options),
    guard(options, guarded) {
      const tool = guardedTool(guardedFunction(options, guarded));
      return (written, given) => run({ name: tool.name, written, tool }, given);
    },
    async userSaid(text) {
      const marks = await (await import("./said.js")).marksOfWords(id, text);
      // The words themselves are never stored.
      await tell("session_said", { characters: text.length }, { marks });
    },
    async exposure() {
      const { exposure: reason } = (await store.session(id)) ?? {};
      return reason === undefined ? { exposed: false } : { exposed: true, reason };
    },
    taint,
    async raiseTaint(level, reason) {
      const { secrets } = currentProfile().policy;
      const raise = {
        level: parseLevel(level),
        reason: oneLine(secrets.scrub(String(reason ?? "")), 500).toWellFormed() || "raised by the host",
      };
      await tell("session_raise", raise, { raise });
      return taint();
    },
    async vouch(written) {
      const urls = [written].flat().map((url) => parseUrl(url).href);
      await tell("session_vouch", { urls }, { marks: marksOf(knownMarks(urls)) });
    },
    sources: () => store.sources(id),
    async checkCitations(answer) {
      if (typeof answer !== "string") throw new TypeError("checkCitations takes the answer's text, as a string.");
      return checkCitations(answer, { sessionId: id, store, resources, timeoutMs: currentProfile().fetch.timeoutMs });
    },
  };
}
