import { ProtocolError } from "@modelcontextprotocol/server";
import type { Limiter } from "../core/limiter.js";
import { knownGroupsOf } from "../runtime/callers.js";
import { type Caller, type ToolResult, toolNamed, verdictOf } from "../runtime/exports.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import { Refusal } from "./http-exchange.js";
import type { Metrics } from "./metrics.js";
import { type ServedSession, servedTo } from "./served-session.js";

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

/** A visitor's session whose calls wait their turn, and are counted and logged. */
export function queuedSession({ runtime, queue, isFull, metrics, log }: Serving, visitor: Visitor): ServedSession {
  const session = servedTo(runtime, visitor);

  function report(name: string, caller: Caller | undefined, { error, callId }: ToolResult<unknown>, ms: number): void {
    const served = runtime.gateway?.find(name);
    const tool = (served ?? toolNamed(name))?.name ?? "unknown";
    const [verdict, code, rule] = [verdictOf(error), error?.code, error?.rule];
    const groups = knownGroupsOf(caller, runtime.profile);
    // A server chooses its tools' names and may keep changing them, so its calls are counted under its own.
    metrics.countCall({ tool: served ? `mcp_${served.server}` : tool, verdict, code, rule, groups }, ms / 1000);
    const level = code === "store_failed" || code === "internal_error" ? "error" : "info";
    log(level, "call", { callId, session: session.id, tool, verdict, code, rule, durationMs: Math.round(ms) });
  }

  /** By now the HTTP status has been sent, so a refusal is an error of the call. */
  function turnAway(refusal: unknown): never {
    if (!(refusal instanceof Refusal)) throw refusal;
    metrics.countRefusal(refusal.reason);
    throw new ProtocolError(SERVER_ERROR, refusal.message);
  }

  function asker(): ReturnType<ServedSession["asker"]> {
    try {
      return session.asker();
    } catch (error) {
      turnAway(error);
    }
  }

  const call: ServedSession["call"] = async (name, args, options) => {
    // Checked here as well as for each HTTP request, since one request may hold a batch of calls.
    if (isFull()) turnAway(new Refusal("busy", BUSY));
    const arrived = performance.now();
    // A call that is cancelled while it waits goes on without a turn: it has only its audit record to write.
    const endTurn = await queue.take(options.signal ?? new AbortController().signal).catch(() => undefined);
    try {
      const { caller } = asker();
      const result = await session.call(name, args, options).catch(turnAway);
      report(name, caller, result, performance.now() - arrived);
      return result;
    } finally {
      endTurn?.();
    }
  };
  return { id: session.id, asker, call };
}
