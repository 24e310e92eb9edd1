import { ProtocolError } from "@modelcontextprotocol/server";
import { codeOf } from "../errors.js";
import { sessionOf } from "../session.js";
import type { Gateway } from "../tools/gateway.js";
import type { Caller } from "./http-access.js";
import { sessionFor } from "./http-session.js";
import type { Metrics } from "./metrics.js";
import type { CallQueue } from "./queue.js";
import type { ServedSession } from "./server.js";

/** Writes one event of the server's log. */
export type Log = (level: "info" | "warn" | "error", event: string, fields?: object) => void;

/** JSON-RPC leaves this code to servers. */
export const SERVER_ERROR = -32000;
export const BUSY = "The server has as many calls as it can hold. Try again in a second.";

interface Services {
  gateway: Gateway;
  queue: CallQueue;
  metrics: Metrics;
  log: Log;
}

/** A caller's session whose calls wait their turn, and are counted and logged. */
export function servedSession({ gateway, queue, metrics, log }: Services, caller: Caller): ServedSession {
  const { id, toolDefinitions } = sessionOf(gateway, caller.sessionId);
  const call: ServedSession["call"] = async (name, args, options) => {
    // A batch passes the check at the door as one request.
    if (queue.isFull) {
      metrics.countRefusal("busy");
      throw new ProtocolError(SERVER_ERROR, BUSY);
    }
    const arrived = performance.now();
    const report = (verdict: string, code: string | undefined, callId?: string): void => {
      const tool = toolDefinitions.some((known) => known.name === name) ? name : "unknown";
      const durationMs = performance.now() - arrived;
      metrics.countCall(tool, verdict, code, durationMs / 1000);
      const level = code === "store_failed" || code === "internal_error" ? "error" : "info";
      log(level, "call", { callId, session: id, tool, verdict, code, durationMs: Math.round(durationMs) });
    };
    try {
      const work = async () => (await sessionFor(gateway, caller)).call(name, args, options);
      const result = await queue.run(work, options?.signal ?? new AbortController().signal);
      report(result.ok ? "allowed" : result.error.rule ? "blocked" : "failed", result.error?.code, result.callId);
      return result;
    } catch (error) {
      report("failed", codeOf(error));
      throw error;
    }
  };
  return { id, toolDefinitions, call };
}
