import { Limiter } from "../../core/limiter.js";
import { HUGE_SIZE } from "../../core/pool.js";

/** Past each size, a download needs one of so many places. That bounds the memory of all downloads together. */
const TIERS = [
  { overBytes: 1024 * 1024, places: 64 },
  { overBytes: HUGE_SIZE, places: 4 },
];

export type LargeBodies = readonly { readonly overBytes: number; readonly places: Limiter }[];

export function largeBodies(): LargeBodies {
  return TIERS.map(({ overBytes, places }) => ({ overBytes, places: new Limiter(places) }));
}

/** The places that one fetch has taken. It keeps them until its answer is ready, since it holds the text until then. */
export class BodyRoom {
  readonly #tiers: LargeBodies;
  readonly #signal: AbortSignal;
  readonly #held: (() => void)[] = [];
  #taking: Promise<void> | undefined;
  #isFreed = false;

  constructor(tiers: LargeBodies, signal: AbortSignal) {
    this.#tiers = tiers;
    this.#signal = signal;
  }

  /** Undefined if a body may grow to this size now, and otherwise a promise of that. */
  readonly reserve = (bytes: number): Promise<unknown> | undefined => {
    const tier = this.#tiers[this.#held.length];
    if (!tier || bytes <= tier.overBytes) return undefined;
    this.#taking ??= tier.places.take(this.#signal).then((giveBack) => {
      this.#taking = undefined;
      if (this.#isFreed) giveBack();
      else this.#held.push(giveBack);
    });
    return this.#taking;
  };

  free(): void {
    this.#isFreed = true;
    for (const giveBack of this.#held.splice(0)) giveBack();
  }
}
