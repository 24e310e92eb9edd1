import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP } from "node:net";
import { Refusal } from "./http-exchange.js";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Judged by spelling alone: what a name resolves to is up to whoever owns it. */
export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, "$1").toLowerCase();
  const family = isIP(bare);
  return family === 0 ? bare === "localhost" : LOOPBACK.check(bare, family === 4 ? "ipv4" : "ipv6");
}

function namesLoopback(url: string): boolean {
  return isLoopback(URL.parse(url)?.hostname ?? "");
}

/**
 * Keeps requests from web pages out, those by DNS rebinding too. A server that listens beyond loopback may have any
 * name, so its Host is not checked: there the token, which a page does not have, keeps them out.
 */
export function checkHostAndOrigin({ host = "", origin }: IncomingHttpHeaders, listensOnLoopback: boolean): void {
  if (!/^[\w.:[\]-]+$/.test(host) || !URL.parse(`http://${host}`))
    throw new Refusal("forbidden", "The Host header is not a host name.");
  if (listensOnLoopback && !namesLoopback(`http://${host}`))
    throw new Refusal("forbidden", "On loopback, the Host header must be localhost or a loopback address.");
  if (origin !== undefined && !namesLoopback(origin))
    throw new Refusal("forbidden", "Requests from web pages are not served.");
}
