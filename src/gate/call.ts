import type { Profile } from "../config/profile.js";
import { untilAborted } from "../core/abort.js";
import type { Deadline } from "../core/deadline.js";
import { refusal, throwStoreFailure } from "../core/errors.js";
import { exceeds, type Level } from "../core/labels.js";
import type { Pool } from "../core/pool.js";
import type { Span, TraceHeaders } from "../core/tracing.js";
import type { HttpClient } from "../net/client.js";
import type { Network } from "../net/network.js";
import type { HostPacer } from "../net/pacer.js";
import type { Caller } from "../policy/caller.js";
import { hostOf } from "../policy/domains.js";
import type { ToolLabels } from "../policy/guarded.js";
import type { Facts, RateLimit, Rule, ToolUse } from "../policy/rules.js";
import type { Provenance, Store } from "../store/store.js";
import type { Approver, HookCall, Hooks } from "./callbacks.js";
import type { CallLog } from "./record.js";

/** What the gate works with. The store and the way to the network are kept out of a tool's reach. */
interface Services {
  readonly store: Store;
  readonly network: Network;
  readonly client: HttpClient;
  readonly pool: Pool;
  readonly hostPacer: HostPacer | undefined;
}

/** Everything that is fixed when a call arrives. */
export interface CallSetting extends Services {
  readonly sessionId: string;
  /** With its groups' ceilings counted. */
  readonly caller?: Caller;
  readonly provenance: Provenance;
  readonly traceHeaders?: TraceHeaders;
  readonly profile: Profile;
  readonly deadline: Deadline;
  readonly hooks: Hooks;
  readonly approve: Approver | undefined;
}

/** A call that has begun and whose arguments are valid. `taint` is the session's at that moment. */
export interface Call extends CallSetting, ToolUse {
  readonly id: string;
  /** What exposed the session, if something has. It is for people, since no rule has redacted it. */
  readonly exposure: string | undefined;
  readonly log: CallLog;
  /** Approvals and rate limits that are under way or done. Each counts once for a call, however many hops it has. */
  readonly settled: Map<Rule | RateLimit["key"], Promise<void>>;
  /** The questions of rules that remember, by what a yes would cover. All the pages of a call share them. */
  readonly askedAbout: Map<string, Promise<void>>;
  readonly span: Span | undefined;
  /** Set for a guarded tool. */
  readonly labels?: ToolLabels;
  /** Set for a page that we chose, not the model. Nobody is asked to approve it, and its level may be no higher. */
  readonly ceiling?: Level;
}

/** The model did not ask for a page that we chose, so that page must not cost the session its freedom to send. */
export function checkCeiling({ ceiling }: Call, level: Level): void {
  if (!ceiling || !exceeds(level, ceiling)) return;
  const why = `the page is ${level}, and reading it would raise the session's taint`;
  throw refusal("no-unasked-taint", why, { advice: "Fetch it by its URL if you need it." });
}

/** Waits for the store, but not past the call's deadline. */
export function fromStore<T>({ deadline }: Call, answer: Promise<T>): Promise<T> {
  return untilAborted(answer.catch(throwStoreFailure), deadline.signal);
}

/** What hooks and approvers are told. */
export function describeCall(call: Call, { url, parameters, classification, taint, exposed }: Facts): HookCall {
  const { tool, sessionId, id: callId, caller } = call;
  const target = url ? { url: url.href, domain: hostOf(url) } : !call.labels && { query: String(parameters.query) };
  return {
    tool,
    sessionId,
    callId,
    arguments: structuredClone(call.parameters),
    taint,
    exposed,
    classification,
    ...(caller && { caller: structuredClone(caller) }),
    ...target,
  };
}
