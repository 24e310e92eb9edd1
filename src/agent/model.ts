import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { AISDKError, APICallError, type LanguageModel, RetryError } from "ai";
import { withinTime } from "../core/abort.js";
import { codeOf, messageOf, ToolError } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import type { Secrets } from "../runtime/exports.js";
import type { ModelEndpoint } from "../runtime/model-endpoint.js";

/** A local model on a CPU can take minutes over a long page. */
const REPLY_LIMIT_MS = 10 * 60_000;

function unreachable(error: unknown, origin: string): APICallError {
  const code = codeOf(error instanceof ToolError ? error.cause : error);
  return new APICallError({
    message: `The model at ${origin} could not be reached (${code ?? messageOf(error)}). Check that it is running, and web.ask.endpoint.`,
    url: origin,
    requestBodyValues: undefined,
    // Retry only a kept connection that closed while the tools ran. A server that is down will still be down.
    isRetryable: code === "ECONNRESET" || code === "EPIPE" || code === "UND_ERR_SOCKET",
  });
}

/** `beforeSending` runs before every request, retries included, and throws to stop it. */
export function openModel(name: string, endpoint: ModelEndpoint, beforeSending: () => Promise<void>): LanguageModel {
  const overrun = (): Error => new Error(`The model did not reply within ${REPLY_LIMIT_MS / 60_000} minutes.`);
  const post = (json: string, signal: AbortSignal): Promise<Response> =>
    endpoint.post(json, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      throw unreachable(error, endpoint.origin);
    });
  const provider = createOpenAICompatible({
    name: "ask",
    baseURL: endpoint.origin,
    async fetch(_url, init) {
      await beforeSending();
      const cancelled = init?.signal ?? new AbortController().signal;
      return withinTime(REPLY_LIMIT_MS, cancelled, overrun, (signal) => post(String(init?.body), signal));
    },
  });
  return provider.chatModel(name);
}

function explainStatus(status: number, said: string): string {
  if (status < 300) {
    return "The endpoint's reply is not a chat completion. web.ask.endpoint must be the base URL of an OpenAI-compatible API.";
  }
  if (status < 400)
    return "The model's endpoint answered with a redirect, which is not followed. Correct web.ask.endpoint.";
  // The server's own message is left out: it often quotes part of the key, which scrubbing would not recognise.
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
