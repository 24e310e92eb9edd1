import type { Browser } from "playwright-core";
import { untilAborted } from "../core/abort.js";
import { messageOf, ToolError } from "../core/errors.js";
import { type Capture, capture, frameIdOf } from "./capture.js";
import { intercept } from "./intercept.js";
import { launchBrowser } from "./launch.js";
import { type Rendering, settle } from "./settle.js";
import type { PageTraffic, Visit } from "./visit.js";

/** Tall, so that what a page loads only once it is in view gets loaded. */
const VIEWPORT = { width: 1280, height: 4000 };
/** Launch flags already block these. Removing the names as well makes a page fall back to plain requests at once. */
const REMOVE_TRANSPORTS = `for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete globalThis[name];`;

/** Chromium hands a `mailto:` or the like to another program unasked. The sandbox stops that only in frames. */
const STAY_ON_THE_WEB = `if (window === top) navigation.addEventListener("navigate", (event) => {
  if (!/^https?:/.test(event.destination.url)) event.preventDefault();
});`;

function browserFailure(cause?: unknown): ToolError {
  const message = 'The browser failed on this page. Try again, or use mode "readability" or another source.';
  return new ToolError("internal_error", message, { retryable: true, cause });
}

/**
 * Opens the page in a browser and resolves to what it shows once it settles. Each page has a browser of its own, so
 * that it cannot reach, starve or crash another call's.
 */
export async function showPage(traffic: PageTraffic, visit: Visit): Promise<Rendering> {
  const { signal } = traffic;
  const endTurn = await visit.browsers.take(signal);
  const launching = launchBrowser(visit.browser as string, visit.timeoutMs);
  try {
    const browser = await untilAborted(launching, signal).catch((cause: unknown) => {
      const message = `Mode "rendered" is out of order: use mode "readability", and tell the user. ${messageOf(cause)}`;
      throw new ToolError("internal_error", message, { cause });
    });
    return await untilAborted(drive(browser, traffic, visit), signal);
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof ToolError ? error : browserFailure(error);
  } finally {
    // The answer does not wait for this; closing the web tools does. Playwright kills a browser that will not close.
    launching.then((browser) => browser.close()).then(endTurn, endTurn);
  }
}

async function drive(browser: Browser, traffic: PageTraffic, visit: Visit): Promise<Rendering> {
  const { userAgent, maxBytes } = visit;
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

  return settle(traffic, visit, async (): Promise<Capture | undefined> => {
    const { document } = traffic;
    const seen = await capture(page, session, frameId, maxBytes).catch(() => undefined);
    if (seen?.url.startsWith("chrome-error:")) throw browserFailure();
    // The text of one site must never be given out under the address of the next.
    const isAnother = seen?.url.startsWith("http") && !seen.url.startsWith(`${document.url.origin}/`);
    return isAnother || traffic.document !== document ? undefined : seen;
  });
}
