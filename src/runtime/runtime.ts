import { ConfigError } from "../config/problems.js";
import type { Profile } from "../config/profile.js";
import { Deadline } from "../core/deadline.js";
import { throwStoreFailure } from "../core/errors.js";
import { exceeds, type Labelled, type Level } from "../core/labels.js";
import { Pool } from "../core/pool.js";
import type { Approver, Hooks } from "../gate/callbacks.js";
import { type Asker, provenanceOf } from "../gate/provenance.js";
import { type CallRequest, runCall } from "../gate/run.js";
import type { ToolResult } from "../gate/tool.js";
import type { HttpClient } from "../net/client.js";
import type { Network } from "../net/network.js";
import type { Caller } from "../policy/caller.js";
import type { SearchProvider } from "../search/provider.js";
import { openStore } from "../store/open.js";
import type { SessionRecord, Standing, Store } from "../store/store.js";
import { closeFetchResources, openFetchResources } from "../tools/fetch/resources.js";
import type { FetchResources } from "../tools/fetch/types.js";
import { type ToolResources, toolNamed } from "../tools/table.js";
import { type Access, profileFor, storedCaller, withGroupCeilings } from "./callers.js";
import { checkHost } from "./check-host.js";
import type { Gateway } from "./gateway.js";
import { type ModelEndpoint, modelEndpoint } from "./model-endpoint.js";
import { type Outfit, outfitFor } from "./outfit.js";
import { type Questions, questionsOf } from "./questions.js";
import { type DoorOptions, type Session, sessionOf } from "./session.js";
import type { SignOn } from "./sign-on.js";

export interface RuntimeOptions {
  readonly hooks?: Hooks;
  readonly approve?: Approver;
  readonly searchProvider?: SearchProvider;
  /** For a command that makes one call, which is quicker without worker threads. */
  readonly isOneShot?: boolean;
  /** Takes what the gateway has to say of its servers, a line at a time, free of secrets. */
  readonly log?: (line: string) => void;
  /** Tests replace the network and watch the store. No public function passes these on. */
  readonly network?: Network;
  readonly openStore?: typeof openStore;
}

/** Someone at a door, whose rights depend on the profile that is in force when a call begins. */
export interface Visitor extends Pick<Asker, "client"> {
  readonly sessionId: string;
  /** Throws if this profile no longer admits them. */
  accessUnder(profile: Profile): Access;
}

const standingOf = ({ level, exposure }: SessionRecord): Standing => ({ taint: level, exposure });

/** The profile and the shared resources behind the library, the command and the MCP server. */
export class Runtime {
  /** The config's MCP servers, if the profile was made for a gateway. */
  gateway: Gateway | undefined;
  readonly #options: RuntimeOptions;
  readonly #store: Store;
  readonly #resources: FetchResources;
  readonly #running = new Map<Deadline, Promise<ToolResult<unknown>>>();
  /** Those of earlier profiles too, until their calls have ended. */
  readonly #clients = new Set<HttpClient>();
  #outfit: Outfit;
  #signOn: Promise<SignOn> | undefined;
  #closed: Promise<void> | undefined;

  private constructor(profile: Profile, store: Store, options: RuntimeOptions) {
    this.#options = options;
    this.#store = store;
    this.#resources = openFetchResources(new Pool({ isOneShot: options.isOneShot }));
    this.#outfit = outfitFor(profile, options);
    this.#clients.add(this.#outfit.client);
  }

  /** Rejects with `store_failed` when the store cannot be opened. */
  static async open(profile: Profile, options: RuntimeOptions = {}): Promise<Runtime> {
    checkHost();
    const store = await (options.openStore ?? openStore)(profile.store, profile.audit);
    const runtime = new Runtime(profile, store, options);
    if (profile.gateway)
      runtime.gateway = new (await import("./gateway.js")).Gateway(profile, runtime.#outfit.client, options.log);
    return runtime;
  }

  get profile(): Profile {
    return this.#outfit.profile;
  }

  /** Calls that are running go on under the profile that they began with. Throws if the change needs a restart. */
  replaceProfile(next: Profile): void {
    const before = this.#outfit;
    // A caller's token is never sent anywhere, and opens nothing once it is revoked.
    const tokens = before.profile.callers.tokens.map(({ token }) => token);
    const secrets = next.policy.secrets.succeeding(before.profile.policy.secrets, tokens);
    const profile = { ...next, policy: { ...next.policy, secrets } };
    if (profile.store !== before.profile.store) throw needsRestart("web.store");
    if (profile.audit.key !== before.profile.audit.key) throw needsRestart("web.audit.key");
    this.#outfit = outfitFor(profile, this.#options, before);
    const { client } = this.#outfit;
    this.#clients.add(client);
    const earlierCalls = Promise.allSettled(this.#running.values());
    const released: Promise<unknown> = this.gateway?.update(profile, client, earlierCalls) ?? earlierCalls;
    if (client === before.client) return;
    // A server that outlived an earlier reload was replaced by this one, so nothing else has the old client.
    void released.then(() => {
      this.#clients.delete(before.client);
      return before.client.close();
    });
  }

  /** A handle on a session, which comes into being in the store when it is first used. */
  session(id: string, asker: Asker = {}, known: Standing = { taint: "PUBLIC" }): Session {
    return sessionOf({
      id,
      known,
      asker,
      currentProfile: () => this.profile,
      store: this.#store,
      resources: this.#resources,
      toolNamed: (name, options) => toolNamed(name) ?? this.gateway?.toolNamed(name, options?.onProgress),
      startCall: (request, options) => this.#startCall(id, asker, request, options),
    });
  }

  async findSession(id: string): Promise<Session | undefined> {
    const stored = await this.#store.session(id);
    return stored && this.session(id, { caller: await this.callerOf(id) }, standingOf(stored));
  }

  /** Rejects if `named` is given for a session that has another caller. */
  callerOf(id: string, named?: Caller): Promise<Caller | undefined> {
    return storedCaller(this.#store, id, named);
  }

  /** Makes the session in the store or continues it, with a taint of at least `level`. */
  async createSession(id: string, level: Level, asker: Asker = {}): Promise<Session> {
    const stored = await this.#store.session(id);
    const session = this.session(id, asker, stored && standingOf(stored));
    if (exceeds(level, stored?.level ?? "PUBLIC"))
      await session.raiseTaint(level, "the session was opened at this level");
    else if (!stored) await this.#store.createSession(id);
    return session;
  }

  /**
   * Gives `use` a visitor's session, with at least their token's taint. A call that `use` makes at once is judged by
   * the profile that admitted them. Rejects with `store_failed` when the taint cannot be made sure.
   */
  async asVisitor<T>(visitor: Visitor, use: (session: Session) => T): Promise<Awaited<T>> {
    const { sessionId: id, client } = visitor;
    for (;;) {
      const { profile } = this;
      const { caller, level } = visitor.accessUnder(profile);
      const session =
        level === "PUBLIC"
          ? this.session(id, { caller, client })
          : await this.createSession(id, level, { caller, client }).catch(throwStoreFailure);
      if (profile === this.profile) return await use(session);
    }
  }

  questionsOf(sessionId: string, asker: Asker): Questions {
    const { policy } = this.profile;
    return questionsOf(sessionId, provenanceOf(asker, policy), policy, this.#store);
  }

  /** Throws unless `web.ask` names an endpoint. */
  modelEndpoint(): ModelEndpoint {
    return modelEndpoint(this.profile.ask, this.#outfit.client);
  }

  signOn(): Promise<SignOn> {
    this.#signOn ??= import("./sign-on.js").then(({ SignOn }) => new SignOn(() => this.#outfit));
    return this.#signOn;
  }

  /** Cancels the calls that are running, and waits until they are recorded. */
  close(): Promise<void> {
    this.#closed ??= (async () => {
      for (const deadline of this.#running.keys()) deadline.cancel();
      await Promise.all(this.#running.values());
      await this.gateway?.close();
      const closing = [...this.#clients, this.#store, this.#resources.pool].map((each) => each.close());
      await Promise.all([...closing, closeFetchResources(this.#resources)]);
    })();
    return this.#closed;
  }

  #startCall(
    sessionId: string,
    asker: Asker,
    request: CallRequest<ToolResources>,
    options: DoorOptions | undefined,
  ): Promise<Labelled<ToolResult<unknown>>> {
    const { profile, providers, approver, ...services } = this.#outfit;
    const caller = asker.caller && withGroupCeilings(asker.caller, profile);
    const deadline = new Deadline(request.tool?.timeoutMs ?? profile.fetch.timeoutMs, options?.signal);
    if (this.#closed) deadline.cancel();
    const setting = {
      ...services,
      store: this.#store,
      pool: this.#resources.pool,
      sessionId,
      caller,
      provenance: provenanceOf({ caller, client: { ...asker.client, ...options?.client } }, profile.policy),
      traceHeaders: options?.traceHeaders,
      profile: profileFor(caller, profile),
      deadline,
      hooks: this.#options.hooks ?? {},
      // The operator's approver comes first, or a client could approve its own calls.
      approve: approver ?? options?.approve ?? this.#options.approve,
    };
    const result = runCall(request, setting, { ...this.#resources, providers });
    this.#running.set(deadline, result);
    return result.finally(() => this.#running.delete(deadline));
  }
}

function needsRestart(key: string): ConfigError {
  return new ConfigError(`${key} has changed, which takes a restart.`);
}
