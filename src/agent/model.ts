import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { AISDKError, APICallError, type LanguageModel, RetryError } from "ai";
import { withinTime } from "../abort.js";
import { codeOf, messageOf, ToolError } from "../errors.js";
import { readBody } from "../net/body.js";
import type { HttpClient } from "../net/client.js";
import { type HttpRequest, headerOf } from "../net/exchange.js";
import type { Secrets } from "../policy/secrets.js";
import { endpointUrl, loginOf } from "../search/endpoint.js";
import { oneLine } from "../text.js";

/** A local model on a CPU can take minutes over a long page. */
const REPLY_LIMIT_MS = 10 * 60_000;
const MAX_REPLY_BYTES = 8 * 1024 * 1024;

export interface ModelSettings {
  readonly endpoint: string;
  readonly model: string;
  readonly apiKey?: string;
}

function unreachable(error: unknown, url: URL): APICallError {
  const code = codeOf(error instanceof ToolError ? error.cause : error);
  return new APICallError({
    message: `The model at ${url.origin} could not be reached (${code ?? messageOf(error)}). Check that it is running, and web.ask.endpoint.`,
    url: url.origin,
    requestBodyValues: undefined,
    // A kept connection may have closed while the tools ran. A server that is not there will not be in two seconds.
    isRetryable: code === "ECONNRESET" || code === "EPIPE" || code === "UND_ERR_SOCKET",
  });
}

async function post(client: HttpClient, request: HttpRequest, signal: AbortSignal): Promise<Response> {
  try {
    const response = await client.sendToConfigured(request, signal);
    const { bytes } = await readBody(response, { maxBytes: MAX_REPLY_BYTES }, signal);
    const headers = { "retry-after": headerOf(response, "retry-after") ?? "" };
    return new Response(bytes.length > 0 ? bytes : null, { status: response.status, headers });
  } catch (error) {
    signal.throwIfAborted();
    throw unreachable(error, request.url);
  }
}

/**
 * The configured model, reached like a search endpoint: at exactly its origin, through the proxy, following no
 * redirect. `beforeSending` runs before every request, retries included, and throws to stop it.
 */
export function openModel(
  settings: ModelSettings,
  client: HttpClient,
  beforeSending: () => Promise<void>,
): LanguageModel {
  const url = endpointUrl(settings.endpoint, "/chat/completions");
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    ...(settings.apiKey ? { authorization: `Bearer ${settings.apiKey}` } : loginOf(url)),
  };
  const overrun = (): Error => new Error(`The model did not reply within ${REPLY_LIMIT_MS / 60_000} minutes.`);
  const provider = createOpenAICompatible({
    name: "ask",
    baseURL: url.origin,
    async fetch(_url, init) {
      await beforeSending();
      const request = { url, method: "POST", headers, body: Buffer.from(String(init?.body)) };
      const cancelled = init?.signal ?? new AbortController().signal;
      return withinTime(REPLY_LIMIT_MS, cancelled, overrun, (signal) => post(client, request, signal));
    },
  });
  return provider.chatModel(settings.model);
}

function explainStatus(status: number, said: string): string {
  if (status < 300) {
    return "The endpoint's reply is not a chat completion. web.ask.endpoint must be the base URL of an OpenAI-compatible API.";
  }
  if (status < 400)
    return "The model's endpoint answered with a redirect, which is not followed. Correct web.ask.endpoint.";
  // What servers say here tends to quote a part of the key, which scrubbing would not know.
  if (status === 401) return "The model's endpoint refused the key (HTTP 401). Check web.ask.api_key.";
  const advice = status === 404 ? " Check web.ask.model, and web.ask.endpoint, which usually ends in /v1." : "";
  return `The model's endpoint answered HTTP ${status}${said && ` (${said})`}.${advice}`;
}

/** Turns the SDK's errors, which hold whole requests, into one line that is safe to show. Others pass unchanged. */
export function modelFailure(thrown: unknown, secrets: Secrets): unknown {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (!AISDKError.isInstance(error)) return error;
  const safe = (text: string): string => oneLine(secrets.scrub(oneLine(text)), 300);
  if (!APICallError.isInstance(error)) return new Error(`The model's reply cannot be used: ${safe(error.message)}`);
  const { statusCode, message, responseBody = "" } = error;
  if (statusCode === undefined) return new Error(safe(message));
  // Not every server words its errors as OpenAI does.
  return new Error(explainStatus(statusCode, safe(message || (responseBody.startsWith("<") ? "" : responseBody))));
}
