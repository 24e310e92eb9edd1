import { refusal, withLabel } from "../core/errors.js";
import { higherLabel, type Label, type Labelled, type Level } from "../core/labels.js";
import { checkMaxLevel } from "../policy/checks.js";
import { labelOf } from "../policy/classification.js";
import { imageVerdict } from "../policy/images.js";
import type { Redaction } from "../policy/redact.js";
import { type Facts, matchRules, mayMatch } from "../policy/rules.js";
import { type Call, checkCeiling, describeCall } from "./call.js";
import type { HookResponse } from "./callbacks.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";
import type { Texts } from "./jobs.js";
import { patternsOf, redacted, type Shape, searchIn } from "./screen.js";

/** Something that came back, in whatever shape its tool keeps it, with the means to read and redact that shape. */
export interface Inbound<Body> extends Shape<Body> {
  /** It must never change: what is found in it is remembered for the next call that releases the same object. */
  readonly body: Body;
  readonly label: Label;
  /** The reason for the session's taint if a hook raises the level, such as "read search results". */
  readonly reason: string;
  readonly url?: URL;
  /** What a rendered page loaded. Rules judge each too, or a frame would get round a rule on its domain. */
  readonly parts?: readonly URL[];
  readonly status?: number;
  /** For a body of many values: the one text that the model reads, in which a match may run over several. */
  readonly asOneText?: Shape<Body>;
  /** What the program's hook is shown. */
  summary(body: Body): Pick<HookResponse, "title" | "content" | "nextPage" | "leftOut" | "image">;
}

/** Unless the operator has decided, an image is shown only where nothing is set to read the response's content. */
export function mayShowImage(call: Call, url: URL | undefined, classification: Level): boolean {
  const { tool, parameters, taint, exposed, caller, hooks } = call;
  const facts = { tool, parameters, taint, exposed, caller, url, classification };
  return imageVerdict(call.profile.policy, facts, hooks.POST_TOOL_RESPONSE !== undefined).isShown;
}

export type Presenter<Body, Result> = (body: Body, classification: Level) => Result | Promise<Result>;

function everyTextOf<Body>({ textsOf, asOneText }: Inbound<Body>, body: Body): Texts {
  return asOneText ? { texts: [...textsOf(body).texts, ...asOneText.textsOf(body).texts] } : textsOf(body);
}

async function redactedInEachShape<Body extends object>(
  call: Call,
  inbound: Inbound<Body>,
  body: Body,
  redactions: readonly Redaction[],
): Promise<Body> {
  const first = await redacted(call, inbound, body, redactions);
  // A copy, since what was done to a body is remembered with it.
  return inbound.asOneText ? redacted(call, inbound.asOneText, { ...first }, redactions) : first;
}

/**
 * Everything between a response and the model: the operator's rules, the hiding of secrets, the program's hook. If one
 * blocks, the model sees nothing, so the taint does not rise. What `present` returns or throws gets the label.
 */
export async function release<Body extends object, Result>(
  call: Call,
  inbound: Inbound<Body>,
  present: Presenter<Body, Result>,
): Promise<Labelled<Result>> {
  const { policy } = call.profile;
  const { tool, parameters, taint, exposed, caller } = call;
  const { url, status, parts = [] } = inbound;
  // A page that the session holds may have been classified higher since, by a reload.
  const arrived = (url ? [url, ...parts] : [])
    .map((source) => labelOf(policy, source))
    .reduce(higherLabel, inbound.label);
  const known = { tool, parameters, taint, exposed, caller, url, classification: arrived.level };
  const sources = [url, ...parts].map((source) => ({ ...known, url: source }));
  const rules = policy.rules.filter(({ hook }) => hook === "POST_TOOL_RESPONSE");
  const wanted = rules.filter((rule) => sources.some((source) => mayMatch(rule, source)));
  const contains = await searchIn(
    call,
    { textsOf: (body) => everyTextOf(inbound, body) },
    inbound.body,
    patternsOf(wanted),
  );
  const facts: Facts = { ...known, contains };

  const byRules = new Set<Redaction>();
  for (const ofSource of sources.map((source) => ({ ...source, contains }))) {
    const matched = matchRules(rules, "POST_TOOL_RESPONSE", ofSource);
    await enforceRules(call, matched, ofSource);
    for (const redaction of matched.flatMap((rule) => rule.redactions)) byRules.add(redaction);
  }
  const body = await redactedInEachShape(call, inbound, inbound.body, [...policy.secrets.redactions, ...byRules]);
  const describe = (): HookResponse => ({ ...describeCall(call, facts), ...inbound.summary(body), status });
  const byHook = await runHook(call, "POST_TOOL_RESPONSE", describe);
  const shown = await redactedInEachShape(call, inbound, body, byHook.redactions);

  const label = higherLabel(arrived, { level: byHook.classification, reason: inbound.reason });
  checkCeiling(call, label.level);
  for (const check of checkMaxLevel(caller, label.level))
    if (check.refusal) throw refusal(check.rule, check.detail, check.refusal);
  try {
    return { ...(await present(shown, label.level)), label };
  } catch (error) {
    throw withLabel(error, label);
  }
}
