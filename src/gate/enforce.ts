import { refusal } from "../core/errors.js";
import type { Facts, RateLimit, Rule } from "../policy/rules.js";
import type { Decision } from "../store/store.js";
import { seekApproval } from "./approval.js";
import { type Call, fromStore } from "./call.js";
import { approvalMark } from "./remembered.js";

/** Counts as one caller all the sessions that have none. No caller's name starts with a space. */
const NO_CALLER = " none";

function note(call: Call, rule: Rule, action: string, more: Partial<Decision> = {}): void {
  call.log.decision({ rule: rule.name, line: rule.line, hook: rule.hook, action, enforced: !rule.isReported, ...more });
}

const HOW_TO_ACT =
  "Tell the user what you want to do. They can name each target in their own words, approve the call where they can be asked, or start a new session.";

async function requireApproval(call: Call, rule: Rule, facts: Facts, advice?: string): Promise<void> {
  const denial = await seekApproval(call, rule, facts);
  note(call, rule, "REQUIRE_APPROVAL", { approved: !denial });
  if (denial)
    throw refusal(rule.name, rule.reason ? `${denial.why} (${rule.reason})` : denial.why, { advice, ...denial });
}

function once<Key>(settled: Map<Key, Promise<void>>, key: Key, settle: () => Promise<void>): Promise<void> {
  const outcome = settled.get(key) ?? settle();
  settled.set(key, outcome);
  return outcome;
}

/** Each new host is asked about, since a redirect from one that has a yes must not lead anywhere unasked. */
async function requireRememberedApproval(call: Call, rule: Rule, facts: Facts): Promise<void> {
  const { sessionId, log, settled } = call;
  const mark = await approvalMark(sessionId, rule, facts, call.labels);
  if (log.marks.has(mark) || (await fromStore(call, call.store.marks(sessionId, [mark]))).has(mark))
    return note(call, rule, "REQUIRE_APPROVAL", { approved: true, remembered: true });
  // Nobody is asked about a page that we chose, and its refusal must not stand for a named page of the same host.
  if (call.ceiling) return requireApproval(call, rule, facts);
  await once(call.askedAbout, mark, () => {
    // One question at a time, and none after a no: a rendered page could name hundreds of hosts.
    const asked = Promise.resolve(settled.get(rule)).then(() => requireApproval(call, rule, facts));
    settled.set(rule, asked);
    return asked;
  });
  log.marks.set(mark, "");
}

async function countAgainstLimit(call: Call, rule: Rule, limit: RateLimit): Promise<void> {
  const caller = limit.isPerCaller ? (call.caller?.name ?? NO_CALLER) : undefined;
  const waitMs = await fromStore(call, call.store.take(call.sessionId, { ...limit, caller }));
  if (waitMs === 0) return;
  note(call, rule, "RATE_LIMIT");
  if (rule.isReported) return;
  const why = `the ${caller ? "caller" : "session"} has used its limit of ${limit.source}${rule.reason ? ` (${rule.reason})` : ""}`;
  const advice = `Try again in ${Math.ceil(waitMs / 1000)} seconds.`;
  throw refusal(rule.name, why, { code: "rate_limited", advice, retryable: true });
}

/**
 * Records the rules that matched, and blocks, asks for approval and counts rate limits as they say. `fixed` is a
 * question that must be put to a person whatever they say.
 */
export async function enforceRules(call: Call, matched: readonly Rule[], facts: Facts, fixed?: Rule): Promise<void> {
  const { settled } = call;
  for (const rule of matched) {
    if (rule.action && (rule.isReported || rule.action !== "REQUIRE_APPROVAL")) note(call, rule, rule.action);
  }
  const enforced = matched.filter(({ isReported }) => !isReported);
  const block = enforced.find(({ action }) => action === "BLOCK");
  if (block) throw refusal(block.name, block.reason ?? "the operator's policy forbids this");

  // Approval comes first, so that a denied call does not count against a rate limit.
  if (fixed) await requireApproval(call, fixed, facts, HOW_TO_ACT);
  for (const rule of enforced.filter(({ action }) => action === "REQUIRE_APPROVAL")) {
    if (rule.memoryKey) await requireRememberedApproval(call, rule, facts);
    else await once(settled, rule, () => requireApproval(call, rule, facts));
  }
  const wouldBeBlocked = matched.some(({ action }) => action === "BLOCK");
  for (const rule of wouldBeBlocked ? enforced : matched) {
    const { rateLimit } = rule;
    if (rateLimit) await once(settled, rateLimit.key, () => countAgainstLimit(call, rule, rateLimit));
  }
}
