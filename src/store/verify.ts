import { sha256 } from "../core/sha256.js";
import { readKept } from "./kept.js";
import type { Ledger } from "./ledger.js";
import { type Head, type Link, originOf, positionOf, SealError, type Sealer } from "./seal.js";
import { endOf, Flaw, missing, type SealedStep, walk, wasPrunedMeanwhile } from "./walk.js";

/** Where a log's chain once ended. */
export interface Checkpoint {
  readonly log: string;
  readonly link: Link;
}

interface Intact {
  readonly ok: true;
  /** Finished records that are proved, and when sealing began. */
  readonly sealed: number;
  readonly since: string;
  /** Sealed records that pruning has removed. */
  readonly pruned: number;
  /** These two count the records that are not proved. */
  readonly beforeKey: number;
  readonly pending: number;
  readonly checkpoint: string;
  /** What became of the record at which the given checkpoint was taken. */
  readonly given?: "found" | "pruned";
}

export type Verification = Intact | { readonly ok: false; readonly position?: number; readonly problem: string };

export function parseCheckpoint(text: string): Checkpoint | undefined {
  const [, link, log] = /^(\d{1,15}:[\da-f]{32}):([\da-f]{32})$/.exec(text.trim().toLowerCase()) ?? [];
  return link && log ? { link, log } : undefined;
}

function cutOff({ link }: Checkpoint): Flaw {
  const position = positionOf(link);
  const fate = "the log's end was cut off, or an older copy was restored";
  return new Flaw(position, `The checkpoint's record at position ${position} is not in the log: ${fate}.`);
}

/** For the first sealed record at or past the checkpoint's position. */
function fateOf(checkpoint: Checkpoint, { link, previous }: SealedStep): Intact["given"] {
  if (checkpoint.link === link) return "found";
  // The walk has checked the bridge over all that lies between the last record and `previous`.
  if (checkpoint.link === previous || positionOf(checkpoint.link) < positionOf(previous)) return "pruned";
  throw cutOff(checkpoint);
}

async function checkKept(ledger: Ledger, steps: readonly SealedStep[]): Promise<void> {
  const sized = steps.map(({ row }) => ({ position: row.position, keptBytes: row.kept_bytes, json: row.record }));
  for await (const [{ position, json }, text] of readKept(ledger, sized)) {
    if (JSON.parse(json).keptHash === (text === undefined ? undefined : sha256(String(text)))) continue;
    const fate = text === undefined ? "removed" : "changed or added";
    throw new Flaw(position, `The page text kept with the record at position ${position} was ${fate}.`);
  }
}

async function verifyTo(
  ledger: Ledger,
  sealer: Sealer,
  head: Head,
  last: number,
  checkpoint?: Checkpoint,
): Promise<Intact> {
  if (checkpoint && checkpoint.log !== head.log)
    throw new Flaw(undefined, `The checkpoint is of another chain than this one, which began at ${head.since}.`);
  const counts = { sealed: 0, "before the key": 0, pending: 0 };
  let end = originOf(head);
  let given: Intact["given"] = checkpoint?.link === end ? "found" : undefined;
  for await (const steps of walk(ledger, sealer, head, last)) {
    const sealed = steps.filter((step) => step.kind === "sealed");
    await checkKept(ledger, sealed);
    const reached = checkpoint && !given && sealed.find(({ row }) => row.position >= positionOf(checkpoint.link));
    if (reached) given = fateOf(checkpoint, reached);
    end = sealed.at(-1)?.link ?? end;
    for (const { kind } of steps) counts[kind]++;
  }
  if (end !== head.last) throw missing(end, head.last);
  if (checkpoint && !given) throw cutOff(checkpoint);
  const { sealed, pending, "before the key": beforeKey } = counts;
  if (sealed !== head.count)
    throw new Flaw(
      undefined,
      `There are ${sealed} sealed records, and should be ${head.count}: a prune was undone or replayed.`,
    );
  const { since, pruned } = head;
  return { ok: true, sealed, since, pruned, beforeKey, pending, checkpoint: `${end}:${head.log}`, given };
}

/** Checks the whole log as it stands at the start. It rejects only if the store cannot be read. */
export async function verifyLog(ledger: Ledger, sealer: Sealer, checkpoint?: Checkpoint): Promise<Verification> {
  try {
    for (;;) {
      const { head, last } = await endOf(ledger, sealer);
      try {
        return await verifyTo(ledger, sealer, head, last, checkpoint);
      } catch (error) {
        if (!(error instanceof Flaw && (await wasPrunedMeanwhile(ledger, sealer, head.pruned)))) throw error;
      }
    }
  } catch (error) {
    if (error instanceof Flaw) return { ok: false, position: error.position, problem: error.message };
    if (error instanceof SealError) return { ok: false, problem: `The store cannot be verified: ${error.message}.` };
    throw error;
  }
}
