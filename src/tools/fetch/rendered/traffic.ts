import { setMaxListeners } from "node:events";
import type { PageRequest, Reply } from "../../../browser/intercept.js";
import type { PageTraffic } from "../../../browser/visit.js";
import { ToolError } from "../../../core/errors.js";
import { Limiter } from "../../../core/limiter.js";
import { readBody } from "../../../net/body.js";
import type { HttpResponse } from "../../../net/exchange.js";
import { withoutFragment } from "../../../policy/urls.js";
import { discardBody, type ReceivedBody, readHttpError, readPage, receive } from "../receive.js";
import { locationOf, MAX_REDIRECTS, nextUrl, tooManyRedirects } from "../redirects.js";
import { obeyRobots } from "../robots.js";
import { routeOf } from "../route.js";
import type { Download, DownloadContext, FetchWarning, HopResponse } from "../types.js";
import { admitRequest, LIMITS_RULE } from "./admit.js";

const MAX_REQUESTS = 300;
const MAX_PARALLEL_REQUESTS = 8;
/** All of a page's responses together may be this many times `max_bytes`. */
const BYTES_FACTOR = 3;

interface HtmlDocument extends HopResponse {
  readonly body: ReceivedBody;
}

/** How the redirect loop came to a document that is to be rendered. */
export interface Arrival {
  readonly chain: readonly URL[];
  readonly redirects: readonly HopResponse[];
  readonly document: HtmlDocument;
}

function replyWith({ response: { status, headers }, body: { bytes, contentType = "" } }: HtmlDocument): Reply {
  // We sniffed it as HTML, so the browser must take it as that, whatever the server called it.
  const type = /html/i.test(contentType) ? contentType : contentType.replace(/^[^;]*/, "text/html");
  return { status, headers: { ...headers, "content-type": type }, body: bytes };
}

function overLimit(): ToolError {
  return new ToolError("too_large", "The page asks for too much.", { rule: LIMITS_RULE });
}

/** Answers the requests of one rendered page, each through the gate, and keeps the account of them. */
export class Traffic implements PageTraffic {
  readonly entry: string;
  readonly signal: AbortSignal;
  readonly chain: URL[];
  document: HtmlDocument;
  /** Set, and the rendering ended, when the page moved on to something that is not a page to render. */
  destination: Omit<Download, "chain"> | undefined;
  inFlight = 0;
  requestCount = 0;

  readonly #context: DownloadContext;
  readonly #ending = new AbortController();
  readonly #turns = new Limiter(MAX_PARALLEL_REQUESTS);
  readonly #replay: Reply[];
  /** Every page, frame and redirect so far. The list only grows, since a worker or a timer can outlive its document. */
  readonly #documents: URL[];
  readonly #parts = new Map<string, URL>();
  readonly #unanswered = new Map<string, number>();
  #bytesLeft: number;
  #moves: number;
  #refusedMove: string | undefined;

  constructor({ chain, redirects, document }: Arrival, context: DownloadContext) {
    const { fetch, policy } = context.gate.profile;
    this.#context = context;
    this.signal = AbortSignal.any([context.gate.deadline.signal, this.#ending.signal]);
    setMaxListeners(0, this.signal);
    this.chain = [...chain];
    this.document = document;
    this.#documents = [...chain];
    this.#moves = chain.length - 1;
    this.#bytesLeft = BYTES_FACTOR * fetch.maxBytes;

    // Nothing is downloaded twice. The redirects are played back, so that the browser has the cookies that they set.
    const addresses = redirects.map(({ url }) => withoutFragment(url));
    addresses.push(withoutFragment(document.url) + routeOf(document.url, "rendered", policy));
    this.entry = addresses[0] as string;
    this.#replay = redirects.map(({ response }, index) => ({
      status: 302,
      headers: { "set-cookie": response.headers["set-cookie"], location: addresses[index + 1] },
    }));
    this.#replay.push(replyWith(document));
  }

  get parts(): URL[] {
    return [...this.#parts.values()];
  }

  /** They name rules and counts but no address: the page chose those, and warnings stand outside the boundary. */
  get warnings(): FetchWarning[] {
    const counts = [...this.#unanswered].map(([cause, count]) => `${count} by ${cause}`).join(", ");
    const messages = [
      this.#refusedMove && `The page tried to move to another address, and was stopped by ${this.#refusedMove}.`,
      counts && `Content may be missing, since some of the page's requests were stopped: ${counts}.`,
    ];
    return messages.flatMap((message) => (message ? [{ code: "requests_refused" as const, message }] : []));
  }

  end(reason?: unknown): void {
    this.#ending.abort(reason);
  }

  async answer(request: PageRequest): Promise<Reply | undefined> {
    const isMove = request.kind === "page";
    if (this.signal.aborted) return undefined;
    if (isMove && this.#replay.length > 0) return this.#replay.shift();
    this.inFlight++;
    try {
      if (++this.requestCount > MAX_REQUESTS) throw overLimit();
      if (isMove && ++this.#moves > MAX_REDIRECTS) throw tooManyRedirects();
      return await this.#forward(request);
    } catch (error) {
      if (!this.signal.aborted) this.#noteFailure(error, isMove);
      return undefined;
    } finally {
      this.inFlight--;
    }
  }

  #noteFailure(error: unknown, isMove: boolean): void {
    const known = error instanceof ToolError ? error : undefined;
    const cause = known?.rule ?? known?.code ?? "network_error";
    if (known?.code === "store_failed" || known?.code === "too_many_redirects") this.end(error);
    else if (isMove) this.#refusedMove = cause;
    else this.#unanswered.set(cause, (this.#unanswered.get(cause) ?? 0) + 1);
  }

  async #forward(request: PageRequest): Promise<Reply | undefined> {
    const { gate, trail } = this.#context;
    const [signal, askedBy] = [this.signal, [...this.#documents]];
    const { method, headers, kind } = request;
    const hop = await admitRequest(request, askedBy, this.#context);
    const isDocument = kind === "page" || kind === "frame";
    if (isDocument && gate.profile.fetch.respectRobots) await obeyRobots(hop, this.#context);

    const endTurn = await this.#turns.take(signal);
    try {
      if (this.#bytesLeft <= 0) {
        hop.note({ refusedBy: LIMITS_RULE });
        throw overLimit();
      }
      const body = request.body as Buffer | undefined;
      const response = await trail.send(hop, { method, headers, body, askedBy, signal });
      if (isDocument) this.#documents.push(hop.url);
      const location = locationOf(response);
      if (location !== undefined) {
        discardBody(response);
        return { status: response.status, headers: { ...response.headers, location: nextUrl(location, hop.url).href } };
      }
      if (kind === "page") return await this.#move(hop.url, response);
      if (kind !== "style") this.#parts.set(withoutFragment(hop.url), hop.url);
      return { status: response.status, headers: response.headers, body: await this.#read(response) };
    } finally {
      endTurn();
    }
  }

  async #read(response: HttpResponse): Promise<Buffer> {
    const maxBytes = Math.max(0, Math.min(this.#context.gate.profile.fetch.maxBytes, this.#bytesLeft));
    const { bytes, ending } = await readBody(response, { maxBytes }, this.signal);
    this.#bytesLeft -= bytes.length;
    if (ending === "over") throw overLimit();
    if (ending === "cut") throw new ToolError("network_error", "The answer was cut off.");
    return bytes;
  }

  /** A script, a form or a refresh has asked for another document in place of the page. */
  async #move(url: URL, response: HttpResponse): Promise<Reply | undefined> {
    const { status } = response;
    // These tell a browser to stay where it is.
    if (status === 204 || status === 205) return void discardBody(response);
    const body = status < 300 ? await receive(response, url, this.#context) : undefined;
    this.signal.throwIfAborted();
    if (body?.isHtml) {
      this.#bytesLeft -= body.bytes.length;
      this.#refusedMove = undefined;
      this.chain.push(url);
      this.document = { url, response, body };
      return replyWith(this.document);
    }
    const destination = body
      ? { status, page: await readPage(body, this.#context) }
      : await readHttpError(response, url, this.#context);
    this.signal.throwIfAborted();
    this.chain.push(url);
    this.destination = destination;
    return void this.end();
  }
}
