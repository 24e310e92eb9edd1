import { finished, PassThrough, type Readable, type Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Gateway } from "../tools/gateway.js";
import { REPLAYED } from "./opening.js";
import { createServer, type ServedSession } from "./server.js";

interface StdioOptions {
  /** From `answerOpening`. */
  opening: Buffer;
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

/** Serves one session until the input ends or is destroyed. Calls that are running then are cancelled. */
export function serveOverStdio(gateway: Gateway, session: ServedSession, options: StdioOptions): Promise<void> {
  const { opening, input, output, onError } = options;
  const messages = new PassThrough();
  const transport = new StdioServerTransport(messages, output);
  const send = transport.send.bind(transport);
  transport.send = async (message) => {
    if (!("id" in message && String(message.id).startsWith(REPLAYED))) await send(message);
  };
  serveStdio(({ era }) => createServer(gateway, session, era), { transport, onerror: onError });
  messages.write(opening);
  input.pipe(messages, { end: false });
  // A turn later, so that requests which came with the end and need no waiting are still answered.
  finished(input, { writable: false }, () => setImmediate(() => messages.end()));
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
