import type { Policy } from "./policy.js";
import { type Facts, mayMatch, type Rule } from "./rules.js";

interface ImageVerdict {
  readonly isShown: boolean;
  /** The rule on a response's content for whose sake it is refused. */
  readonly rule?: Rule;
}

/** No pattern can see into an image, so by default one is refused wherever a rule or a hook could judge the content. */
export function imageVerdict(policy: Policy, facts: Omit<Facts, "contains">, hasHook: boolean): ImageVerdict {
  if (policy.images !== undefined) return { isShown: policy.images };
  for (const rule of policy.rules) {
    if (rule.isReported || rule.hook !== "POST_TOOL_RESPONSE" || !mayMatch(rule, facts)) continue;
    if (rule.conditions.some(({ patterns }) => patterns)) return { isShown: false, rule };
    // These end the search, so no later rule applies.
    if (rule.action === "ALLOW" || rule.action === "BLOCK") break;
  }
  return { isShown: !hasHook };
}
