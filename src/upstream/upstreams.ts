import { endsWithin } from "../core/abort.js";
import { messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { type ServerStatus, type UpstreamOptions, UpstreamServer } from "./server.js";
import type { ServerSettings } from "./settings.js";
import type { UpstreamTool } from "./tool.js";

/** The config's MCP servers and their tools. It connects in the background, and reconnects until it is closed. */
export class Upstreams {
  #servers: readonly UpstreamServer[] = [];
  /** No longer listed, but kept for the calls that began while they were. */
  readonly #retired = new Set<UpstreamServer>();
  readonly #listeners = new Set<() => void>();
  readonly #log: (line: string) => void;

  constructor(servers: readonly ServerSettings[], options: UpstreamOptions) {
    this.#log = options.log;
    void this.update(servers, options, Promise.resolve());
  }

  /** Serves these from now on. Resolves when those that they replace have been closed, which waits for `earlierCalls`. */
  async update(
    servers: readonly ServerSettings[],
    options: UpstreamOptions,
    earlierCalls: Promise<unknown>,
  ): Promise<void> {
    const forServer = { ...options, ids: servers.map(({ id }) => id), onChange: () => this.announce() };
    const before = this.#servers;
    this.#servers = servers.map((settings) => {
      const running = before.find((server) => server.status().id === settings.id);
      return running?.adopts(settings, forServer) ? running : new UpstreamServer(settings, forServer, running);
    });
    const retired = before.filter((server) => !this.#servers.includes(server));
    for (const server of retired) this.#retired.add(server);
    await earlierCalls;
    await Promise.all(retired.map((server) => server.close().then(() => this.#retired.delete(server))));
  }

  /** The present list, in the config's order. A server that is down keeps its last known tools. */
  get tools(): readonly UpstreamTool[] {
    return this.#servers.flatMap(({ tools }) => tools);
  }

  /** Resolves when each server has connected or failed once, or the time is up. */
  async ready(limitMs: number): Promise<void> {
    await endsWithin(limitMs, Promise.all(this.#servers.map(({ tried }) => tried)));
  }

  /** Calls `listener` whenever `tools` has changed, until the returned function is called. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  status(): ServerStatus[] {
    return this.#servers.map((server) => server.status());
  }

  /** Fails the running calls, and resolves when every program has ended. */
  async close(): Promise<void> {
    await Promise.all([...this.#servers, ...this.#retired].map((server) => server.close()));
  }

  /** Tells the listeners that the tools, or who may use them, may have changed. */
  announce(): void {
    for (const listener of [...this.#listeners]) {
      try {
        listener();
      } catch (error) {
        this.#log(oneLine(`A change of the MCP servers' tools was not passed on: ${messageOf(error)}`));
      }
    }
  }
}
