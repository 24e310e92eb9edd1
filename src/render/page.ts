import type { Browser } from "playwright-core";
import { untilAborted } from "../abort.js";
import { messageOf, ToolError } from "../errors.js";
import type { Call } from "../tools/call.js";
import type { Download } from "../tools/download.js";
import { cutWarnings } from "../tools/receive.js";
import type { FetchWarning } from "../tools/results.js";
import { launchBrowser } from "./browser.js";
import { type Capture, capture, frameIdOf } from "./capture.js";
import { intercept } from "./intercept.js";
import { settle } from "./settle.js";
import { type Arrival, Traffic } from "./traffic.js";

/** Tall, so that what a page loads only once it is in view gets loaded. */
const VIEWPORT = { width: 1280, height: 4000 };
/** The browser's flags are what stops these. Without the names, a page falls back to plain requests at once. */
const REMOVE_TRANSPORTS = `for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete globalThis[name];`;

/** Chromium hands a `mailto:` or the like to another program unasked. The sandbox stops that only in frames. */
const STAY_ON_THE_WEB = `if (window === top) navigation.addEventListener("navigate", (event) => {
  if (!/^https?:/.test(event.destination.url)) event.preventDefault();
});`;

const UNSETTLED: FetchWarning = { code: "truncated", message: "The page was still loading when it was read." };
const TOO_LARGE: FetchWarning = {
  code: "truncated",
  message: "Part of the rendered page is missing: it is larger than web.fetch.max_bytes, or nested too deep.",
};
/** The extractor's own words for a shell would suggest that no script had run. */
const STILL_A_SHELL: FetchWarning = {
  code: "needs_javascript",
  message: "Even after its JavaScript ran, the page shows little or nothing.",
};

function browserFailure(cause?: unknown): ToolError {
  const message = 'The browser failed on this page. Try again, or use mode "readability" or another source.';
  return new ToolError("internal_error", message, { retryable: true, cause });
}

/** A browser serves one call, so that no page can reach, starve or crash another call's. */
async function withBrowser<T>(call: Call, signal: AbortSignal, use: (browser: Browser) => Promise<T>): Promise<T> {
  const { browsers, settings } = call.gateway;
  const giveBack = await browsers.take(signal);
  const launching = launchBrowser(settings.fetch.browser as string, settings.fetch.timeoutMs);
  try {
    const browser = await untilAborted(launching, signal).catch((cause: unknown) => {
      const message = `Mode "rendered" is out of order: use mode "readability", and tell the user. ${messageOf(cause)}`;
      throw new ToolError("internal_error", message, { cause });
    });
    return await untilAborted(use(browser), signal);
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof ToolError ? error : browserFailure(error);
  } finally {
    // The answer does not wait for this; closing the gateway does. Playwright kills a browser that will not close.
    launching.then((browser) => browser.close()).then(giveBack, giveBack);
  }
}

async function show(call: Call, browser: Browser, traffic: Traffic): ReturnType<typeof settle> {
  const { userAgent, maxBytes } = call.gateway.settings.fetch;
  browser.on("disconnected", () => traffic.end(browserFailure()));
  const context = await browser.newContext({
    userAgent,
    viewport: VIEWPORT,
    reducedMotion: "reduce",
    acceptDownloads: false,
    serviceWorkers: "block",
  });
  await context.addInitScript(REMOVE_TRANSPORTS);
  const page = await context.newPage();
  page.on("crash", () => traffic.end(browserFailure()));
  const session = await context.newCDPSession(page);
  const frameId = await frameIdOf(session);
  await session.send("Page.enable");
  await session.send("Page.addScriptToEvaluateOnNewDocument", {
    source: STAY_ON_THE_WEB,
    worldName: "guard",
  });
  await intercept(browser, frameId, (request) => traffic.answer(request));
  const { errorText } = await session.send("Page.navigate", { url: traffic.entry });
  if (errorText) throw browserFailure(errorText);

  return settle(call, traffic, async (): Promise<Capture | undefined> => {
    const { document } = traffic;
    const seen = await capture(page, session, frameId, maxBytes).catch(() => undefined);
    if (seen?.url.startsWith("chrome-error:")) throw browserFailure();
    // The text of one site must never be given out under the address of the next.
    const isAnother = seen?.url.startsWith("http") && !seen.url.startsWith(`${document.url.origin}/`);
    return isAnother || traffic.document !== document ? undefined : seen;
  });
}

/** Runs a downloaded page's scripts in a browser, and reads what it then shows. */
export async function renderPage(call: Call, arrival: Arrival): Promise<Download> {
  const traffic = new Traffic(call, arrival);
  let shown: Awaited<ReturnType<typeof settle>>;
  try {
    shown = await withBrowser(call, traffic.signal, (browser) => show(call, browser, traffic));
  } catch (error) {
    if (traffic.destination) return { chain: traffic.chain, ...traffic.destination };
    throw error;
  } finally {
    traffic.end();
  }
  const { chain, parts, document } = traffic;
  const { seen, isSettled } = shown;
  const source = { url: document.url.href, contentType: "text/html; charset=utf-8" };
  const page = await call.gateway.extractor.read(Buffer.from(`<!doctype html>${seen.html}`), source, call.signal);
  const warnings = [
    ...cutWarnings(document.received),
    ...(seen.wasCut ? [TOO_LARGE] : []),
    ...(isSettled ? [] : [UNSETTLED]),
    ...traffic.warnings,
    ...page.warnings.map((warning) => (warning.code === STILL_A_SHELL.code ? STILL_A_SHELL : warning)),
  ];
  return { chain, parts, status: document.response.status, page: { ...page, warnings } };
}
