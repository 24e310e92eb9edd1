import { untilAborted } from "../abort.js";

/** Lets a bounded number of calls run and a bounded number wait, first come first served. */
export class CallQueue {
  readonly #maxRunning: number;
  readonly #maxWaiting: number;
  readonly #waiting = new Set<() => void>();
  readonly #idleWaiters: (() => void)[] = [];
  #running = 0;

  constructor(maxRunning: number, maxWaiting: number) {
    this.#maxRunning = maxRunning;
    this.#maxWaiting = maxWaiting;
  }

  get running(): number {
    return this.#running;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  get isFull(): boolean {
    return this.#running >= this.#maxRunning && this.#waiting.size >= this.#maxWaiting;
  }

  /** Check `isFull` first. A call that is cancelled while it waits runs at once: it has only its record to write. */
  async run<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    if (this.#running < this.#maxRunning) this.#running++;
    else await this.#turn(signal);
    try {
      return await work();
    } finally {
      this.#running--;
      const [next] = this.#waiting;
      if (this.#running < this.#maxRunning) next?.();
      if (this.#running === 0) for (const resolve of this.#idleWaiters.splice(0)) resolve();
    }
  }

  async idle(): Promise<void> {
    if (this.#running > 0) await new Promise<void>((resolve) => this.#idleWaiters.push(resolve));
  }

  async #turn(signal: AbortSignal): Promise<void> {
    let start = (): void => {};
    const turn = new Promise<void>((resolve) => {
      start = () => {
        if (this.#waiting.delete(start)) this.#running++;
        resolve();
      };
    });
    this.#waiting.add(start);
    await untilAborted(turn, signal).catch(start);
  }
}
