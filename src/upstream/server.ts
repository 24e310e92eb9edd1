import { isDeepStrictEqual } from "node:util";
import { untilAborted } from "../core/abort.js";
import { messageOf, ToolError } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import type { HttpClient } from "../net/client.js";
import { Backoff } from "./backoff.js";
import { catalogue, type Offer } from "./catalogue.js";
import type { Connection } from "./connection.js";
import { Fault, sentFailure, shutDown, unsentFailure } from "./fault.js";
import type { Listing } from "./listing.js";
import type { ServerSettings } from "./settings.js";
import type { CallOptions, UpstreamResult, UpstreamTool } from "./tool.js";

export interface UpstreamOptions {
  readonly client: HttpClient;
  /** Of one message from a program, or one HTTP answer. */
  readonly maxBytes: number;
  /** Gets single lines without control characters. They may quote a server, so scrub secrets from them. */
  log(line: string): void;
}

interface ServerOptions extends UpstreamOptions {
  /** Of all the servers. */
  readonly ids: readonly string[];
  onChange(): void;
}

export interface ServerStatus {
  readonly id: string;
  /** `connecting` lasts only until the first attempt ends. A server that is `down` is being tried again. */
  readonly state: "connecting" | "connected" | "down" | "closed";
  /** Why it is down, in our own words: "exited with code 1". */
  readonly error?: string;
  readonly toolCount: number;
  /** Tools that were left out, and entries of the config that fit nothing. */
  readonly warnings: readonly string[];
}

/** One configured server, kept connected until it is closed. Its last known tools outlive a connection. */
export class UpstreamServer {
  tools: readonly UpstreamTool[] = [];
  /** Resolves when the first attempt to connect has ended, either way. */
  readonly tried: Promise<void>;
  #settings: ServerSettings;
  #options: ServerOptions;
  readonly #closing = new AbortController();
  readonly #backoff = new Backoff();
  readonly #running: Promise<void>;
  #connection: Connection | undefined;
  #state: ServerStatus["state"] = "connecting";
  #fault: Fault | undefined;
  #listing: Listing | undefined;
  #offers: readonly Offer[] = [];
  #warnings: readonly string[] = [];

  /** Until it has connected, it offers the tools of the server that it replaces, so that no call finds them gone. */
  constructor(settings: ServerSettings, options: ServerOptions, replaced?: UpstreamServer) {
    this.#settings = settings;
    this.#options = options;
    const inherited = replaced ? replaced.#listing : undefined;
    if (inherited) this.#take(inherited);
    let onTried = (): void => {};
    this.tried = new Promise((resolve) => {
      onTried = resolve;
    });
    this.#running = this.#stayConnected(onTried)
      .catch((error: unknown) => this.#noteDown(new Fault("internal_error", `cannot be used (${messageOf(error)})`)))
      .finally(onTried);
  }

  /** Takes on new labels and keeps its connection, unless the settings need another connection. */
  adopts(settings: ServerSettings, options: ServerOptions): boolean {
    const way = ({ transport, timeoutMs }: ServerSettings, { maxBytes }: ServerOptions) => [
      transport,
      timeoutMs,
      maxBytes,
    ];
    // A program is not reached through the HTTP client, and should not lose its state for a change of that.
    const isSameClient = "command" in settings.transport || options.client === this.#options.client;
    if (!isSameClient || !isDeepStrictEqual(way(settings, options), way(this.#settings, this.#options))) return false;
    this.#settings = settings;
    this.#options = options;
    if (this.#listing) this.#take(this.#listing);
    return true;
  }

  status(): ServerStatus {
    return {
      id: this.#settings.id,
      state: this.#state,
      ...(this.#state === "down" && this.#fault && { error: this.#fault.message }),
      toolCount: this.tools.length,
      warnings: this.#warnings,
    };
  }

  close(): Promise<void> {
    this.#state = "closed";
    this.#fault = shutDown();
    this.#closing.abort();
    this.#connection?.lose(this.#fault);
    return this.#running;
  }

  async #stayConnected(onTried: () => void): Promise<void> {
    const { Connection } = await import("./connection.js");
    const { signal } = this.#closing;
    while (!signal.aborted) {
      const connection = new Connection(this.#settings, {
        ...this.#options,
        log: (line) => this.#log(line),
        onListing: (listing) => this.#take(listing),
      });
      this.#connection = connection;
      if ((await connection.open()) && !signal.aborted) {
        if (this.#fault) this.#log("is connected");
        this.#state = "connected";
        this.#fault = undefined;
        onTried();
      }
      this.#noteDown(await connection.lost);
      onTried();
      // Two copies of a program might fight over its files, so the old one ends first.
      await connection.release();
      await this.#backoff.wait(signal);
    }
  }

  #noteDown(fault: Fault): void {
    if (this.#state === "closed") return;
    if (fault.message !== this.#fault?.message) this.#log(fault.message);
    this.#state = "down";
    this.#fault = fault;
  }

  #take(listing: Listing): void {
    const { id, timeoutMs } = this.#settings;
    this.#listing = listing;
    const { offers, warnings } = catalogue(this.#settings, listing, this.#options.ids);
    const lines = warnings.map((warning) => oneLine(warning));
    for (const line of lines) if (!this.#warnings.includes(line)) this.#log(line);
    this.#warnings = lines;
    if (isDeepStrictEqual(offers, this.#offers)) return;
    this.#offers = offers;
    this.tools = offers.map((offer) => ({
      name: offer.name,
      server: id,
      ownName: offer.listed.name,
      labels: offer.labels,
      timeoutMs,
      definition: offer.definition,
      call: (args, options) => this.#call(offer, args, options),
    }));
    // A listener may call a tool at once, so the first list waits until the server counts as connected.
    setImmediate(() => this.#state === "closed" || this.#options.onChange());
  }

  async #call({ listed, labels }: Offer, args: Record<string, unknown>, options: CallOptions): Promise<UpstreamResult> {
    const { id } = this.#settings;
    if (this.#state === "connecting") await untilAborted(this.tried, options.signal).catch(() => {});
    if (options.signal.aborted) throw new ToolError("cancelled", "The call was cancelled before it was sent.");
    if (this.#fault) throw unsentFailure(id, this.#fault);
    try {
      const result = await (this.#connection as Connection).call(listed, args, options);
      this.#backoff.reset();
      return result;
    } catch (error) {
      const fault = error as Fault;
      throw fault.isUnsent ? unsentFailure(id, fault) : sentFailure(id, fault, labels.acts);
    }
  }

  #log(line: string): void {
    this.#options.log(oneLine(`MCP server ${this.#settings.id}: ${line}`));
  }
}
