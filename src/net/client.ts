import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { withinTime } from "../core/abort.js";
import { ToolError } from "../core/errors.js";
import { untraced } from "../core/tracing.js";
import { literalAddress, type Vetted } from "./addresses.js";
import { ACCEPT_ENCODING } from "./body.js";
import { connectRoute, type Route } from "./connect.js";
import type { Connections } from "./connections.js";
import { type HttpRequest, type HttpResponse, responseTo } from "./exchange.js";
import { explain, isHangUp } from "./failures.js";
import type { Network } from "./network.js";
import { type ProxySettings, proxyFor } from "./proxy.js";

export interface ClientSettings {
  readonly userAgent: string;
  readonly timeoutMs: number;
  readonly proxy: ProxySettings;
}

/** The only way out to the web. It never resolves a page's host and never follows a redirect. */
export class HttpClient {
  readonly #settings: ClientSettings;
  readonly #network: Network;
  readonly #closing = new AbortController();
  #connections: Connections | undefined;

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
    this.#connections?.destroy();
  }

  async #send(request: HttpRequest, route: Route, signal: AbortSignal): Promise<HttpResponse> {
    const { host } = request.url;
    // Only our own code chooses the headers for a configured endpoint, where it may ask for an uncompressed stream.
    const encoding = (route.to === "configured" && request.headers["accept-encoding"]) || ACCEPT_ENCODING;
    const headers = { "user-agent": this.#settings.userAgent, ...request.headers, "accept-encoding": encoding };
    const { Connections } = await import("./connections.js");
    this.#connections ??= new Connections((wanted) => this.#connect(wanted));
    const connections = this.#connections;
    for (let mayRetry = (request.method ?? "GET") === "GET"; ; mayRetry = false) {
      try {
        signal.throwIfAborted();
        return await responseTo(
          untraced(() => connections.send(route, { ...request, headers })),
          host,
          signal,
        );
      } catch (error) {
        signal.throwIfAborted();
        if (!mayRetry || !isHangUp(error)) throw explain(error, host);
      }
    }
  }

  #connect(route: Route): Promise<Socket> {
    const overrun = (): Error =>
      new ToolError("timeout", `${route.origin.host} did not accept a connection in time. Try again later.`, {
        retryable: true,
      });
    return withinTime(this.#settings.timeoutMs, this.#closing.signal, overrun, (signal) =>
      connectRoute(route, this.#network, signal),
    );
  }
}
