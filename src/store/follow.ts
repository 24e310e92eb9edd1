import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../core/errors.js";
import { type LogFilter, readEntries } from "./log.js";
import type { AuditEntry, Store } from "./store.js";

const RETRY_MS = 1_000;

/** Waiting does not mend a record that is no JSON, or PostgreSQL's class 42: a missing table or right. */
function isLasting(error: unknown): boolean {
  const code = codeOf(error) ?? codeOf((error as Error).cause);
  return error instanceof SyntaxError || /^42...$/.test(code ?? "");
}

/** Follows the log, and after a failure goes on from the last record that it gave. */
export async function* followThroughOutages(
  store: Store,
  filter: LogFilter,
  onOutage?: (cause?: unknown) => void,
): AsyncGenerator<AuditEntry[]> {
  for (let [after, isOut] = [filter.after, false]; ; await sleep(RETRY_MS)) {
    try {
      for await (const entries of readEntries(store, { ...filter, after })) {
        if (isOut) onOutage?.();
        [after, isOut] = [entries.at(-1)?.position ?? after, false];
        yield entries;
      }
    } catch (error) {
      if (isLasting(error)) throw error;
      if (!isOut) onOutage?.(error);
      isOut = true;
    }
  }
}
