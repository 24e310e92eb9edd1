import { withinTime } from "../core/abort.js";
import type { Facts, Rule } from "../policy/rules.js";
import { type Call, describeCall } from "./call.js";
import type { ApprovalRequest } from "./callbacks.js";

export const APPROVAL_TIMEOUT_MS = 5 * 60_000;

/** The question as a person should read it. */
export function describeApproval({ hook, tool, url, query, rule, reason }: ApprovalRequest): string {
  const subject = url ?? JSON.stringify(query);
  const question =
    hook === "PRE_TOOL_CALL" ? `Allow ${tool} of ${subject}?` : `Show the agent what ${tool} returned for ${subject}?`;
  return `${question} Rule ${rule} requires approval${reason ? `: ${reason}` : "."}`;
}

/** Resolves to why the call was not approved, or to undefined when it was. */
export async function seekApproval(call: Call, rule: Rule, facts: Facts): Promise<string | undefined> {
  const { approve, deadline } = call;
  if (!approve) return "it needs approval, and there is nobody to ask";
  const request = { ...describeCall(call, facts), hook: rule.hook, rule: rule.name, reason: rule.reason };
  const timedOut = new Error("No answer came in time.");
  try {
    const limitMs = rule.approvalTimeoutMs ?? APPROVAL_TIMEOUT_MS;
    const answer = await deadline.paused(() =>
      withinTime(
        limitMs,
        deadline.signal,
        () => timedOut,
        (signal) => approve(request, { signal }),
      ),
    );
    return answer === true ? undefined : "approval was not given";
  } catch (error) {
    deadline.signal.throwIfAborted();
    return error === timedOut ? "approval was not given in time" : "asking for approval failed";
  }
}
