import type { Redaction } from "../policy/redact.js";
import { type Facts, type HookName, matchRules, type RateLimit, type Rule } from "../policy/rules.js";
import type { Decision } from "../store/store.js";
import { seekApproval } from "./approval.js";
import type { Call } from "./call.js";

function note(call: Call, rule: Rule, action: string, more: Pick<Decision, "approved"> = {}): void {
  const enforced = !call.gateway.settings.policy.reportOnly;
  call.noteDecision({ rule: rule.name, line: rule.line, hook: rule.hook, action, enforced, ...more });
}

async function requireApproval(call: Call, rule: Rule, facts: Facts): Promise<void> {
  const denial = await seekApproval(call, rule, call.describe(facts));
  note(call, rule, "REQUIRE_APPROVAL", { approved: !denial });
  if (denial) throw call.refusal("policy_blocked", rule.name, rule.reason ? `${denial} (${rule.reason})` : denial);
}

async function takeTurn(call: Call, rule: Rule, limit: RateLimit): Promise<void> {
  const waitMs = await call.fromStore((store) => store.take(call.sessionId, limit));
  if (waitMs === 0) return;
  note(call, rule, "RATE_LIMIT");
  if (call.gateway.settings.policy.reportOnly) return;
  const why = `the session has used its limit of ${limit.source}${rule.reason ? ` (${rule.reason})` : ""}`;
  throw call.refusal("rate_limited", rule.name, why, `Try again in ${Math.ceil(waitMs / 1000)} seconds.`, true);
}

/** Does what the operator's rules say at one hook, and returns the redactions that they ask for. */
export async function enforceRules(call: Call, hook: HookName, facts: Facts): Promise<Redaction[]> {
  const { rules, reportOnly } = call.gateway.settings.policy;
  const matched = matchRules(rules, hook, facts);
  for (const rule of matched) {
    if (rule.action && (reportOnly || rule.action !== "REQUIRE_APPROVAL")) note(call, rule, rule.action);
  }
  const block = matched.find((rule) => rule.action === "BLOCK");
  if (block && !reportOnly)
    throw call.refusal("policy_blocked", block.name, block.reason ?? "the operator's policy forbids this");

  const once = async (key: Rule | string, settle: () => Promise<void>): Promise<void> => {
    if (!call.settledRules.has(key)) call.settledRules.set(key, settle());
    await call.settledRules.get(key);
  };
  // Approval comes first, so that a denied call uses up no turn.
  const asking = matched.find((rule) => rule.action === "REQUIRE_APPROVAL");
  if (asking && !reportOnly) await once(asking, () => requireApproval(call, asking, facts));
  for (const rule of block ? [] : matched) {
    const { rateLimit } = rule;
    if (rateLimit) await once(rateLimit.key, () => takeTurn(call, rule, rateLimit));
  }
  return reportOnly ? [] : matched.flatMap((rule) => rule.redactions);
}
