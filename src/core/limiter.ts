import { countWhile } from "./sorted.js";

interface Claim {
  /** How much of the capacity the job takes. One that is heavier than all of it runs alone. Default: 1. */
  readonly weight?: number;
  /** The job queues as if it had come at this `performance.now()`. Default: now. */
  readonly since?: number;
  /** Every other turn goes to the smallest job that waits, so that it is not stuck behind a crowd of large ones. */
  readonly size?: number;
}

interface Waiter extends Required<Claim> {
  start(): void;
}

/** Lets a number of jobs run at once. The others wait, first come first served. */
export class Limiter {
  readonly #waiting: Waiter[] = [];
  readonly #onIdle: (() => void)[] = [];
  #capacity: number;
  #running = 0;
  #favoursSmallest = false;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** The weight of the jobs that are running. */
  get running(): number {
    return this.#running;
  }

  get waiting(): number {
    return this.#waiting.length;
  }

  /** Waits for a turn, and resolves to the function that ends it. Rejects if the signal aborts first. */
  take(signal: AbortSignal, { weight = 1, since = performance.now(), size = 0 }: Claim = {}): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
        reject(signal.reason);
        this.#advance();
      };
      const start = (): void => {
        signal.removeEventListener("abort", leave);
        this.#running += weight;
        resolve(() => {
          this.#running -= weight;
          this.#advance();
        });
      };
      const waiter = { weight, since, size, start };
      const place = countWhile(this.#waiting, (other) => other.since <= since);
      this.#waiting.splice(place, 0, waiter);
      signal.addEventListener("abort", leave, { once: true });
      this.#advance();
    });
  }

  async run<T>(job: () => Promise<T>, signal: AbortSignal, claim?: Claim): Promise<T> {
    const endTurn = await this.take(signal, claim);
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

  #next(): Waiter | undefined {
    const [first] = this.#waiting;
    if (!first || !this.#favoursSmallest) return first;
    return this.#waiting.reduce((smallest, each) => (each.size < smallest.size ? each : smallest));
  }

  #advance(): void {
    for (let next = this.#next(); next; next = this.#next()) {
      if (this.#running > 0 && this.#running + next.weight > this.#capacity) return;
      this.#waiting.splice(this.#waiting.indexOf(next), 1);
      this.#favoursSmallest = !this.#favoursSmallest;
      next.start();
    }
    if (this.#running === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
  }
}
