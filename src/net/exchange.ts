import type { ClientRequest, IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import { malformedAnswer, parserFaultOf } from "./failures.js";

/** Real servers send one or two 1xx answers. An endless run of them would keep the event loop busy. */
const MAX_INTERIM_ANSWERS = 32;
/** Node reads up to 2 MB in one turn of the event loop, which takes a second if it comes in chunks of one byte. */
const CHUNKS_PER_TURN = 2000;

/** For requests that bring their socket. A runtime that opened its own would otherwise take it to localhost. */
export const NO_HOST = "no-host.invalid";

export interface HttpRequest {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly method?: string;
  readonly body?: Uint8Array;
}

export interface HttpResponse {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /**
   * The bytes as sent. It ends early, rather than failing, when the connection breaks, and fails only when it is
   * malformed from its start. Destroy it to stop.
   */
  readonly body: Readable;
  /** Once the body has ended: whether some of it never came. */
  wasCut(): boolean;
}

export function headerOf(response: HttpResponse, name: string): string | undefined {
  const value = response.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

function headersOf({ headersDistinct }: IncomingMessage): HttpResponse["headers"] {
  return Object.fromEntries(
    Object.entries(headersDistinct).map(([name, values]) => [name, values?.length === 1 ? values[0] : values]),
  );
}

/** Node's own body stream drops what it has buffered when the connection breaks, and takes some breaks for the end. */
function bodyOf(sent: ClientRequest, incoming: IncomingMessage, host: string): Pick<HttpResponse, "body" | "wasCut"> {
  const { socket } = incoming;
  let isCut = false;
  let chunks = 0;
  let isResting = false;
  let fault: Error | undefined;
  const body = new Readable({
    highWaterMark: 1 << 16,
    read: () => isResting || incoming.resume(),
    destroy(error, done) {
      // A connection is kept only if the whole answer has left it.
      if (incoming.complete) incoming.resume();
      else sent.destroy();
      done(error);
    },
  });
  // The body of a redirect has no reader to hear of an error.
  body.on("error", () => {});

  // This comes before Node tells its parser that the input is over, which completes a body of no declared length.
  sent.on("error", (error) => {
    if (incoming.complete) return;
    isCut = true;
    const why = parserFaultOf(error);
    if (why) fault = malformedAnswer(host, why, error);
  });
  // A reset that arrives together with the last bytes is reported as a plain end. But a reset socket has no peer.
  // Node caches a peer's address, so nothing else may ask for it.
  const noteReset = (): void => {
    if (!incoming.complete && socket.remoteAddress === undefined) isCut = true;
  };
  const takeBuffered = (): void => {
    while (incoming.read() !== null);
  };
  socket.prependListener("end", noteReset).prependListener("close", takeBuffered);

  incoming.on("data", (chunk: Buffer) => {
    if (++chunks % CHUNKS_PER_TURN === 0) {
      isResting = true;
      setImmediate(() => {
        isResting = false;
        incoming.resume();
      });
    }
    if ((!body.push(chunk) && !body.destroyed) || isResting) incoming.pause();
  });
  incoming.on("close", () => {
    socket.off("end", noteReset).off("close", takeBuffered);
    if (fault && chunks === 0) body.destroy(fault);
    else body.push(null);
  });
  return { body, wasCut: () => isCut || !incoming.complete };
}

/** Waits for the answer to a request that has been sent. The signal also stops the body. */
export function responseTo(sent: ClientRequest, host: string, signal: AbortSignal): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    let response: HttpResponse | undefined;
    let interimAnswers = 0;
    const fail = (error: unknown): void => {
      signal.removeEventListener("abort", abort);
      reject(error);
      (response?.body ?? sent).destroy();
    };
    const abort = (): void => fail(signal.reason);
    signal.addEventListener("abort", abort);
    sent.on("error", (error) => response ?? fail(error));
    sent.on("information", () => {
      if (++interimAnswers === MAX_INTERIM_ANSWERS) fail(malformedAnswer(host, "1xx answers without end"));
    });
    sent.on("upgrade", (_incoming, socket) => {
      socket.destroy();
      fail(malformedAnswer(host, "it switches to another protocol"));
    });
    sent.on("response", (incoming) => {
      const status = incoming.statusCode ?? 0;
      if (status < 200) return fail(malformedAnswer(host, `status ${status}`));
      response = { status, headers: headersOf(incoming), ...bodyOf(sent, incoming, host) };
      response.body.on("close", () => signal.removeEventListener("abort", abort));
      resolve(response);
    });
  });
}
