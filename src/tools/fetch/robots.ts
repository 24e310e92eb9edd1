import { runInNewContext } from "node:vm";
import { codeOf, refusal, ToolError } from "../../core/errors.js";
import type { AdmittedHop } from "../../gate/admit.js";
import { readBody } from "../../net/body.js";
import { locationOf, nextUrl } from "./redirects.js";
import { ENTRY_BYTES } from "./resources.js";
import type { DownloadContext } from "./types.js";

// The limits are RFC 9309's.
const MAX_BYTES = 512 * 1024;
const MAX_REDIRECTS = 5;
const MAX_MATCH_MS = 1000;
const RULE = "web.fetch.respect_robots";

type RobotsParser = (url: string, text: string) => { isDisallowed(url: string, agent: string): boolean | undefined };

async function downloadRobots(page: AdmittedHop, { gate, trail }: DownloadContext): Promise<string> {
  let hop = page.robotsFile();
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await trail.send(hop, { headers: { accept: "text/plain" } });
    const { bytes } = await readBody(response, { maxBytes: MAX_BYTES }, gate.deadline.signal);
    const location = locationOf(response);
    if (response.status >= 500) {
      const message = `The robots.txt of ${page.url.host} cannot be read (HTTP ${response.status}), so the site is taken to forbid fetching. Try again later.`;
      throw new ToolError("policy_blocked", message, { rule: RULE, retryable: true });
    }
    if (location === undefined) return response.status < 300 ? new TextDecoder().decode(bytes) : "";
    hop = await gate.admitHop({ url: nextUrl(location, hop.url) });
  }
  return "";
}

/** Matching can take the file's length times the URL's, and a site chooses both. A match that overruns forbids. */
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

export async function obeyRobots(page: AdmittedHop, context: DownloadContext): Promise<void> {
  const { gate, robotsFiles } = context;
  const { origin, host, pathname } = page.url;
  if (pathname === "/robots.txt") return;
  const key = `${gate.sessionId}\n${origin}`;
  let text = robotsFiles.get(key);
  if (text === undefined) {
    text = await downloadRobots(page, context);
    robotsFiles.set(key, text, { size: ENTRY_BYTES + 2 * text.length });
  }
  if (!(await forbids(text, page.url, gate.profile.fetch.userAgent))) return;
  page.note({ refusedBy: RULE });
  throw refusal(RULE, `the robots.txt of ${host} forbids this page`, { advice: "Use another source." });
}
