// Keeps a running server's profile in step with its config file, and with the files that the config names.
import { findConfig } from "../config/load.js";
import { ConfigError, type Notice, writtenAt } from "../config/problems.js";
import type { Profile, ProfileOptions } from "../config/profile.js";
import { FileStamps } from "../config/stamps.js";
import { messageOf } from "../core/errors.js";
import { commandProfileOf, loadConfig, warningsOf } from "./config.js";
import type { Runtime } from "./runtime.js";

/** Files are polled, since no kind of watch follows swapped links or works on every network file system. */
const POLL_MS = 250;
const SECTIONS = ["web", "policy", "tool_approval"];
const GATEWAY_SECTIONS = ["mcp", "mcp_servers"];

/** A server's config file, which can be read again. */
export class ConfigSource {
  /** Undefined if the server started with none. It stays the same, so that a deleted file cannot uncover another. */
  readonly file: string | undefined;
  readonly #options: ProfileOptions;
  #stamps = new FileStamps();

  constructor(path: string | undefined, options: ProfileOptions) {
    this.file = findConfig(path);
    this.#options = options;
  }

  /** Whether it fails or not, `changes` then tells of the files that this reading depended on. */
  async read({ isReload = false } = {}): Promise<Profile> {
    const files = new FileStamps();
    this.#stamps = files;
    if (this.file !== undefined) await files.note(this.file);
    else if (isReload) throw new ConfigError("The server was started with no config file.");
    const config = await loadConfig(this.file);
    const sections = this.#options.isGateway ? [...SECTIONS, ...GATEWAY_SECTIONS] : SECTIONS;
    if (isReload && !sections.some((name) => writtenAt(config, [name])))
      throw new ConfigError(`${this.file} has nothing under ${sections.join(", ")}, as if it were half saved.`);
    return commandProfileOf(config, { ...this.#options, files });
  }

  changes(): Promise<string> {
    return this.#stamps.changes();
  }
}

export interface ReloadListener {
  /** Throws if the door cannot serve this profile. */
  vet?(profile: Profile): void;
  /** Called before any request can meet the new profile, with what is amiss in it. */
  applied(profile: Profile, warnings: readonly Notice[]): void;
  /** The old profile stays. The message is free of its secrets. */
  refused(message: string, kept: Profile): void;
}

export class Reloader {
  readonly #runtime: Runtime;
  readonly #source: ConfigSource;
  readonly #listener: ReloadListener;
  /** The end of the last reload or look that was asked for. They run one at a time. */
  #last: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  /** `source` has been read once, for the runtime's profile. */
  constructor(runtime: Runtime, source: ConfigSource, listener: ReloadListener) {
    this.#runtime = runtime;
    this.#source = source;
    this.#listener = listener;
    if (source.file !== undefined) this.#lookLater("");
  }

  /** Reads the config again, changed or not. It never rejects. */
  reload(): Promise<void> {
    return this.#inTurn(() => this.#reload());
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#last = this.#last.then(() => (this.#isClosed ? undefined : work()));
    return this.#last;
  }

  /** A change counts once two looks agree on it, so that a file is not read while it is being written. */
  #lookLater(seenBefore: string): void {
    const look = async (): Promise<void> => {
      const seen = await this.#source.changes();
      if (seen !== "" && seen === seenBefore) await this.#reload();
      this.#lookLater(seen);
    };
    this.#timer = setTimeout(() => this.#inTurn(look), POLL_MS).unref();
  }

  async #reload(): Promise<void> {
    let profile: Profile;
    try {
      profile = await this.#source.read({ isReload: true });
      // What was read may be a mixture of two versions. The next looks will see the change, and read it again.
      if ((await this.#source.changes()) !== "" || this.#isClosed) return;
      this.#listener.vet?.(profile);
      this.#runtime.replaceProfile(profile);
    } catch (error) {
      const kept = this.#runtime.profile;
      return this.#listener.refused(kept.policy.secrets.scrub(messageOf(error)), kept);
    }
    this.#listener.applied(profile, warningsOf(profile));
  }
}
