import { ToolError } from "../errors.js";
import type { HttpRequest, HttpResponse } from "../net/exchange.js";
import { resolve } from "../net/resolve.js";
import { classify } from "../policy/decide.js";
import { hostOf } from "../policy/domains.js";
import type { AdmittedHop } from "./admit.js";
import type { Call } from "./call.js";

/** Chosen afresh for each hop, which is why they never follow a redirect elsewhere. */
function credentialsFor(call: Call, url: URL): Record<string, string> {
  const host = hostOf(url);
  const entries = call.gateway.settings.fetch.domainHeaders.filter(
    ({ pattern, allowHttp }) => pattern.matches(host) && (url.protocol === "https:" || allowHttp),
  );
  return Object.assign({}, ...entries.map(({ headers }) => headers).reverse());
}

/** Looks the host up, checks its addresses and sends one request. Header names must be in lower case. */
export async function sendHop(
  call: Call,
  { url, record }: AdmittedHop,
  request: Omit<HttpRequest, "url">,
): Promise<HttpResponse> {
  const { client, network, hostPacer, settings } = call.gateway;
  await hostPacer?.turn(hostOf(url), call.signal);
  const noteAnswers = (addresses: string[]): void => void Object.assign(record, { addresses });
  const vetted = await resolve(network, url.hostname, call.signal, noteAnswers).catch((error: unknown) => {
    if (error instanceof ToolError) record.refusedBy = error.rule;
    throw error;
  });
  const credentials = credentialsFor(call, url);
  const cookie = [credentials.cookie, request.headers.cookie].filter(Boolean).join("; ");
  const headers = { ...request.headers, ...credentials, ...(cookie && { cookie }) };
  const response = await client.send({ ...request, url, headers }, vetted, call.signal);
  record.status = response.status;
  // From here on even an error may quote the server, if only by naming where it redirects.
  call.discloses(classify(settings.policy, { url }).classification, `read ${url.origin}${url.pathname}`);
  return response;
}
