import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { codeOf, messageOf } from "../core/errors.js";
import { Limiter } from "../core/limiter.js";
import { type ConfigSource, Reloader } from "../runtime/reloader.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import { checkHostAndOrigin, isLoopback } from "./http-access.js";
import { Admission } from "./http-admission.js";
import { BUSY, type Log, queuedSession, SERVER_ERROR } from "./http-calls.js";
import { Cancellations } from "./http-cancel.js";
import { ChangeStreams } from "./http-changes.js";
import { MAX_BODY_BYTES, MAX_LONG_BODY_BYTES, Refusal, readJson, sendJson } from "./http-exchange.js";
import { isMetadataPath, resourceMetadata } from "./http-oauth.js";
import { reloadListener } from "./http-reload.js";
import { changeSession, describeSession, SESSION_ROUTES } from "./http-session.js";
import { Metrics } from "./metrics.js";
import { type Cancellable, createServer } from "./server.js";
import { Turnstile } from "./turnstile.js";

/** Longer than a load balancer's usual 60 s, so that it never reuses a connection that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const RECEIVE_MS = 30_000;
/** At the end, how long a slow client has to read its answer. */
const LAST_WRITES_MS = 2_000;

interface HttpOptions {
  host: string;
  port: number;
  log: Log;
  /** Where the runtime's profile came from. The server follows its changes. */
  source?: ConfigSource;
  maxRunning?: number;
  maxWaiting?: number;
}

export interface HttpServer {
  /** Of the MCP endpoint. */
  readonly url: string;
  /** Reads the config again. It never rejects: the log and the metrics tell how it went. */
  reload(): Promise<void>;
  /** Takes no more requests, and answers those that it has. After the fetch time-out, the rest are cancelled. */
  drain(): Promise<void>;
}

function expectMethod({ method = "" }: IncomingMessage, ...allowed: string[]): void {
  if (!allowed.includes(method))
    throw new Refusal("method_not_allowed", `Use ${allowed[0]}.`, { allow: allowed.join(", ") });
}

/** Serves MCP Streamable HTTP at /mcp, and the routes beside it. */
export async function serveOverHttp(runtime: Runtime, options: HttpOptions): Promise<HttpServer> {
  const { host, port, log, source, maxRunning = 256, maxWaiting = 512 } = options;
  const { gateway } = runtime;
  const admission = new Admission(runtime, host);
  const listensOnLoopback = isLoopback(host);
  const queue = new Limiter(maxRunning);
  const isFull = (): boolean => queue.running >= maxRunning && queue.waiting >= maxWaiting;
  const turnstile = new Turnstile();
  const cancellations = new Cancellations();
  const metrics = new Metrics(queue);
  const serving = { runtime, queue, isFull, metrics, log };
  const unanswered = new Set<ServerResponse>();
  let isDraining = false;

  const mcp = createMcpHandler(({ era, authInfo }) => {
    const { visitor, cancellable } = (authInfo?.extra ?? {}) as { visitor: Visitor; cancellable: Cancellable };
    return createServer(runtime, queuedSession(serving, visitor), era, cancellable);
  });
  const serveMcp = toNodeHandler(mcp);
  const changeStreams = new ChangeStreams();
  gateway?.onChange(() => {
    mcp.notify.toolsChanged();
    changeStreams.announce();
  });

  function refuseIfDraining(): void {
    if (isDraining) throw new Refusal("draining", "The server is shutting down. Try again.");
  }

  async function route(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    checkHostAndOrigin(request.headers, listensOnLoopback);
    refuseIfDraining();
    if (path === "/healthz" || path === "/metrics") {
      expectMethod(request, "GET", "HEAD");
      if (path === "/healthz") sendJson(response, 200, { status: "ok" });
      else response.writeHead(200, { "content-type": "text/plain; version=0.0.4" }).end(metrics.render());
      return;
    }
    if (isMetadataPath(path)) {
      const metadata = resourceMetadata(runtime.profile.callers.oidc, request.headers);
      expectMethod(request, "GET", "HEAD");
      return sendJson(response, 200, metadata);
    }
    if (path === "/session") {
      const asking = await admission.visitorOf(request);
      expectMethod(request, "GET");
      return sendJson(response, 200, await describeSession(runtime, asking), { "cache-control": "no-store" });
    }
    const readChange = SESSION_ROUTES[path];
    if (path !== "/mcp" && !readChange) throw new Refusal("not_found", "There is no such route. MCP is at /mcp.");
    const visitor = await admission.visitorOf(request);
    const wantsStream = request.method === "GET" && request.headers.accept?.includes("text/event-stream");
    if (gateway && path === "/mcp" && wantsStream) {
      admission.watch(visitor, response);
      return changeStreams.open(response);
    }
    expectMethod(request, "POST");
    const mayBeLong = path === "/session/said" || (path === "/mcp" && gateway);
    const body = await readJson(request, mayBeLong ? MAX_LONG_BODY_BYTES : MAX_BODY_BYTES);
    // Taint must be able to rise however busy the server is, so these do not queue.
    if (readChange) return sendJson(response, 200, await changeSession(runtime, visitor, () => readChange(body)));
    // Before any wait, so that a cancellation cannot overtake its call.
    const cancellable = cancellations.receive(visitor.sessionId, request, response, body);
    if (!isFull()) await turnstile.pass();
    refuseIfDraining();
    const method = (body as { method?: unknown } | null)?.method;
    if (isFull() && method === "tools/call") throw new Refusal("busy", BUSY);
    if (method === "subscriptions/listen") {
      // It is answered only when we stop, so draining must not wait for it.
      unanswered.delete(response);
      admission.watch(visitor, response);
    }
    const auth = { token: "", clientId: visitor.sessionId, scopes: [], extra: { visitor, cancellable } };
    await serveMcp(Object.assign(request, { auth }), response, body);
  }

  function refuse(path: string, request: IncomingMessage, response: ServerResponse, thrown: unknown): void {
    const { secrets } = runtime.profile.policy;
    if (!(thrown instanceof Refusal)) log("error", "fault", { message: secrets.scrub(messageOf(thrown)) });
    const { reason, status, message, headers, detail } =
      thrown instanceof Refusal ? thrown : new Refusal("internal_error", "The request failed unexpectedly.");
    // Older MCP clients ask for a stream with GET as a matter of course.
    if (reason !== "method_not_allowed") {
      metrics.countRefusal(reason);
      log("warn", "refused", {
        reason,
        status,
        address: request.socket.remoteAddress,
        ...(detail && { detail: secrets.scrub(detail) }),
      });
    }
    const body =
      path === "/mcp"
        ? { jsonrpc: "2.0", id: null, error: { code: SERVER_ERROR, message } }
        : { error: { code: reason, message } };
    if (response.headersSent) response.destroy();
    else sendJson(response, status, body, headers);
  }

  const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: RECEIVE_MS, headersTimeout: RECEIVE_MS };
  const server = createHttpServer(timeouts, (request, response) => {
    const path = (request.url ?? "").replace(/\/?(?:\?.*)?$/s, "").replace(/^\/?/, "/");
    unanswered.add(response);
    response.on("close", () => unanswered.delete(response));
    route(path, request, response).catch((error: unknown) => refuse(path, request, response, error));
  });
  server.on("connection", () => turnstile.noteConnection());
  await once(server.listen({ host, port, backlog: 1024 }), "listening").catch((cause: unknown) => {
    const why = codeOf(cause) === "EADDRINUSE" ? "the port is in use" : messageOf(cause);
    throw new Error(`Cannot listen on ${host}, port ${port}: ${why}.`, { cause });
  });
  server.on("error", (error) => log("error", "fault", { message: error.message }));
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`;
  log("info", "listening", { url, policyHash: runtime.profile.policy.hash });
  const reloader = source && new Reloader(runtime, source, reloadListener(admission, metrics, log));

  return {
    url,
    reload: async () => reloader?.reload(),
    async drain() {
      if (isDraining) return;
      isDraining = true;
      reloader?.close();
      log("info", "draining", { calls: queue.running + queue.waiting });
      server.close();
      changeStreams.close();
      const answered = () => Promise.allSettled([...unanswered].map((response) => once(response, "close")));
      const atMost = (ms: number, wait: Promise<unknown>) => Promise.race([wait, sleep(ms, null, { ref: false })]);
      await atMost(runtime.profile.fetch.timeoutMs, queue.idle());
      await atMost(LAST_WRITES_MS, answered());
      await runtime.close();
      await atMost(LAST_WRITES_MS, answered());
      await mcp.close();
      server.closeAllConnections();
      log("info", "stopped");
    },
  };
}
