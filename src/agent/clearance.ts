import { ToolError } from "../core/errors.js";
import { exceeds, type Level } from "../core/labels.js";
import type { CallVerdict, HookCall, Hooks } from "../runtime/exports.js";
import type { Session } from "../runtime/session.js";

const limitOf = (clearance: Level): string => `the model's endpoint is cleared for ${clearance} (web.ask.clearance)`;

/** Refuses what the model may not be shown before it raises the session's taint, so that the research can go on. */
export function clearanceHooks(clearance: Level): Hooks {
  const judge = ({ classification, domain = "the answer" }: HookCall): CallVerdict | undefined =>
    exceeds(classification, clearance)
      ? { action: "BLOCK", reason: `${domain} is ${classification} and ${limitOf(clearance)}` }
      : undefined;
  return { PRE_TOOL_CALL: judge, POST_TOOL_RESPONSE: judge };
}

/**
 * The guarantee, checked before each request to the model. A call commits its level before it returns, so the stored
 * taint covers every text at hand, however it came by its level, and whatever other processes have added.
 */
export async function checkClearance(session: Session, clearance: Level): Promise<void> {
  const { level } = await session.taint();
  if (!exceeds(level, clearance)) return;
  throw new ToolError(
    "write_down_blocked",
    `Blocked by no-write-down: the session is ${level} and ${limitOf(clearance)}. Use a new session, or a model that is cleared for ${level}.`,
    { rule: "no-write-down" },
  );
}
