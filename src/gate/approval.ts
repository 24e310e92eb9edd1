import { withinTime } from "../core/abort.js";
import type { Facts, Rule } from "../policy/rules.js";
import { type Call, describeCall } from "./call.js";
import type { ApprovalRequest } from "./callbacks.js";

export const APPROVAL_TIMEOUT_MS = 5 * 60_000;

/** JSON in which no character can hide or reorder others. */
function visibly(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );
}

/** The question as a person should read it. A guarded tool's arguments are never cut, since the yes is to all of them. */
export function describeApproval(request: ApprovalRequest): string {
  const { hook, tool, url, query, domain, rule, reason, exposure, remember } = request;
  const isGuarded = url === undefined && query === undefined;
  const subject = isGuarded ? visibly(request.arguments) : (url ?? JSON.stringify(query));
  const question =
    hook === "PRE_TOOL_CALL"
      ? `Allow ${tool} ${isGuarded ? "with" : "of"} ${subject}?`
      : `Show the agent what ${tool} returned for ${subject}?`;
  const asked = `${question} Rule ${rule} requires approval${reason ? `: ${reason}` : "."}`;
  const covered = domain ?? (isGuarded ? `${tool} with the same targets` : "every search");
  return [
    asked,
    ...(isGuarded && exposure !== undefined ? [`The session was exposed when it ${exposure}`] : []),
    ...(remember ? [`A yes covers ${covered} for the rest of the session.`] : []),
  ].join("\n");
}

/** An approver throws this when the answer will come with a later call, so this one must end. */
export const ANSWER_TO_FOLLOW = new Error("The answer comes with a later call.");

/** Its message is ours, and may be shown. That of any other error may hold the host program's internals. */
export class ApproverFault extends Error {}

interface Denial {
  readonly why: string;
  readonly advice?: string;
  readonly endsCall?: boolean;
}

const NOT_ASKED: Denial = {
  why: "it needs approval, which is asked only for a page that you name",
  advice: "Fetch it by its URL if you need it.",
};

/** Resolves to undefined when the call was approved. */
export async function seekApproval(call: Call, rule: Rule, facts: Facts): Promise<Denial | undefined> {
  if (call.ceiling) return NOT_ASKED;
  const { approve, deadline } = call;
  if (!approve) return { why: "it needs approval, and there is nobody to ask" };
  const request = {
    ...describeCall(call, facts),
    hook: rule.hook,
    rule: rule.name,
    reason: rule.reason,
    ...(call.exposure !== undefined && { exposure: call.exposure }),
    ...(rule.memoryKey && { remember: "session" as const }),
  };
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
    return answer === true ? undefined : { why: "approval was not given" };
  } catch (error) {
    deadline.signal.throwIfAborted();
    if (error === ANSWER_TO_FOLLOW) return { why: "approval was not given", endsCall: true };
    if (error instanceof ApproverFault) return { why: `asking for approval failed, since ${error.message}` };
    return error === timedOut ? { why: "approval was not given in time" } : { why: "asking for approval failed" };
  }
}
