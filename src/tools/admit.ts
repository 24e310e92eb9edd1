import { ToolError } from "../errors.js";
import { type Destination, fixedChecks, outgoingFacts } from "../policy/decide.js";
import type { Level } from "../policy/levels.js";
import { type Redaction, redact } from "../policy/redact.js";
import type { Hop } from "../store/store.js";
import type { Call } from "./call.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";

function redactUrl(call: Call, url: URL, redactions: readonly Redaction[]): URL {
  const clean = (text: string): string => redact(text, redactions).text;
  const redacted = new URL(url);
  redacted.pathname = clean(url.pathname);
  const spaced = url.search.replaceAll("+", " ");
  redacted.search = clean(clean(spaced) === spaced ? url.search : clean(spaced));
  // What is left to match lies in the host, or across the URL's parts.
  const [before, after] = [
    url.origin + url.pathname + url.search,
    redacted.origin + redacted.pathname + redacted.search,
  ];
  if (clean(url.host) === url.host && (after !== before || clean(before) === before)) return redacted;
  const rule = call.decisions.findLast(({ action }) => action === "REDACT")?.rule ?? "policy.rules";
  throw call.refusal(
    "policy_blocked",
    rule,
    "the URL holds something that must be redacted, and cannot be fetched without it",
  );
}

/** Everything that stands before a lookup, in order: the fixed checks, the operator's rules, the host's hook. */
async function admit(call: Call, to: Destination, taint: Level): Promise<Destination> {
  call.signal.throwIfAborted();
  const { policy } = call.gateway.settings;
  for (const { rule, detail, refusal } of fixedChecks(policy, taint, to)) {
    if (refusal) throw call.refusal(refusal.code, rule, detail, refusal.advice);
  }
  const facts = outgoingFacts(policy, taint, to, call.parameters);
  const redactions = await enforceRules(call, "PRE_TOOL_CALL", facts);
  let sent = to;
  if (redactions.length > 0) {
    sent = to.url ? { url: redactUrl(call, to.url, redactions) } : { query: redact(to.query, redactions).text };
  }
  await runHook(call, "PRE_TOOL_CALL", () => call.describe({ ...facts, url: sent.url }));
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
