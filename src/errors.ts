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
] as const;

/** Why a tool call failed. Later releases may add codes. */
export type ErrorCode = (typeof ERROR_CODES)[number];

interface Details {
  retryable?: boolean;
  /** The guard, rule or hook that refused the call. Only refusals have one. */
  rule?: string;
  cause?: unknown;
}

/** The one error thrown inside a call. The model reads its message: say what happened and what to try next. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly code: ErrorCode;
  readonly retryable: boolean;
  readonly rule: string | undefined;

  constructor(code: ErrorCode, message: string, { retryable = false, rule, cause }: Details = {}) {
    super(message, { cause });
    this.code = code;
    this.retryable = retryable;
    this.rule = rule;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as ECONNRESET. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
