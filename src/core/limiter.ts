import { countWhile } from "./sorted.js";

interface Claim {
  /** How much of the capacity the job takes. One that is heavier than all of it runs alone. Default: 1. */
  readonly weight?: number;
  /** The job queues as if it had come at this `performance.now()`. Default: now. */
  readonly since?: number;
}

interface Waiter {
  readonly weight: number;
  readonly since: number;
  start(): void;
}

/** Lets a number of jobs run at once. The others wait, first come first served. */
export class Limiter {
  readonly #waiting: Waiter[] = [];
  readonly #onIdle: (() => void)[] = [];
  #capacity: number;
  #running = 0;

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
  take(signal: AbortSignal, { weight = 1, since = performance.now() }: Claim = {}): Promise<() => void> {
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
      const waiter = { weight, since, start };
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

  #advance(): void {
    const fits = ({ weight }: Waiter): boolean => this.#running === 0 || this.#running + weight <= this.#capacity;
    while (this.#waiting[0] && fits(this.#waiting[0])) this.#waiting.shift()?.start();
    if (this.#running === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
  }
}
