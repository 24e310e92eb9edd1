import type { Browser } from "playwright-core";
import type { HttpResponse } from "../net/exchange.js";

/** A request that the browser is holding. */
export interface PageRequest {
  readonly url: URL;
  readonly method: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** "unreadable" is a stream or a file, which the browser does not hand over. */
  readonly body: Buffer | "unreadable" | undefined;
  /** "page" replaces the whole page. */
  readonly kind: "page" | "frame" | "style" | "data";
}

export interface Reply {
  readonly status: number;
  readonly headers: HttpResponse["headers"];
  /** Decompressed. */
  readonly body?: Buffer;
}

/** Resolves to undefined for a request that is to fail. */
export type Answerer = (request: PageRequest) => Promise<Reply | undefined>;

/** The rest holds no text (images, fonts, media, beacons, prefetches) or never ends (event streams). */
const WANTED_TYPES = ["Document", "Stylesheet", "Script", "XHR", "Fetch", "Preflight", "Other"];
const CONNECTION_HEADER =
  /^(?::.*|host|connection|keep-alive|upgrade|te|trailer|expect|proxy-.*|transfer-encoding|content-(?:length|encoding|disposition))$/;
const POLICY_HEADER = "content-security-policy";

/** A document under this policy opens no window or dialog, starts no download and loads no plugin. */
function sandboxFor({ headers }: Reply): { name: string; value: string } {
  // A document sandboxed without its origin gets no navigation events, by which we stop `mailto:`. So it runs no script.
  const policies = String(headers[POLICY_HEADER] ?? "").split(/[;,]/);
  const isOpaque = policies.some(
    (one) => /^\s*sandbox\b/i.test(one) && !/[ \t]allow-same-origin(?:[ \t]|$)/i.test(one),
  );
  return { name: POLICY_HEADER, value: isOpaque ? "sandbox" : "sandbox allow-scripts allow-same-origin allow-forms" };
}

function isWanted(type: string, headers: PageRequest["headers"]): boolean {
  const isIcon = type === "Other" && headers.accept?.startsWith("image/");
  const isAhead = headers["sec-purpose"] !== undefined;
  return WANTED_TYPES.includes(type) && !isIcon && !isAhead && headers["service-worker"] === undefined;
}

function bodyOf(request: { hasPostData?: boolean; postDataEntries?: { bytes?: string }[] }): PageRequest["body"] {
  if (!request.hasPostData) return undefined;
  const entries = request.postDataEntries;
  if (!entries?.every(({ bytes }) => bytes !== undefined)) return "unreadable";
  return Buffer.concat(entries.map(({ bytes = "" }) => Buffer.from(bytes, "base64")));
}

function headerList({ headers }: Reply): { name: string; value: string }[] {
  return Object.entries(headers)
    .filter(([name]) => !CONNECTION_HEADER.test(name))
    .flatMap(([name, values = []]) => [values].flat().map((value) => ({ name, value })));
}

/**
 * Hands every request of the whole browser to `answer`: those of frames and workers, and each hop of a redirect.
 * Playwright's own routing would let the browser follow a redirect by itself. Nothing here ever lets a request go on.
 */
export async function intercept(browser: Browser, topFrameId: string, answer: Answerer): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  session.on("Fetch.requestPaused", async ({ requestId, request, resourceType, frameId }) => {
    try {
      const named = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
      const headers = Object.fromEntries(named.filter(([name]) => !CONNECTION_HEADER.test(name)));
      const documentKind = frameId === topFrameId ? "page" : "frame";
      const kind = resourceType === "Document" ? documentKind : resourceType === "Stylesheet" ? "style" : "data";
      const url = new URL(request.url + (request.urlFragment ?? ""));
      const reply =
        isWanted(resourceType, headers) &&
        (await answer({ url, method: request.method, headers, body: bodyOf(request), kind }));
      if (reply) {
        return await session.send("Fetch.fulfillRequest", {
          requestId,
          responseCode: reply.status,
          // Chromium refuses a status that it has no phrase for.
          responsePhrase: "-",
          responseHeaders: [...headerList(reply), ...(resourceType === "Document" ? [sandboxFor(reply)] : [])],
          body: reply.body?.toString("base64") ?? "",
        });
      }
    } catch {
      // The browser would not take the reply, or has gone.
    }
    // With any reason but "Aborted", Chromium would replace the present document with an error page.
    return session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" }).catch(() => {});
  });
  await session.send("Fetch.enable", { patterns: [{ urlPattern: "*" }] });
}
