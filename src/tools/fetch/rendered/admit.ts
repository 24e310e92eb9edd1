import type { PageRequest } from "../../../browser/intercept.js";
import type { Profile } from "../../../config/profile.js";
import { ToolError } from "../../../core/errors.js";
import { exceeds, type Level } from "../../../core/labels.js";
import type { AdmittedHop } from "../../../gate/admit.js";
import { credentialsSharedBy } from "../../../gate/trail.js";
import { classifyUrl } from "../../../policy/classification.js";
import { faultOf } from "../../web-url.js";
import type { DownloadContext } from "../types.js";

export const LIMITS_RULE = "page-limits";
const MAX_PAYLOAD_BYTES = 256 * 1024;
/** OPTIONS is the browser asking whether a request may cross origins. */
const READING_METHODS = ["GET", "HEAD", "OPTIONS"];
const NAMED_METHODS = [...READING_METHODS, "POST", "PUT", "PATCH", "DELETE"];
/** These come from the operator, the browser or the server itself. */
const NOT_THE_PAGES_HEADER = /^(?:user-agent|cookie|sec-.*)$/;

/** What the page sends besides the URL. */
function payloadOf({ headers, body }: PageRequest): string {
  const written = Object.entries(headers).filter(([name]) => !NOT_THE_PAGES_HEADER.test(name));
  return [...written.map(([name, value]) => `${name}: ${value}`), body?.toString()].join("\n");
}

/** The rule that forbids a page this request whatever the policy says, if there is one. */
function ruleAgainst(request: PageRequest, askedBy: readonly URL[], profile: Profile): string | undefined {
  const { url, method, headers, body, kind } = request;
  if (faultOf(url)) return "web-urls-only";
  if (body === "unreadable" || (body?.length ?? 0) + JSON.stringify(headers).length > MAX_PAYLOAD_BYTES)
    return LIMITS_RULE;

  // Pages also read by POST (GraphQL, search), so it is allowed, except to a host classified above the page.
  const levelOf = (of: URL): Level => classifyUrl(profile.policy, of).classification;
  const mayPost = method === "POST" && !askedBy.some((asker) => exceeds(levelOf(url), levelOf(asker)));
  if (!READING_METHODS.includes(method) && !mayPost) return "page-writes";

  // We cannot tell which frame makes a request, so after a frame from another site none could carry credentials.
  const costsCredentials =
    credentialsSharedBy(profile, [...askedBy, url]).length < credentialsSharedBy(profile, askedBy).length;
  return kind === "frame" && costsCredentials ? "page-credentials" : undefined;
}

/** Judges a page's request at the level of all that has loaded so far. `askedBy` are the documents that could make it. */
export async function admitRequest(
  request: PageRequest,
  askedBy: readonly URL[],
  { gate, trail }: DownloadContext,
): Promise<AdmittedHop> {
  const { url, method } = request;
  // A page can give its method any name, and its words have no place in the log.
  const noted = method === "GET" ? {} : { method: NAMED_METHODS.includes(method) ? method : "OTHER" };
  const rule = ruleAgainst(request, askedBy, gate.profile);
  if (!rule) return gate.admitHop({ url, ...noted, payload: payloadOf(request), level: trail.label.level });
  gate.noteHop({ url: `${url.protocol}//${url.host}${url.pathname}`.slice(0, 2000), ...noted, refusedBy: rule });
  throw new ToolError("policy_blocked", "A page may not make this request.", { rule });
}
