import { codeOf, messageOf, ToolError } from "../core/errors.js";

export function isCertificateFault(error: unknown): boolean {
  return /CERT|SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET)/.test(codeOf(error) ?? "");
}

/** The server closed or reset the connection, as it may do to a kept one at any moment. */
export function isHangUp(error: unknown): boolean {
  return codeOf(error) === "ECONNRESET" || codeOf(error) === "EPIPE";
}

export function malformedAnswer(host: string, fault: string, cause?: unknown): ToolError {
  const message = `The answer from ${host} is not valid HTTP/1.1 (${fault}), so it is not read. Use another source.`;
  return new ToolError("network_error", message, { cause });
}

/** Why Node's HTTP parser gave up, if it did. The words are the parser's own, and never quote the server. */
export function parserFaultOf(error: unknown): string | undefined {
  const code = codeOf(error);
  // This one means that the connection ended early, which need not happen again.
  if (!code?.startsWith("HPE_") || code === "HPE_INVALID_EOF_STATE") return undefined;
  return code === "HPE_HEADER_OVERFLOW" ? "its headers are too large" : messageOf(error).replace(/^Parse Error: /, "");
}

/** What to tell the model about a request that failed. Only a failure that may pass is retryable. */
export function explain(error: unknown, host: string): ToolError {
  if (error instanceof ToolError) return error;
  const fault = parserFaultOf(error);
  if (fault) return malformedAnswer(host, fault, error);
  const code = codeOf(error) ?? messageOf(error);
  if (isCertificateFault(error)) {
    const message = `The certificate of ${host} could not be verified (${code}). Use another source; for a private authority the operator can set NODE_EXTRA_CA_CERTS.`;
    return new ToolError("network_error", message, { cause: error });
  }
  if (code === "ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL") {
    const message = `${host} refuses HTTP/1.1, the only version spoken here. Use another source.`;
    return new ToolError("network_error", message, { cause: error });
  }
  const message = `The request to ${host} failed (${code}). Try again later, or use another source.`;
  return new ToolError("network_error", message, { retryable: true, cause: error });
}
