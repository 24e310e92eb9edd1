import { highest, type Labelled, type Level } from "../core/labels.js";
import type { ToolLabels } from "../policy/guarded.js";
import type { OutboundQuery } from "../policy/policy.js";
import type { ToolParameters } from "../policy/rules.js";
import type { Hop, Source } from "../store/store.js";
import { type AdmittedHop, admit, admitHop, type HopWanted, refuseIfForbidden } from "./admit.js";
import { type Call, fromStore } from "./call.js";
import { type Inbound, mayShowImage, type Presenter, release } from "./release.js";
import { Trail } from "./trail.js";

type QueryWanted = Omit<OutboundQuery, "kind">;

/**
 * A tool sends requests and returns content only through this, so that policy sees both. It holds no state, so one
 * call can use it for several pages at once.
 */
export interface Gate extends Pick<Call, "sessionId" | "caller" | "profile" | "deadline" | "taint" | "span"> {
  /** Resolves to the query to send, which a rule may have redacted. */
  admitQuery(wanted: QueryWanted): Promise<string>;
  /** For a query that cannot be sent. It throws if policy forbids it, but asks for no approval and counts no limit. */
  refuseIfForbidden(wanted: QueryWanted): Promise<void>;
  admitHop(wanted: HopWanted): Promise<AdmittedHop>;
  /** The gate of a guarded tool's call, which has other rules than the web tools. It throws if they cannot be honoured. */
  underOwnRules(labels: ToolLabels): Promise<Gate>;
  /** Resolves to the arguments to call the tool with, which a rule may have redacted. */
  admitArguments(labels: ToolLabels): Promise<ToolParameters>;
  /** Adds to the audit record a hop that `admitHop` did not judge, such as one that the tool itself refused. */
  noteHop(hop: Hop): void;
  /** Runs `download`. Its result or error gets the highest classification of the hosts that answered it. */
  labelledDownload<Value>(download: (trail: Trail) => Promise<Value>): Promise<Labelled<Value>>;
  release<Body extends object, Result>(
    inbound: Inbound<Body>,
    present: Presenter<Body, Result>,
  ): Promise<Labelled<Result>>;
  /** Asked before an image is downloaded. What is then released is still judged like any response. */
  mayShowImage(url: URL | undefined, classification: Level): boolean;
  /** The same call's gate, whose rules and hooks see other arguments. Approvals and rate limits still count once. */
  asIf(parameters: ToolParameters): Gate;
  /** For one page of several. It is judged, approved and counted as a call of its own, in this call's audit record. */
  asOwnCall(use: Pick<Call, "tool" | "parameters" | "deadline">): Gate;
  /** For what we chose to read, not the model. It is judged at no less than the level of the text that led to it. */
  asOurChoice(levels: { from: Level; ceiling: Level }): Gate;
  sources(): Promise<Source[]>;
  /** Reads a value that an earlier call stored for this session. */
  recall(mark: string): Promise<string | undefined>;
}

export function gateFor(call: Call): Gate {
  const { sessionId, caller, profile, deadline, taint, span } = call;
  return {
    sessionId,
    caller,
    profile,
    deadline,
    taint,
    span,
    admitQuery: async (wanted) => (await admit(call, { kind: "query", ...wanted })).query,
    refuseIfForbidden: (wanted) => refuseIfForbidden(call, { kind: "query", ...wanted }),
    admitHop: (wanted) => admitHop(call, wanted),
    async underOwnRules(labels) {
      const policy = { ...profile.policy, rules: await profile.policy.rulesFor(call.tool) };
      return gateFor({ ...call, labels, profile: { ...profile, policy } });
    },
    admitArguments: async (labels) => (await import("./admit-arguments.js")).admitArguments(call, labels),
    sources: () => fromStore(call, call.store.sources(sessionId)),
    noteHop: (hop) => call.log.hop(hop),
    labelledDownload: (download) => Trail.run(call, download),
    release: (inbound, present) => release(call, inbound, present),
    mayShowImage: (url, classification) => mayShowImage(call, url, classification),
    asIf: (parameters) => gateFor({ ...call, parameters }),
    asOwnCall: (use) => gateFor({ ...call, ...use, settled: new Map() }),
    asOurChoice: ({ from, ceiling }) => gateFor({ ...call, taint: highest(taint, from), ceiling }),
    recall: async (mark) => (await fromStore(call, call.store.marks(sessionId, [mark]))).get(mark),
  };
}
