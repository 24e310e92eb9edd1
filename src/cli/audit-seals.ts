import type { Config } from "../runtime/exports.js";
import { auditKeyOf, parseCheckpoint, resealRecords, type Verification, withRecords } from "../runtime/records.js";
import { type CommonOptions, readConfig } from "./context.js";
import { EXIT, print, printJson, shortTime, UsageError } from "./output.js";

const OWN_OPTIONS = ["config", "json", "checkpoint"];
const GIVEN = {
  found: "The log still reaches the checkpoint that was given.",
  pruned: "The given checkpoint's record has been pruned, so it shows no more than that. Use a later one.",
};

async function keyedConfig(command: string, options: CommonOptions): Promise<{ config: Config; key: string }> {
  const filter = Object.keys(options).find((name) => !OWN_OPTIONS.includes(name));
  if (filter) throw new UsageError(`"audit ${command}" is of the whole log, so it takes no --${filter}.`);
  const config = await readConfig(options);
  const key = await auditKeyOf(config);
  if (!key) throw new UsageError(`"audit ${command}" needs web.audit.key, which the config does not set.`);
  return { config, key };
}

function describe(found: Verification): string {
  if (!found.ok) return `The audit log does not verify. ${found.problem}`;
  const { sealed, since, pruned, beforeKey, pending, checkpoint, given } = found;
  return [
    `The audit log verifies: ${sealed} sealed ${sealed === 1 ? "record" : "records"}, in a chain begun at ${shortTime(since)}.`,
    pruned > 0 && `Pruned with the key: ${pruned}.`,
    beforeKey > 0 && `Not proved, as they are from before the key: ${beforeKey}.`,
    pending > 0 && `Not proved, as they are pending: ${pending}.`,
    given ? GIVEN[given] : "Without --checkpoint, a log that was put back to an earlier state also verifies.",
    `Checkpoint: ${checkpoint}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export async function verify(options: CommonOptions & { checkpoint?: string }): Promise<number> {
  const checkpoint = options.checkpoint === undefined ? undefined : parseCheckpoint(options.checkpoint);
  if (options.checkpoint !== undefined && !checkpoint)
    throw new UsageError('--checkpoint takes a checkpoint as "audit verify" printed it, whole.');
  const { config, key } = await keyedConfig("verify", options);
  const found = await withRecords(config, (records) => records.verify(key, checkpoint));
  // Set first: a reader that closes the pipe early ends the process, which must not then exit with 0.
  process.exitCode = found.ok ? EXIT.done : EXIT.failed;
  await (options.json ? printJson(found) : print(describe(found)));
  return process.exitCode;
}

export async function reseal(options: CommonOptions): Promise<number> {
  const { config, key } = await keyedConfig("reseal", options);
  const position = await resealRecords(config, key);
  await (options.json
    ? printJson({ position })
    : print(
        `A new chain begins at position ${position}. Earlier records are no longer proved. Take a new checkpoint.`,
      ));
  return EXIT.done;
}
