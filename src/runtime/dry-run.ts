import { exceeds, highest, type Level } from "../core/labels.js";
import { literalAddress, reservedFor } from "../net/addresses.js";
import { ADDRESS_RULE } from "../net/resolve.js";
import { imageVerdict } from "../policy/images.js";
import { factsOf, judge, type Step } from "../policy/judge.js";
import type { Outbound, Policy } from "../policy/policy.js";
import { type Facts, matchRules, mayMatch, type Rule, type ToolUse } from "../policy/rules.js";
import { isSetUp, type ProviderSettings } from "../search/provider.js";
import { rawFileOf } from "../tools/fetch/redirects.js";

export interface DryStep {
  rule: string;
  line?: number;
  /** "depends": only the real call can tell. "reported": the rule is in report mode. */
  outcome: "pass" | "block" | "approval" | "redact" | "limit" | "depends" | "reported";
  detail: string;
}

const OUTCOMES = { ALLOW: "pass", BLOCK: "block", REDACT: "redact", REQUIRE_APPROVAL: "approval" } as const;

export function ruleStep(rule: Rule, isCertain = true): DryStep {
  const { action, rateLimit, memoryKey } = rule;
  const limit = rateLimit && `at most ${rateLimit.source}${rateLimit.isPerCaller ? " for each caller" : ""}`;
  const what = [action, memoryKey && "unless the session has a yes for this already", limit].filter(Boolean).join(", ");
  const detail = `${what} at ${rule.hook}${isCertain ? "" : ", depending on the content"}${rule.reason ? `: ${rule.reason}` : ""}`;
  const outcome = isCertain ? (rule.action ? OUTCOMES[rule.action] : "limit") : "depends";
  return { rule: rule.name, line: rule.line, outcome: rule.isReported ? "reported" : outcome, detail };
}

/** Rules on the response can be judged beforehand as far as they do not look at its content. */
export function responseSteps(policy: Policy, sent: Facts): DryStep[] {
  const steps: DryStep[] = [];
  const certain: Rule[] = [];
  // Once a rule that depends on the content may have decided, no later rule is certain to be reached.
  let mayBeSettled = false;
  for (const rule of policy.rules.filter(({ hook }) => hook === "POST_TOOL_RESPONSE")) {
    if (!mayMatch(rule, sent)) continue;
    const candidate = { ...rule, conditions: [] };
    if (!matchRules([...certain, candidate], rule.hook, sent).includes(candidate)) continue;
    const isCertain = !mayBeSettled && !rule.conditions.some(({ patterns }) => patterns);
    if (isCertain) certain.push(candidate);
    else mayBeSettled ||= !rule.isReported && (rule.action === "ALLOW" || rule.action === "REQUIRE_APPROVAL");
    steps.push(ruleStep(rule, isCertain));
  }
  return steps;
}

function addressStep({ hostname }: URL): DryStep {
  const literal = literalAddress(hostname);
  const unknown = `${hostname} is looked up and checked only in a real call`;
  if (!literal) return { rule: ADDRESS_RULE, outcome: "depends", detail: unknown };
  const purpose = reservedFor(literal);
  const detail = purpose ? `${hostname} is private or reserved (${purpose})` : `${hostname} is a public address`;
  return { rule: ADDRESS_RULE, outcome: purpose ? "block" : "pass", detail };
}

/** Only for an address that looks like an image's. What it really is, its bytes decide. */
function imageSteps(policy: Policy, facts: Facts): DryStep[] {
  if (!/\.(?:png|jpe?g|gif|webp)$/i.test(facts.url?.pathname ?? "")) return [];
  const { isShown, rule } = imageVerdict(policy, facts, false);
  const unless = policy.images ? "" : ", unless a program has a POST_TOOL_RESPONSE hook";
  const why = rule ? `, since rule ${rule.name} cannot look into it` : "";
  const detail = isShown ? `an image would be shown${unless}` : `an image would be refused${why}`;
  return [{ rule: "web.fetch.images", outcome: isShown ? "pass" : "depends", detail }];
}

export function inWords(step: Step): DryStep[] {
  if (step.kind === "check")
    return [{ rule: step.rule, outcome: step.refusal ? "block" : "pass", detail: step.detail }];
  if (step.kind === "rules") {
    const none: DryStep = { rule: "policy.rules", outcome: "pass", detail: "no rule matches at PRE_TOOL_CALL" };
    return step.matched.length > 0 ? step.matched.map((rule) => ruleStep(rule)) : [none];
  }
  const { rule, redacted } = step;
  if (!redacted) return [{ ...ruleStep(rule), outcome: "block", detail: "the URL cannot be sent without the match" }];
  const detail = `what is left is judged again: ${redacted.kind === "url" ? redacted.url.href : redacted.query}`;
  return [{ ...ruleStep(rule), detail }];
}

function* stepsOf(policy: Policy, use: ToolUse, asked: Outbound, levelSoFar: Level = "PUBLIC"): Generator<DryStep> {
  let sent = asked;
  for (const step of judge(policy, use, asked)) {
    yield* inWords(step);
    if (step.kind === "redaction") sent = step.redacted ?? sent;
  }
  const facts = factsOf(policy, use, sent);
  const classification = highest(levelSoFar, facts.classification);
  if (sent.kind === "url") {
    const rawFile = rawFileOf(sent.url);
    if (rawFile) return yield* stepsOf(policy, use, { kind: "url", url: rawFile }, classification);
    yield addressStep(sent.url);
    yield { rule: "web.domains.classifications", outcome: "pass", detail: `the page would be ${classification}` };
  }
  const ofResponse = { ...facts, parameters: use.parameters, classification };
  yield* imageSteps(policy, ofResponse);
  yield* responseSteps(policy, ofResponse);
}

export function upToBlock(all: Iterable<DryStep>): DryStep[] {
  const steps: DryStep[] = [];
  for (const step of all) {
    steps.push(step);
    if (step.outcome === "block") break;
  }
  return steps;
}

/** The steps that a call would go through, up to the first that blocks it. It does no I/O. */
export function dryRun(policy: Policy, use: ToolUse, to: Outbound): DryStep[] {
  return upToBlock(stepsOf(policy, use, to));
}

/** Which of several search providers a query that policy allows would go to. */
export function providerSteps(providers: readonly ProviderSettings[], taint: Level): DryStep[] {
  if (providers.length === 1) return [];
  const asked = providers.filter((settings) => isSetUp(settings) && !exceeds(taint, settings.clearance));
  return providers.map((settings): DryStep => {
    const { provider, section: rule, clearance } = settings;
    if (settings === asked[0]) return { rule, outcome: "pass", detail: `${provider} would be asked first` };
    if (asked.includes(settings))
      return { rule, outcome: "depends", detail: `${provider} would be asked if those before it fail` };
    const why = isSetUp(settings) ? `it is cleared for ${clearance}` : "it is not set up";
    return { rule, outcome: "pass", detail: `${provider} would be skipped: ${why}` };
  });
}
