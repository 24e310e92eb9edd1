// Goes along a sealed log, checking each record's seal and that it follows the one before.
import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger, StoredRow } from "./ledger.js";
import { type Head, type Link, originOf, positionOf, type Sealer } from "./seal.js";
import type { AuditRecord } from "./store.js";

const BATCH = 1_000;
const PRUNING_WAIT_MS = 500;

/** A place where the log is not as it was written. The message is a whole sentence. */
export class Flaw extends Error {
  readonly position: number | undefined;

  constructor(position: number | undefined, message: string) {
    super(message);
    this.position = position;
  }
}

export interface SealedStep {
  readonly kind: "sealed";
  readonly row: StoredRow & { seal: string };
  readonly link: Link;
  /** The record that it was sealed after, which may have been pruned since. */
  readonly previous: Link;
}

export type Step = SealedStep | { readonly kind: "before the key" | "pending"; readonly row: StoredRow };

export function missing(after: Link, last: Link): Flaw {
  const [from, to] = [positionOf(after), positionOf(last)];
  return to > from
    ? new Flaw(to, `The record at position ${to} is missing, as are any others between it and position ${from}.`)
    : new Flaw(from, `The record at position ${from} does not belong in this log's chain.`);
}

/** What a reader is shown of a row, whatever its other columns say. */
function shownOf({ record }: StoredRow): Partial<AuditRecord> {
  try {
    return Object(JSON.parse(record));
  } catch {
    return {};
  }
}

/** A row that is pending only in its column would pass for finished. */
function isPending(row: StoredRow): boolean {
  if (row.verdict !== "pending" || row.seal !== null || row.kept_bytes !== null) return false;
  const { verdict, callId, time, session } = shownOf(row);
  return verdict === row.verdict && callId === row.call_id && time === row.time && session === row.session;
}

/** Positions before the chain have gaps, in which a forged record could otherwise claim any date. */
function beforeTheKey(row: StoredRow, { latest }: Head): Step | Flaw {
  const { position } = row;
  if (row.time <= latest && String(shownOf(row).time ?? "") <= latest) return { kind: "before the key", row };
  return new Flaw(position, `The record at position ${position} lies before the first seal, but is dated after it.`);
}

function stepOf(row: StoredRow, follows: Link, sealer: Sealer, head: Head): Step | Flaw {
  const { position, seal } = row;
  if (position >= 1 && position <= head.from) return beforeTheKey(row, head);
  if (isPending(row)) return { kind: "pending", row };
  if (seal === null)
    return new Flaw(
      position,
      `The record at position ${position} has no seal: it was inserted, or its seal was removed.`,
    );
  const links = sealer.linksOf(head, row, seal);
  if (!links)
    return new Flaw(
      position,
      `The record at position ${position} does not match its seal: it was changed, moved or copied.`,
    );
  if (links.previous !== follows && !sealer.isBridged(head, seal, follows)) return missing(follows, links.previous);
  return { kind: "sealed", row: row as SealedStep["row"], ...links };
}

/** The rows up to position `last`, a batch at a time. It throws the first Flaw, once it has given all before it. */
export async function* walk(ledger: Ledger, sealer: Sealer, head: Head, last: number): AsyncGenerator<Step[]> {
  let follows = originOf(head);
  for (let after = Number.MIN_SAFE_INTEGER; after < last; ) {
    const rows = await ledger.rows(after, BATCH);
    const steps: Step[] = [];
    for (const row of rows.filter(({ position }) => position <= last)) {
      const step = stepOf(row, follows, sealer, head);
      if (step instanceof Flaw) {
        yield steps;
        throw step;
      }
      if (step.kind === "sealed") follows = step.link;
      steps.push(step);
    }
    yield steps;
    after = rows[BATCH - 1]?.position ?? last;
  }
}

/** The head as it is now, and the last position in use. */
export async function endOf(ledger: Ledger, sealer: Sealer): Promise<{ head: Head; last: number }> {
  const end = await ledger.end();
  const head = sealer.readHead(end);
  if (head) return { head, last: end.last };
  throw new Flaw(undefined, "Nothing is sealed: no call has been recorded with this key, or the seals were removed.");
}

/**
 * A walk spans many transactions, so a prune in another process can look like a flaw. It is told from one by the head's
 * count of pruned records, which only a holder of the key can raise. `expected` is that count as the walk knew it.
 */
export async function wasPrunedMeanwhile(ledger: Ledger, sealer: Sealer, expected: number): Promise<boolean> {
  if ((await endOf(ledger, sealer)).head.pruned <= expected) return false;
  await sleep(PRUNING_WAIT_MS);
  return true;
}
