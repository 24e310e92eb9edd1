import type { IncomingMessage, ServerResponse } from "node:http";
import { isJsonContentType } from "@modelcontextprotocol/server";

export const MAX_BODY_BYTES = 256 * 1024;
/** For a request that may hold a whole file: a guarded tool's arguments, or what the user pasted. */
export const MAX_LONG_BODY_BYTES = 4 * 1024 * 1024;

const REFUSALS = {
  bad_request: { status: 400, headers: {} },
  unauthorized: { status: 401, headers: { "www-authenticate": 'Bearer realm="triggerfish-web"' } },
  forbidden: { status: 403, headers: {} },
  not_found: { status: 404, headers: {} },
  method_not_allowed: { status: 405, headers: {} },
  too_large: { status: 413, headers: {} },
  not_json: { status: 415, headers: {} },
  internal_error: { status: 500, headers: {} },
  busy: { status: 503, headers: { "retry-after": "1" } },
  draining: { status: 503, headers: { "retry-after": "1", connection: "close" } },
  issuer_unavailable: { status: 503, headers: { "retry-after": "1" } },
  store_failed: { status: 503, headers: { "retry-after": "1" } },
} as const;

/** A request that is turned away. */
export class Refusal extends Error {
  readonly reason: keyof typeof REFUSALS;
  readonly status: number;
  readonly headers: Record<string, string>;
  /** For the server's log, and not for the client. */
  readonly detail: string | undefined;

  constructor(reason: keyof typeof REFUSALS, message: string, headers: Record<string, string> = {}, detail?: string) {
    super(message);
    this.detail = detail;
    this.reason = reason;
    this.status = REFUSALS[reason].status;
    this.headers = { ...REFUSALS[reason].headers, ...headers };
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers: object = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // The client may have left while its token was being checked.
    if (request.destroyed) return reject(new Refusal("bad_request", "The request was cut short."));
    const chunks: Buffer[] = [];
    let bytes = 0;
    // The rest of a large body is read and dropped: closing on it could lose the client our answer.
    request.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
      else reject(new Refusal("too_large", `A request may have ${maxBytes} bytes.`));
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", () => reject(new Refusal("bad_request", "The request was cut short.")));
  });
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  if (!isJsonContentType(request.headers["content-type"]))
    throw new Refusal("not_json", "Send the header Content-Type: application/json.");
  const text = new TextDecoder().decode(await readBody(request, maxBytes));
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal("bad_request", "The request's body is not valid JSON.");
  }
}
