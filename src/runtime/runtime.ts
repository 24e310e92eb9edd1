import type { Profile } from "../config/profile.js";
import { Deadline } from "../core/deadline.js";
import { throwStoreFailure } from "../core/errors.js";
import { exceeds, type Labelled, type Level } from "../core/labels.js";
import { Pool } from "../core/pool.js";
import type { Services } from "../gate/call.js";
import type { Approver, Hooks } from "../gate/callbacks.js";
import { type CallRequest, runCall } from "../gate/run.js";
import type { Runnable, ToolResult } from "../gate/tool.js";
import { HttpClient } from "../net/client.js";
import { type Network, systemNetwork } from "../net/network.js";
import { HostPacer } from "../net/pacer.js";
import { chooseProviders } from "../search/choose.js";
import type { SearchProvider } from "../search/provider.js";
import { openStore } from "../store/open.js";
import type { SessionRecord, Standing, Store } from "../store/store.js";
import { closeFetchResources, openFetchResources } from "../tools/fetch/resources.js";
import { type ToolResources, toolNamed } from "../tools/table.js";
import type { Gateway } from "./gateway.js";
import { type ModelEndpoint, modelEndpoint } from "./model-endpoint.js";
import { type Questions, questionsOf } from "./questions.js";
import { type CallOptions, type DoorOptions, type Session, sessionOf } from "./session.js";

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

const standingOf = ({ level, exposure }: SessionRecord): Standing => ({ taint: level, exposure });

/** The profile and the shared resources behind the library, the command and the MCP server. */
export class Runtime {
  readonly profile: Profile;
  /** The config's MCP servers, if the profile was made for a gateway. */
  gateway: Gateway | undefined;
  readonly #callbacks: Pick<RuntimeOptions, "hooks" | "approve">;
  readonly #services: Services;
  readonly #forTools: ToolResources;
  readonly #running = new Map<Deadline, Promise<ToolResult<unknown>>>();
  #closed: Promise<void> | undefined;

  private constructor(profile: Profile, store: Store, options: RuntimeOptions) {
    const { fetch, search } = profile;
    const network = options.network ?? systemNetwork(fetch.dnsServers);
    const client = new HttpClient(fetch, network);
    const hostPacer = fetch.perSecond ? new HostPacer(fetch.perSecond) : undefined;
    const pool = new Pool({ isOneShot: options.isOneShot });
    this.profile = profile;
    this.#callbacks = options;
    this.#services = { store, network, client, pool, hostPacer };
    this.#forTools = {
      ...openFetchResources(pool),
      providers: chooseProviders(search.providers, client, options.searchProvider),
    };
  }

  /** Rejects with `store_failed` when the store cannot be opened. */
  static async open(profile: Profile, options: RuntimeOptions = {}): Promise<Runtime> {
    const runtime = new Runtime(profile, await (options.openStore ?? openStore)(profile.store, profile.audit), options);
    if (profile.gateway)
      runtime.gateway = new (await import("./gateway.js")).Gateway(profile, runtime.#services.client, options.log);
    return runtime;
  }

  /** A handle on a session, which comes into being in the store when it is first used. */
  session(id: string, known: Standing = { taint: "PUBLIC" }): Session {
    const startCall = this.#startCall.bind(this, id);
    const { store } = this.#services;
    const named = this.#toolNamed.bind(this);
    return sessionOf({
      id,
      known,
      profile: this.profile,
      store,
      resources: this.#forTools,
      toolNamed: named,
      startCall,
    });
  }

  async findSession(id: string): Promise<Session | undefined> {
    const stored = await this.#services.store.session(id);
    return stored && this.session(id, standingOf(stored));
  }

  /** Makes the session in the store or continues it, with a taint of at least `level`. */
  async createSession(id: string, level: Level): Promise<Session> {
    const { store } = this.#services;
    const stored = await store.session(id);
    const session = this.session(id, stored && standingOf(stored));
    if (exceeds(level, stored?.level ?? "PUBLIC"))
      await session.raiseTaint(level, "the session was opened at this level");
    else if (!stored) await store.createSession(id);
    return session;
  }

  /** A caller's session, with at least its token's taint. Rejects with `store_failed` when that cannot be made sure. */
  async sessionAtLeast(id: string, level: Level): Promise<Session> {
    return level === "PUBLIC" ? this.session(id) : this.createSession(id, level).catch(throwStoreFailure);
  }

  questionsOf(sessionId: string): Questions {
    return questionsOf(sessionId, this.profile.policy, this.#services.store);
  }

  /** Throws unless `web.ask` names an endpoint. */
  modelEndpoint(): ModelEndpoint {
    return modelEndpoint(this.profile.ask, this.#services.client);
  }

  /** Cancels the calls that are running, and waits until they are recorded. */
  close(): Promise<void> {
    this.#closed ??= (async () => {
      for (const deadline of this.#running.keys()) deadline.cancel();
      await Promise.all(this.#running.values());
      await this.gateway?.close();
      const { client, store, pool } = this.#services;
      await Promise.all([client.close(), store.close(), pool.close(), closeFetchResources(this.#forTools)]);
    })();
    return this.#closed;
  }

  #toolNamed(name: unknown, options: DoorOptions | undefined): Runnable<ToolResources> | undefined {
    return toolNamed(name) ?? this.gateway?.toolNamed(name, options?.onProgress);
  }

  #startCall(
    sessionId: string,
    request: CallRequest<ToolResources>,
    options: CallOptions | undefined,
  ): Promise<Labelled<ToolResult<unknown>>> {
    const [hooks, approve] = [this.#callbacks.hooks ?? {}, options?.approve ?? this.#callbacks.approve];
    const deadline = new Deadline(request.tool?.timeoutMs ?? this.profile.fetch.timeoutMs, options?.signal);
    if (this.#closed) deadline.cancel();
    const setting = { sessionId, profile: this.profile, deadline, hooks, approve };
    const result = runCall(request, { ...setting, ...this.#services }, this.#forTools);
    this.#running.set(deadline, result);
    return result.finally(() => this.#running.delete(deadline));
  }
}
