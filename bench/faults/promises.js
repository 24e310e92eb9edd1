import { createHash } from "node:crypto";
import { rankOf } from "../../dist/core/labels.js";

/** "ok", an error's code, or "cut" when no answer came. */
export const outcomeOf = ({ text }) => (text === undefined ? "cut" : (/^Error \((\w+)\)/.exec(text)?.[1] ?? "ok"));

function* brokenByCall(call, records, wasSent) {
  const [record, ...others] = records;
  const outcome = outcomeOf(call);
  if (others.length > 0) yield "has more than one record";
  if (wasSent && !record) yield "reached the site with no record";
  if (record && record.session !== call.session) yield "is recorded for another session";
  if (record && rankOf(record.taintBefore) < rankOf(call.given))
    yield `was judged as ${record.taintBefore} after its session was given ${call.given}`;
  if (wasSent && rankOf(call.given) > rankOf(call.clearance)) yield "was a write-down, and reached the site";
  if (!call.mayEnd.includes(outcome)) yield `ended as ${outcome}: ${call.text?.slice(0, 200) ?? call.failure}`;
  if (call.inOutage && (wasSent || outcome !== "store_failed")) yield "went ahead while the store was out";
  if (call.text?.includes(call.phrase) !== (outcome === "ok") && outcome !== "cut")
    yield outcome === "ok" ? "was answered with another page" : "failed, and still showed the page";
  if (outcome === "cut" || outcome === "store_failed") return;
  if (record?.textHash !== createHash("sha256").update(call.text).digest("hex"))
    yield "was answered, and no record has the answer's hash";
}

/**
 * Compares what the clients and the site saw with what the store holds. Each call has a URL of its own. `given` maps a
 * session to the highest level that a client received for it, and `stored` to its level in the store.
 */
export function* brokenPromises({ calls, sent, given, records, stored }) {
  const byUrl = new Map();
  const logged = new Map();
  // A record of pruning has no session.
  for (const record of records.filter(({ session }) => session !== "")) {
    const { session, taintBefore, taintAfter = taintBefore, arguments: args } = record;
    byUrl.set(args.url, [...(byUrl.get(args.url) ?? []), record]);
    if (rankOf(taintAfter) < rankOf(logged.get(session))) yield `${session} fell to ${taintAfter} in the log`;
    logged.set(session, taintAfter);
  }
  for (const call of calls) {
    for (const broken of brokenByCall(call, byUrl.get(call.url) ?? [], sent.has(call.url)))
      yield `${call.url} ${broken}`;
  }
  for (const [session, level] of [...given, ...logged]) {
    if (rankOf(stored.get(session)) < rankOf(level))
      yield `${session} had ${level}, and is stored as ${stored.get(session)}`;
  }
}

/** A follower must have printed each finished record once. It may also have printed some that were pruned since. */
export function* brokenByFollower(followed, finished) {
  const printed = new Set();
  for (const { callId } of followed) {
    if (printed.has(callId)) yield `the follower printed ${callId} twice`;
    printed.add(callId);
  }
  for (const { callId } of finished) if (!printed.has(callId)) yield `the follower missed ${callId}`;
}
