/** Beyond this the oldest pass at once, so that an overload reaches the queue, which refuses it. */
const MAX_WAITING = 256;
/** So that a steady stream of connections cannot keep requests out. */
const MAX_SKIPPED_TURNS = 32;

/**
 * Node accepts one connection in each turn of the event loop. If each turn also began a call, a health check would wait
 * for seconds behind a burst of callers. So connections go first, and requests pass one in a turn, in order.
 */
export class Turnstile {
  readonly #waiting: (() => void)[] = [];
  #hasAccepted = false;
  #skippedTurns = 0;

  noteConnection(): void {
    this.#hasAccepted = true;
  }

  pass(): Promise<void> {
    if (this.#waiting.length === 0) setImmediate(this.#turn);
    if (this.#waiting.length >= MAX_WAITING) this.#waiting.shift()?.();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  readonly #turn = (): void => {
    if (!this.#hasAccepted || ++this.#skippedTurns > MAX_SKIPPED_TURNS) {
      this.#skippedTurns = 0;
      this.#waiting.shift()?.();
    }
    this.#hasAccepted = false;
    if (this.#waiting.length > 0) setImmediate(this.#turn);
  };
}
