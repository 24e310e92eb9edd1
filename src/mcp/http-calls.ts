import { ProtocolError } from "@modelcontextprotocol/server";
import { codeOf } from "../core/errors.js";
import type { Limiter } from "../core/limiter.js";
import { toolNamed, verdictOf } from "../runtime/exports.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Caller } from "./http-access.js";
import type { Metrics } from "./metrics.js";
import type { ServedSession } from "./server.js";

/** Writes one event of the server's log. */
export type Log = (level: "info" | "warn" | "error", event: string, fields?: object) => void;

/** JSON-RPC leaves this code to servers. */
export const SERVER_ERROR = -32000;
export const BUSY = "The server has as many calls as it can hold. Try again in a second.";

interface Serving {
  runtime: Runtime;
  queue: Limiter;
  isFull(): boolean;
  metrics: Metrics;
  log: Log;
}

/** A caller's session whose calls wait their turn, and are counted and logged. */
export function servedSession({ runtime, queue, isFull, metrics, log }: Serving, caller: Caller): ServedSession {
  const { id, toolDefinitions } = runtime.session(caller.sessionId);
  const call: ServedSession["call"] = async (name, args, options) => {
    // Checked here as well as for each HTTP request, since one request may hold a batch of calls.
    if (isFull()) {
      metrics.countRefusal("busy");
      throw new ProtocolError(SERVER_ERROR, BUSY);
    }
    const arrived = performance.now();
    const report = (verdict: string, code: string | undefined, callId?: string): void => {
      const tool = toolNamed(name)?.name ?? "unknown";
      const durationMs = performance.now() - arrived;
      metrics.countCall(tool, verdict, code, durationMs / 1000);
      const level = code === "store_failed" || code === "internal_error" ? "error" : "info";
      log(level, "call", { callId, session: id, tool, verdict, code, durationMs: Math.round(durationMs) });
    };
    // A call that is cancelled while it waits goes on without a turn: it has only its audit record to write.
    const endTurn = await queue.take(options?.signal ?? new AbortController().signal).catch(() => undefined);
    try {
      const result = await (await runtime.sessionAtLeast(caller.sessionId, caller.level)).call(name, args, options);
      report(verdictOf(result.error), result.error?.code, result.callId);
      return result;
    } catch (error) {
      report("failed", codeOf(error));
      throw error;
    } finally {
      endTurn?.();
    }
  };
  return { id, toolDefinitions, call };
}
