import { withinTime } from "../abort.js";
import { messageOf } from "../errors.js";
import { type Level, parseLevel } from "../policy/levels.js";
import { DEFAULT_REPLACEMENT, finderOf, type Redaction } from "../policy/redact.js";
import type { HookName, ToolName } from "../policy/rules.js";
import { oneLine } from "../text.js";
import type { Call } from "./call.js";

const HOOK_LIMIT_MS = 5_000;

/** What PRE_TOOL_CALL is told, before a search and before each hop of a fetch. */
export interface HookCall {
  tool: ToolName;
  sessionId: string;
  callId: string;
  /** The call's arguments, validated and with their defaults. */
  arguments: Readonly<Record<string, string | number | undefined>>;
  /** The session's taint when the call began. */
  taint: Level;
  /** The destination's level. */
  classification: Level;
  /** This hop's URL, for a fetch. */
  url?: string;
  /** Its host in lower case and punycode, with no trailing dot. */
  domain?: string;
  query?: string;
}

/** What POST_TOOL_RESPONSE is told. `url` is the final one, and `classification` the highest of the chain. */
export interface HookResponse extends HookCall {
  title: string;
  /** The whole document, the body of an HTTP error, or the search results, after the redactions of rules. */
  content: string;
  /** The HTTP status, for a fetch. */
  status?: number;
}

export type CallVerdict = { action: "ALLOW" } | { action: "BLOCK"; reason?: string };

/** A `classification` can raise the response's level, never lower it. */
type ResponseVerdict =
  | { action: "BLOCK"; reason?: string }
  | { action?: "ALLOW"; classification?: Level }
  | { action: "REDACT"; pattern: string | RegExp | (string | RegExp)[]; replacement?: string; classification?: Level };

// biome-ignore lint/suspicious/noConfusingVoidType: a hook with no return statement must fit
type OrNothing<Verdict> = Verdict | void;
type Hook<Input, Verdict> = (
  input: Input,
  options: { signal: AbortSignal },
) => OrNothing<Verdict> | Promise<OrNothing<Verdict>>;

/** Returning nothing allows. A hook that throws, takes over five seconds or returns anything else blocks the call. */
export interface Hooks {
  PRE_TOOL_CALL?: Hook<HookCall, CallVerdict>;
  POST_TOOL_RESPONSE?: Hook<HookResponse, ResponseVerdict>;
}

export interface HookEffects {
  readonly redactions: readonly Redaction[];
  readonly classification: Level;
}

const NO_EFFECTS: HookEffects = { redactions: [], classification: "PUBLIC" };

/** A misspelt hook would never run, and what it should block would pass. */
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
    // A reason alone looks like a refusal that lost its action.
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
  const redactions = patterns.map((item) => ({ find: finderOf(item), replacement: String(replacement) }));
  return { redactions, classification: parseLevel(classification) };
}

async function askHook(call: Call, hook: Hook<never, unknown>, input: HookCall): Promise<Record<string, unknown>> {
  const overrun = (): Error => new Error("it did not answer in time");
  const startedAt = performance.now();
  let verdict: unknown;
  try {
    verdict = await withinTime(HOOK_LIMIT_MS, call.signal, overrun, (signal) => hook(input as never, { signal }));
  } catch (error) {
    if (call.signal.aborted) throw overrun();
    // The error's own message stays out, since it may quote the page or the host's internals.
    throw performance.now() - startedAt >= HOOK_LIMIT_MS - 1
      ? overrun()
      : new Error(`it threw ${error instanceof Error ? error.name : "a value"}`);
  }
  // No timer can interrupt a hook that never yields.
  if (performance.now() - startedAt > Math.min(HOOK_LIMIT_MS, call.gateway.settings.fetch.timeoutMs)) throw overrun();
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
  const hook = call.gateway.hooks[name];
  if (!hook) return NO_EFFECTS;
  call.signal.throwIfAborted();
  const note = (action: string): void =>
    call.noteDecision({ rule: `${name} hook`, hook: name, action, enforced: true });
  let refusal: string;
  try {
    const verdict = await askHook(call, hook, describe());
    if (verdict.action !== "BLOCK") {
      const effects = effectsOf(name, verdict);
      if (verdict.action === "REDACT") note("REDACT");
      return effects;
    }
    refusal = oneLine(String(verdict.reason ?? "no reason was given"));
  } catch (error) {
    if (call.isCancelled) throw call.signal.reason;
    refusal = `the hook failed (${messageOf(error)})`;
  }
  note("BLOCK");
  throw call.refusal("policy_blocked", `${name} hook`, refusal);
}
