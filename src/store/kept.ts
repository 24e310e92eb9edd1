import type { Ledger } from "./ledger.js";

const BYTES_AT_ONCE = 2 ** 21;

interface Sized {
  readonly position: number;
  readonly keptBytes?: number | null;
}

/** Each entry in turn, with the page text that is kept with it. Only a few megabytes of text are held at once. */
export async function* readKept<Entry extends Sized>(
  ledger: Pick<Ledger, "kept">,
  entries: readonly Entry[],
): AsyncGenerator<[Entry, string | undefined]> {
  let [group, bytes]: [Entry[], number] = [[], 0];
  for (const entry of entries) {
    group.push(entry);
    bytes += entry.keptBytes ?? 0;
    if (bytes < BYTES_AT_ONCE && entry !== entries.at(-1)) continue;
    const positions = group.filter(({ keptBytes }) => typeof keptBytes === "number").map(({ position }) => position);
    const texts = positions.length > 0 ? await ledger.kept(positions) : undefined;
    for (const each of group) yield [each, texts?.get(each.position)];
    [group, bytes] = [[], 0];
  }
}
