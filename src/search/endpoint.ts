import { ToolError } from "../errors.js";
import { readBody } from "../net/body.js";
import type { HttpClient } from "../net/client.js";
import type { HttpResponse } from "../net/exchange.js";
import { percentDecode } from "../policy/urls.js";

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

export interface EndpointReply {
  readonly response: HttpResponse;
  /** Empty when the body is not a JSON object. */
  readonly json: Record<string, unknown>;
}

/** Adds to a configured origin or base URL whatever it still lacks of `path`. */
export function endpointUrl(endpoint: string, path: string): URL {
  const url = new URL(endpoint);
  const base = url.pathname.replace(/\/+$/, "");
  const segments = path.split("/");
  const given = segments.findLastIndex((_, index) => base.endsWith(segments.slice(0, index + 1).join("/")));
  url.pathname = [base, ...segments.slice(given + 1)].join("/");
  return url;
}

export function recordOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

function parseJson(bytes: Buffer): Record<string, unknown> {
  try {
    return recordOf(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return {};
  }
}

/** One request to a search endpoint. It is trusted at exactly its origin, so a redirect is a failure. */
export async function askEndpoint(
  client: HttpClient,
  url: URL,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<EndpointReply> {
  const login = url.username && {
    authorization: `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64")}`,
  };
  try {
    const response = await client.sendToConfigured(
      { url, headers: { accept: "application/json", ...login, ...headers } },
      signal,
    );
    const { bytes } = await readBody(response, { maxBytes: MAX_REPLY_BYTES }, signal);
    if (response.status >= 300 && response.status < 400) {
      throw new ToolError(
        "search_failed",
        "The search endpoint answered with a redirect, which is not followed. The operator should correct web.search.endpoint.",
      );
    }
    return { response, json: parseJson(bytes) };
  } catch (cause) {
    if (signal.aborted || !(cause instanceof ToolError) || cause.code === "search_failed") throw cause;
    throw new ToolError("search_failed", `The search provider could not be reached. ${cause.message}`, {
      retryable: cause.retryable,
      cause,
    });
  }
}
