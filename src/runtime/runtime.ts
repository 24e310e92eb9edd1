import type { Profile } from "../config/profile.js";
import { Deadline } from "../core/deadline.js";
import { exceeds, type Level } from "../core/labels.js";
import type { Approver, Hooks } from "../gate/host.js";
import { runCall } from "../gate/run.js";
import type { ToolResult } from "../gate/tool.js";
import { TOOLS } from "../tools/table.js";
import { type ModelEndpoint, modelEndpoint } from "./model-endpoint.js";
import { type Questions, questionsOf } from "./questions.js";
import { closeResources, openResources, type Replacements, type Resources } from "./resources.js";
import { type Session, type SessionCaller, sessionOf } from "./session.js";

interface Host {
  readonly hooks?: Hooks;
  readonly approve?: Approver;
}

/** What a door holds: a profile, and the resources on which sessions make their calls. */
export class Runtime {
  readonly profile: Profile;
  readonly #resources: Resources;
  readonly #host: Host;
  readonly #running = new Map<Deadline, Promise<ToolResult<unknown>>>();
  #closed: Promise<void> | undefined;

  private constructor(profile: Profile, resources: Resources, host: Host) {
    this.profile = profile;
    this.#resources = resources;
    this.#host = host;
  }

  /** Rejects with `store_failed` when the store cannot be opened. */
  static async open(profile: Profile, options: Host & Replacements = {}): Promise<Runtime> {
    return new Runtime(profile, await openResources(profile, options), options);
  }

  /** A handle on a session, which comes into being in the store when it is first used. */
  session(id: string, knownTaint: Level = "PUBLIC"): Session {
    return sessionOf(id, knownTaint, { profile: this.profile, store: this.#resources.forGate.store, call: this.#call });
  }

  async findSession(id: string): Promise<Session | undefined> {
    const stored = await this.#resources.forGate.store.session(id);
    return stored && this.session(id, stored.level);
  }

  /** Makes the session in the store or continues it, with a taint of at least `level`. */
  async createSession(id: string, level: Level): Promise<Session> {
    const { store } = this.#resources.forGate;
    const stored = await store.session(id);
    const session = this.session(id, stored?.level);
    if (exceeds(level, stored?.level ?? "PUBLIC"))
      await session.raiseTaint(level, "the session was opened at this level");
    else if (!stored) await store.createSession(id);
    return session;
  }

  questionsOf(sessionId: string): Questions {
    return questionsOf(sessionId, this.profile.policy, this.#resources.forGate.store);
  }

  /** Throws unless `web.ask` names an endpoint. */
  modelEndpoint(): ModelEndpoint {
    return modelEndpoint(this.profile.ask, this.#resources.forGate.client);
  }

  /** Cancels the calls that are running, and waits until they are recorded. */
  close(): Promise<void> {
    this.#closed ??= (async () => {
      for (const deadline of this.#running.keys()) deadline.cancel();
      await Promise.all(this.#running.values());
      await closeResources(this.#resources);
    })();
    return this.#closed;
  }

  readonly #call: SessionCaller = (sessionId, request, options) => {
    const { profile } = this;
    const { forGate, forTools } = this.#resources;
    const deadline = new Deadline(profile.fetch.timeoutMs, options?.signal);
    if (this.#closed) deadline.cancel();
    const host = { hooks: this.#host.hooks ?? {}, approve: options?.approve ?? this.#host.approve };
    const result = runCall(request, { ...forGate, ...host, sessionId, profile, deadline }, TOOLS, forTools);
    this.#running.set(deadline, result);
    return result.finally(() => this.#running.delete(deadline));
  };
}
