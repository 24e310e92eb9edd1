import { messageOf } from "../core/errors.js";
import type { LogFilter } from "../runtime/exports.js";
import { pruneRecords, type Records, withRecords } from "../runtime/records.js";
import { Table } from "./audit-table.js";
import { type CommonOptions, readConfig } from "./context.js";
import { EXIT, note, print, printJson, printPainted, shortTime, toJson, UsageError } from "./output.js";

interface AuditOptions extends CommonOptions, LogFilter {
  /** The time before which records are removed. */
  prune?: string;
}

function reportOutage(cause?: unknown): void {
  if (cause === undefined) note("The store answers again.");
  else note(`The store cannot be read (${messageOf(cause)}). Waiting for it.`, "yellow");
}

async function printLog(store: Records, options: AuditOptions): Promise<void> {
  const { json, session: sessions, caller, verdict, since, until, domain, follow, after } = options;
  if (after && after > (await store.lastPosition())) {
    const causes = "it is another store's, or this one was restored or pruned";
    note(`Warning: position ${after} is past the log's end: ${causes}. Records up to it are skipped.`, "yellow");
  }
  const table = new Table();
  let count = 0;
  const filter = { sessions, caller, verdict, since, until, domain, follow, after };
  for await (const entries of store.log(filter, reportOutage)) {
    count += entries.length;
    await printPainted(
      json
        ? entries.map(({ record, position }) => toJson({ ...record, position }))
        : table.linesOf(entries.map(({ record }) => record)),
    );
  }
  if (count === 0) note("No records match.");
}

async function prune(before: string, options: AuditOptions): Promise<void> {
  if (options.session)
    throw new UsageError("--prune removes the old records of every session, so it takes no --session.");
  const removed = await pruneRecords(await readConfig(options), before);
  await (options.json
    ? printJson({ removed, before })
    : print(`Records removed from before ${shortTime(before)}: ${removed}. No session's taint has changed.`));
}

export async function audit(options: AuditOptions): Promise<number> {
  if (options.prune) await prune(options.prune, options);
  else await withRecords(await readConfig(options), (store) => printLog(store, options));
  return EXIT.done;
}
