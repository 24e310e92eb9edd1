import { Runtime } from "../runtime/runtime.js";
import { type CommonOptions, readProfile, sessionFor } from "./context.js";
import { EXIT, note, toJson, UsageError } from "./output.js";
import { tuneEngine } from "./tune-engine.js";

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

async function overStdio(runtime: Runtime, options: CommonOptions): Promise<void> {
  const { stdin: input, stdout: output } = process;
  void stopRequested().then(() => input.destroy());
  const { serveOverStdio } = await import("../mcp/stdio.js");
  const session = sessionFor(runtime, options);
  note(`Serving MCP on stdio, as session ${session.id}.`);
  const onError = (error: Error): void => note(runtime.profile.policy.secrets.scrub(error.message), "yellow");
  await serveOverStdio(runtime, session, { input, output, onError }).finally(() => input.destroy());
}

function log(level: string, event: string, fields?: object): void {
  process.stderr.write(`${toJson({ time: new Date().toISOString(), level, event, ...fields })}\n`);
}

async function overHttp(runtime: Runtime, address: Address): Promise<void> {
  const { serveOverHttp } = await import("../mcp/http.js");
  tuneEngine();
  const stopped = stopRequested();
  const server = await serveOverHttp(runtime, { ...address, log });
  await stopped;
  await server.drain();
}

export async function mcp(options: CommonOptions & { http?: string }): Promise<number> {
  const address = options.http === undefined ? undefined : parseAddress(options.http);
  if (address && options.session !== undefined)
    throw new UsageError("--session is for stdio. Over HTTP, the token and the Triggerfish-Session header name it.");
  const runtime = await Runtime.open(await readProfile(options));
  await (address ? overHttp(runtime, address) : overStdio(runtime, options)).finally(() => runtime.close());
  return EXIT.done;
}
