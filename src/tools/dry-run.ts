import type { Settings } from "../config/settings.js";
import { literalAddress, reservedFor } from "../net/addresses.js";
import { ADDRESS_RULE } from "../net/resolve.js";
import { classify, type Destination, fixedChecks, outgoingFacts, type Policy } from "../policy/decide.js";
import { highest, type Level } from "../policy/levels.js";
import { redactOutgoing } from "../policy/outgoing.js";
import { type Facts, matchRules, type Rule } from "../policy/rules.js";
import { rawFileOf } from "./redirects.js";

export interface DryStep {
  rule: string;
  line?: number;
  /** "depends": only the real call can tell. "reported": `policy.mode` is report. */
  outcome: "pass" | "block" | "approval" | "redact" | "limit" | "depends" | "reported";
  detail: string;
}

const OUTCOMES = { ALLOW: "pass", BLOCK: "block", REDACT: "redact", REQUIRE_APPROVAL: "approval" } as const;

function ruleStep(rule: Rule, policy: Policy, isCertain = true): DryStep {
  const what = [rule.action, rule.rateLimit && `at most ${rule.rateLimit.source}`].filter(Boolean).join(", ");
  const detail = `${what} at ${rule.hook}${isCertain ? "" : ", depending on the content"}${rule.reason ? `: ${rule.reason}` : ""}`;
  const outcome = isCertain ? (rule.action ? OUTCOMES[rule.action] : "limit") : "depends";
  return { rule: rule.name, line: rule.line, outcome: policy.reportOnly ? "reported" : outcome, detail };
}

/** Rules on the response can be judged beforehand as far as they do not look at its content. */
function responseSteps(policy: Policy, sent: Facts): DryStep[] {
  const steps: DryStep[] = [];
  const certain: Rule[] = [];
  let mayBeSettled = false;
  for (const rule of policy.rules.filter(({ hook }) => hook === "POST_TOOL_RESPONSE")) {
    const answers = rule.conditions.map((holds) => {
      let readsContent = false;
      const texts = (): string[] => {
        readsContent = true;
        return [];
      };
      const answer = holds({ ...sent, texts });
      return readsContent ? undefined : answer;
    });
    if (answers.includes(false)) continue;
    const candidate = { ...rule, conditions: [] };
    if (!matchRules([...certain, candidate], rule.hook, sent).includes(candidate)) continue;
    const isCertain = !answers.includes(undefined) && !mayBeSettled;
    if (isCertain) certain.push(candidate);
    else mayBeSettled ||= rule.action === "ALLOW" || rule.action === "REQUIRE_APPROVAL";
    steps.push(ruleStep(rule, policy, isCertain));
  }
  return steps;
}

function addressStep({ hostname }: URL): DryStep {
  const literal = literalAddress(hostname);
  if (!literal)
    return {
      rule: ADDRESS_RULE,
      outcome: "depends",
      detail: `${hostname} is looked up and checked only in a real call`,
    };
  const purpose = reservedFor(literal);
  const detail = purpose ? `${hostname} is private or reserved (${purpose})` : `${hostname} is a public address`;
  return { rule: ADDRESS_RULE, outcome: purpose ? "block" : "pass", detail };
}

/** Returns the rules that matched. */
function* judge(
  policy: Policy,
  taint: Level,
  to: Destination,
  parameters: Facts["parameters"],
): Generator<DryStep, Rule[]> {
  for (const { rule, detail, refusal } of fixedChecks(policy, taint, to))
    yield { rule, outcome: refusal ? "block" : "pass", detail };
  const matched = matchRules(policy.rules, "PRE_TOOL_CALL", outgoingFacts(policy, taint, to, parameters));
  if (matched.length === 0) yield { rule: "policy.rules", outcome: "pass", detail: "no rule matches at PRE_TOOL_CALL" };
  for (const rule of matched) yield ruleStep(rule, policy);
  return matched;
}

function* stepsOf(
  settings: Settings,
  taint: Level,
  asked: Destination,
  parameters: Facts["parameters"],
  levelSoFar: Level = "PUBLIC",
): Generator<DryStep> {
  const { policy } = settings;
  if (asked.url && !settings.fetch.enabled)
    yield { rule: "web.fetch.enabled", outcome: "block", detail: "fetching is turned off" };
  const matched = yield* judge(policy, taint, asked, parameters);

  const redactor = policy.reportOnly ? undefined : matched.findLast(({ action }) => action === "REDACT");
  const to = redactor
    ? redactOutgoing(
        asked,
        matched.flatMap((rule) => rule.redactions),
      )
    : asked;
  if (!to)
    return yield {
      ...ruleStep(redactor as Rule, policy),
      outcome: "block",
      detail: "the URL cannot be sent without the match",
    };
  if (redactor) {
    yield { ...ruleStep(redactor, policy), detail: `what is left is judged again: ${to.url ? to.url.href : to.query}` };
    yield* judge(policy, taint, to, parameters);
  }

  const classification = highest(levelSoFar, classify(policy, to).classification);
  if (to.url) {
    const rawFile = rawFileOf(to.url);
    if (rawFile) return yield* stepsOf(settings, taint, { url: rawFile }, parameters, classification);
    yield addressStep(to.url);
    yield { rule: "web.domains.classifications", outcome: "pass", detail: `the page would be ${classification}` };
  }
  yield* responseSteps(policy, { ...outgoingFacts(policy, taint, to, parameters), parameters, classification });
}

/** The steps that a call would go through, up to the first that blocks it. It does no I/O. */
export function dryRun(settings: Settings, taint: Level, to: Destination, parameters: Facts["parameters"]): DryStep[] {
  const steps: DryStep[] = [];
  for (const step of stepsOf(settings, taint, to, parameters)) {
    steps.push(step);
    if (step.outcome === "block") break;
  }
  return steps;
}
