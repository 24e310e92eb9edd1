import type { Readable, Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Gateway } from "../tools/gateway.js";
import { createServer, type ServedSession } from "./server.js";

interface StdioOptions {
  input: Readable;
  output: Writable;
  onError(error: Error): void;
}

interface Serving {
  /** Resolves when the client has gone away. */
  ended: Promise<void>;
  close(): Promise<void>;
}

export function serveOverStdio(gateway: Gateway, session: ServedSession, options: StdioOptions): Serving {
  const transport = new StdioServerTransport(options.input, options.output);
  const { close } = serveStdio(({ era }) => createServer(gateway, session, era), {
    transport,
    onerror: options.onError,
  });
  const ended = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  return { ended, close };
}
