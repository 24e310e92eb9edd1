import { refusal, ToolError } from "../../core/errors.js";
import type { AdmittedHop } from "../../gate/admit.js";
import { readBody } from "../../net/body.js";
import { locationOf, nextUrl } from "./redirects.js";
import { ENTRY_BYTES } from "./resources.js";
import { judgeByRobots, parseRobots } from "./robots-rules.js";
import type { DownloadContext } from "./types.js";

// The limits are RFC 9309's.
const MAX_BYTES = 512 * 1024;
const MAX_REDIRECTS = 5;
/** What a parsed rule costs in memory beyond its pattern. */
const RULE_BYTES = 80;
const RULE = "web.fetch.respect_robots";
const NO_FILE = Buffer.alloc(0);

/** A file that a server or network error keeps from us forbids everything (RFC 9309, 2.3.1.4). */
function unreachable(page: AdmittedHop, why: string): ToolError {
  const message = `The robots.txt of ${page.url.host} cannot be read (${why}), so the site is taken to forbid fetching. Try again later.`;
  return new ToolError("policy_blocked", message, { rule: RULE, retryable: true });
}

/** Half a line is another rule: `Allow: /` is the start of `Allow: /public`. */
function wholeLinesOf(bytes: Buffer): Buffer {
  return bytes.subarray(0, Math.max(bytes.lastIndexOf("\n"), bytes.lastIndexOf("\r")) + 1);
}

async function downloadRobots(page: AdmittedHop, { gate, trail }: DownloadContext): Promise<Buffer> {
  let hop = page.robotsFile();
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await trail.send(hop, { headers: { accept: "text/plain" } });
    if (response.status < 300) {
      const { bytes, ending } = await readBody(response, { maxBytes: MAX_BYTES }, gate.deadline.signal);
      if (ending === "cut") throw unreachable(page, "it was cut off");
      // What lies past the limit may be ignored (RFC 9309, 2.5).
      return ending === "over" ? wholeLinesOf(bytes) : bytes;
    }
    response.body.destroy();
    if (response.status >= 500) throw unreachable(page, `HTTP ${response.status}`);
    const location = locationOf(response);
    if (location === undefined) return NO_FILE;
    hop = await gate.admitHop({ url: nextUrl(location, hop.url) });
  }
  return NO_FILE;
}

export async function obeyRobots(page: AdmittedHop, context: DownloadContext): Promise<void> {
  const { gate, robotsFiles } = context;
  const { origin, host, pathname } = page.url;
  if (pathname === "/robots.txt") return;
  const key = `${gate.sessionId}\n${origin}`;
  let rules = robotsFiles.get(key);
  if (rules === undefined) {
    rules = await parseRobots(await downloadRobots(page, context), gate.profile.fetch.userAgent);
    const size = rules.reduce((bytes, { pattern }) => bytes + RULE_BYTES + pattern.length, ENTRY_BYTES);
    robotsFiles.set(key, rules, { size });
  }
  const verdict = judgeByRobots(rules, page.url);
  if (verdict === "allowed") return;
  page.note({ refusedBy: RULE });
  const why = verdict === "forbidden" ? "forbids this page" : "has too many wildcards to check so long a URL against";
  throw refusal(RULE, `the robots.txt of ${host} ${why}`, { advice: "Use another source." });
}
