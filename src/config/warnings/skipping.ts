import type { Rule } from "../../policy/rules.js";
import type { Condition } from "../conditions.js";
import type { Path, Problem } from "../problems.js";
import { liesWithin, type Reach, reachOf, sharedTools } from "./reach.js";
import type { Subject } from "./subject.js";

export interface RuleInOrder extends Pick<Rule, "name" | "line" | "action"> {
  readonly path: Path;
  readonly conditions: readonly Condition[];
  readonly hasLimit: boolean;
  readonly isReported: boolean;
  readonly reach: Reach;
}

const GUARDS = { BLOCK: "BLOCK", REDACT: "redaction", REQUIRE_APPROVAL: "approval" };

function guardOf({ action, name, line }: RuleInOrder): string {
  return `the ${action && action !== "ALLOW" ? GUARDS[action] : "rate limit"} of ${name}${line ? ` (line ${line})` : ""}`;
}

/** An ALLOW that picks some calls out of a later rule's, as `/admin/status` from `/admin*`, is there to skip that rule. */
function isException({ conditions, reach }: RuleInOrder, later: RuleInOrder): boolean {
  // Each value of a list is an exception of its own.
  const list = conditions.find(({ operator, values }) => values.length > 1 && operator !== "not_equals");
  const withOnly = (value: unknown): Condition[] =>
    conditions.map((condition) => (condition === list ? { ...list, values: [value] } : condition));
  const parts = list?.values.map((value) => reachOf(reach.subject, reach.hook, withOnly(value), true)) ?? [reach];
  return parts.every((part) => sharedTools(part, later.reach).every((tool) => liesWithin(part, later.reach, tool)));
}

/** What `first` costs a rule that is tried after it, if that looks unmeant. */
function lossTo(first: RuleInOrder, later: RuleInOrder): string | undefined {
  const isGuard = later.action !== undefined && later.action !== "ALLOW";
  if (first.reach.hook !== later.reach.hook || !(isGuard || later.hasLimit)) return undefined;
  if (first.isReported && !later.isReported) return undefined;
  const isAllow = first.action === "ALLOW";
  // After a REQUIRE_APPROVAL, later redactions and limits still apply.
  if (!isAllow && !(first.action === "REQUIRE_APPROVAL" && later.action === "BLOCK")) return undefined;
  if (sharedTools(first.reach, later.reach).length === 0) return undefined;
  const lead = `this ${first.action} is tried before ${guardOf(later)}`;
  if (later.reach.tools.every((tool) => liesWithin(later.reach, first.reach, tool)))
    return `${lead}, and takes all its calls, so that never applies. Put that rule first.`;
  if (!isAllow || (isGuard ? isException(first, later) : first.hasLimit)) return undefined;
  const ifMeant = isGuard ? "repeat its conditions in this rule" : "give this rule a rate_limit of its own";
  return `${lead}, and skips it for the calls that match both. Put that rule first or, if this is meant, ${ifMeant}.`;
}

/** `default_action` and `tool_approval` take only the calls that no rule decides. */
function unusedFallback(rules: readonly RuleInOrder[], subject: Subject): Problem[] {
  const { policy, tool_approval: asked = [] } = subject.config;
  const isDefault = (policy?.default_action ?? "ALLOW") !== "ALLOW";
  const tools = subject.tools.filter(({ name }) => isDefault || asked.includes(name));
  const everyCall = reachOf(subject, "PRE_TOOL_CALL", [], false);
  const allows = rules.filter(
    ({ action, reach, isReported }) =>
      action === "ALLOW" && (!isReported || subject.policy.reportOnly) && reach.hook === everyCall.hook,
  );
  const takers = tools.map((tool) => allows.find(({ reach }) => liesWithin(everyCall, reach, tool)));
  const [first] = takers;
  if (!first || takers.some((taker) => taker !== first)) return [];
  const fallback = isDefault ? "policy.default_action" : "tool_approval";
  return [
    {
      path: first.path,
      message: `this ALLOW takes all the calls that ${fallback} is for, so that never applies. Narrow it.`,
    },
  ];
}

/** Rules that an earlier one keeps from calls that they seem to guard. `rules` are in the order of trying. */
export function skippedGuards(rules: readonly RuleInOrder[], subject: Subject): Problem[] {
  const problems = unusedFallback(rules, subject);
  for (const [index, later] of rules.entries()) {
    for (const first of rules.slice(0, index)) {
      const message = lossTo(first, later);
      if (!message) continue;
      problems.push({ path: first.path, message });
      // One warning for each skipped rule is enough, since moving that rule up cures them all.
      break;
    }
  }
  return problems;
}
