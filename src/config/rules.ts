import { createHash } from "node:crypto";
import type * as z from "zod";
import { digest } from "../core/digest.js";
import { parseDurationMs } from "../core/duration.js";
import { messageOf } from "../core/errors.js";
import { nearest } from "../core/nearest.js";
import { DEFAULT_REPLACEMENT } from "../policy/redact.js";
import type { Facts, HookName, RateLimit, Rule, Test } from "../policy/rules.js";
import { type Condition, compileCondition, parameterOf, readConditions, type ToolShape } from "./conditions.js";
import { compilePattern } from "./patterns.js";
import { childOf, type Path, type Problem } from "./problems.js";
import { type Config, OTHER_HOOKS, ruleSchema } from "./schema.js";

const TOOL_FIELDS = ["tool_name", "tool_category"];
const RATE_CONDITION = "rate_exceeds";
/** Configs that are in use may have rules with these names, or names like them, for other tools. They must still load. */
const NEWER_PARAMETERS = ["read", "follow", "more_urls"];
const MAX_APPROVAL_MS = 7 * 86_400_000;

type Written = z.output<typeof ruleSchema>;
type Tools = readonly ToolShape[];
type Report = (path: Path, message: string) => void;

export interface SkippedRule {
  readonly name: string;
  readonly line?: number;
  readonly why: string;
  /** Set if it may have been meant for our tools. */
  readonly warning?: Problem;
}

export interface CompiledRules {
  readonly rules: Rule[];
  readonly skipped: SkippedRule[];
  readonly problems: Problem[];
}

/** All of our tools, and those of them that a rule's conditions name. */
interface Scope {
  readonly all: Tools;
  readonly named: Tools;
}

const namesOf = (tools: Tools): string[] => tools.map(({ name }) => name);
const parametersOf = (tools: Tools): string[] => tools.flatMap(({ parameters }) => parameters);

export function mayName(condition: Condition, tool: ToolShape): boolean {
  try {
    return compileCondition(condition, [tool]).holds({ tool: tool.name } as Facts);
  } catch {
    // Keep the rule, so that the fault is reported with its line.
    return true;
  }
}

export function toolsNamedBy(conditions: readonly Condition[], tools: Tools): Tools {
  return tools.filter((tool) =>
    conditions.every((condition) => !TOOL_FIELDS.includes(condition.field) || mayName(condition, tool)),
  );
}

/** Whether a name is one of ours miswritten (a typo, a regex, a list in one string). That must fail the start. */
function isMeantForUs(name: string, ours: string[]): boolean {
  if (name.split(/[\s,|]+/).some((word) => nearest(word, ours, 2))) return true;
  try {
    return ours.some(compilePattern(`^(?:${name})$`).test);
  } catch {
    return false;
  }
}

/** Why a rule is for another part of Triggerfish, if it is. Asked before validation: such a rule may have any keys. */
function whyForeign(rule: Record<string, unknown>, conditions: Condition[], { all, named }: Scope): string | undefined {
  const hook = OTHER_HOOKS.find((name) => name === String(childOf(rule, "hook")).trim().toUpperCase());
  if (hook) return `it is for the hook ${hook}`;
  const names = conditions
    .filter(({ field, operator }) => field === "tool_name" && operator === "equals")
    .flatMap(({ values }) => values.map(String));
  if (named.length === 0)
    return names.some((name) => isMeantForUs(name, namesOf(all))) ? undefined : "it is for other tools";
  const ours = parametersOf(all);
  const stranger = conditions.map(({ field }) => parameterOf(field)).find((name) => name && !nearest(name, ours, 1));
  return stranger && names.every((name) => name === "*")
    ? `only other tools have a parameter "${stranger}"`
    : undefined;
}

/** Whether a rule that names no tool is ours only by a newer parameter. */
function isOursByNewerName(rule: Record<string, unknown>, conditions: Condition[], { all, named }: Scope): boolean {
  const older = all.map((tool) => ({
    ...tool,
    parameters: tool.parameters.filter((name) => !NEWER_PARAMETERS.includes(name)),
  }));
  return whyForeign(rule, conditions, { all: older, named }) !== undefined;
}

/** Such a rule may have been written for other tools, so its `!=` must not decide calls that leave the parameter out. */
function onlyIfGiven(rule: Rule, conditions: Condition[]): Rule {
  const names = NEWER_PARAMETERS.filter((name) => conditions.some(({ field }) => parameterOf(field) === name));
  const isGiven: Test = { holds: ({ parameters }) => names.every((name) => parameters[name] !== undefined) };
  return { ...rule, conditions: [isGiven, ...rule.conditions] };
}

function checkReachable({ field }: Condition, { all, named }: Scope): void {
  const parameter = parameterOf(field);
  const offered = parametersOf(named);
  if (named.length === 0) {
    if (field === "tool_name")
      throw new Error(`names none of our tools; write ${namesOf(all).join(", ")} or the glob web_*`);
  } else if (parameter === "url" && !offered.includes(parameter)) {
    throw new Error(`a search has no ${field}; use parameter.query, or web.domains.denylist to drop results`);
  } else if (parameter !== undefined && !offered.includes(parameter)) {
    throw new Error(
      `${namesOf(named).join(" or ")} has no parameter "${parameter}"; did you mean "${nearest(parameter, offered)}"?`,
    );
  }
}

/** From `rate_limit`, or from the `rate_exceeds` condition of Triggerfish's reference. */
function readRateLimit(written: Written, isOnlyReported: boolean, report: Report): RateLimit | undefined {
  const exceeded = (written.conditions ?? []).flatMap(readConditions).filter(({ field }) => field === RATE_CONDITION);
  const limits = [written.rate_limit ?? [], ...exceeded.map(({ values }) => values)].flat();
  if (limits.length === 0) return void (written.per && report(["per"], "needs a rate_limit, such as 1000/day"));
  const path = [exceeded.length > 0 ? "conditions" : "rate_limit"];
  const source = limits.join(", ");
  const [, count, period = ""] = /^\s*(\d+)\s*\/(.+)$/.exec(source) ?? [];
  const windowMs = parseDurationMs(period);
  if (!windowMs || !Number(count)) report(path, "must be one limit like 100/hour (second, minute, hour, day or 10m)");
  if (written.hook !== "PRE_TOOL_CALL") report(path, "a rate limit needs hook: PRE_TOOL_CALL");
  if (exceeded.length > 0 && written.action !== "BLOCK") report(path, `${RATE_CONDITION} needs action: BLOCK`);
  const isPerCaller = written.per === "caller";
  // A call is counted once under a key, so a reported copy of a limit must not share that of the enforced one.
  const kinds = [...(isPerCaller ? ["caller"] : []), ...(isOnlyReported ? ["report"] : [])];
  const key = createHash("sha256")
    .update(JSON.stringify([written.id, written.conditions, windowMs, count, ...kinds]))
    .digest("base64url")
    .slice(0, 16);
  return { source, key, count: Number(count), windowMs: windowMs ?? 0, isPerCaller };
}

function readApprovalTimeout({ timeout }: Written, report: Report): number | undefined {
  if (timeout === undefined) return undefined;
  const limitMs = parseDurationMs(String(timeout));
  if (!limitMs || limitMs > MAX_APPROVAL_MS)
    report(["timeout"], "must be a time with its unit, such as 90s or 1h, of at most a week");
  return limitMs;
}

function reportUnhonoured(written: Written, report: Report): void {
  if (written.notify)
    report(["notify"], "cannot be honoured, since nothing is sent from here; remove it and watch `audit --follow`");
  if (written.approvers) report(["approvers"], "cannot be honoured, since whoever runs the agent is asked; remove it");
  if (written.timeout_action && !/^(?:deny|block)$/i.test(written.timeout_action)) {
    report(["timeout_action"], "cannot be honoured: an approval that times out is always denied");
  }
  if (written.remember && written.action !== "REQUIRE_APPROVAL") report(["remember"], "needs action: REQUIRE_APPROVAL");
  if (!written.action && written.rate_limit === undefined) report([], "needs an action or a rate_limit");
}

/** Whether a rule, which need not be valid, is in report mode. Its own mode counts before the policy's. */
export function isReported(entry: Record<string, unknown>, { policy }: Config): boolean {
  return (
    String(childOf(entry, "mode") ?? policy?.mode)
      .trim()
      .toLowerCase() === "report"
  );
}

/** `compile` throws, with the reason, on a condition that cannot be honoured. */
export function compileRule(
  written: Written,
  config: Config,
  compile: (condition: Condition) => Test,
  report: Report,
): Omit<Rule, "name"> {
  reportUnhonoured(written, report);
  const conditions: Test[] = [];
  let isSound = true;
  for (const [index, entry] of (written.conditions ?? []).entries()) {
    try {
      if (Object.keys(entry).length === 0) throw new Error("is empty");
      for (const condition of readConditions(entry).filter(({ field }) => field !== RATE_CONDITION)) {
        conditions.push(compile(condition));
      }
    } catch (error) {
      isSound = false;
      report(["conditions", index], messageOf(error));
    }
  }
  const patterns = written.action === "REDACT" ? conditions.flatMap((condition) => condition.patterns ?? []) : [];
  if (written.action === "REDACT" && patterns.length === 0 && isSound) {
    report(["action"], "REDACT needs a content_matches condition that says what to replace");
  }
  const reported = isReported(written, config);
  const rateLimit = readRateLimit(written, reported, report);
  const replacement = written.redaction_pattern ?? DEFAULT_REPLACEMENT;
  return {
    hook: written.hook as HookName,
    // With a rate limit, BLOCK says what happens beyond it.
    action: rateLimit && written.action === "BLOCK" ? undefined : written.action,
    reason: written.reason ?? written.message,
    conditions: conditions.sort((a, b) => Number(Boolean(a.patterns)) - Number(Boolean(b.patterns))),
    redactions: reported ? [] : patterns.map((pattern) => ({ pattern, replacement })),
    rateLimit,
    approvalTimeoutMs: readApprovalTimeout(written, report),
    memoryKey: written.remember && digest(JSON.stringify([written.id, written.hook, written.conditions])),
    isReported: reported,
  };
}

/** Of a rule that has not been validated. */
export function conditionsIn(entry: Record<string, unknown>): Condition[] {
  const maps = [childOf(entry, "conditions")].flat().filter((item) => typeof item === "object" && item !== null);
  return maps.flatMap((item) => readConditions(item as Record<string, unknown>));
}

/** Validates and compiles `policy.rules`, highest priority first. */
export function compileRules(config: Config, tools: Tools, lineOf: (path: Path) => number | undefined): CompiledRules {
  const ranked: { rule: Rule; priority: number }[] = [];
  const [skipped, problems]: [SkippedRule[], Problem[]] = [[], []];
  for (const [index, entry] of (config.policy?.rules ?? []).entries()) {
    const base = ["policy", "rules", index];
    const faults: Problem[] = [];
    const report: Report = (path, message) => void faults.push({ path: [...base, ...path], message });
    const identity = { name: String(childOf(entry, "id") ?? `policy.rules[${index}]`), line: lineOf(base) };
    const conditions = conditionsIn(entry);
    const scope = { all: tools, named: toolsNamedBy(conditions, tools) };
    const why = whyForeign(entry, conditions, scope);
    if (why) {
      skipped.push({ ...identity, why });
      continue;
    }
    const { data, error } = ruleSchema.safeParse(entry);
    for (const issue of error?.issues ?? []) report(issue.path, issue.message);
    const compile = (condition: Condition): Test => {
      checkReachable(condition, scope);
      return compileCondition(condition, tools, { allows: data?.action === "ALLOW" });
    };
    const rule = data && { ...identity, ...compileRule(data, config, compile, report) };
    const [fault] = faults;
    const isByNewerName = isOursByNewerName(entry, conditions, scope);
    if (fault && isByNewerName) {
      const warning = { ...fault, message: `${fault.message} The rule is skipped, as one for other tools.` };
      skipped.push({ ...identity, why: fault.message, warning });
      continue;
    }
    problems.push(...faults);
    if (rule) ranked.push({ rule: isByNewerName ? onlyIfGiven(rule, conditions) : rule, priority: data.priority ?? 0 });
  }
  return { rules: ranked.sort((a, b) => b.priority - a.priority).map(({ rule }) => rule), skipped, problems };
}
