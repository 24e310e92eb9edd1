import type { Profile } from "../config/profile.js";
import { readBody } from "../net/body.js";
import type { HttpClient } from "../net/client.js";
import { headerOf } from "../net/exchange.js";
import { endpointUrl, loginOf } from "../search/endpoint.js";

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

export interface ModelEndpoint {
  readonly origin: string;
  /** Sends one chat-completion request. */
  post(json: string, signal: AbortSignal): Promise<Response>;
}

/** The configured model, reached like a search endpoint: at exactly its origin, through the proxy, with no redirects. */
export function modelEndpoint({ endpoint = "", apiKey }: Profile["ask"], client: HttpClient): ModelEndpoint {
  const url = endpointUrl(endpoint, "/chat/completions");
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    ...(apiKey ? { authorization: `Bearer ${apiKey}` } : loginOf(url)),
  };
  return {
    origin: url.origin,
    async post(json, signal) {
      const response = await client.sendToConfigured({ url, method: "POST", headers, body: Buffer.from(json) }, signal);
      const { bytes } = await readBody(response, { maxBytes: MAX_REPLY_BYTES }, signal);
      const kept = { "retry-after": headerOf(response, "retry-after") ?? "" };
      return new Response(bytes.length > 0 ? bytes : null, { status: response.status, headers: kept });
    },
  };
}
