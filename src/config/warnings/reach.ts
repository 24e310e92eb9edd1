// Which calls a rule reaches. Conditions on different aspects of a call, such as its destination and its taint, do not
// bear on each other, so each aspect is tried apart, on sample calls. Where samples cannot tell, nothing is claimed.
import { exceeds, LEVELS } from "../../core/labels.js";
import { classifyUrl } from "../../policy/classification.js";
import type { Facts, HookName } from "../../policy/rules.js";
import { type Condition, compileCondition, parameterOf, type ToolShape } from "../conditions.js";
import { numbersNear, partsOf, textsFitting, UNNAMED_HOST, urlsFitting } from "./samples.js";
import type { Subject } from "./subject.js";

type Sample = Partial<Facts>;

interface Test extends Condition {
  readonly aspect: string;
  holds(tool: ToolShape, sample: Sample): boolean;
}

export interface Reach {
  readonly subject: Subject;
  readonly hook: HookName;
  /** Those that the rule names, and that have each parameter that it reads. */
  readonly tools: readonly ToolShape[];
  /** Of everything but the tool. */
  readonly tests: readonly Test[];
}

const DESTINATION = "destination";
const CONTENT = "content";
const OF_CALLER = ["caller", "group"];

function aspectOf(field: string): string {
  if (["url", "domain", "classification"].includes(field)) return DESTINATION;
  return field.startsWith("tool_") ? "tool" : field;
}

/** `allows` is for an ALLOW rule, whose URL globs are read more strictly. */
export function reachOf(subject: Subject, hook: HookName, conditions: readonly Condition[], allows: boolean): Reach {
  const all = conditions.map((condition): Test => {
    const aspect = aspectOf(condition.field);
    // A sample has no content, and any content could come with any call.
    if (aspect === CONTENT) return { ...condition, aspect, holds: () => true };
    const { holds } = compileCondition(condition, subject.tools, { allows });
    return { ...condition, aspect, holds: ({ name }, sample) => holds({ tool: name, ...sample } as Facts) };
  });
  const tools = subject.tools.filter((tool) =>
    all.every(({ aspect, field, holds }) => {
      const parameter = parameterOf(field);
      return aspect === "tool" ? holds(tool, {}) : parameter === undefined || tool.parameters.includes(parameter);
    }),
  );
  return { subject, hook, tools, tests: all.filter(({ aspect }) => aspect !== "tool") };
}

/** What the tests on one field compare with, as globs. A regular expression gives no example. */
function globsOf(tests: readonly Test[], wanted: string): string[] {
  return tests
    .filter(({ field, operator }) => field === wanted && operator !== "matches")
    .flatMap(({ operator, values }) => values.map((value) => (operator === "contains" ? `*${value}*` : `${value}`)));
}

function destinationsFor({ subject: { policy }, hook }: Reach, tests: readonly Test[]): Sample[] {
  const readsLevel = tests.some(({ field }) => field === "classification");
  const classified = readsLevel ? policy.classifications : [];
  const domains = [...globsOf(tests, "domain"), ...classified.map(({ pattern }) => pattern.source)];
  const paths = [...globsOf(tests, "url"), ...classified.flatMap(({ path }) => path ?? [])];
  return urlsFitting(domains, paths).flatMap((url): Sample[] => {
    if (!readsLevel) return [{ url }];
    const own = classifyUrl(policy, url).classification;
    // A rule may wait for a level that no host has yet, and a response takes the level of a higher redirect.
    const mayBeHigher = url.hostname === UNNAMED_HOST || hook === "POST_TOOL_RESPONSE";
    const levels = LEVELS.filter((level) => level === own || (mayBeHigher && exceeds(level, own)));
    return levels.map((classification) => ({ url, classification }));
  });
}

/** A caller may be in several groups, so there is one in none, in each alone, and in all that the tests ask for. */
function callersFor(aspect: string, tests: readonly Test[]): Sample[] {
  const names = textsFitting(globsOf(tests, aspect));
  if (aspect === "caller") return names.map((name) => ({ caller: { name, groups: [] } }));
  const asking = tests.filter(({ operator }) => operator !== "not_equals");
  const memberships = [[], ...names.map((name) => [name]), textsFitting(globsOf(asking, aspect))];
  return memberships.map((groups) => ({ caller: { name: "", groups } }));
}

/** Every value that an aspect can have, if they are few. */
function allValues({ subject }: Reach, tool: ToolShape, aspect: string): Sample[] | undefined {
  if (aspect === CONTENT) return [{}];
  if (aspect === "taint") return LEVELS.map((taint) => ({ taint }));
  if (aspect === "exposed") return [{ exposed: true }, { exposed: false }];
  if (OF_CALLER.includes(aspect)) return undefined;
  if (aspect === DESTINATION) return tool.parameters.includes("url") ? undefined : [{ classification: "PUBLIC" }];
  const name = parameterOf(aspect) as string;
  return subject.values[name]?.map((value) => ({ parameters: { [name]: value } }));
}

function samplesFor(reach: Reach, tool: ToolShape, aspect: string, tests: readonly Test[]): Sample[] {
  const few = allValues(reach, tool, aspect);
  if (few) return few;
  if (aspect === DESTINATION) return destinationsFor(reach, tests);
  if (OF_CALLER.includes(aspect)) return callersFor(aspect, tests);
  const globs = globsOf(tests, aspect);
  const name = parameterOf(aspect) as string;
  const texts = textsFitting(globs);
  return (texts.length > 0 ? [...texts, ...numbersNear(globs)] : []).map((value) => ({
    parameters: { [name]: value },
  }));
}

const aspectsOf = ({ tests }: Reach): string[] => [...new Set(tests.map(({ aspect }) => aspect))];
const testsOn = ({ tests }: Reach, wanted: string): Test[] => tests.filter(({ aspect }) => aspect === wanted);

function canAllHold(reach: Reach, tool: ToolShape, aspect: string, tests: readonly Test[]): boolean {
  return samplesFor(reach, tool, aspect, tests).some((sample) => tests.every(({ holds }) => holds(tool, sample)));
}

/** A regular expression gives no sample, and text that a URL must contain could be in any part of it. */
function isFreeForm({ operator, aspect }: Test): boolean {
  return operator === "matches" || (operator === "contains" && aspect === DESTINATION);
}

/** Whether a test could hold in a way that no sample shows, such as by a star inside a host or by a URL's query. */
function outrunsSamples(test: Test): boolean {
  if (isFreeForm(test)) return true;
  const { field, values } = test;
  return values.map(String).some((value) => {
    const host = field === "url" ? partsOf(value).host : field === "domain" ? value : undefined;
    return host?.includes("*", 1) || (field === "url" && /^\*(?:.*\*$|.*\w\/)|[?=]/.test(value));
  });
}

function clashOn(reach: Reach, tool: ToolShape, aspect: string): Test[] | undefined {
  const tests = testsOn(reach, aspect);
  const canHold = (...some: Test[]): boolean => canAllHold(reach, tool, aspect, some);
  if (allValues(reach, tool, aspect)) return canHold(...tests) ? undefined : tests;
  if (tests.length < 2) return undefined;
  // Samples cover any two patterns together, but not any three.
  const sure = tests.filter((test) => !outrunsSamples(test) && canHold(test));
  const pairs = sure.flatMap((first, index) => sure.slice(index + 1).map((second) => [first, second]));
  return pairs.find((pair) => samplesFor(reach, tool, aspect, pair).length > 0 && !canHold(...pair));
}

/** The conditions that no call can meet together, if the rule has such. */
export function clashIn(reach: Reach): readonly Condition[] | undefined {
  if (reach.tools.length === 0) return reach.tests.filter(({ field }) => parameterOf(field));
  const clashes = reach.tools.map((tool) =>
    aspectsOf(reach)
      .map((aspect) => clashOn(reach, tool, aspect))
      .find(Boolean),
  );
  return clashes.every(Boolean) ? clashes.at(-1) : undefined;
}

/** Whether one of `tests` says the same as `test`, or says it of fewer values. */
function isRepeated(test: Test, tests: readonly Test[]): boolean {
  return tests.some(({ field, operator, values }) => {
    const [fewer, more] = operator === "not_equals" ? [test.values, values] : [values, test.values];
    return field === test.field && operator === test.operator && fewer.every((value) => more.includes(value));
  });
}

/** The tools of which some call meets both rules. */
export function sharedTools(a: Reach, b: Reach): ToolShape[] {
  const meetOn = (tool: ToolShape, aspect: string): boolean => {
    const [ours, theirs] = [testsOn(a, aspect), testsOn(b, aspect)];
    const isFree = ours.length === 0 || theirs.length === 0 || ours.every((test) => isRepeated(test, theirs));
    return (isFree && !allValues(a, tool, aspect)) || canAllHold(a, tool, aspect, [...theirs, ...ours]);
  };
  const aspects = [...new Set([...aspectsOf(a), ...aspectsOf(b)])];
  return a.tools.filter((tool) => b.tools.includes(tool) && aspects.every((aspect) => meetOn(tool, aspect)));
}

/** Whether every call of `tool` that meets `inner` meets `outer` too. */
export function liesWithin(inner: Reach, outer: Reach, tool: ToolShape): boolean {
  const isWithinOn = (aspect: string): boolean => {
    const given = testsOn(inner, aspect);
    const needed = testsOn(outer, aspect).filter((test) => !isRepeated(test, given));
    if (needed.length === 0) return true;
    if (aspect === CONTENT) return false;
    // A free-form test may also match what no sample shows, so it is taken to rule nothing out.
    const sure = given.filter((test) => !isFreeForm(test) || allValues(inner, tool, aspect));
    const met = samplesFor(inner, tool, aspect, [...given, ...needed]).filter((sample) =>
      sure.every(({ holds }) => holds(tool, sample)),
    );
    return met.length > 0 && met.every((sample) => needed.every(({ holds }) => holds(tool, sample)));
  };
  return outer.tools.includes(tool) && aspectsOf(outer).every(isWithinOn);
}
