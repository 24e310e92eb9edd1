import { createHash } from "node:crypto";
import { messageOf, ToolError } from "../errors.js";
import type { Level } from "../policy/levels.js";
import type { Secrets } from "../policy/secrets.js";
import type { AuditRecord, Outcome } from "../store/store.js";
import { clip, oneLine } from "../text.js";
import { readFetchArguments, readSearchArguments } from "./arguments.js";
import { type Call, storeFailure } from "./call.js";
import { recordable, recordableHops } from "./record.js";
import type { Answer, FetchData, SearchData, ToolResult } from "./results.js";

const MAX_MESSAGE_CHARS = 2_000;

type Data = SearchData | FetchData;
type Ending = Answer<Data> | { text: string; error: NonNullable<ToolResult<Data>["error"]> };

/** Validates, then runs the tool: `admit` before each thing sent, and `release` before anything is shown. */
async function runTool(call: Call, tool: unknown, written: unknown): Promise<Answer<Data>> {
  const { settings } = call.gateway;
  if (tool === "web_search") {
    const parameters = readSearchArguments(written, settings.search);
    Object.assign(call, { tool, parameters });
    return (await import("./search.js")).search(call, parameters);
  }
  if (tool === "web_fetch") {
    const parameters = readFetchArguments(written, settings.fetch);
    Object.assign(call, { tool, parameters });
    return (await import("./fetch.js")).fetchPage(call, parameters);
  }
  throw new ToolError("invalid_arguments", "There is no such tool. The tools are web_search and web_fetch.");
}

function failure(thrown: unknown, secrets: Secrets): Ending {
  const {
    code,
    message: said,
    retryable,
    rule,
  } = thrown instanceof ToolError
    ? thrown
    : new ToolError(
        "internal_error",
        `The call failed unexpectedly (${oneLine(messageOf(thrown))}). Use another source.`,
      );
  const message = clip(secrets.scrub(said), MAX_MESSAGE_CHARS);
  return { text: `Error (${code}): ${message}`, error: { code, message, retryable, ...(rule && { rule }) } };
}

function outcomeOf(call: Call, intent: AuditRecord, ending: Ending, secrets: Secrets): Outcome {
  const error = "error" in ending ? ending.error : undefined;
  const { level, reason } = call.disclosure;
  const record: AuditRecord = {
    ...intent,
    verdict: error ? (error.rule ? "blocked" : "failed") : "allowed",
    hops: recordableHops(call.hops, secrets),
    decisions: call.decisions,
    code: error?.code,
    rule: error?.rule,
    classification: level,
    taintBefore: call.taint,
    textHash: createHash("sha256").update(ending.text).digest("hex"),
    durationMs: Date.now() - Date.parse(intent.time),
  };
  const raise = { level, reason: oneLine(secrets.scrub(reason), 500) };
  return error ? { record, raise } : { record, raise, source: call.source, marks: call.marks };
}

/**
 * The way of every call, through every door. It never throws. `lastTaint` is what a result reports when the store
 * cannot say.
 */
export async function runCall(
  call: Call,
  tool: unknown,
  written: unknown,
  lastTaint: Level,
): Promise<ToolResult<Data>> {
  const { store, settings } = call.gateway;
  const { secrets } = settings.policy;
  const intent: AuditRecord = {
    callId: call.id,
    time: new Date().toISOString(),
    session: call.sessionId,
    tool:
      typeof tool === "string" ? oneLine(secrets.scrub(tool.slice(0, 1000)), 100).toWellFormed() : `[${typeof tool}]`,
    arguments: recordable(written, secrets, tool === "web_search"),
    verdict: "pending",
    hops: [],
    decisions: [],
  };
  let taint = lastTaint;
  let ending: Ending;
  try {
    call.taint = await store.begin(intent);
    taint = call.taint;
    ending = await runTool(call, tool, written).catch((error: unknown) => failure(error, secrets));
    call.deadline.end();
    taint = await store.commit(outcomeOf(call, intent, ending, secrets));
  } catch (error) {
    call.deadline.end();
    ending = failure(storeFailure(error), secrets);
  }
  const common = { text: ending.text, callId: call.id, taint };
  return "error" in ending ? { ok: false, ...common, error: ending.error } : { ok: true, ...common, data: ending.data };
}
