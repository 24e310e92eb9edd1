import { asToolError, refusal } from "../core/errors.js";
import { factsOf, judge, type MatchedRules, type Step } from "../policy/judge.js";
import type { Outbound, OutboundUrl } from "../policy/policy.js";
import type { Hop } from "../store/store.js";
import { type Call, checkCeiling, describeCall } from "./call.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";
import type { CallLog } from "./record.js";
import { screenPayload } from "./screen.js";

export const CANNOT_REDACT = "the request holds something that must be redacted, and cannot be sent without it";

/** Carries out the judge's steps, then asks the host's hook. Resolves to what may be sent, which may be redacted. */
export async function admit<To extends Outbound>(call: Call, asked: To): Promise<To> {
  const { policy } = call.profile;
  call.deadline.signal.throwIfAborted();
  let sent: Outbound = asked;
  for (const step of judge(policy, call, asked)) {
    if (step.kind === "check" && step.refusal) throw refusal(step.rule, step.detail, step.refusal);
    if (step.kind === "rules") {
      checkCeiling(call, step.facts.classification);
      await enforceRules(call, step.matched, step.facts);
    }
    if (step.kind === "redaction") {
      if (!step.redacted) throw refusal(step.rule.name, CANNOT_REDACT);
      sent = step.redacted;
    }
  }
  await runHook(call, "PRE_TOOL_CALL", () => describeCall(call, factsOf(policy, call, sent)));
  return sent as To;
}

/** Throws what the steps refuse outright, but asks and counts nothing. Resolves to the rules that matched last. */
export async function refuseOutright(call: Call, steps: Iterable<Step>): Promise<MatchedRules> {
  let last: MatchedRules | undefined;
  for (const step of steps) {
    if (step.kind === "check" && step.refusal) throw refusal(step.rule, step.detail, step.refusal);
    if (step.kind !== "rules") continue;
    const blocking = step.matched.filter(({ action, isReported }) => action === "BLOCK" && !isReported);
    await enforceRules(call, blocking, step.facts);
    last = step;
  }
  return last as MatchedRules;
}

/** For a request that cannot be made anyway. */
export async function refuseIfForbidden(call: Call, asked: Outbound): Promise<void> {
  await refuseOutright(call, judge(call.profile.policy, call, asked));
}

/** The proof that policy allows a request to this URL. Nothing else can be sent. */
class AdmittedHop {
  readonly url: URL;
  /** The address whose label the answer gets. */
  readonly labelledAs: URL;
  readonly #record: Hop;
  readonly #log: CallLog;

  constructor(url: URL, record: Hop, log: CallLog, labelledAs = url) {
    this.url = url;
    this.labelledAs = labelledAs;
    this.#record = record;
    this.#log = log;
  }

  /** Adds to the hop's entry in the audit record. */
  note(outcome: Pick<Hop, "addresses" | "status" | "refusedBy">): void {
    Object.assign(this.#record, outcome);
  }

  /**
   * It is on the origin just allowed, and its URL has no path or query from the model, so it needs no new check. It has
   * the page's label, since the rest of the host may be classified higher.
   */
  robotsFile(): AdmittedHop {
    const url = new URL("/robots.txt", this.url);
    return new AdmittedHop(url, this.#log.hop({ url: url.href }, { before: this.#record }), this.#log, this.url);
  }
}

// Only the type, so that no other file can construct one.
export type { AdmittedHop };

export interface HopWanted extends Omit<OutboundUrl, "kind" | "payload"> {
  /** The headers and body of a request that a rendered page makes. */
  readonly payload?: string;
  /** For the audit record, when it is not GET. */
  readonly method?: string;
}

/** Judges one hop, and enters it in the audit record whether it passes or not. */
export async function admitHop(call: Call, { method, payload: text, ...to }: HopWanted): Promise<AdmittedHop> {
  const record = call.log.hop({ url: to.url.href, ...(method && { method }), ...(to.cached && { cached: true }) });
  try {
    const payload = text === undefined ? undefined : await screenPayload(call, text);
    const { url } = await admit(call, { kind: "url", ...to, payload });
    record.url = url.href;
    return new AdmittedHop(url, record, call.log);
  } catch (error) {
    record.refusedBy = asToolError(error).rule;
    call.span?.child("hop", {}).end({}, asToolError(error));
    throw error;
  }
}
