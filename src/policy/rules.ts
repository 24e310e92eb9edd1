import type { Level } from "../core/labels.js";
import type { Caller } from "./caller.js";
import type { Pattern, Redaction } from "./redact.js";

export type HookName = "PRE_TOOL_CALL" | "POST_TOOL_RESPONSE";
type Action = "ALLOW" | "BLOCK" | "REDACT" | "REQUIRE_APPROVAL";

/** A call's arguments, validated and with their defaults. */
export type ToolParameters = Readonly<Record<string, unknown>>;

/** Which tool is called, with what, and by a session of what taint. */
export interface ToolUse {
  readonly tool: string;
  readonly parameters: ToolParameters;
  readonly taint: Level;
  /** The session has been given untrusted text. */
  readonly exposed: boolean;
  readonly caller?: Caller;
}

/** What a rule's conditions are tested against. */
export interface Facts extends ToolUse {
  /** The hop, or the address that answered. A search has none. */
  readonly url?: URL;
  readonly classification: Level;
  /** Whether the pattern matches any view of what is sent or was received. */
  contains(pattern: Pattern): boolean;
}

export interface RateLimit {
  /** As written, such as `100/hour`. */
  readonly source: string;
  /** Names the counter in the store, the same on every replica and wherever the rule moves in the file. */
  readonly key: string;
  readonly count: number;
  readonly windowMs: number;
  /** All of a caller's sessions are counted together. */
  readonly isPerCaller: boolean;
}

/** A rule's condition, compiled. */
export interface Test {
  holds(facts: Facts): boolean;
  /** What a condition on the content looks for, and a REDACT rule replaces. */
  readonly patterns?: readonly Pattern[];
}

export interface Rule {
  readonly name: string;
  readonly line?: number;
  readonly hook: HookName;
  /** A rule that only counts calls has none. */
  readonly action?: Action;
  readonly reason?: string;
  /** All must hold. Those that read the content come last, since they cost the most. */
  readonly conditions: readonly Test[];
  /** None in report mode. */
  readonly redactions: readonly Redaction[];
  readonly rateLimit?: RateLimit;
  readonly approvalTimeoutMs?: number;
  /** Under `remember: session`, what a yes is remembered by. It stays the same wherever the rule moves in the file. */
  readonly memoryKey?: string;
  /** What it would do is recorded, and not done. */
  readonly isReported?: boolean;
}

/** In order, as if all were enforced. At most one of them is an ALLOW, a BLOCK or a REQUIRE_APPROVAL. */
function rulesReached(rules: readonly Rule[], hook: HookName, facts: Facts): Rule[] {
  const matched: Rule[] = [];
  let awaitsApproval = false;
  for (const rule of rules) {
    // After a REQUIRE_APPROVAL no later rule decides the call, but their redactions and rate limits still apply.
    const isSettled = awaitsApproval && rule.action !== "REDACT" && rule.action !== undefined;
    if (rule.hook !== hook || (isSettled && !rule.rateLimit)) continue;
    if (!rule.conditions.every(({ holds }) => holds(facts))) continue;
    if (isSettled) {
      matched.push({ ...rule, action: undefined });
      continue;
    }
    matched.push(rule);
    if (rule.action === "ALLOW" || rule.action === "BLOCK") break;
    awaitsApproval ||= rule.action === "REQUIRE_APPROVAL";
  }
  return matched;
}

/** The rules that apply. One in report mode is listed if it would apply, and never keeps an enforced one from its turn. */
export function matchRules(rules: readonly Rule[], hook: HookName, facts: Facts): Rule[] {
  const reached = rulesReached(rules, hook, facts);
  const reported = reached.filter(({ isReported }) => isReported);
  if (reported.length === 0) return reached;
  const enforced = rules.filter(({ isReported }) => !isReported);
  return [...reported, ...rulesReached(enforced, hook, facts)];
}

/** What the rules that matched replace, and the one in whose name a request is refused if that cannot be done. */
export function redactionsBy(matched: readonly Rule[]): { rule: Rule | undefined; redactions: Redaction[] } {
  return {
    rule: matched.findLast(({ redactions }) => redactions.length > 0),
    redactions: matched.flatMap(({ redactions }) => redactions),
  };
}

/** Whether all of a rule's conditions hold that can be judged without the content. */
export function mayMatch({ conditions }: Rule, facts: Omit<Facts, "contains">): boolean {
  return conditions.every(({ holds, patterns }) => patterns || holds({ ...facts, contains: () => false }));
}
