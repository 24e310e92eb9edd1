import { untilAborted } from "../abort.js";

/** Lets a fixed number of jobs run at once, and the others in their order. */
export class Slots {
  readonly #count: number;
  readonly #taken = new Set<Promise<void>>();

  constructor(count: number) {
    this.#count = count;
  }

  /** Resolves to the function that gives the slot back. */
  async take(signal: AbortSignal): Promise<() => void> {
    while (this.#taken.size >= this.#count) await untilAborted(Promise.race(this.#taken), signal);
    signal.throwIfAborted();
    let wake: () => void;
    const slot = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#taken.add(slot);
    return () => {
      this.#taken.delete(slot);
      wake();
    };
  }

  async allGivenBack(): Promise<void> {
    await Promise.all(this.#taken);
  }
}
