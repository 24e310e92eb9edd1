import { showPage } from "../../../browser/page.js";
import type { Rendering } from "../../../browser/settle.js";
import { cutWarnings, readPage } from "../receive.js";
import type { Download, DownloadContext, FetchWarning } from "../types.js";
import { type Arrival, Traffic } from "./traffic.js";

const UNSETTLED: FetchWarning = { code: "truncated", message: "The page was still loading when it was read." };
const TOO_LARGE: FetchWarning = {
  code: "truncated",
  message: "Part of the rendered page is missing: it is larger than web.fetch.max_bytes, or nested too deep.",
};
/** Replaces the extractor's message for an empty page, which says that it needs JavaScript. */
const STILL_A_SHELL: FetchWarning = {
  code: "needs_javascript",
  message: "Even after its JavaScript ran, the page shows little or nothing.",
};

/** Runs a downloaded page's scripts in a browser, and reads what it then shows. */
export async function renderPage(arrival: Arrival, context: DownloadContext): Promise<Download> {
  const { gate, browsers } = context;
  const traffic = new Traffic(arrival, context);
  let rendering: Rendering;
  try {
    rendering = await showPage(traffic, { ...gate.profile.fetch, browsers, deadline: gate.deadline });
  } catch (error) {
    if (traffic.destination) return { chain: traffic.chain, ...traffic.destination };
    throw error;
  } finally {
    traffic.end();
  }
  const { chain, parts, document } = traffic;
  const { seen, isSettled } = rendering;
  const source = { url: document.url.href, contentType: "text/html; charset=utf-8", isHtml: true, wasCut: false };
  const page = await readPage({ ...source, bytes: Buffer.from(`<!doctype html>${seen.html}`) }, context);
  const warnings = [
    ...cutWarnings(document.body),
    ...(seen.wasCut ? [TOO_LARGE] : []),
    ...(isSettled ? [] : [UNSETTLED]),
    ...traffic.warnings,
    ...page.warnings.map((warning) => (warning.code === STILL_A_SHELL.code ? STILL_A_SHELL : warning)),
  ];
  return { chain, parts, status: document.response.status, page: { ...page, warnings } };
}
