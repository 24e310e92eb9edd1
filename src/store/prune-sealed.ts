// Pruning goes by when a call began and the chain by when it ended, so the records to remove need not be the first.
import type { Cut, Ledger } from "./ledger.js";
import { type Head, type Link, originOf, type Sealer } from "./seal.js";
import { verifyLog } from "./verify.js";
import { endOf, Flaw, type SealedStep, type Step, walk, wasPrunedMeanwhile } from "./walk.js";

const refusal = (problem: string): Error =>
  new Error(`The audit log does not verify, and pruning could hide why. ${problem} "audit reseal" begins a new chain.`);

/** Turns the batches of a walk into cuts, each of which leaves a log that verifies. */
class Cutter {
  readonly #sealer: Sealer;
  readonly #head: Head;
  readonly #before: string;
  #survivor: Link;
  /** A batch's last sealed record waits for the next batch, so that every gap has a record after it to bridge it. */
  #held: SealedStep | undefined;

  constructor(sealer: Sealer, head: Head, before: string) {
    this.#sealer = sealer;
    this.#head = head;
    this.#before = before;
    this.#survivor = originOf(head);
  }

  cutOf(steps: readonly Step[]): Omit<Cut, "headAfter"> & { sealedCount: number } {
    const isOld = ({ row }: Step): boolean => row.time < this.#before;
    const sealed = [...(this.#held ? [this.#held] : []), ...steps.filter((step) => step.kind === "sealed")];
    this.#held = sealed.at(-1);
    const gone = new Set<Step>(sealed.slice(0, -1).filter(isOld));
    const seals = new Map<number, string>();
    for (const [index, step] of sealed.entries()) {
      if (gone.has(step)) continue;
      const { position, seal } = step.row;
      if (gone.has(sealed[index - 1] as Step))
        seals.set(position, this.#sealer.bridged(this.#head, seal, this.#survivor));
      if (step !== this.#held) this.#survivor = step.link;
    }
    const unsealed = steps.filter((step) => step.kind !== "sealed" && isOld(step));
    return { positions: [...gone, ...unsealed].map(({ row }) => row.position), seals, sealedCount: gone.size };
  }
}

/**
 * Records the prune, and then removes the older records. It checks each on the way: otherwise a forged time would get a
 * record removed, or a bridge would cover a record that someone else had deleted.
 */
export async function pruneSealed(ledger: Ledger, sealer: Sealer, before: string): Promise<number> {
  if (sealer.readHead(await ledger.head())) {
    const found = await verifyLog(ledger, sealer);
    if (!found.ok) throw refusal(found.problem);
  }
  // The walk ends at this record, so it stays even if `before` is still to come.
  const last = await ledger.note("audit_prune", { before, records: await ledger.countBefore(before) });
  for (let removed = 0; ; ) {
    const { head } = await endOf(ledger, sealer);
    const cutter = new Cutter(sealer, head, before);
    let { pruned } = head;
    try {
      for await (const steps of walk(ledger, sealer, head, last)) {
        const { positions, seals, sealedCount } = cutter.cutOf(steps);
        if (positions.length === 0) continue;
        const headAfter = (now: Head): Head => {
          if (now.log !== head.log || now.pruned !== pruned)
            throw new Flaw(undefined, "Its end was replaced meanwhile.");
          return { ...now, count: now.count - sealedCount, pruned: pruned + sealedCount };
        };
        removed += await ledger.cut({ positions, seals, headAfter });
        pruned += sealedCount;
      }
      return removed;
    } catch (error) {
      if (!(error instanceof Flaw)) throw error;
      if (!(await wasPrunedMeanwhile(ledger, sealer, pruned))) throw refusal(error.message);
    }
  }
}
