/** What an entry costs beyond its text, so that empty ones are bounded too. */
const ENTRY_BYTES = 2048;

interface Entry<Value> {
  readonly keys: readonly string[];
  readonly value: Value;
  readonly bytes: number;
  readonly expiresAt: number;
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
    const entry = { keys, value, bytes: valueBytes + ENTRY_BYTES, expiresAt: Date.now() + this.#limits.maxAgeMs };
    for (const key of keys) this.#drop(this.#byKey.get(key));
    for (const key of keys) this.#byKey.set(key, entry);
    this.#byUse.add(entry);
    this.#bytes += entry.bytes;
    for (const oldest of this.#byUse) {
      if (oldest === entry || (this.#bytes <= this.#limits.maxBytes && oldest.expiresAt >= Date.now())) break;
      this.#drop(oldest);
    }
  }

  #drop(entry: Entry<Value> | undefined): void {
    if (!entry) return;
    for (const key of entry.keys) this.#byKey.delete(key);
    this.#byUse.delete(entry);
    this.#bytes -= entry.bytes;
  }
}
