import { ToolError } from "../../core/errors.js";

export function damagedError(what = "document", cause?: unknown): ToolError {
  const message = `This ${what} is damaged or incomplete and cannot be read. Look for another copy.`;
  return new ToolError("unsupported_content", message, { cause });
}

export function encryptedError(): ToolError {
  const message = "This document is encrypted and needs a password. Look for an unprotected copy.";
  return new ToolError("unsupported_content", message);
}

/** `excess` completes "This document …". */
export function swollenError(excess: string, cause?: unknown): ToolError {
  return new ToolError("too_large", `This document ${excess}. Look for a smaller version or a part of it.`, { cause });
}
