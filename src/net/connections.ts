import { Agent, type ClientRequest, type ClientRequestArgs, request } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Route } from "./connect.js";
import { type HttpRequest, NO_HOST } from "./exchange.js";

/** Under the five seconds after which Apache and Node close a connection, so that a request does not cross the close. */
const IDLE_MS = 4000;
const MAX_HEADER_BYTES = 64 * 1024;

type RoutedArguments = ClientRequestArgs & { readonly route: Route };

/** Bytes that no request asked for would be taken for the start of the next answer. */
function closeOnStrayBytes(this: Duplex): void {
  this.destroy();
}

/**
 * HTTP/1.1 connections, kept for a short while. Node is never told the real host: every socket comes from `open`.
 * There is no HTTP/2, which saves little on one request to a site and has more ways to end an answer unnoticed.
 */
export class Connections extends Agent {
  readonly #open: (route: Route) => Promise<Socket>;

  constructor(open: (route: Route) => Promise<Socket>) {
    // The timeout closes only idle sockets. `keepAliveMsecs` is the wait before the first TCP probe.
    super({ keepAlive: true, timeout: IDLE_MS, keepAliveMsecs: 60_000 });
    this.#open = open;
  }

  /** Sends a request over a kept connection of this route, or a new one. */
  send(route: Route, { url, method, headers, body }: HttpRequest): ClientRequest {
    const routed: RoutedArguments = {
      route,
      agent: this,
      host: NO_HOST,
      method,
      path: url.pathname + url.search,
      // Node gives no length to the body of a GET or OPTIONS, which a server would then read as another request.
      headers: { host: url.host, ...headers, ...(body && { "content-length": body.length }) },
      maxHeaderSize: MAX_HEADER_BYTES,
      insecureHTTPParser: false,
    };
    const sent = request(routed);
    // Their size is limited already, and Node would silently drop the headers past its count.
    sent.maxHeadersCount = 0;
    return sent.end(body);
  }

  /** Connections are shared by this name. It holds the addresses, so a kept one leads to an address checked for this hop. */
  override getName({ route: { origin, to } }: RoutedArguments): string {
    return `${origin.origin} ${to === "configured" ? to : to.toSorted()}`;
  }

  override createConnection(
    { route }: RoutedArguments,
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    this.#open(route).then((socket) => done(null, socket), done as (error: Error) => void);
  }

  override keepSocketAlive(socket: Duplex): ReturnType<Agent["keepSocketAlive"]> {
    socket.on("data", closeOnStrayBytes);
    return super.keepSocketAlive(socket);
  }

  override reuseSocket(socket: Duplex, next: ClientRequest): void {
    socket.off("data", closeOnStrayBytes);
    super.reuseSocket(socket, next);
  }
}
