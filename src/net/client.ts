import { setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import type { buildConnector, Pool } from "undici";
import { withinTime } from "../core/abort.js";
import { codeOf, messageOf, ToolError } from "../core/errors.js";
import { literalAddress, type Vetted } from "./addresses.js";
import { ACCEPT_ENCODING } from "./body.js";
import { connectRoute, type Route } from "./connect.js";
import { exchange, type HttpRequest, type HttpResponse } from "./exchange.js";
import type { Network } from "./network.js";
import { type ProxySettings, proxyFor } from "./proxy.js";

const MAX_POOLS = 256;
const MAX_HEADER_BYTES = 64 * 1024;
const RESET_CODES = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET", "UND_ERR_INFO", "ERR_HTTP2_STREAM_ERROR"];

export interface ClientSettings {
  readonly userAgent: string;
  readonly timeoutMs: number;
  readonly proxy: ProxySettings;
}

export function isCertificateFault(error: unknown): boolean {
  return /CERT|SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET)/.test(codeOf(error) ?? "");
}

function explain(error: unknown, host: string): ToolError {
  if (error instanceof ToolError) return error;
  const code = codeOf(error) ?? messageOf(error);
  if (isCertificateFault(error)) {
    const message = `The certificate of ${host} could not be verified (${code}). Use another source; for a private authority the operator can set NODE_EXTRA_CA_CERTS.`;
    return new ToolError("network_error", message, { cause: error });
  }
  const message = `The request to ${host} failed (${code}). Try again later, or use another source.`;
  return new ToolError("network_error", message, { retryable: true, cause: error });
}

/** The only way out to the web. It never resolves a page's host and never follows a redirect. */
export class HttpClient {
  readonly #settings: ClientSettings;
  readonly #network: Network;
  /** Keyed by origin and addresses, so that a kept connection always leads to an address checked for this hop. */
  readonly #pools = new LRUCache<string, Pool>({ max: MAX_POOLS, dispose: (pool) => pool.close(() => {}) });
  readonly #closing = new AbortController();

  constructor(settings: ClientSettings, network: Network) {
    this.#settings = settings;
    this.#network = network;
    setMaxListeners(0, this.#closing.signal);
  }

  send(request: HttpRequest, to: readonly Vetted[], signal: AbortSignal): Promise<HttpResponse> {
    return this.#send(request, { origin: request.url, to, proxy: proxyFor(request.url, this.#settings.proxy) }, signal);
  }

  /** For an endpoint that the operator configured, which may be private. No part of its origin may come from a call. */
  sendToConfigured(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const isLocal = /^(?:127\.|::1$)/.test(literalAddress(request.url.hostname) ?? "");
    const proxy = isLocal ? undefined : proxyFor(request.url, this.#settings.proxy);
    return this.#send(request, { origin: request.url, to: "configured", proxy }, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#pools.values()].map((pool) => pool.destroy()));
    this.#pools.clear();
  }

  async #send(request: HttpRequest, route: Route, signal: AbortSignal): Promise<HttpResponse> {
    const headers = { "user-agent": this.#settings.userAgent, ...request.headers, "accept-encoding": ACCEPT_ENCODING };
    const undici = await import("undici");
    for (let mayRetry = (request.method ?? "GET") === "GET"; ; mayRetry = false) {
      try {
        return await exchange(this.#poolFor(route, undici.Pool), { ...request, headers }, signal);
      } catch (error) {
        signal.throwIfAborted();
        if (!mayRetry || !RESET_CODES.includes(codeOf(error) ?? "")) throw explain(error, request.url.host);
      }
    }
  }

  #poolFor(route: Route, PoolClass: typeof Pool): Pool {
    const key = `${route.origin.origin} ${route.to === "configured" ? route.to : route.to.toSorted()}`;
    // The call's one deadline stands in for undici's timers.
    const limits = { maxHeaderSize: MAX_HEADER_BYTES, headersTimeout: 0, bodyTimeout: 0 };
    const pool =
      this.#pools.get(key) ??
      new PoolClass(route.origin.origin, { ...limits, allowH2: true, connect: this.#connector(route) });
    this.#pools.set(key, pool);
    return pool;
  }

  #connector(route: Route): buildConnector.connector {
    const overrun = (): Error =>
      new ToolError("timeout", `${route.origin.host} did not accept a connection in time. Try again later.`, {
        retryable: true,
      });
    return (_options, done) => {
      withinTime(this.#settings.timeoutMs, this.#closing.signal, overrun, (signal) =>
        connectRoute(route, this.#network, signal),
      ).then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      );
    };
  }
}
