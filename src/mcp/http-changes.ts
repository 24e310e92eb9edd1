import type { ServerResponse } from "node:http";
import { Refusal } from "./http-exchange.js";

/** The SDK's own limit and pace for the streams of revision 2026-07-28. */
const MAX_STREAMS = 1024;
const KEEP_ALIVE_MS = 15_000;
const CHANGED = `event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", method: "notifications/tools/list_changed" })}\n\n`;

/**
 * Before revision 2026-07-28, a client hears that the tools have changed on a stream that it opens with GET. The SDK
 * serves one only to a session that lives in one process, and ours may move between replicas.
 */
export class ChangeStreams {
  readonly #open = new Set<ServerResponse>();

  open(response: ServerResponse): void {
    if (response.closed) return;
    if (this.#open.size >= MAX_STREAMS) throw new Refusal("busy", "The server has as many streams as it can hold.");
    const headers = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };
    response.writeHead(200, headers).flushHeaders();
    const keepAlive = setInterval(() => send(response, ": keepalive\n\n"), KEEP_ALIVE_MS).unref();
    this.#open.add(response);
    response.once("close", () => {
      clearInterval(keepAlive);
      this.#open.delete(response);
    });
  }

  announce(): void {
    for (const response of this.#open) send(response, CHANGED);
  }

  close(): void {
    for (const response of this.#open) response.end();
  }
}

/** A client that is not reading already has a change waiting for it, so nothing piles up. */
function send(response: ServerResponse, text: string): void {
  if (!response.writableEnded && !response.writableNeedDrain) response.write(text);
}
