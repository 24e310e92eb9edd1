import type { Profile } from "../config/profile.js";
import type { Runnable } from "../gate/tool.js";
import type { HttpClient } from "../net/client.js";
import type { Secrets } from "../policy/secrets.js";
import { mapTexts } from "../policy/values.js";
import type { FetchResources } from "../tools/fetch/types.js";
import { guardedTool } from "../tools/guarded/tool.js";
import { guardedUpstream } from "../tools/guarded/upstream.js";
import type { UpstreamOptions } from "../upstream/server.js";
import type { CallOptions, UpstreamTool } from "../upstream/tool.js";
import { Upstreams } from "../upstream/upstreams.js";

/** Half of the ten seconds that the least patient clients give a server to start and list its tools. */
const CONNECTING_WAIT_MS = 5_000;

/** A server's tool as a door may know it: free of secrets, and with no way to call it but through a session. */
export type ServedTool = Omit<UpstreamTool, "call">;

/** The tools of the config's MCP servers, each of them guarded. */
export class Gateway {
  readonly #upstreams: Upstreams;
  readonly #log: (line: string) => void;
  #secrets: Secrets;
  #served = new WeakMap<UpstreamTool, ServedTool>();
  #firstListing: Promise<void> | undefined;

  constructor(profile: Profile, client: HttpClient, log: (line: string) => void = () => {}) {
    this.#log = log;
    this.#secrets = profile.policy.secrets;
    this.#upstreams = new Upstreams(profile.gateway?.servers ?? [], this.#optionsOf(profile, client));
  }

  /** Only servers that must be reached in another way are restarted. Resolves when their predecessors have ended. */
  update(profile: Profile, client: HttpClient, earlierCalls: Promise<unknown>): Promise<void> {
    this.#secrets = profile.policy.secrets;
    this.#served = new WeakMap();
    const released = this.#upstreams.update(
      profile.gateway?.servers ?? [],
      this.#optionsOf(profile, client),
      earlierCalls,
    );
    this.#upstreams.announce();
    return released;
  }

  get tools(): readonly ServedTool[] {
    return this.#upstreams.tools.map((tool) => this.#servedAs(tool));
  }

  /** The tools for a client. Only the first list waits for servers that are still connecting. */
  async list(): Promise<readonly ServedTool[]> {
    this.#firstListing ??= this.ready(CONNECTING_WAIT_MS);
    await this.#firstListing;
    return this.tools;
  }

  find(name: unknown): ServedTool | undefined {
    const tool = this.#upstreamNamed(name);
    return tool && this.#servedAs(tool);
  }

  /** As `find`, after a short wait if the name is not known and a server is still connecting. */
  async findSoon(name: unknown): Promise<ServedTool | undefined> {
    if (!this.find(name) && typeof name === "string" && name.startsWith("mcp_")) await this.ready(CONNECTING_WAIT_MS);
    return this.find(name);
  }

  toolNamed(name: unknown, onProgress: CallOptions["onProgress"]): Runnable<FetchResources> | undefined {
    const tool = this.#upstreamNamed(name);
    return tool && guardedTool(guardedUpstream(tool, onProgress));
  }

  /** Resolves when each server has connected or failed once, or the time is up. */
  ready(limitMs: number): Promise<void> {
    return this.#upstreams.ready(limitMs);
  }

  /** Calls `listener` whenever `tools` has changed, until the returned function is called. */
  onChange(listener: () => void): () => void {
    return this.#upstreams.onChange(listener);
  }

  status(): ReturnType<Upstreams["status"]> {
    return this.#upstreams.status();
  }

  close(): Promise<void> {
    return this.#upstreams.close();
  }

  #optionsOf({ fetch, policy }: Profile, client: HttpClient): UpstreamOptions {
    return { client, maxBytes: fetch.maxBytes, log: (line) => this.#log(policy.secrets.scrub(line)) };
  }

  #upstreamNamed(name: unknown): UpstreamTool | undefined {
    return this.#upstreams.tools.find((each) => each.name === name);
  }

  /** A server may quote its own credentials, as in the description "Queries postgres://me:password@db". */
  #servedAs(tool: UpstreamTool): ServedTool {
    const known = this.#served.get(tool);
    if (known) return known;
    const { call: _call, definition, ...rest } = tool;
    const scrubbed = mapTexts(definition, (text) => this.#secrets.scrub(text)) as typeof definition;
    const served = { ...rest, definition: scrubbed };
    this.#served.set(tool, served);
    return served;
  }
}
