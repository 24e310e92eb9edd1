// Whether a guarded tool may be called with some arguments.
import { refusal } from "../core/errors.js";
import { exposureRule, targetsAtStake } from "../policy/acting.js";
import type { ToolLabels } from "../policy/guarded.js";
import { checksThenRules, type MatchedRules } from "../policy/judge.js";
import { type Rule, redactionsBy, type ToolParameters } from "../policy/rules.js";
import { hasSameForm, searchedIn, textsIn, withTexts } from "../policy/values.js";
import { CANNOT_REDACT, refuseOutright } from "./admit.js";
import { type Call, describeCall, fromStore } from "./call.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";
import { whyUnnamed } from "./said.js";
import { redacted, type Shape, screenTexts } from "./screen.js";

const ARGUMENTS: Shape<ToolParameters> = {
  textsOf: (parameters) => ({ texts: textsIn(parameters) }),
  withTexts: (parameters, { texts }) => withTexts(parameters, texts),
};

/** Throws what is refused outright. Nobody is asked yet, since redaction may still change what they would approve. */
async function judged(call: Call, labels: ToolLabels): Promise<MatchedRules> {
  const { texts, whole } = searchedIn(call.parameters);
  const to = { kind: "arguments", tool: call.tool, labels, payload: await screenTexts(call, texts, whole) } as const;
  return refuseOutright(call, checksThenRules(call.profile.policy, call, to));
}

async function afterRedaction(call: Call, labels: ToolLabels, first: MatchedRules): Promise<MatchedRules> {
  const { rule, redactions } = redactionsBy(first.matched);
  if (!rule) return first;
  const parameters = await redacted(call, ARGUMENTS, call.parameters, redactions);
  if (!hasSameForm(call.parameters, parameters)) throw refusal(rule.name, CANNOT_REDACT);
  // Taking a match out can join its neighbours into something that is forbidden.
  const second = await judged({ ...call, parameters }, labels);
  if (redactions.some(({ pattern }) => second.facts.contains(pattern))) throw refusal(rule.name, CANNOT_REDACT);
  return { matched: [...first.matched, ...second.matched], facts: second.facts };
}

async function questionOfExposure(call: Call, labels: ToolLabels): Promise<Rule | undefined> {
  const targets = targetsAtStake(call, labels);
  if (!targets) return undefined;
  const why = await whyUnnamed(targets, call.sessionId, (marks) =>
    fromStore(call, call.store.marks(call.sessionId, marks)),
  );
  return why === undefined ? undefined : exposureRule(why);
}

/** Resolves to the arguments to call it with, which a rule may have redacted. They are what a person is shown. */
export async function admitArguments(asked: Call, labels: ToolLabels): Promise<ToolParameters> {
  asked.deadline.signal.throwIfAborted();
  const { matched, facts } = await afterRedaction(asked, labels, await judged(asked, labels));
  const call = { ...asked, parameters: facts.parameters };
  await enforceRules(call, matched, facts, await questionOfExposure(call, labels));
  await runHook(call, "PRE_TOOL_CALL", () => describeCall(call, facts));
  return call.parameters;
}
