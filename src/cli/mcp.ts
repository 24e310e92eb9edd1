import { resolveSettings, type Settings } from "../config/settings.js";
import { answerOpening } from "../mcp/opening.js";
import { defineTools } from "../tools/definitions.js";
import type { Gateway } from "../tools/gateway.js";
import type { CommonOptions } from "./context.js";
import { EXIT, note, toJson, UsageError } from "./output.js";
import { readConfig } from "./read-config.js";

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

async function withGateway(settings: Settings, use: (gateway: Gateway) => Promise<void>): Promise<void> {
  const gateway = await (await import("./context.js")).gatewayOn(settings);
  await use(gateway).finally(() => gateway.close());
}

async function overStdio(settings: Settings, options: CommonOptions): Promise<void> {
  const { stdin: input, stdout: output } = process;
  void stopRequested().then(() => input.destroy());
  const open = (): Promise<Buffer> => answerOpening(input, output, defineTools(settings));
  // A store that the config names is tried first, so that a mistake in it fails the client's connection.
  const early = settings.store === undefined ? await open() : undefined;
  await withGateway(settings, async (gateway) => {
    const opening = early ?? (await open());
    const [{ sessionFor }, { serveOverStdio }] = await Promise.all([import("./context.js"), import("../mcp/stdio.js")]);
    const session = sessionFor(gateway, options);
    note(`Serving MCP on stdio, as session ${session.id}.`);
    const onError = (error: Error): void => note(settings.policy.secrets.scrub(error.message), "yellow");
    await serveOverStdio(gateway, session, { opening, input, output, onError });
  }).finally(() => input.destroy());
}

function log(level: string, event: string, fields?: object): void {
  process.stderr.write(`${toJson({ time: new Date().toISOString(), level, event, ...fields })}\n`);
}

async function overHttp(gateway: Gateway, address: Address): Promise<void> {
  const [{ serveOverHttp }, { tuneEngine }] = await Promise.all([import("../mcp/http.js"), import("./tune-engine.js")]);
  tuneEngine();
  const stopped = stopRequested();
  const server = await serveOverHttp(gateway, { ...address, log });
  await stopped;
  await server.drain();
}

export async function mcp(options: CommonOptions & { http?: string }): Promise<number> {
  const address = options.http === undefined ? undefined : parseAddress(options.http);
  if (address && options.session !== undefined)
    throw new UsageError("--session is for stdio. Over HTTP, the token and the Triggerfish-Session header name it.");
  const settings = await resolveSettings(await readConfig(options));
  await (address ? withGateway(settings, (gateway) => overHttp(gateway, address)) : overStdio(settings, options));
  return EXIT.done;
}
