import { finished, PassThrough, type Readable, type Writable } from "node:stream";
import type { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { codeOf } from "../core/errors.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import { servedTo } from "./served-session.js";
import { createServer } from "./server.js";

/** Room for the longest arguments that a guarded tool takes, however they are escaped. The SDK's limit is 10 MiB. */
const GATEWAY_MESSAGE_BYTES = 32 * 1024 * 1024;

interface StdioOptions {
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

function explained(error: Error): Error {
  return codeOf(error) === "EPIPE" ? new Error("The client has closed the server's output.", { cause: error }) : error;
}

/** Serves one session until the input ends, or either stream breaks. Calls that are running then are cancelled. */
export function serveOverStdio(runtime: Runtime, visitor: Visitor, options: StdioOptions): Promise<void> {
  const { input, output, onError } = options;
  const { gateway } = runtime;
  const session = servedTo(runtime, visitor);
  const messages = new PassThrough();
  const transport = new StdioServerTransport(messages, output, gateway && { maxBufferSize: GATEWAY_MESSAGE_BYTES });
  // A client of 2026-07-28 hears of changes only if it has subscribed. An older one may still be shaking hands, and has
  // nothing out of date until it has asked for the list.
  let announcer: Server | undefined;
  const stopAnnouncing = gateway?.onChange(() => void announcer?.sendToolListChanged().catch(onError));
  serveStdio(
    ({ era }) => {
      const server = createServer(runtime, session, era);
      announcer = era === "modern" ? server : undefined;
      if (gateway)
        server.use("tools/list", async (request, context, next) => {
          const list = await next(request, context);
          announcer = server;
          return list;
        });
      return server;
    },
    { transport, onerror: (error) => onError(explained(error)) },
  );
  input.pipe(messages, { end: false });
  // The SDK drops its pending answers when its input ends. Passing the end on a turn later lets the instant ones out.
  finished(input, { writable: false }, () => setImmediate(() => messages.end()));
  // The SDK notices an output that fails, but not one that is only closed.
  output.once("close", () => void transport.close());
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      stopAnnouncing?.();
      onclose?.();
      resolve();
    };
  });
}
