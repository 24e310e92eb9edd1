// What an HTTP request tells of the program that sent it.
import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Visitor } from "../runtime/runtime.js";
import { clientName } from "./client-name.js";

export const CLIENT_HEADER = "mcp-session-id";

/**
 * Before revision 2026-07-28, a client names itself only in its handshake. It then sends this value with every request,
 * which tells it from others in its session, and brings its name back. It is never looked up, so any replica can take
 * any request.
 */
export function newClientId(info: unknown): string {
  return `${randomUUID()}.${Buffer.from(clientName(info) ?? "").toString("base64url")}`;
}

export function clientOf({ headers, socket }: IncomingMessage): Visitor["client"] {
  const [, encodedName = ""] = String(headers[CLIENT_HEADER]).split(".");
  return {
    // A socket that listens on both families spells an IPv4 address as IPv6.
    address: socket.remoteAddress?.replace(/^::ffff:(?=\d+\.)/, ""),
    // The entry that our own proxy added comes last, so a long header must lose its start.
    forwardedFor: headers["x-forwarded-for"]?.toString().slice(-200),
    name: Buffer.from(encodedName, "base64url").toString() || headers["user-agent"],
  };
}
