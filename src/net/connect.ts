import { once, setMaxListeners } from "node:events";
import { isIP, type Socket } from "node:net";
import { codeOf, messageOf, ToolError } from "../core/errors.js";
import type { Vetted } from "./addresses.js";
import { type Network, openSocket } from "./network.js";
import { portOf, tunnel } from "./proxy.js";

/** RFC 8305's pause before the next address is tried alongside the last. */
const NEXT_ADDRESS_MS = 250;

export interface Route {
  readonly origin: URL;
  /** "configured" is for an endpoint that the operator wrote down, which is reached by name. */
  readonly to: readonly Vetted[] | "configured";
  readonly proxy: URL | undefined;
}

function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

async function secure(socket: Socket, url: URL, network: Network, signal: AbortSignal): Promise<Socket> {
  if (url.protocol !== "https:") return socket;
  const { connect } = await import("node:tls");
  const host = bareHost(url).replace(/\.$/, "");
  const servername = isIP(host) ? undefined : host;
  const secured = connect({ socket, host, servername, ALPNProtocols: ["http/1.1"], ca: network.ca });
  try {
    await once(secured, "secureConnect", { signal });
    return secured;
  } catch (error) {
    secured.destroy();
    throw error;
  }
}

/** The first of several staggered attempts to succeed, so that a dead address does not use up the deadline. */
function firstSocket<T>(
  targets: readonly T[],
  open: (to: T, signal: AbortSignal) => Promise<Socket>,
  signal: AbortSignal,
): Promise<Socket> {
  const race = new AbortController();
  setMaxListeners(0, race.signal);
  const giveUp = (): void => race.abort(signal.reason);
  signal.addEventListener("abort", giveUp);
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Socket>((resolve, reject) => {
    let [started, failed, won] = [0, 0, false];
    const tryNext = (): void => {
      clearTimeout(timer);
      const target = targets[started];
      if (target === undefined || race.signal.aborted) return;
      started++;
      timer = setTimeout(tryNext, NEXT_ADDRESS_MS);
      open(target, race.signal).then(
        (socket) => {
          if (won) socket.destroy();
          won = true;
          resolve(socket);
        },
        (error: unknown) => (++failed === targets.length || race.signal.aborted ? reject(error) : tryNext()),
      );
    };
    tryNext();
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    race.abort();
  });
}

async function reachProxy(proxy: URL, network: Network, signal: AbortSignal): Promise<Socket> {
  try {
    return await secure(await openSocket(bareHost(proxy), portOf(proxy), signal), proxy, network, signal);
  } catch (cause) {
    const message = `The proxy could not be reached (${codeOf(cause) ?? messageOf(cause)}). The operator should check web.fetch.proxy, HTTPS_PROXY, HTTP_PROXY or ALL_PROXY.`;
    throw new ToolError("network_error", message, { retryable: true, cause });
  }
}

/** Connects to an address that was checked, and verifies TLS against the name. */
export async function connectRoute(
  { origin, to, proxy }: Route,
  network: Network,
  signal: AbortSignal,
): Promise<Socket> {
  const port = portOf(origin);
  let socket: Socket;
  if (proxy) {
    const open = async (host: string, attempt: AbortSignal): Promise<Socket> =>
      tunnel(proxy, await reachProxy(proxy, network, attempt), host, port, attempt);
    socket = await firstSocket(to === "configured" ? [bareHost(origin)] : to, open, signal);
  } else if (to === "configured") {
    socket = await openSocket(bareHost(origin), port, signal);
  } else {
    socket = await firstSocket(to, (address, attempt) => network.dial(address, port, attempt), signal);
  }
  return secure(socket, origin, network, signal);
}
