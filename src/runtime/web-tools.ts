import { randomUUID } from "node:crypto";
import { describeNotice } from "../config/problems.js";
import type { Config } from "../config/schema.js";
import { type Level, parseLevel } from "../core/labels.js";
import type { Approver, Hooks } from "../gate/callbacks.js";
import { checkHooks } from "../gate/hooks.js";
import type { SearchProvider } from "../search/provider.js";
import { type CallerOptions, checkCaller } from "./callers.js";
import { profileOf } from "./config.js";
import { Runtime, type RuntimeOptions } from "./runtime.js";
import type { Session } from "./session.js";
import { checkSessionId } from "./session-id.js";

export interface WebToolsOptions {
  /** From `loadConfig()`, or an object shaped like the YAML file. No file is read without it. */
  config?: Config;
  hooks?: Hooks;
  /** Answers for REQUIRE_APPROVAL rules. Without it they deny. */
  approve?: Approver;
  /** Takes the place of the configured provider. */
  searchProvider?: SearchProvider;
}

const OPTIONS = ["config", "hooks", "approve", "searchProvider"];

export interface WebTools {
  /** Makes a session, or continues the one that has this id. Its taint is then at least `level`. */
  createSession(options?: { id?: string; level?: Level; caller?: CallerOptions }): Promise<Session>;
  /** Rejects when no session has this id. */
  openSession(id: string): Promise<Session>;
  /** Cancels running calls, records them, and frees connections, threads and the store. */
  close(): Promise<void>;
}

/**
 * Rejects when the config is invalid, one of its secrets cannot be read, or the store cannot be opened. Where a valid
 * config protects less than it seems to, it emits a process warning named `TriggerfishConfigWarning`.
 */
export async function createWebTools(options: WebToolsOptions = {}): Promise<WebTools> {
  const runtime = await openRuntime(options);
  for (const warning of runtime.profile.warnings)
    process.emitWarning(describeNotice(warning), "TriggerfishConfigWarning");
  return webToolsOf(runtime);
}

/** `replacements` is the seam for tests. The package's exports never pass any. */
export async function openRuntime(options: WebToolsOptions, replacements: RuntimeOptions = {}): Promise<Runtime> {
  // A config passed in place of the options would otherwise run with no policy at all.
  const stray = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (stray) throw new TypeError(`createWebTools has no option "${stray}". It takes ${OPTIONS.join(", ")}.`);
  const { config, hooks, approve, searchProvider } = options;
  checkHooks(hooks ?? {});
  return Runtime.open(await profileOf(config), { hooks, approve, searchProvider, ...replacements });
}

export function webToolsOf(runtime: Runtime): WebTools {
  return {
    async createSession(options = {}) {
      const { id = randomUUID(), level = "PUBLIC", caller, ...others } = options;
      // An id passed bare, or a level under another name, would otherwise give a fresh PUBLIC session.
      if (typeof options !== "object" || Object.keys(others).length > 0)
        throw new TypeError("createSession takes an object with id, level and caller, all optional.");
      const least = parseLevel(level);
      const named = caller === undefined ? undefined : checkCaller(caller);
      return runtime.createSession(id, least, { caller: await runtime.callerOf(checkSessionId(id), named) });
    },
    async openSession(id) {
      const session = await runtime.findSession(checkSessionId(id));
      if (!session) throw new Error(`There is no session ${JSON.stringify(id)}.`);
      return session;
    },
    close: () => runtime.close(),
  };
}
