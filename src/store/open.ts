import { messageOf, ToolError } from "../core/errors.js";
import type { AuditSettings, Store } from "./store.js";

const POSTGRES = /^(postgres(?:ql)?:\/\/)(?:[^/?#]*@)?(.*)$/is;

/** A PostgreSQL URL without its login and options, or nothing if part of a password could be taken for the rest. */
function publicPart(url: string): string | undefined {
  const [, scheme, rest = ""] = POSTGRES.exec(url) ?? [];
  return rest.includes("@") || !URL.parse(scheme + rest) ? undefined : scheme + rest.replace(/[?#&;].*/s, "");
}

/** The location without a password or options, for messages. */
export function describeStore(location: string | undefined): string {
  if (location === undefined) return "in memory";
  return POSTGRES.test(location) ? (publicPart(location) ?? "postgres://…") : location;
}

async function open(location: string | undefined): Promise<Store> {
  if (location === undefined || !POSTGRES.test(location)) return (await import("./sqlite.js")).openSqlite(location);
  if (/^[^/?#@]*,[^@]*$/.test(POSTGRES.exec(location)?.[2] ?? ""))
    throw new Error("its URL lists several hosts. Name one, which leads to the primary");
  if (!publicPart(location))
    throw new Error("its URL is not valid. Percent-encode any / ? # or @ in the user name, password and options");
  return (await import("./postgres.js")).openPostgres(location);
}

/** Opens a SQLite file, a PostgreSQL database or, with no location, a bounded store in memory. */
export async function openStore(location: string | undefined, _audit?: AuditSettings): Promise<Store> {
  try {
    return await open(location);
  } catch (cause) {
    throw new ToolError("store_failed", `The store ${describeStore(location)} cannot be opened: ${messageOf(cause)}.`, {
      cause,
    });
  }
}
