import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { isIP, isIPv6, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import { codeOf, ToolError } from "../core/errors.js";
import { hostOf } from "../policy/domains.js";
import { percentDecode } from "../policy/urls.js";
import { NO_HOST } from "./exchange.js";

export interface ProxySettings {
  readonly http?: string;
  readonly https?: string;
  /** The entries of NO_PROXY. */
  readonly bypass: readonly string[];
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

/** Only a host written as an address can match a block: a name's answers never decide whether it is proxied. */
function isInBlock(url: URL, block: string): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (!isIP(host) || !ipaddr.isValidCIDR(block)) return false;
  const [address, range] = [ipaddr.parse(host), ipaddr.parseCIDR(block)];
  return address.kind() === range[0].kind() && address.match(range);
}

function isBypassed(url: URL, entry: string): boolean {
  if (entry.includes("/")) return isInBlock(url, entry);
  const [, name = "", port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(isIPv6(entry) ? `[${entry}]` : entry.toLowerCase()) ?? [];
  const host = hostOf(url);
  return entry === "*" || ((host === name || host.endsWith(`.${name}`)) && (!port || Number(port) === portOf(url)));
}

/** A proxy that is named but unusable is an error: going round it could break the operator's network policy. */
export function proxyFor(url: URL, settings: ProxySettings): URL | undefined {
  const written = url.protocol === "https:" ? settings.https : settings.http;
  if (!written || settings.bypass.some((entry) => isBypassed(url, entry))) return undefined;
  const address = written.includes("://") ? written : `http://${written}`;
  const proxy = /^https?:/i.test(address) && URL.parse(address);
  if (proxy) return proxy;
  const message =
    "The proxy is not an http:// or https:// URL. The operator should correct web.fetch.proxy, HTTPS_PROXY or HTTP_PROXY.";
  throw new ToolError("network_error", message);
}

/** Asks for a tunnel, for plain HTTP too: given a URL, a proxy would resolve the name again or rewrite Host. */
export async function tunnel(
  proxy: URL,
  toProxy: Socket,
  host: string,
  port: number,
  signal: AbortSignal,
): Promise<Socket> {
  const { request } = await import("node:http");
  const target = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const login = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: target, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) };
  const asking = request({ method: "CONNECT", host: NO_HOST, path: target, headers, createConnection: () => toProxy });
  asking.end();
  asking.on("error", () => toProxy.destroy());
  try {
    const [{ statusCode = 0 }] = (await once(asking, "connect", { signal })) as [IncomingMessage];
    if (statusCode >= 200 && statusCode < 300) return toProxy;
    const advice =
      statusCode === 401 || statusCode === 407
        ? "The operator should check the proxy's user name and password."
        : "The site may be down, or the proxy may not allow CONNECT to that address and port.";
    const message = `The proxy refused a tunnel to port ${port} (HTTP ${statusCode}). ${advice}`;
    throw new ToolError("network_error", message, { retryable: statusCode >= 500 });
  } catch (error) {
    toProxy.destroy();
    if (error instanceof ToolError || signal.aborted) throw error;
    const message = `The proxy gave no answer in HTTP (${codeOf(error)}). Try again; if it lasts, the operator should check it.`;
    throw new ToolError("network_error", message, { retryable: true, cause: error });
  }
}
