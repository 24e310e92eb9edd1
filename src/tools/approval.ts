import { withinTime } from "../abort.js";
import type { HookName, Rule } from "../policy/rules.js";
import type { Call } from "./call.js";
import type { HookCall } from "./hooks.js";

export const APPROVAL_TIMEOUT_MS = 5 * 60_000;

export interface ApprovalRequest extends HookCall {
  /** PRE_TOOL_CALL asks whether to send; POST_TOOL_RESPONSE asks whether to show what came back. */
  hook: HookName;
  rule: string;
  reason?: string;
}

/** Only `true` approves, and only that one call. The signal aborts when the answer is no longer wanted. */
export type Approver = (request: ApprovalRequest, options: { signal: AbortSignal }) => boolean | Promise<boolean>;

/** The question as a person should read it. */
export function describeApproval({ hook, tool, url, query, rule, reason }: ApprovalRequest): string {
  const subject = url ?? JSON.stringify(query);
  const question =
    hook === "PRE_TOOL_CALL" ? `Allow ${tool} of ${subject}?` : `Show the agent what ${tool} returned for ${subject}?`;
  return `${question} Rule ${rule} requires approval${reason ? `: ${reason}` : "."}`;
}

/** Resolves to why the call was not approved, or to undefined when it was. */
export async function seekApproval(call: Call, rule: Rule, context: HookCall): Promise<string | undefined> {
  const { approve } = call;
  if (!approve) return "it needs approval, and there is nobody to ask";
  const request = { ...context, hook: rule.hook, rule: rule.name, reason: rule.reason };
  const timedOut = new Error("No answer came in time.");
  try {
    const limitMs = rule.approvalTimeoutMs ?? APPROVAL_TIMEOUT_MS;
    const answer = await call.deadline.paused(() =>
      withinTime(
        limitMs,
        call.signal,
        () => timedOut,
        (signal) => approve(request, { signal }),
      ),
    );
    return answer === true ? undefined : "approval was not given";
  } catch (error) {
    call.signal.throwIfAborted();
    return error === timedOut ? "approval was not given in time" : "asking for approval failed";
  }
}
