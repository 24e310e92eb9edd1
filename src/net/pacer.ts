/** Lets callers through in order, one each interval. A caller that gives up leaves no gap behind. */
export class Pacer {
  #intervalMs: number;
  #lastAt = Number.NEGATIVE_INFINITY;
  #heldUntil = 0;
  #timer: NodeJS.Timeout | undefined;
  readonly #waiting = new Set<() => void>();

  constructor(intervalMs: number) {
    this.#intervalMs = intervalMs;
  }

  /** Nobody waits, and the next caller would not have to. */
  get isIdle(): boolean {
    return this.#waiting.size === 0 && this.#delayMs() <= 0;
  }

  setInterval(intervalMs: number): void {
    this.#intervalMs = intervalMs;
    this.#advance();
  }

  holdFor(delayMs: number): void {
    this.#heldUntil = Math.max(this.#heldUntil, performance.now() + delayMs);
  }

  turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#waiting.delete(go);
        this.#advance();
        reject(signal.reason);
      };
      const go = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.add(go);
      this.#advance();
    });
  }

  #delayMs(): number {
    return Math.max(this.#lastAt + this.#intervalMs, this.#heldUntil) - performance.now();
  }

  #advance(): void {
    clearTimeout(this.#timer);
    for (const go of this.#waiting) {
      const delayMs = this.#delayMs();
      if (delayMs > 0) {
        this.#timer = setTimeout(() => this.#advance(), Math.ceil(delayMs));
        return;
      }
      this.#waiting.delete(go);
      this.#lastAt = performance.now();
      go();
    }
  }
}

/** One pace for each host. */
export class HostPacer {
  readonly #intervalMs: number;
  readonly #hosts = new Map<string, Pacer>();

  constructor(requestsPerSecond: number) {
    this.#intervalMs = 1000 / requestsPerSecond;
  }

  turn(host: string, signal: AbortSignal): Promise<void> {
    for (const [name, pacer] of this.#hosts) if (pacer.isIdle) this.#hosts.delete(name);
    const pacer = this.#hosts.get(host) ?? new Pacer(this.#intervalMs);
    this.#hosts.set(host, pacer);
    return pacer.turn(signal);
  }
}
