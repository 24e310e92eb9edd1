/** Lets a number of jobs run at once. The others wait, first come first served. */
export class Limiter {
  readonly #waiting = new Set<() => void>();
  readonly #onIdle: (() => void)[] = [];
  #capacity: number;
  #running = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get running(): number {
    return this.#running;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  /** Waits for a turn, and resolves to the function that ends it. Rejects if the signal aborts first. */
  take(signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#waiting.delete(start);
        reject(signal.reason);
      };
      const start = (): void => {
        signal.removeEventListener("abort", leave);
        this.#running++;
        resolve(() => {
          this.#running--;
          this.#advance();
        });
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.add(start);
      this.#advance();
    });
  }

  async run<T>(job: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const endTurn = await this.take(signal);
    try {
      return await job();
    } finally {
      endTurn();
    }
  }

  resize(capacity: number): void {
    this.#capacity = capacity;
    this.#advance();
  }

  async idle(): Promise<void> {
    if (this.#running > 0) await new Promise<void>((resolve) => this.#onIdle.push(resolve));
  }

  #advance(): void {
    for (const start of this.#waiting) {
      if (this.#running >= this.#capacity) break;
      this.#waiting.delete(start);
      start();
    }
    if (this.#running === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
  }
}
