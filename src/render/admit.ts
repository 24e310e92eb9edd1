import { ToolError } from "../errors.js";
import { classify } from "../policy/decide.js";
import { exceeds, highest, type Level } from "../policy/levels.js";
import type { Hop } from "../store/store.js";
import { type AdmittedHop, admitHop } from "../tools/admit.js";
import { faultOf } from "../tools/arguments.js";
import type { Call } from "../tools/call.js";
import { credentialsSharedBy } from "../tools/hop.js";
import type { PageRequest } from "./intercept.js";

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
function ruleAgainst(call: Call, request: PageRequest, askedBy: readonly URL[]): string | undefined {
  const { url, method, headers, body, kind } = request;
  if (faultOf(url)) return "web-urls-only";
  if (body === "unreadable" || (body?.length ?? 0) + JSON.stringify(headers).length > MAX_PAYLOAD_BYTES)
    return LIMITS_RULE;

  // Pages read through POST too (GraphQL, search), so it is allowed, but never upwards.
  const levelOf = (of: URL): Level => classify(call.gateway.settings.policy, { url: of }).classification;
  const mayPost = method === "POST" && !askedBy.some((asker) => exceeds(levelOf(url), levelOf(asker)));
  if (!READING_METHODS.includes(method) && !mayPost) return "page-writes";

  // Once a stranger's frame is in, no request can be told from its requests, and the page would lose its credentials.
  const costsCredentials =
    credentialsSharedBy(call, [...askedBy, url]).length < credentialsSharedBy(call, askedBy).length;
  return kind === "frame" && costsCredentials ? "page-credentials" : undefined;
}

/** Judges a request of a page, at the level of all that has loaded so far. `askedBy` are its documents. */
export async function admitRequest(call: Call, request: PageRequest, askedBy: readonly URL[]): Promise<AdmittedHop> {
  const { url, method } = request;
  const rule = ruleAgainst(call, request, askedBy);
  // A page can call its method anything, and its words have no place in the log.
  const noted = method === "GET" ? {} : { method: NAMED_METHODS.includes(method) ? method : "OTHER" };
  if (rule) {
    call.hops.push({ url: `${url.protocol}//${url.host}${url.pathname}`.slice(0, 2000), ...noted, refusedBy: rule });
    throw new ToolError("policy_blocked", "A page may not make this request.", { rule });
  }
  const index = call.hops.length;
  const admitting = admitHop(call, { url, payload: payloadOf(request) }, highest(call.taint, call.disclosure.level));
  // The record is there at once, and a refused request needs its method too.
  Object.assign(call.hops[index] as Hop, noted);
  return admitting;
}
