import { parseLevel, rankOf } from "../core/labels.js";
import { nearest } from "../core/nearest.js";
import { compileDomainPattern, hostOf } from "../policy/domains.js";
import { matchesGlob } from "../policy/glob.js";
import type { Facts, Test } from "../policy/rules.js";
import { canonicalUrl, compileUrlPattern } from "../policy/urls.js";
import { compilePattern, patternContaining } from "./patterns.js";

const ORDERINGS = {
  gt: (a: number, b: number) => a > b,
  gte: (a: number, b: number) => a >= b,
  lt: (a: number, b: number) => a < b,
  lte: (a: number, b: number) => a <= b,
};
const OPERATORS = ["equals", "not_equals", "contains", "matches", ...Object.keys(ORDERINGS)];
const SIGNS: Record<string, string> = { ">=": "gte", "<=": "lte", "!=": "not_equals", ">": "gt", "<": "lt" };
const FIELDS = [
  "tool_name",
  "domain",
  "url",
  "parameter.NAME",
  "content_matches",
  "classification",
  "taint",
  "exposed",
  "caller",
  "group",
];
const ALIASES = new Map([
  ["content_matches", "content"],
  ["session_taint", "taint"],
  ["resource_classification", "classification"],
  // A rule on the url parameter must not be got round by a redirect, or by another spelling.
  ["parameter.url", "url"],
]);
/** Triggerfish's docs limit outside calls by `tool_category`. Both of our tools make them. */
export const WEB_CATEGORIES = ["external_api", "web"];

/** What a config needs to know of a tool, to tell whether a rule can apply to it. */
export interface ToolShape {
  readonly name: string;
  readonly parameters: readonly string[];
}

/** A condition, in whichever of Triggerfish's forms it was written. A list of values means any of them. */
export interface Condition {
  readonly field: string;
  readonly operator: string;
  readonly values: readonly unknown[];
  /** It was written as `parameter.NAME`. For a fetch, `parameter.url` and `url` are one field. */
  readonly isOnArgument?: boolean;
}

function conditionOf(written: string, operator: string | undefined, value: unknown): Condition {
  const name = written.toLowerCase().replace(/^parameters\./, "parameter.");
  const field = ALIASES.get(name) ?? name;
  const mayHaveSign = !operator && field !== "content" && typeof value === "string";
  const [, sign = "", rest] = (mayHaveSign && /^\s*([<>]=?|!=)\s*(.+)$/s.exec(value)) || [];
  const implied = field === "content" ? "matches" : (SIGNS[sign] ?? "equals");
  return {
    field,
    operator: operator ?? implied,
    values: [rest ?? value].flat(),
    isOnArgument: name.startsWith("parameter."),
  };
}

/** One entry of a rule's `conditions`: `{ field, operator, value }`, `{ type, value }`, or names with their values. */
export function readConditions(entry: Record<string, unknown>): Condition[] {
  const named = (map: object): Condition[] =>
    Object.entries(map).map(([name, item]) => conditionOf(name, undefined, item));
  const folded = Object.fromEntries(Object.entries(entry).map(([key, item]) => [key.toLowerCase(), item]));
  const { type, field = type, operator, pattern, value = pattern, ...others } = folded;
  if (field === undefined) return named(entry);
  return [conditionOf(String(field), operator ? String(operator).toLowerCase() : undefined, value), ...named(others)];
}

export function textTest(operator: string, wanted: string): (actual: string) => boolean {
  const folded = wanted.toLowerCase();
  if (operator === "equals") return (actual) => matchesGlob(folded, actual.toLowerCase());
  if (operator === "contains") return (actual) => actual.toLowerCase().includes(folded);
  if (operator !== "matches") throw new Error(`"${operator}" compares numbers and levels only`);
  return compilePattern(wanted).test;
}

/** For an argument. `unreadable` is the answer when a comparison meets something that is no number. */
export function valueTest(operator: string, wanted: string, unreadable = false): (actual: string) => boolean {
  const ordering = ORDERINGS[operator as keyof typeof ORDERINGS] as (typeof ORDERINGS)["gt"] | undefined;
  if (!ordering) return textTest(operator, wanted);
  if (!Number.isFinite(Number(wanted))) throw new Error(`"${wanted}" is not a number`);
  return (actual) =>
    actual.trim() === "" || Number.isNaN(Number(actual)) ? unreadable : ordering(Number(actual), Number(wanted));
}

function testFor(field: string, operator: string, wanted: string, isException: boolean): (facts: Facts) => boolean {
  const ordering = ORDERINGS[operator as keyof typeof ORDERINGS] as (typeof ORDERINGS)["gt"] | undefined;
  if (field === "classification" || field === "taint") {
    if (ordering) {
      const rank = rankOf(parseLevel(wanted));
      return (facts) => ordering(rankOf(facts[field]), rank);
    }
    const test = textTest(operator, operator === "equals" ? parseLevel(wanted) : wanted);
    return (facts) => test(facts[field]);
  }
  if (field === "exposed") {
    if (operator !== "equals" || !/^(?:true|false)$/i.test(wanted)) throw new Error("exposed is either true or false");
    return ({ exposed }) => String(exposed) === wanted.toLowerCase();
  }
  if (field === "domain") {
    const test = operator === "equals" ? compileDomainPattern(wanted).matches : textTest(operator, wanted);
    return ({ url }) => url !== undefined && test(hostOf(url));
  }
  if (field === "url") {
    if (operator === "equals") {
      const fits = compileUrlPattern(wanted, isException);
      return ({ url }) => url !== undefined && fits(url);
    }
    const test = textTest(operator, wanted);
    return ({ url }) => url !== undefined && test(canonicalUrl(url));
  }
  if (field === "tool_name") {
    const test = textTest(operator, wanted);
    return ({ tool }) => test(tool);
  }
  if (field === "caller") {
    const test = textTest(operator, wanted);
    return ({ caller }) => caller !== undefined && test(caller.name);
  }
  if (field === "group") {
    const test = textTest(operator, wanted);
    return ({ caller }) => caller?.groups.some(test) === true;
  }
  if (field === "tool_category") {
    const fits = WEB_CATEGORIES.some(textTest(operator, wanted));
    return () => fits;
  }
  if (!field.startsWith("parameter.")) {
    const meant = nearest(field, FIELDS, 3);
    throw new Error(
      `the condition "${field}" cannot be honoured here; ${meant ? `did you mean "${meant}"?` : `use ${FIELDS.join(", ")}`}`,
    );
  }
  const name = parameterOf(field) as string;
  const test = valueTest(operator, wanted);
  return ({ parameters }) => {
    const values = [parameters[name] ?? []].flat().map(String);
    // One harmless item of a list must not carry the others through.
    return isException ? values.length > 0 && values.every(test) : values.some(test);
  };
}

/** The tool parameter that a field reads, if it reads one. */
export function parameterOf(field: string): string | undefined {
  if (field === "url" || field === "domain") return "url";
  return field.startsWith("parameter.") ? field.slice("parameter.".length) : undefined;
}

/** Throws, with the reason, on a condition that cannot be honoured. `allows` is for a condition of an ALLOW rule. */
export function compileCondition(
  { field, operator, values }: Condition,
  tools: readonly ToolShape[],
  { allows = false } = {},
): Test {
  if (!OPERATORS.includes(operator)) throw new Error(`"${operator}" is not an operator; use ${OPERATORS.join(", ")}`);
  if (values.length === 0 || values.some((value) => value === undefined || value === "" || typeof value === "object")) {
    throw new Error(`the condition "${field}" needs a value: text, a number or a list of them`);
  }
  const wanted = values.map(String);
  if (field !== "content" && operator === "equals" && wanted.some((value) => /^\s*(?:[<>]|!=)/.test(value))) {
    throw new Error("a comparison cannot stand in a list; give each its own condition");
  }
  if (field === "content") {
    if (operator !== "matches" && operator !== "contains")
      throw new Error("content takes the operators matches and contains");
    const patterns = wanted.map(operator === "matches" ? compilePattern : patternContaining);
    return { holds: ({ contains }) => patterns.some(contains), patterns };
  }
  const negated = operator === "not_equals";
  const tests = wanted.map((value) => testFor(field, negated ? "equals" : operator, value, allows !== negated));
  const parameter = parameterOf(field);
  // "Any mode but raw" says nothing about a search, which has no mode.
  const takers = tools
    .filter(({ parameters }) => parameter === undefined || parameters.includes(parameter))
    .map(({ name }) => name);
  return { holds: (facts) => takers.includes(facts.tool) && tests.some((test) => test(facts)) !== negated };
}
