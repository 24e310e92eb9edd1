/** What an entry costs beyond its text, so that empty ones are bounded too. */
const ENTRY_BYTES = 2048;

interface Entry<Value> {
  readonly keys: readonly string[];
  readonly value: Value;
  readonly bytes: number;
  readonly expiresAt: number;
  /** Frees an old entry in a process that has gone idle. */
  readonly timer: NodeJS.Timeout;
}

export interface CacheLimits {
  readonly maxBytes: number;
  readonly maxAgeMs: number;
}

/** Values that only their own session can get back. The least recently used go first, but the newest always stays. */
export class SessionCache<Value> {
  readonly #limits: CacheLimits;
  readonly #byKey = new Map<string, Entry<Value>>();
  readonly #byUse = new Set<Entry<Value>>();
  #bytes = 0;

  constructor(limits: CacheLimits) {
    this.#limits = limits;
  }

  get(session: string, key: string): Value | undefined {
    const entry = this.#byKey.get(`${session}\n${key}`);
    if (!entry || entry.expiresAt < Date.now()) return undefined;
    this.#byUse.delete(entry);
    this.#byUse.add(entry);
    return entry.value;
  }

  set(session: string, names: readonly string[], value: Value, valueBytes: number): void {
    const keys = names.map((name) => `${session}\n${name}`);
    const { maxBytes, maxAgeMs } = this.#limits;
    const timer = setTimeout(() => this.#drop(entry), maxAgeMs).unref();
    const entry: Entry<Value> = {
      keys,
      value,
      bytes: valueBytes + ENTRY_BYTES,
      expiresAt: Date.now() + maxAgeMs,
      timer,
    };
    for (const key of keys) this.#drop(this.#byKey.get(key));
    for (const key of keys) this.#byKey.set(key, entry);
    this.#byUse.add(entry);
    this.#bytes += entry.bytes;
    for (const oldest of this.#byUse) {
      if (oldest === entry || this.#bytes <= maxBytes) break;
      this.#drop(oldest);
    }
  }

  clear(): void {
    for (const entry of this.#byUse) this.#drop(entry);
  }

  #drop(entry: Entry<Value> | undefined): void {
    if (!entry) return;
    clearTimeout(entry.timer);
    for (const key of entry.keys) this.#byKey.delete(key);
    this.#byUse.delete(entry);
    this.#bytes -= entry.bytes;
  }
}
