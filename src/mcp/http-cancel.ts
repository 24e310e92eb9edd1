import type { IncomingMessage, ServerResponse } from "node:http";
import { PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { CLIENT_HEADER, newClientId } from "./http-client.js";
import type { Cancellable } from "./server.js";

/** As a client wrote it: the SDK has yet to validate it. */
interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown; clientInfo?: unknown; _meta?: Record<string, unknown> };
}

/**
 * Before revision 2026-07-28, a client cancels a call with a notification in another HTTP request. The SDK serves each
 * request with a server of its own, which knows nothing of the call, so the two are matched here.
 */
export class Cancellations {
  readonly #unanswered = new Map<string, Set<AbortController>>();

  /** Acts on the cancellations in a request, and lets later requests cancel its calls. */
  receive(sessionId: string, request: IncomingMessage, response: ServerResponse, body: unknown): Cancellable {
    const keyOf = (id: unknown): string => JSON.stringify([sessionId, request.headers[CLIENT_HEADER], id]);
    const messages = [body].flat() as (Message | null)[];
    const signals = new Map<unknown, AbortSignal>();
    const answered = new Promise<void>((resolve) => (response.closed ? resolve() : response.once("close", resolve)));
    for (const message of messages) {
      // Only messages of the newer revisions name theirs, and those clients cancel by hanging up.
      if (!message || message.params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined) continue;
      const { id, method, params } = message;
      // Clients that share a session all number their requests alike, and only this header tells them apart.
      if (method === "initialize") response.setHeader(CLIENT_HEADER, newClientId(params?.clientInfo));
      else if (method === "tools/call" && isId(id)) signals.set(id, this.#watch(keyOf(id), answered));
      else if (method === "notifications/cancelled" && isId(params?.requestId)) this.#cancel(keyOf(params.requestId));
    }
    return { signals, isBatch: messages.length > 1 };
  }

  #watch(key: string, answered: Promise<unknown>): AbortSignal {
    const controller = new AbortController();
    const calls = this.#unanswered.get(key) ?? new Set();
    this.#unanswered.set(key, calls.add(controller));
    void answered.then(() => {
      calls.delete(controller);
      if (calls.size === 0) this.#unanswered.delete(key);
    });
    return controller.signal;
  }

  /** When two calls fit, one of them is another client's, so both go on. */
  #cancel(key: string): void {
    const [call, another] = this.#unanswered.get(key) ?? [];
    if (!another) call?.abort();
  }
}

function isId(value: unknown): value is string | number {
  return typeof value === "string" || typeof value === "number";
}
