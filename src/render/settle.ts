import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../tools/call.js";
import type { Capture } from "./capture.js";
import type { Traffic } from "./traffic.js";

const POLL_MS = 100;
const QUIET_MS = 500;
/** A page with almost no text, or that says it is loading, may be waiting on a timer. */
const UNFINISHED_QUIET_MS = 3_000;
const LITTLE_TEXT_CHARS = 200;
/** Beside more text than this, what is loading is a widget. */
const MUCH_TEXT_CHARS = 3_000;
/** Some pages that have their text never fall quiet. */
const PATIENCE_MS = 8_000;
/** The share of the call's time that is kept for reading the page. */
const RESERVE = 0.2;

/**
 * Looks at the page until it makes no request and its text stays the same, or until waiting on would cost the call.
 * `look` resolves to undefined between two documents.
 */
export async function settle(
  call: Call,
  traffic: Traffic,
  look: () => Promise<Capture | undefined>,
): Promise<{ seen: Capture; isSettled: boolean }> {
  // This clock stands still while a person is asked for approval.
  const now = (): number => -call.deadline.leftMs;
  const startedAt = now();
  const lastChanceAt = -RESERVE * call.gateway.settings.fetch.timeoutMs;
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
