import { resolveSettings, type Settings } from "../config/settings.js";
import type { Config } from "../config/types.js";
import { createExtractor, type Extractor } from "../extract/pool.js";
import { HttpClient } from "../net/client.js";
import { type Network, systemNetwork } from "../net/network.js";
import { HostPacer } from "../net/pacer.js";
import type { Level } from "../policy/levels.js";
import { Slots } from "../render/slots.js";
import { chooseProvider } from "../search/choose.js";
import type { SearchProvider } from "../search/provider.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import type { Approver } from "./approval.js";
import { Call, type CallOptions } from "./call.js";
import { checkHooks, type Hooks } from "./hooks.js";
import { runCall } from "./pipeline.js";
import { SessionCache } from "./session-cache.js";
import type { Snapshot } from "./snapshots.js";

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
const MEBIBYTE = 1024 * 1024;
const MAX_BROWSERS = 4;

/** What the calls of one process share. */
export class Gateway {
  readonly settings: Settings;
  readonly store: Store;
  readonly network: Network;
  readonly hooks: Hooks;
  readonly approve: Approver | undefined;
  readonly client: HttpClient;
  /** Or the reason why there is none. */
  readonly provider: SearchProvider | string;
  readonly hostPacer: HostPacer | undefined;
  readonly extractor: Extractor = createExtractor();
  readonly snapshots = new SessionCache<Snapshot>({ maxBytes: 48 * MEBIBYTE, maxAgeMs: 15 * 60_000 });
  readonly robotsFiles = new SessionCache<string>({ maxBytes: 8 * MEBIBYTE, maxAgeMs: 60 * 60_000 });
  readonly browsers = new Slots(MAX_BROWSERS);
  readonly #running = new Map<Call, Promise<unknown>>();
  #closed: Promise<void> | undefined;

  constructor(
    settings: Settings,
    store: Store,
    options: WebToolsOptions = {},
    network: Network = systemNetwork(settings.fetch.dnsServers),
  ) {
    this.settings = settings;
    this.store = store;
    this.network = network;
    this.hooks = options.hooks ?? {};
    this.approve = options.approve;
    this.client = new HttpClient(settings.fetch, network);
    this.provider = options.searchProvider ?? chooseProvider(settings.search, this.client);
    this.hostPacer = settings.fetch.perSecond ? new HostPacer(settings.fetch.perSecond) : undefined;
  }

  /** Never rejects. */
  call(
    sessionId: string,
    tool: unknown,
    written: unknown,
    options: CallOptions | undefined,
    lastTaint: Level,
  ): ReturnType<typeof runCall> {
    const call = new Call(this, sessionId, options);
    if (this.#closed) call.deadline.cancel();
    const result = runCall(call, tool, written, lastTaint).finally(() => this.#running.delete(call));
    this.#running.set(call, result);
    return result;
  }

  /** Cancels the calls that are running, and waits until they are recorded. */
  close(): Promise<void> {
    this.#closed ??= (async () => {
      for (const call of this.#running.keys()) call.deadline.cancel();
      await Promise.all(this.#running.values());
      this.snapshots.clear();
      this.robotsFiles.clear();
      await Promise.all([
        this.client.close(),
        this.extractor.close(),
        this.store.close(),
        this.browsers.allGivenBack(),
      ]);
    })();
    return this.#closed;
  }
}

/** `network` is the seam for tests. The package's exports never pass one. */
export async function openGateway(options: WebToolsOptions, network?: Network): Promise<Gateway> {
  // A config passed in place of the options would otherwise run with no policy at all.
  const stray = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (stray) throw new TypeError(`createWebTools has no option "${stray}". It takes ${OPTIONS.join(", ")}.`);
  checkHooks(options.hooks ?? {});
  const settings = await resolveSettings(options.config);
  return new Gateway(settings, await openStore(settings.store), options, network);
}
