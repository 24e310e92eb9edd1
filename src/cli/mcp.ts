import type { Gateway } from "../tools/gateway.js";
import { type CommonOptions, openFor, sessionFor } from "./context.js";
import { EXIT, note, toJson, UsageError } from "./output.js";

const STOP_SIGNALS = ["SIGTERM", "SIGINT"] as const;

interface Address {
  host: string;
  port: number;
}

function parseAddress(text: string): Address {
  const [, bracketed, name, port] = /^(?:\[([\da-f:.]+)\]:|([\w.-]+):)?(\d{1,5})$/i.exec(text.trim()) ?? [];
  if (port !== undefined && Number(port) <= 65_535)
    return { host: bracketed ?? name ?? "127.0.0.1", port: Number(port) };
  throw new UsageError(
    `--http takes [HOST:]PORT, such as 8080, 0.0.0.0:8080 or [::1]:8080, not ${JSON.stringify(text)}.`,
  );
}

/** Resolves at the next signal to stop. The one after that ends the process at once. */
function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const name of STOP_SIGNALS) process.off(name, stop);
      resolve();
    };
    for (const name of STOP_SIGNALS) process.on(name, stop);
  });
}

async function overStdio(gateway: Gateway, options: CommonOptions): Promise<void> {
  const { serveOverStdio } = await import("../mcp/stdio.js");
  const session = sessionFor(gateway, options);
  note(`Serving MCP on stdio, as session ${session.id}.`);
  const serving = serveOverStdio(gateway, session, {
    input: process.stdin,
    output: process.stdout,
    onError: (error) => note(gateway.settings.policy.secrets.scrub(error.message), "yellow"),
  });
  await Promise.race([serving.ended, stopRequested()]);
  await serving.close();
  process.stdin.destroy();
}

function log(level: string, event: string, fields?: object): void {
  process.stderr.write(`${toJson({ time: new Date().toISOString(), level, event, ...fields })}\n`);
}

async function overHttp(gateway: Gateway, address: Address): Promise<void> {
  const { serveOverHttp } = await import("../mcp/http.js");
  const stopped = stopRequested();
  const server = await serveOverHttp(gateway, { ...address, log });
  await stopped;
  await server.drain();
}

export async function mcp(options: CommonOptions & { http?: string }): Promise<number> {
  const address = options.http === undefined ? undefined : parseAddress(options.http);
  if (address && options.session !== undefined)
    throw new UsageError("--session is for stdio. Over HTTP, the token and the Triggerfish-Session header name it.");
  const gateway = await openFor(options);
  try {
    await (address ? overHttp(gateway, address) : overStdio(gateway, options));
  } finally {
    await gateway.close();
  }
  return EXIT.done;
}
