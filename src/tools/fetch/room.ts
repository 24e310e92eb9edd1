import { Limiter } from "../../core/limiter.js";
import { HUGE_SIZE } from "../../core/pool.js";

/** Past each size, a download needs one of so many places. That bounds the memory of all downloads together. */
const LARGE = { overBytes: 1024 * 1024, places: 64 };
/** No session may take all the places: its calls could hold them for minutes, while they wait for approval. */
const HUGE = { overBytes: HUGE_SIZE, places: 4, placesASession: 2 };

interface Tier {
  readonly overBytes: number;
  readonly places: () => Limiter;
}

/** The places for large downloads, which the fetches of a process share. */
export class LargeBodies {
  readonly #large = new Limiter(LARGE.places);
  readonly #huge = new Limiter(HUGE.places);
  readonly #shares = new Map<string, Limiter>();

  /** In the order in which a growing body needs them. */
  tiersFor(sessionId: string): Tier[] {
    return [
      { overBytes: LARGE.overBytes, places: () => this.#large },
      { overBytes: HUGE.overBytes, places: () => this.#shareOf(sessionId) },
      { overBytes: HUGE.overBytes, places: () => this.#huge },
    ];
  }

  #shareOf(sessionId: string): Limiter {
    for (const [id, share] of this.#shares) if (share.running === 0) this.#shares.delete(id);
    const share = this.#shares.get(sessionId) ?? new Limiter(HUGE.placesASession);
    this.#shares.set(sessionId, share);
    return share;
  }
}

/** The places that one fetch has taken. It keeps them until its answer is ready, since it holds the text until then. */
export class BodyRoom {
  readonly #tiers: readonly Tier[];
  readonly #signal: AbortSignal;
  readonly #held: (() => void)[] = [];
  #taking: Promise<void> | undefined;
  #isFreed = false;

  constructor(tiers: readonly Tier[], signal: AbortSignal) {
    this.#tiers = tiers;
    this.#signal = signal;
  }

  /** Undefined if a body may grow to this size now, and otherwise a promise of that. */
  readonly reserve = (bytes: number): Promise<unknown> | undefined => {
    const tier = this.#tiers[this.#held.length];
    if (!tier || bytes <= tier.overBytes) return undefined;
    this.#taking ??= tier
      .places()
      .take(this.#signal)
      .then((giveBack) => {
        this.#taking = undefined;
        if (this.#isFreed) giveBack();
        else this.#held.push(giveBack);
      });
    // The same size may need the next tier too.
    return this.#taking.then(() => (this.#isFreed ? undefined : this.reserve(bytes)));
  };

  free(): void {
    this.#isFreed = true;
    for (const giveBack of this.#held.splice(0)) giveBack();
  }
}
