import { setTimeout as sleep } from "node:timers/promises";
import type { Capture } from "./capture.js";
import type { PageTraffic, Visit } from "./visit.js";

const POLL_MS = 100;
const QUIET_MS = 500;
/** A page with almost no text, or that says it is loading, may be waiting on a timer. */
const UNFINISHED_QUIET_MS = 3_000;
const LITTLE_TEXT_CHARS = 200;
/** On a page with more text than this, a "loading" sign belongs to a widget, and is not waited for. */
const MUCH_TEXT_CHARS = 3_000;
/** Some pages that have their text never fall quiet. */
const PATIENCE_MS = 8_000;
/** The share of the call's time that is kept for reading the page. */
const RESERVE = 0.2;

export interface Rendering {
  readonly seen: Capture;
  /** False if the page was still loading when time ran out. */
  readonly isSettled: boolean;
}

/**
 * Looks at the page until it makes no request and its text stays the same, or until waiting on would cost the call.
 * `look` resolves to undefined between two documents.
 */
export async function settle(
  traffic: PageTraffic,
  { deadline, timeoutMs }: Visit,
  look: () => Promise<Capture | undefined>,
): Promise<Rendering> {
  // Time is read from the deadline, which stands still while a person is asked for approval. It counts up to zero.
  const now = (): number => -deadline.leftMs;
  const startedAt = now();
  const lastChanceAt = -RESERVE * timeoutMs;
  let [state, changedAt] = ["", startedAt];
  for (;;) {
    await sleep(POLL_MS, undefined, { signal: traffic.signal });
    const [lookedAt, { inFlight, requestCount }] = [now(), traffic];
    const isLate = lookedAt >= lastChanceAt;
    const isLong = lookedAt - startedAt >= PATIENCE_MS;
    const seen = inFlight === 0 || isLate || isLong ? await look() : undefined;
    const isBusy = inFlight > 0 || traffic.requestCount > requestCount;
    const present = `${requestCount} ${seen?.textLength}`;
    if (isBusy || present !== state) [state, changedAt] = [present, now()];
    if (!seen) continue;

    const isLoading = seen.isLoading && seen.textLength < MUCH_TEXT_CHARS;
    const isUnfinished = isLoading || seen.textLength < LITTLE_TEXT_CHARS;
    const isQuiet = !isBusy && lookedAt - changedAt >= (isUnfinished ? UNFINISHED_QUIET_MS : QUIET_MS);
    if (isQuiet || isLate || (isLong && !isUnfinished)) return { seen, isSettled: isQuiet && !isLoading };
  }
}
