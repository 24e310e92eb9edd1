import type { Profile } from "../config/profile.js";
import { asToolError, storeFailure, ToolError } from "../core/errors.js";
import type { Labelled } from "../core/labels.js";
import { clip, oneLine } from "../core/text.js";
import { Span } from "../core/tracing.js";
import type { ToolParameters } from "../policy/rules.js";
import type { Secrets } from "../policy/secrets.js";
import type { Standing } from "../store/store.js";
import type { Call, CallSetting } from "./call.js";
import { gateFor } from "./gate.js";
import { type Ending, outcomeOf, verdictOf } from "./outcome.js";
import { CallLog, newRecord, recordable } from "./record.js";
import type { Runnable, ToolResult } from "./tool.js";

const MAX_MESSAGE_CHARS = 2_000;

/** A call as the model made it. Neither the name nor the arguments need be valid. */
export interface CallRequest<Resources> {
  readonly name: unknown;
  readonly written: unknown;
  /** Undefined if there is none of that name. */
  readonly tool: Runnable<Resources> | undefined;
  /** What the result reports if the store cannot be read. */
  readonly lastStanding: Standing;
}

/** The way of every call, from the library, the command or MCP: begin, parse, run the tool, commit. It never rejects. */
export async function runCall<Resources>(
  { name, written, tool, lastStanding }: CallRequest<Resources>,
  setting: CallSetting,
  resources: Resources,
): Promise<Labelled<ToolResult<unknown>>> {
  const { store, profile, deadline, sessionId } = setting;
  const { secrets } = profile.policy;
  const args = recordable(written, secrets, tool?.sendsArgumentsAsWritten);
  const intent = { ...newRecord(sessionId, recordableName(name, secrets), args, "pending"), ...setting.provenance };
  // The name of a tool that does not exist is the model's own text.
  const traced = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool?.name ?? "unknown" };
  const span = Span.start(`execute_tool ${traced["gen_ai.tool.name"]}`, traced, setting.traceHeaders);
  const parsed = parse(tool, written, profile);
  const log = new CallLog();
  let standing = lastStanding;
  let ending: Ending;
  let hasBegun = false;
  try {
    standing = await store.begin(intent);
    hasBegun = true;
    const { taint, exposure } = standing;
    try {
      if (parsed instanceof ToolError) throw parsed;
      const { tool: runnable, parameters } = parsed;
      const use = { tool: runnable.name, parameters, taint, exposure, exposed: exposure !== undefined };
      const call: Call = {
        ...setting,
        ...use,
        id: intent.callId,
        log,
        span,
        settled: new Map(),
        askedAbout: new Map(),
      };
      const run = (): Promise<Ending> => runnable.run(parameters, gateFor(call), resources);
      ending = await (span ? span.around(run) : run());
    } catch (error) {
      ending = failure(error, secrets);
    }
    deadline.end();
    const outcome = outcomeOf({ ...intent, ...log.entries(secrets), taintBefore: taint }, ending, profile);
    const marks = log.marks.size > 0 ? new Map([...(outcome.marks ?? []), ...log.marks]) : outcome.marks;
    standing = await store.commit({ ...outcome, marks });
  } catch (error) {
    // Nothing is shown that the store has not recorded, so the tool's answer is dropped.
    deadline.end();
    ending = failure(storeFailure(error, { mayHaveSent: hasBegun, mayHaveActed: hasBegun && tool?.acts }), secrets);
  }
  const { text, label } = ending;
  const common = {
    text,
    callId: intent.callId,
    taint: standing.taint,
    exposed: standing.exposure !== undefined,
    label,
  };
  const result: Labelled<ToolResult<unknown>> =
    "error" in ending ? { ok: false, ...common, error: ending.error } : { ok: true, ...common, data: ending.data };
  span?.end(spanAttributesOf(result), result.error);
  return result;
}

function spanAttributesOf({ callId, error, taint, exposed }: ToolResult<unknown>): Record<string, string | boolean> {
  return {
    "triggerfish.call_id": callId,
    "triggerfish.verdict": verdictOf(error),
    "triggerfish.taint": taint,
    "triggerfish.exposed": exposed,
  };
}

/** It runs before the first wait, so that a caller cannot change the arguments after they are recorded. */
function parse<Resources>(
  tool: Runnable<Resources> | undefined,
  written: unknown,
  profile: Profile,
): { tool: Runnable<Resources>; parameters: ToolParameters } | ToolError {
  if (!tool)
    return new ToolError("invalid_arguments", "There is no such tool. The tools are web_search and web_fetch.");
  try {
    return { tool, parameters: tool.parse(written, profile) };
  } catch (error) {
    return asToolError(error);
  }
}

function recordableName(name: unknown, secrets: Secrets): string {
  return typeof name === "string"
    ? oneLine(secrets.scrub(name.slice(0, 1000)), 100).toWellFormed()
    : `[${typeof name}]`;
}

function failure(thrown: unknown, secrets: Secrets): Ending {
  const { code, message: said, retryable, rule, label } = asToolError(thrown);
  const message = clip(secrets.scrub(said), MAX_MESSAGE_CHARS);
  return { text: `Error (${code}): ${message}`, error: { code, message, retryable, ...(rule && { rule }) }, label };
}
