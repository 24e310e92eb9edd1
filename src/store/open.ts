import { messageOf, ToolError } from "../errors.js";
import type { Store } from "./store.js";

/** The location without a password or options, for messages. */
export function describeStore(location: string | undefined): string {
  return location?.replace(/^(\w+:\/\/)(?:.*@)?([^?]*).*$/s, "$1$2") ?? "in memory";
}

/** Opens a SQLite file or, with no location, a bounded store in memory. */
export async function openStore(location: string | undefined): Promise<Store> {
  try {
    return await (await import("./sqlite.js")).openSqlite(location);
  } catch (cause) {
    throw new ToolError("store_failed", `The store ${describeStore(location)} cannot be opened: ${messageOf(cause)}.`, {
      cause,
    });
  }
}
