import { withinTime } from "../core/abort.js";
import { codeOf, messageOf, refusal } from "../core/errors.js";
import { type Level, parseLevel } from "../core/labels.js";
import { oneLine } from "../core/text.js";
import { DEFAULT_REPLACEMENT, patternOf, type Redaction } from "../policy/redact.js";
import type { HookName } from "../policy/rules.js";
import type { Call } from "./call.js";
import type { Hook, HookCall, HookResponse, Hooks } from "./callbacks.js";

const HOOK_LIMIT_MS = 5_000;

interface HookEffects {
  readonly redactions: readonly Redaction[];
  readonly classification: Level;
}

const NO_EFFECTS: HookEffects = { redactions: [], classification: "PUBLIC" };

/** Throws on a misspelt hook name, since that hook would never run and what it should block would pass. */
export function checkHooks(hooks: Hooks): void {
  if (typeof hooks !== "object") throw new TypeError("hooks must be an object, such as { PRE_TOOL_CALL: hook }.");
  for (const [name, hook] of Object.entries(hooks)) {
    if (name !== "PRE_TOOL_CALL" && name !== "POST_TOOL_RESPONSE") {
      throw new TypeError(`There is no hook "${name}". The hooks are PRE_TOOL_CALL and POST_TOOL_RESPONSE.`);
    }
    if (hook !== undefined && typeof hook !== "function") throw new TypeError(`The hook ${name} must be a function.`);
  }
}

function effectsOf(name: HookName, verdict: Record<string, unknown>): HookEffects {
  const { action = "ALLOW", pattern, replacement = DEFAULT_REPLACEMENT, classification = "PUBLIC" } = verdict;
  const isPost = name === "POST_TOOL_RESPONSE";
  const keys = [
    "action",
    // `{ reason }` with no action was probably meant to block, so it must not pass as ALLOW.
    ...(verdict.action ? ["reason"] : []),
    ...(isPost ? ["classification"] : []),
    ...(action === "REDACT" ? ["pattern", "replacement"] : []),
  ];
  const stray = Object.keys(verdict).find((key) => !keys.includes(key));
  if (action !== "ALLOW" && !(isPost && action === "REDACT"))
    throw new Error(`it returned the unknown action ${String(action)}`);
  if (stray) throw new Error(`it returned the unknown key "${stray}"`);
  const patterns = action === "REDACT" ? [pattern].flat() : [];
  if (!patterns.every((item) => typeof item === "string" || item instanceof RegExp)) {
    throw new Error("REDACT needs a pattern: a string, a RegExp or a list of them");
  }
  const redactions = patterns.map((item) => ({ pattern: patternOf(item), replacement: String(replacement) }));
  return { redactions, classification: parseLevel(classification) };
}

async function askHook(call: Call, hook: Hook<never, unknown>, input: HookCall): Promise<Record<string, unknown>> {
  const overrun = (): Error => new Error("it did not answer in time");
  const startedAt = performance.now();
  let verdict: unknown;
  try {
    verdict = await withinTime(HOOK_LIMIT_MS, call.deadline.signal, overrun, (signal) =>
      hook(input as never, { signal }),
    );
  } catch (error) {
    if (call.deadline.signal.aborted) throw overrun();
    // The error's own message stays out, since it may quote the page or the host's internals.
    throw performance.now() - startedAt >= HOOK_LIMIT_MS - 1
      ? overrun()
      : new Error(`it threw ${error instanceof Error ? error.name : "a value"}`);
  }
  // A synchronous hook keeps the timer from firing, so the time is also checked once it returns.
  if (performance.now() - startedAt > Math.min(HOOK_LIMIT_MS, call.profile.fetch.timeoutMs)) throw overrun();
  // An Error or a list has no action, and would otherwise allow the call.
  const kind = Object.prototype.toString.call(verdict ?? {}).slice("[object ".length, -1);
  if (kind !== "Object") throw new Error(`it returned a value of type ${kind}, not { action }`);
  return (verdict ?? {}) as Record<string, unknown>;
}

/** Runs the host's hook, if it has one. Anything but a clear answer blocks the call. */
export async function runHook(
  call: Call,
  name: HookName,
  describe: () => HookCall | HookResponse,
): Promise<HookEffects> {
  const hook = call.hooks[name];
  if (!hook) return NO_EFFECTS;
  call.deadline.signal.throwIfAborted();
  const note = (action: string): void =>
    call.log.decision({ rule: `${name} hook`, hook: name, action, enforced: true });
  let why: string;
  try {
    const verdict = await askHook(call, hook, describe());
    if (verdict.action !== "BLOCK") {
      const effects = effectsOf(name, verdict);
      if (verdict.action === "REDACT") note("REDACT");
      return effects;
    }
    why = oneLine(String(verdict.reason ?? "no reason was given"));
  } catch (error) {
    if (codeOf(call.deadline.signal.reason) === "cancelled") throw call.deadline.signal.reason;
    why = `the hook failed (${messageOf(error)})`;
  }
  note("BLOCK");
  throw refusal(`${name} hook`, why);
}
