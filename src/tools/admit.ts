import { ToolError } from "../errors.js";
import { type Destination, fixedChecks, outgoingFacts } from "../policy/decide.js";
import type { Level } from "../policy/levels.js";
import { redactOutgoing } from "../policy/outgoing.js";
import type { Redaction } from "../policy/redact.js";
import type { Hop } from "../store/store.js";
import type { Call } from "./call.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";

function cannotRedact(call: Call): ToolError {
  const rule = call.decisions.findLast(({ action }) => action === "REDACT")?.rule ?? "policy.rules";
  const why = "the request holds something that must be redacted, and cannot be sent without it";
  return call.refusal("policy_blocked", rule, why);
}

async function judge(call: Call, to: Destination, taint: Level): Promise<Redaction[]> {
  const { policy } = call.gateway.settings;
  for (const { rule, detail, refusal } of fixedChecks(policy, taint, to)) {
    if (refusal) throw call.refusal(refusal.code, rule, detail, refusal.advice);
  }
  return enforceRules(call, "PRE_TOOL_CALL", outgoingFacts(policy, taint, to, call.parameters));
}

/** Everything that stands before a lookup, in order: the fixed checks, the operator's rules, the host's hook. */
async function admit(call: Call, to: Destination, taint: Level): Promise<Destination> {
  call.signal.throwIfAborted();
  const redactions = await judge(call, to, taint);
  const sent = redactions.length > 0 ? redactOutgoing(to, redactions) : to;
  if (!sent) throw cannotRedact(call);
  // Taking a match out can join its neighbours into something that is forbidden.
  if (sent !== to) await judge(call, sent, taint);
  const { policy } = call.gateway.settings;
  await runHook(call, "PRE_TOOL_CALL", () => call.describe(outgoingFacts(policy, taint, sent, call.parameters)));
  return sent;
}

/** Returns the query to send, which a rule may have redacted. */
export async function admitQuery(call: Call, query: string): Promise<string> {
  return ((await admit(call, { query }, call.taint)) as { query: string }).query;
}

declare const admitted: unique symbol;

/** A hop that policy has let through. Only this module makes one, and nothing else can be sent. */
export interface AdmittedHop {
  /** A rule may have redacted it. */
  readonly url: URL;
  /** Its entry in the audit record. */
  readonly record: Hop;
  readonly [admitted]: true;
}

/** Judges one hop. `taint` is higher than the call's when a page that holds classified text asks for the hop. */
export async function admitHop(
  call: Call,
  to: Extract<Destination, { url: URL }>,
  taint: Level = call.taint,
): Promise<AdmittedHop> {
  const record: Hop = { url: to.url.href, ...(to.cached && { cached: true }) };
  call.hops.push(record);
  try {
    const url = (await admit(call, to, taint)).url as URL;
    record.url = url.href;
    return { url, record } as AdmittedHop;
  } catch (error) {
    if (error instanceof ToolError) record.refusedBy = error.rule;
    throw error;
  }
}
