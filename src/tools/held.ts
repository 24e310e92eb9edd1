// A session that may no longer send can still read on in the pages that it holds. Its refusals say which.
import { asToolError, ToolError } from "../core/errors.js";
import { highest, type Level } from "../core/labels.js";
import type { Gate } from "../gate/gate.js";
import { isAboveCeiling } from "../policy/caller.js";
import type { FetchResources } from "./fetch/types.js";

const MAX_LISTED = 8;
const MAX_LIST_CHARS = 1_200;

async function heldPagesOf(gate: Gate, { snapshots }: FetchResources): Promise<{ line: string; level: Level }[]> {
  const { heldModeOf } = await import("./fetch/snapshots.js");
  const lines: { line: string; level: Level }[] = [];
  let chars = 0;
  // Sources have each address as the model was shown it, after redaction.
  for (const { url, classification: level } of (await gate.sources()).toSorted((a, b) =>
    b.time.localeCompare(a.time),
  )) {
    if (isAboveCeiling(gate.caller, level)) continue;
    const mode = await heldModeOf(url, gate, snapshots);
    const line = mode === gate.profile.fetch.defaultMode ? url : `${url} (mode "${mode}")`;
    if (!mode || chars + line.length > MAX_LIST_CHARS) continue;
    chars += line.length;
    if (lines.push({ line, level }) === MAX_LISTED) break;
  }
  return lines;
}

export function tellingOfHeldPages<Parameters, Resources extends FetchResources, Result>(
  run: (parameters: Parameters, gate: Gate, resources: Resources) => Promise<Result>,
): typeof run {
  return async (parameters, gate, resources) => {
    try {
      return await run(parameters, gate, resources);
    } catch (thrown) {
      const { code, message, rule, label } = asToolError(thrown);
      // The refusal stands even if the store cannot say what is held.
      const held = code === "write_down_blocked" ? await heldPagesOf(gate, resources).catch(() => []) : [];
      if (held.length === 0) throw thrown;
      const offer =
        "The session still holds these pages. To read them, call web_fetch with start (0 for the top) or find:";
      // An address can be as secret as its page. The session has that level already.
      const level = held.map((page) => page.level).reduce(highest, label.level);
      const lines = [message, offer, ...held.map(({ line }) => line)];
      throw new ToolError(code, lines.join("\n"), { rule, label: { ...label, level } });
    }
  };
}
