import type { Profile } from "../config/profile.js";
import { asToolError, withLabel } from "../core/errors.js";
import { higherLabel, type Label, type Labelled, PUBLIC_LABEL } from "../core/labels.js";
import { endingSpan, untraced } from "../core/tracing.js";
import type { HttpRequest, HttpResponse } from "../net/exchange.js";
import { resolve } from "../net/resolve.js";
import { labelOf } from "../policy/classification.js";
import { hostOf } from "../policy/domains.js";
import type { AdmittedHop } from "./admit.js";
import type { Call } from "./call.js";

type Headers = HttpRequest["headers"];

interface HopRequest extends Omit<HttpRequest, "url"> {
  /** For a rendered page's request: every document that could have caused it. Credentials must fit them all. */
  readonly askedBy?: readonly URL[];
  /** Takes the place of the call's signal, and must abort when that does. */
  readonly signal?: AbortSignal;
}

/** The configured headers that are meant for every one of these URLs. */
export function credentialsSharedBy({ fetch }: Profile, urls: readonly URL[]): Headers[] {
  return fetch.domainHeaders
    .filter(({ pattern, allowHttp }) =>
      urls.every((url) => pattern.matches(hostOf(url)) && (url.protocol === "https:" || allowHttp)),
    )
    .map(({ headers }) => headers);
}

/** The requests of one download, and the highest label among the hosts that have answered them. */
export class Trail {
  readonly #call: Call;
  #label = PUBLIC_LABEL;

  private constructor(call: Call) {
    this.#call = call;
  }

  /** Runs a download. Its label goes on the result, and on an error too, which may quote a server's redirect. */
  static async run<Value>(call: Call, download: (trail: Trail) => Promise<Value>): Promise<Labelled<Value>> {
    const trail = new Trail(call);
    try {
      return { ...(await download(trail)), label: trail.label };
    } catch (error) {
      throw withLabel(error, trail.label);
    }
  }

  get label(): Label {
    return this.#label;
  }

  /** Raises the download's label to the classification of this URL, and makes it untrusted unless that is trusted. */
  raiseLabelFor(url: URL): void {
    this.#label = higherLabel(this.#label, labelOf(this.#call.profile.policy, url));
  }

  /** Looks the host up, checks its addresses and sends one request. Header names must be in lower case. */
  send(hop: AdmittedHop, request: HopRequest): Promise<HttpResponse> {
    const span = this.#call.span?.child("hop", { "http.request.method": request.method ?? "GET" });
    return endingSpan(span, this.#send(hop, request), ({ status }) => ({ "http.response.status_code": status }));
  }

  async #send(hop: AdmittedHop, { askedBy = [], signal: ownSignal, ...request }: HopRequest): Promise<HttpResponse> {
    const { client, network, hostPacer, profile, deadline } = this.#call;
    const [url, signal] = [hop.url, ownSignal ?? deadline.signal];
    await hostPacer?.turn(hostOf(url), signal);
    const vetted = await untraced(() =>
      resolve(network, url.hostname, signal, (addresses) => hop.note({ addresses })),
    ).catch((error) => {
      hop.note({ refusedBy: asToolError(error).rule });
      throw error;
    });
    // Chosen afresh for each hop, so that they never follow a redirect to another host. The first entry wins.
    const credentials: Headers = Object.assign({}, ...credentialsSharedBy(profile, [url, ...askedBy]).reverse());
    const cookie = [credentials.cookie, request.headers.cookie].filter(Boolean).join("; ");
    const headers = { ...request.headers, ...credentials, ...(cookie && { cookie }) };
    const response = await client.send({ ...request, url, headers }, vetted, signal);
    hop.note({ status: response.status });
    this.raiseLabelFor(hop.labelledAs);
    return response;
  }
}
