import type { Readable, Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Gateway } from "../tools/gateway.js";
import { createServer, type ServedSession } from "./server.js";

interface StdioOptions {
  input: Readable;
  output: Writable;
  /** Ends the serving, as the end of the input does. */
  signal: AbortSignal;
  onError(error: Error): void;
}

/** Serves one session until the client goes away. */
export function serveOverStdio(gateway: Gateway, session: ServedSession, options: StdioOptions): Promise<void> {
  const transport = new StdioServerTransport(options.input, options.output);
  const serving = serveStdio(({ era }) => createServer(gateway, session, era), { transport, onerror: options.onError });
  options.signal.addEventListener("abort", () => void serving.close());
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
