import { highest } from "../core/labels.js";
import { type Check, fixedChecks } from "./checks.js";
import { redactOutbound } from "./outbound.js";
import { classify, type Outbound, type OutboundArguments, type Policy } from "./policy.js";
import { type Facts, matchRules, type Rule, redactionsBy, type ToolUse } from "./rules.js";
import { readingsOf } from "./views.js";

export interface MatchedRules {
  readonly matched: readonly Rule[];
  readonly facts: Facts;
}

export type Step =
  | ({ readonly kind: "check" } & Check)
  | ({ readonly kind: "rules" } & MatchedRules)
  /** `redacted` is undefined when the request cannot be sent without what must be redacted. */
  | { readonly kind: "redaction"; readonly rule: Rule; readonly redacted: Outbound | undefined };

/**
 * The steps of the decision to send something, in order. A call carries them out and `check` prints them; both stop
 * at the first that refuses.
 */
export function* judge(policy: Policy, use: ToolUse, asked: Outbound): Generator<Step> {
  const { rule, redactions } = redactionsBy(yield* checksThenRules(policy, use, asked));
  if (!rule) return;
  const redacted = redactOutbound(asked, redactions);
  yield { kind: "redaction", rule, redacted };
  // Taking a match out can join its neighbours into something that is forbidden.
  if (redacted) yield* checksThenRules(policy, use, redacted);
}

/** One pass of the judge. A guarded tool's arguments may be long, so its caller redacts them between two passes. */
export function* checksThenRules(
  policy: Policy,
  use: ToolUse,
  to: Outbound | OutboundArguments,
): Generator<Step, Rule[]> {
  const facts = factsOf(policy, use, to);
  for (const check of fixedChecks(policy, facts, to)) yield { kind: "check", ...check };
  const matched = matchRules(policy.rules, "PRE_TOOL_CALL", facts);
  yield { kind: "rules", matched, facts };
  return matched;
}

/** What PRE_TOOL_CALL rules and hooks are told. */
export function factsOf(
  policy: Policy,
  { tool, parameters, taint, exposed, caller }: ToolUse,
  to: Outbound | OutboundArguments,
): Facts {
  const known = { tool, parameters, taint, exposed, caller, classification: classify(policy, to).classification };
  if (to.kind === "arguments") return { ...known, contains: to.payload.contains };
  if (to.kind === "query") {
    const { query } = to;
    return { ...known, parameters: { ...parameters, query }, contains: searchIn([query]) };
  }
  const { url, payload, level = "PUBLIC" } = to;
  // In a query string, a plus may stand for a space.
  const inUrl = searchIn(url.search.includes("+") ? [url.href, url.search.replaceAll("+", " ")] : [url.href]);
  const contains: Facts["contains"] = (pattern) => inUrl(pattern) || payload?.contains(pattern) === true;
  return { ...known, url, taint: highest(taint, level), contains };
}

/** The views are worked out once, and only if a rule asks. */
export function searchIn(texts: readonly string[]): Facts["contains"] {
  let readings: string[] | undefined;
  return (pattern) => {
    readings ??= texts.flatMap(readingsOf);
    return readings.some(pattern.test);
  };
}
