import { higherLabel, type Label, PUBLIC_LABEL } from "./labels.js";
import { oneLine } from "./text.js";

export const ERROR_CODES = [
  "invalid_arguments",
  "search_unavailable",
  "search_failed",
  "address_blocked",
  "domain_blocked",
  "write_down_blocked",
  "policy_blocked",
  "rate_limited",
  "dns_failed",
  "network_error",
  "http_error",
  "too_many_redirects",
  "too_large",
  "timeout",
  "unsupported_content",
  "store_failed",
  "cancelled",
  "internal_error",
  "tool_failed",
] as const;

/** Why a tool call failed. Later releases may add codes. */
export type ErrorCode = (typeof ERROR_CODES)[number];

interface Details {
  retryable?: boolean;
  /** The guard, rule or hook that refused the call. Only refusals have one. */
  rule?: string;
  /** For a message that may give away something of what a server said. */
  label?: Label;
  /** It is no verdict on one page of several: the call must end, and be made again. */
  endsCall?: boolean;
  cause?: unknown;
}

/** How a refusal differs from a plain `policy_blocked`. */
export interface RefusalOptions {
  readonly code?: ErrorCode;
  readonly advice?: string;
  readonly retryable?: boolean;
  readonly endsCall?: boolean;
}

/** The one error thrown inside a call. The model reads its message: say what happened and what to try next. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly code: ErrorCode;
  readonly retryable: boolean;
  readonly rule: string | undefined;
  readonly label: Label;
  readonly endsCall: boolean;

  constructor(
    code: ErrorCode,
    message: string,
    { retryable = false, rule, label = PUBLIC_LABEL, endsCall = false, cause }: Details = {},
  ) {
    super(message, { cause });
    this.code = code;
    this.retryable = retryable;
    this.rule = rule;
    this.label = label;
    this.endsCall = endsCall;
  }
}

export function asToolError(thrown: unknown): ToolError {
  if (thrown instanceof ToolError) return thrown;
  // The lines after the first are for a programmer, such as the list of modules that led to a missing one.
  const gist = oneLine(messageOf(thrown).replace(/\n.*/s, ""));
  const message = `The call failed unexpectedly (${gist}). The fault is in the web tools or their installation, so tell the user.`;
  return new ToolError("internal_error", message, { cause: thrown });
}

/** The error with at least this label. It is a copy, since one error (a timeout, say) can end several downloads. */
export function withLabel(thrown: unknown, label: Label): ToolError {
  const error = asToolError(thrown);
  const { code, message, retryable, rule, endsCall } = error;
  return new ToolError(code, message, {
    retryable,
    rule,
    endsCall,
    label: higherLabel(label, error.label),
    cause: error,
  });
}

const NO_WAY_ROUND = "Do not try to get round it; tell the user.";

export function refusal(
  rule: string,
  why: string,
  { code, advice = NO_WAY_ROUND, retryable, endsCall }: RefusalOptions = {},
): ToolError {
  const message = `Blocked by ${rule}: ${why.replace(/\.$/, "")}. ${advice}`;
  return new ToolError(code ?? "policy_blocked", message, { rule, retryable, endsCall });
}

export function storeFailure(cause: unknown, { mayHaveSent = false, mayHaveActed = false } = {}): ToolError {
  const effect = mayHaveSent
    ? "so the answer is withheld. The request itself may have been sent"
    : "and nothing is sent or returned unrecorded";
  const advice = mayHaveActed
    ? "The tool may have acted, so tell the user before calling it again."
    : "Try again later; if it lasts, tell the user.";
  const message = `The audit store cannot be used (${codeOf(cause) ?? messageOf(cause)}), ${effect}. ${advice}`;
  return new ToolError("store_failed", message, { retryable: !mayHaveActed, endsCall: true, cause });
}

export function throwStoreFailure(cause: unknown): never {
  throw storeFailure(cause);
}

/** Bun ends a TypeError with the code that threw it: `a.b is not a function. (In 'a.b(key)', 'a.b' is undefined)`. */
const QUOTED_SOURCE = /\.? \((?:In|evaluating|near) '.*\)$/s;

export function messageOf(error: unknown): string {
  if (error instanceof TypeError) return error.message.replace(QUOTED_SOURCE, "");
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as ECONNRESET. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
