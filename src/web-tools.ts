import { randomUUID } from "node:crypto";
import { exceeds, type Level, parseLevel } from "./policy/levels.js";
import { type Session, sessionOf } from "./session.js";
import { checkSessionId } from "./session-id.js";
import { type Gateway, openGateway, type WebToolsOptions } from "./tools/gateway.js";

export interface WebTools {
  /** Makes a session, or continues the one that has this id. Its taint is then at least `level`. */
  createSession(options?: { id?: string; level?: Level }): Promise<Session>;
  /** Rejects when no session has this id. */
  openSession(id: string): Promise<Session>;
  /** Cancels running calls, records them, and frees connections, threads and the store. */
  close(): Promise<void>;
}

export function webToolsOf(gateway: Gateway): WebTools {
  const { store } = gateway;
  return {
    async createSession(options = {}) {
      const { id = randomUUID(), level = "PUBLIC", ...others } = options;
      // An id passed bare, or a level under another name, would otherwise give a fresh PUBLIC session.
      if (typeof options !== "object" || Object.keys(others).length > 0)
        throw new TypeError("createSession takes an object with id and level, both optional.");
      const least = parseLevel(level);
      const existing = await store.session(checkSessionId(id));
      const session = sessionOf(gateway, id, existing?.level);
      if (exceeds(least, existing?.level ?? "PUBLIC"))
        await session.raiseTaint(least, "the session was opened at this level");
      else if (!existing) await store.createSession(id);
      return session;
    },
    async openSession(id) {
      const existing = await store.session(checkSessionId(id));
      if (!existing) throw new Error(`There is no session ${JSON.stringify(id)}.`);
      return sessionOf(gateway, id, existing.level);
    },
    close: () => gateway.close(),
  };
}

/** Rejects when the config is invalid, one of its secrets cannot be read, or the store cannot be opened. */
export async function createWebTools(options: WebToolsOptions = {}): Promise<WebTools> {
  return webToolsOf(await openGateway(options));
}
