import { lookup, Resolver } from "node:dns/promises";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { Vetted } from "./addresses.js";

/** Names and sockets. Tests put a recording one here; the address check sits above it and stays on. */
export interface Network {
  lookup(hostname: string, signal: AbortSignal): Promise<string[]>;
  dial(address: Vetted, port: number, signal: AbortSignal): Promise<Socket>;
  /** Certificate authorities in place of Node's. */
  readonly ca?: string;
}

export async function openSocket(host: string, port: number, signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 });
  try {
    await once(socket, "connect", { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function askServers(servers: readonly string[], hostname: string, signal: AbortSignal): Promise<string[]> {
  const resolver = new Resolver({ timeout: 2_000, tries: 2 });
  resolver.setServers(servers);
  const cancel = (): void => resolver.cancel();
  signal.addEventListener("abort", cancel);
  const answers = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
  signal.removeEventListener("abort", cancel);
  const addresses = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  if (addresses.length === 0 && answers[0].status === "rejected") throw answers[0].reason;
  return addresses;
}

export function systemNetwork(dnsServers: readonly string[]): Network {
  return {
    async lookup(hostname, signal) {
      if (dnsServers.length > 0) return askServers(dnsServers, hostname, signal);
      return (await lookup(hostname, { all: true })).map(({ address }) => address);
    },
    dial: openSocket,
  };
}

export function isDnsServer(address: string): boolean {
  try {
    new Resolver().setServers([address]);
    return true;
  } catch {
    return false;
  }
}
