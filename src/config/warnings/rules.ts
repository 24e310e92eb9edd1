import type { HookName } from "../../policy/rules.js";
import { type Condition, readConditions } from "../conditions.js";
import { childOf, locate, type Path, type Problem } from "../problems.js";
import { isReported } from "../rules.js";
import { ruleSchema } from "../schema.js";
import { misreadingsIn } from "./misread.js";
import { clashIn, reachOf } from "./reach.js";
import { isLeftEmpty } from "./settings.js";
import { type RuleInOrder, skippedGuards } from "./skipping.js";
import type { Subject } from "./subject.js";

const RATE_CONDITION = "rate_exceeds";

interface WrittenRule extends RuleInOrder {
  readonly priority: number;
  /** The conditions of each entry in the rule's list. */
  readonly entries: readonly Condition[][];
}

/** The rules that concern our tools, in the order in which they are tried. */
function readRules(subject: Subject): WrittenRule[] {
  const rules = (subject.config.policy?.rules ?? []).flatMap((entry, index): WrittenRule[] => {
    const path: Path = ["policy", "rules", index];
    const name = String(childOf(entry, "id") ?? `policy.rules[${index}]`);
    const line = locate(subject.written, path)?.line;
    if (subject.skipped.some((skipped) => skipped.name === name && skipped.line === line)) return [];
    const { hook, action, priority = 0, rate_limit: limit, conditions: list = [] } = ruleSchema.parse(entry);
    const entries = list.map(readConditions);
    const conditions = entries.flat().filter(({ field }) => field !== RATE_CONDITION);
    const hasLimit = limit !== undefined || conditions.length < entries.flat().length;
    return [
      {
        path,
        name,
        line,
        priority,
        entries,
        conditions,
        hasLimit,
        isReported: isReported(entry, subject.config),
        // With a rate limit, BLOCK only says what happens beyond it.
        action: hasLimit && action === "BLOCK" ? undefined : action,
        reach: reachOf(subject, hook as HookName, conditions, action === "ALLOW"),
      },
    ];
  });
  return rules.sort((a, b) => b.priority - a.priority);
}

function describeClash(clash: readonly Condition[]): string {
  const fields = [...new Set(clash.map(({ field }) => field))].join(" and ");
  return clash.length === 1
    ? `never applies, since no call that it covers can have this ${fields}.`
    : `never applies, since its conditions on ${fields} cannot hold together. All must hold: for "or", give one condition a list of values, or write two rules.`;
}

function* slipsWithin({ path, entries, action, reach }: WrittenRule, { written }: Subject): Generator<Problem> {
  if (action === "ALLOW" && isLeftEmpty(written, [...path, "conditions"])) {
    const message = "has no entries, so this rule allows every call. List some, or write [] if that is meant.";
    yield { path: [...path, "conditions"], message };
  }
  for (const [index, conditions] of entries.entries()) {
    for (const message of conditions.flatMap((condition) => misreadingsIn(condition, reach.hook)))
      yield { path: [...path, "conditions", index], message };
  }
}

/** The slips in `policy.rules`. */
export function ruleSlips(subject: Subject): Problem[] {
  const problems: Problem[] = [];
  const live: WrittenRule[] = [];
  for (const rule of readRules(subject)) {
    problems.push(...slipsWithin(rule, subject));
    const clash = clashIn(rule.reach);
    if (clash) problems.push({ path: rule.path, message: describeClash(clash) });
    else live.push(rule);
  }
  return [...problems, ...skippedGuards(live, subject)];
}
