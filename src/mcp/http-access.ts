import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP } from "node:net";
import type { Level } from "../core/labels.js";
import type { Profile } from "../runtime/exports.js";
import { Refusal } from "./http-exchange.js";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export interface Caller {
  readonly sessionId: string;
  /** The least taint of the session. */
  readonly level: Level;
}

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

function hashOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

/** An empty header is refused: a host that failed to fill it in would otherwise merge its conversations. */
function conversationOf(headers: IncomingHttpHeaders): string {
  const name = headers["triggerfish-session"];
  if (name === undefined) return "";
  if (typeof name === "string" && /^[!-~]{1,128}$/.test(name)) return `/${name}`;
  throw new Refusal("bad_request", "Triggerfish-Session must be 1 to 128 ASCII characters, with no spaces.");
}

/** Returns a function that tells whose request this is. A token's name has no slash, so no two callers share an id. */
export function callerIdentifier(tokens: Profile["tokens"]): (headers: IncomingHttpHeaders) => Caller {
  const known = tokens.map(({ name, token, level = "PUBLIC" }) => ({ name, level, hash: hashOf(token) }));
  return (headers) => {
    if (known.length === 0) return { sessionId: `local${conversationOf(headers)}`, level: "PUBLIC" };
    const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    const hash = hashOf(given ?? "");
    const [match] = known.filter((entry) => timingSafeEqual(entry.hash, hash));
    if (!given) throw new Refusal("unauthorized", "Send the header Authorization: Bearer TOKEN.");
    if (!match) throw new Refusal("unauthorized", "The token is not one of web.server.tokens.");
    return { sessionId: `token:${match.name}${conversationOf(headers)}`, level: match.level };
  };
}
