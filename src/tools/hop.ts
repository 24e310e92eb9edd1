import { ToolError } from "../errors.js";
import type { HttpRequest, HttpResponse } from "../net/exchange.js";
import { resolve } from "../net/resolve.js";
import { hostOf } from "../policy/domains.js";
import type { AdmittedHop } from "./admit.js";
import type { Call } from "./call.js";

export interface HopRequest extends Omit<HttpRequest, "url"> {
  /** For a rendered page's request: every document that could have had a hand in it. */
  readonly askedBy?: readonly URL[];
  /** Takes the place of the call's signal, which it must follow. */
  readonly signal?: AbortSignal;
}

/** The configured credentials that are meant for every one of these URLs. */
export function credentialsSharedBy(call: Call, urls: readonly URL[]): Readonly<Record<string, string>>[] {
  return call.gateway.settings.fetch.domainHeaders
    .filter(({ pattern, allowHttp }) =>
      urls.every((url) => pattern.matches(hostOf(url)) && (url.protocol === "https:" || allowHttp)),
    )
    .map(({ headers }) => headers);
}

/** Looks the host up, checks its addresses and sends one request. Header names must be in lower case. */
export async function sendHop(
  call: Call,
  { url, record }: AdmittedHop,
  { askedBy = [], signal = call.signal, ...request }: HopRequest,
): Promise<HttpResponse> {
  const { client, network, hostPacer } = call.gateway;
  await hostPacer?.turn(hostOf(url), signal);
  const noteAnswers = (addresses: string[]): void => void Object.assign(record, { addresses });
  const vetted = await resolve(network, url.hostname, signal, noteAnswers).catch((error: unknown) => {
    if (error instanceof ToolError) record.refusedBy = error.rule;
    throw error;
  });
  // Chosen afresh for each hop, which is why they never follow a redirect elsewhere. The first entry wins.
  const credentials: Record<string, string> = Object.assign(
    {},
    ...credentialsSharedBy(call, [url, ...askedBy]).reverse(),
  );
  const cookie = [credentials.cookie, request.headers.cookie].filter(Boolean).join("; ");
  const headers = { ...request.headers, ...credentials, ...(cookie && { cookie }) };
  const response = await client.send({ ...request, url, headers }, vetted, signal);
  record.status = response.status;
  // From here on even an error may quote the server, if only by naming where it redirects.
  call.hasRead(url);
  return response;
}
