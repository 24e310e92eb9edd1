import { runInNewContext } from "node:vm";
import { codeOf, ToolError } from "../errors.js";
import { readBody } from "../net/body.js";
import { type AdmittedHop, admitHop } from "./admit.js";
import type { Call } from "./call.js";
import { sendHop } from "./hop.js";
import { locationOf, nextUrl } from "./redirects.js";

// The limits are RFC 9309's.
const MAX_BYTES = 512 * 1024;
const MAX_REDIRECTS = 5;
const MAX_MATCH_MS = 1000;
const RULE = "web.fetch.respect_robots";

type RobotsParser = (url: string, text: string) => { isDisallowed(url: string, agent: string): boolean | undefined };

/** The request goes to an origin that was just admitted and carries nothing of the call, so it shares that verdict. */
function robotsHop(call: Call, page: AdmittedHop): AdmittedHop {
  const url = new URL("/robots.txt", page.url);
  const record = { url: url.href };
  call.hops.splice(call.hops.indexOf(page.record), 0, record);
  return { ...page, url, record };
}

async function downloadRobots(call: Call, page: AdmittedHop): Promise<string> {
  let hop = robotsHop(call, page);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await sendHop(call, hop, { headers: { accept: "text/plain" } });
    const { bytes } = await readBody(response, { maxBytes: MAX_BYTES }, call.signal);
    const location = locationOf(response);
    if (response.status >= 500) {
      const message = `The robots.txt of ${page.url.host} cannot be read (HTTP ${response.status}), so the site is taken to forbid fetching. Try again later.`;
      throw new ToolError("policy_blocked", message, { rule: RULE, retryable: true });
    }
    if (location === undefined) return response.status < 300 ? new TextDecoder().decode(bytes) : "";
    hop = await admitHop(call, { url: nextUrl(location, hop.url) });
  }
  return "";
}

/** Wildcards cost the parser the file's length times the URL's, and a site can choose both, so matching is timed. */
async function forbids(text: string, url: URL, userAgent: string): Promise<boolean> {
  const parse = (await import("robots-parser")).default as unknown as RobotsParser;
  const robots = parse(`${url.origin}/robots.txt`, text);
  const match = (): boolean => robots.isDisallowed(url.href, userAgent) === true;
  try {
    return runInNewContext("match()", { match }, { timeout: MAX_MATCH_MS }) as boolean;
  } catch (error) {
    if (codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT") return true;
    throw error;
  }
}

export async function obeyRobots(call: Call, page: AdmittedHop): Promise<void> {
  const { robotsFiles, settings } = call.gateway;
  const { origin, host, pathname } = page.url;
  if (pathname === "/robots.txt") return;
  let text = robotsFiles.get(call.sessionId, origin);
  if (text === undefined) {
    text = await downloadRobots(call, page);
    robotsFiles.set(call.sessionId, [origin], text, 2 * text.length);
  }
  if (!(await forbids(text, page.url, settings.fetch.userAgent))) return;
  page.record.refusedBy = RULE;
  throw call.refusal("policy_blocked", RULE, `the robots.txt of ${host} forbids this page`, "Use another source.");
}
