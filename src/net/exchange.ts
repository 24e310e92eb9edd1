import { Readable } from "node:stream";
import type { Dispatcher } from "undici";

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
  /** The bytes as sent. It ends early, rather than failing, when the connection breaks. Destroy it to stop. */
  readonly body: Readable;
  /** Once the body has ended: whether some of it never came. */
  wasCut(): boolean;
}

export function headerOf(response: HttpResponse, name: string): string | undefined {
  const value = response.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** One request. undici's own body stream drops what it has buffered when the connection breaks; this one keeps it. */
export function exchange(dispatcher: Dispatcher, request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let controller: Dispatcher.DispatchController | undefined;
    let state: "waiting" | "reading" | "whole" | "cut" = "waiting";
    let missingBytes = 0;
    const abort = (): void => {
      reject(signal.reason);
      body.destroy();
    };
    const body = new Readable({
      highWaterMark: 1 << 16,
      read: () => controller?.resume(),
      destroy(_error, done) {
        signal.removeEventListener("abort", abort);
        if (state === "waiting" || state === "reading") controller?.abort(new Error("The rest is not wanted."));
        done(null);
      },
    });
    signal.addEventListener("abort", abort);
    const { url, headers, method = "GET" } = request;
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body: request.body },
      {
        onRequestStart(started) {
          controller = started;
          if (signal.aborted) started.abort(signal.reason);
        },
        onResponseStart(_controller, status, responseHeaders) {
          if (status < 200) return;
          state = "reading";
          missingBytes = method === "HEAD" || status === 304 ? 0 : Number(responseHeaders["content-length"]);
          resolve({ status, headers: responseHeaders, body, wasCut: () => state === "cut" || missingBytes > 0 });
        },
        onResponseData(flow, chunk) {
          missingBytes -= chunk.length;
          if (!body.push(chunk)) flow.pause();
        },
        onResponseEnd() {
          state = "whole";
          body.push(null);
        },
        onResponseError(_controller, error) {
          const hadStarted = state !== "waiting";
          if (state !== "whole") state = "cut";
          if (hadStarted) body.push(null);
          else body.destroy();
          reject(error);
        },
      },
    );
  });
}
