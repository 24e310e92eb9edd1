import type { Labelled } from "../core/labels.js";
import type { Hop } from "../store/store.js";
import { type AdmittedHop, admit, admitHop, type HopWanted } from "./admit.js";
import { type Call, fromStore } from "./call.js";
import { type Inbound, type Presenter, release } from "./release.js";
import { Trail } from "./trail.js";

/** A tool's only way out and back. It holds no state of its own, so one call can use it for several pages at once. */
export interface Gate extends Pick<Call, "sessionId" | "profile" | "deadline"> {
  /** Resolves to the query to send, which a rule may have redacted. */
  admitQuery(query: string): Promise<string>;
  admitHop(wanted: HopWanted): Promise<AdmittedHop>;
  /** Records a hop that the tool itself refused, without asking policy. */
  noteRefused(hop: Hop): void;
  /** Gives `download` the means to send admitted hops, and labels what it returns or throws. */
  withTrail<Value>(download: (trail: Trail) => Promise<Value>): Promise<Labelled<Value>>;
  release<Body, Shown>(inbound: Inbound<Body>, present: Presenter<Body, Shown>): Promise<Labelled<Shown>>;
  /** The value of one of the session's marks, if it has that mark. */
  recall(mark: string): Promise<string | undefined>;
}

export function gateFor(call: Call): Gate {
  const { sessionId, profile, deadline } = call;
  return {
    sessionId,
    profile,
    deadline,
    admitQuery: async (query) => (await admit(call, { kind: "query", query })).query,
    admitHop: (wanted) => admitHop(call, wanted),
    noteRefused: (hop) => call.log.hop(hop),
    withTrail: (download) => Trail.follow(call, download),
    release: (inbound, present) => release(call, inbound, present),
    recall: async (mark) => (await fromStore(call, call.store.marks(sessionId, [mark]))).get(mark),
  };
}
