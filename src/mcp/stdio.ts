import { finished, PassThrough, type Readable, type Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { codeOf } from "../core/errors.js";
import type { Runtime } from "../runtime/runtime.js";
import { createServer, type ServedSession } from "./server.js";

interface StdioOptions {
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

function explained(error: Error): Error {
  return codeOf(error) === "EPIPE" ? new Error("The client has closed the server's output.", { cause: error }) : error;
}

/** Serves one session until the input ends, or either stream breaks. Calls that are running then are cancelled. */
export function serveOverStdio(runtime: Runtime, session: ServedSession, options: StdioOptions): Promise<void> {
  const { input, output, onError } = options;
  const messages = new PassThrough();
  const transport = new StdioServerTransport(messages, output);
  serveStdio(({ era }) => createServer(runtime, session, era), {
    transport,
    onerror: (error) => onError(explained(error)),
  });
  input.pipe(messages, { end: false });
  // The SDK drops its pending answers when its input ends. Passing the end on a turn later lets the instant ones out.
  finished(input, { writable: false }, () => setImmediate(() => messages.end()));
  // The SDK notices an output that fails, but not one that is only closed.
  output.once("close", () => void transport.close());
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
