import { withLabel } from "../core/errors.js";
import { higherLabel, type Label, type Labelled, type Level } from "../core/labels.js";
import type { Pattern, Redaction } from "../policy/redact.js";
import { type Facts, matchRules, mayMatch } from "../policy/rules.js";
import { type Call, describeCall } from "./call.js";
import type { HookResponse } from "./callbacks.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";
import { MATCH, REDACT, type Texts } from "./screen.js";

/** Something that came back, in whatever shape its tool keeps it, with the means to read and redact that shape. */
export interface Inbound<Body> {
  /** It must never change: what is found in it is remembered for the next call that releases the same object. */
  readonly body: Body;
  readonly label: Label;
  /** The reason for the session's taint if a hook raises the level, such as "read search results". */
  readonly reason: string;
  readonly url?: URL;
  /** What a rendered page loaded. Rules judge each too, or a frame would get round a rule on its domain. */
  readonly parts?: readonly URL[];
  readonly status?: number;
  /** All of its text, metadata included. */
  textsOf(body: Body): Texts;
  /** A copy of the body with other texts, in the same order. */
  withTexts(body: Body, texts: Texts): Body;
  /** What the program's hook is shown. */
  summary(body: Body): { title: string; content: string };
}

export type Presenter<Body, Result> = (body: Body, classification: Level) => Result | Promise<Result>;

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
  const { tool, parameters, taint } = call;
  const { url, status, parts = [] } = inbound;
  const known = { tool, parameters, taint, url, classification: inbound.label.level };
  const sources = [url, ...parts].map((source) => ({ ...known, url: source }));
  const rules = policy.rules.filter(({ hook }) => hook === "POST_TOOL_RESPONSE");
  const wanted = rules.filter((rule) => sources.some((source) => mayMatch(rule, source)));
  const contains = await search(
    call,
    inbound,
    wanted.flatMap(({ conditions }) => conditions.flatMap(({ patterns = [] }) => patterns)),
  );
  const facts: Facts = { ...known, contains };

  const byRules = new Set<Redaction>();
  for (const ofSource of sources.map((source) => ({ ...source, contains }))) {
    const matched = matchRules(rules, "POST_TOOL_RESPONSE", ofSource);
    await enforceRules(call, matched, ofSource);
    if (!policy.reportOnly) for (const redaction of matched.flatMap((rule) => rule.redactions)) byRules.add(redaction);
  }
  const body = await redacted(call, inbound, inbound.body, [...policy.secrets.redactions, ...byRules]);
  const describe = (): HookResponse => ({ ...describeCall(call, facts), ...inbound.summary(body), status });
  const byHook = await runHook(call, "POST_TOOL_RESPONSE", describe);
  const shown = await redacted(call, inbound, body, byHook.redactions);

  const label = higherLabel(inbound.label, { level: byHook.classification, reason: inbound.reason });
  try {
    return { ...(await present(shown, label.level)), label };
  } catch (error) {
    throw withLabel(error, label);
  }
}

// Reading on in a long document releases the same body again, and must not search or redact it again.
const searched = new WeakMap<object, Map<Pattern, boolean>>();
const lastRedacted = new WeakMap<object, { key: string; body: object }>();

const sizeOf = ({ texts }: Texts): number => texts.reduce((sum, { length }) => sum + length, 0);

async function search<Body extends object>(
  call: Call,
  inbound: Inbound<Body>,
  patterns: Pattern[],
): Promise<Facts["contains"]> {
  const answers = searched.get(inbound.body) ?? new Map<Pattern, boolean>();
  searched.set(inbound.body, answers);
  const open = patterns.filter((pattern) => !answers.has(pattern));
  if (open.length > 0) {
    const { texts } = inbound.textsOf(inbound.body);
    const input = { texts, sources: open.map(({ source }) => source) };
    const found = await call.pool.run(MATCH, input, { size: sizeOf(input) }, call.deadline.signal);
    for (const [index, pattern] of open.entries()) answers.set(pattern, found[index] === true);
  }
  return (pattern) => answers.get(pattern) === true;
}

async function redacted<Body extends object>(
  call: Call,
  inbound: Inbound<Body>,
  body: Body,
  redactions: readonly Redaction[],
): Promise<Body> {
  if (redactions.length === 0) return body;
  const sources = redactions.map(({ pattern }) => pattern.source);
  const replacements = redactions.map(({ replacement }) => replacement);
  const key = JSON.stringify([sources.map((source) => [typeof source, String(source)]), replacements]);
  const last = lastRedacted.get(body);
  if (last?.key === key) return last.body as Body;
  const input = { ...inbound.textsOf(body), sources, replacements };
  const changed = await call.pool.run(REDACT, input, { size: sizeOf(input) }, call.deadline.signal);
  const result = changed ? inbound.withTexts(body, changed) : body;
  lastRedacted.set(body, { key, body: result });
  return result;
}
