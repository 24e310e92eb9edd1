// Under `remember: session`, a yes covers a host, or a tool and its targets, for the rest of the session.
import { digest } from "../core/digest.js";
import { hostOf } from "../policy/domains.js";
import type { ToolLabels } from "../policy/guarded.js";
import type { Facts, Rule } from "../policy/rules.js";

/** The mark that a yes to this rule, about this request, leaves in its session. `labels` are a guarded tool's. */
export async function approvalMark(
  sessionId: string,
  { memoryKey }: Rule,
  { url, tool, parameters }: Facts,
  labels: ToolLabels | undefined,
): Promise<string> {
  const targets = labels ? (await import("../policy/naming.js")).targetsOf(parameters, labels) : [];
  const values = targets.map(({ argument, value }) => JSON.stringify([argument, value])).sort();
  return digest(`approved ${JSON.stringify([sessionId, memoryKey, url ? hostOf(url) : [tool, values]])}`);
}
