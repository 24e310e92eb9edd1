import { callerNameOf } from "../runtime/callers.js";
import { describeStore } from "../runtime/exports.js";
import { ConfigSource, Reloader, type ReloadListener } from "../runtime/reloader.js";
import { Runtime } from "../runtime/runtime.js";
import { type CommonOptions, sessionWarnings, startWarnings, visitorOf, warn } from "./context.js";
import { EXIT, note, toJson, UsageError } from "./output.js";
import { tuneEngine } from "./tune-engine.js";

const STOP_SIGNALS = ["SIGTERM", "SIGINT"] as const;

interface McpOptions extends CommonOptions {
  http?: string;
  gateway?: boolean;
}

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
function stopRequested(signals: readonly NodeJS.Signals[]): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const name of signals) process.off(name, stop);
      resolve();
    };
    for (const name of signals) process.on(name, stop);
  });
}

/** A client starts the server without the shell's variables, so these may not be the ones that its user expects. */
function sourcesOf({ profile }: Runtime, { file }: ConfigSource): { config: string | null; store: string } {
  return { config: file ?? null, store: describeStore(profile.store) };
}

const NOTE_RELOADS: ReloadListener = {
  applied(_profile, warnings) {
    note("Reloaded the config.");
    for (const warning of warnings) warn(warning);
  },
  refused: (message) => note(`The config was not reloaded, so the old one stays in force. ${message}`, "yellow"),
};

async function overStdio(runtime: Runtime, source: ConfigSource, options: CommonOptions): Promise<void> {
  const { stdin: input, stdout: output } = process;
  // Deno reads on unless its stdin is paused, and does not announce that it has closed.
  const closeInput = (): void => void input.pause().destroy().emit("close");
  // SIGHUP comes when the client's terminal is closed.
  void stopRequested([...STOP_SIGNALS, "SIGHUP"]).then(closeInput);
  const { serveOverStdio } = await import("../mcp/stdio.js");
  const visitor = await visitorOf(runtime, options);
  const sessionId = await runtime.asVisitor(visitor, ({ id }) => id);
  const { config, store } = sourcesOf(runtime, source);
  note(`Serving MCP on stdio, as session ${sessionId}.`);
  note(`Config: ${config ?? "none, so no policy applies. Name one with --config FILE."}`, config ? "dim" : "yellow");
  note(`Store: ${store}`);
  const onError = (error: Error): void => note(runtime.profile.policy.secrets.scrub(error.message), "yellow");
  const reloader = new Reloader(runtime, source, NOTE_RELOADS);
  await serveOverStdio(runtime, visitor, { input, output, onError }).finally(() => {
    reloader.close();
    closeInput();
  });
}

function log(level: string, event: string, fields?: object): void {
  process.stderr.write(`${toJson({ time: new Date().toISOString(), level, event, ...fields })}\n`);
}

/** Holds what is logged until `release`, since `listening` must stay the first line: scripts wait for it. */
function heldLog(): { write: typeof log; release(): void } {
  let held: Parameters<typeof log>[] | undefined = [];
  return {
    write: (...line) => (held ? void held.push(line) : log(...line)),
    release() {
      for (const line of held ?? []) log(...line);
      held = undefined;
    },
  };
}

/** The server's log, with what only the command knows. */
function serverLog(sources: object, onListening: () => void): typeof log {
  let hasWarnedOfName = false;
  return (level, event, fields) => {
    log(level, event, event === "listening" ? { ...fields, ...sources } : fields);
    if (event === "listening") onListening();
    if (event !== "call" || hasWarnedOfName) return;
    // Callers choose these names, so only the first is pointed out.
    const [warning] = sessionWarnings((fields as { session?: string }).session);
    hasWarnedOfName = warning !== undefined;
    if (warning) log("warn", "warning", warning);
  };
}

async function overHttp(address: Address, options: McpOptions): Promise<void> {
  // Every line of stderr is JSON.
  const { write, release } = heldLog();
  // Unheard, this signal would end the process. A change that is made during the start is noticed without it.
  process.on("SIGHUP", () => {});
  const source = new ConfigSource(options.config, { isGateway: options.gateway });
  const profile = await source.read();
  for (const warning of startWarnings(profile, options)) write("warn", "warning", warning);
  const { serveOverHttp } = await import("../mcp/http.js");
  const runtime = await Runtime.open(profile, { log: (message) => write("info", "server", { message }) });
  try {
    const stopped = stopRequested(STOP_SIGNALS);
    tuneEngine();
    const server = await serveOverHttp(runtime, {
      ...address,
      source,
      log: serverLog(sourcesOf(runtime, source), release),
    });
    process.on("SIGHUP", server.reload);
    await stopped;
    await server.drain();
  } finally {
    await runtime.close();
  }
}

export async function mcp(options: McpOptions): Promise<number> {
  const address = options.http === undefined ? undefined : parseAddress(options.http);
  if (address && options.session !== undefined)
    throw new UsageError("--session is for stdio. Over HTTP, the token and the Triggerfish-Session header name it.");
  if (address) await overHttp(address, options);
  else {
    const hasCallers = callerNameOf(options.session) !== undefined;
    const source = new ConfigSource(options.config, { isGateway: options.gateway, hasCallers });
    const profile = await source.read();
    for (const warning of startWarnings(profile, options)) warn(warning);
    const runtime = await Runtime.open(profile, { log: note });
    await overStdio(runtime, source, options).finally(() => runtime.close());
  }
  return EXIT.done;
}
