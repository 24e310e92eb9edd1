import { messageOf, ToolError } from "../core/errors.js";
import { headFor, Sealer } from "./seal.js";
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

export const isPostgres = (location: string): boolean => POSTGRES.test(location);

async function open(location: string | undefined, sealer: Sealer | undefined, keepsPages: boolean): Promise<Store> {
  if (location === undefined || !isPostgres(location))
    return (await import("./sqlite.js")).openSqlite(location, sealer);
  if (/^[^/?#@]*,[^@]*$/.test(POSTGRES.exec(location)?.[2] ?? ""))
    throw new Error("its URL lists several hosts. Name one, which leads to the primary");
  if (!publicPart(location))
    throw new Error("its URL is not valid. Percent-encode any / ? # or @ in the user name, password and options");
  return (await import("./postgres.js")).openPostgres(location, sealer, keepsPages);
}

/**
 * Opens a SQLite file, a PostgreSQL database or, with no location, a bounded store in memory, which is never sealed.
 * A writer passes `audit`, and is refused at once unless its key, or its lack of one, fits the log.
 */
export async function openStore(location: string | undefined, audit?: Partial<AuditSettings>): Promise<Store> {
  const sealer = location !== undefined && audit?.key ? new Sealer(audit.key) : undefined;
  let store: Store | undefined;
  try {
    store = await open(location, sealer, audit?.keepPages ?? false);
    const head = audit && headFor(sealer, await store.ledger.head());
    if (sealer && head) sealer.expectsHead = true;
    return store;
  } catch (cause) {
    await store?.close();
    throw new ToolError("store_failed", `The store ${describeStore(location)} cannot be opened: ${messageOf(cause)}.`, {
      cause,
    });
  }
}
