// The rules of a config as they hold for one guarded tool. Such a tool is known only once the config has loaded, so a
// rule that cannot be honoured refuses the tool rather than the start.
import { posix } from "node:path";
import { refusal, type ToolError } from "../core/errors.js";
import { matchesGlob } from "../policy/glob.js";
import type { Facts, Rule, Test } from "../policy/rules.js";
import { compileUrlPattern } from "../policy/urls.js";
import { valuesNamed } from "../policy/values.js";
import {
  type Condition,
  compileCondition,
  parameterOf,
  type ToolShape,
  textTest,
  valueTest,
  WEB_CATEGORIES,
} from "./conditions.js";
import { compilePattern } from "./patterns.js";
import { childOf, describeNotice, locate, noticeOf, type Problem, writtenAt } from "./problems.js";
import { compileRule, conditionsIn, isReported, mayName, toolsNamedBy } from "./rules.js";
import { type Config, OTHER_HOOKS, ruleSchema } from "./schema.js";

/** Every guarded tool calls something outside the agent. Of any other category, we cannot tell which tools it has. */
const CATEGORIES = { has: ["external_api"], known: WEB_CATEGORIES };
const FOREIGN_HOOKS: readonly string[] = OTHER_HOOKS.filter((hook) => hook !== "MCP_TOOL_CALL");

interface Subject {
  readonly name: string;
  readonly config: Config;
  /** Before validation. It knows its lines. */
  readonly written: unknown;
  readonly webTools: readonly ToolShape[];
}

function fitsCategory({ operator, values }: Condition, categories: readonly string[]): boolean {
  return values.some((value) =>
    categories.some(textTest(operator === "not_equals" ? "equals" : operator, String(value))),
  );
}

function isKnownCategory(condition: Condition): boolean {
  try {
    return condition.values.every((value) => fitsCategory({ ...condition, values: [value] }, CATEGORIES.known));
  } catch {
    return false;
  }
}

/** Whether a name that is no glob for the tool was meant for it, as a regular expression or a list in one string. */
function isMiswritten({ operator, values }: Condition, name: string): boolean {
  return (
    operator === "equals" &&
    values.map(String).some((value) => {
      try {
        return (
          value
            .toLowerCase()
            .split(/[\s,]+/)
            .includes(name.toLowerCase()) || compilePattern(`(?i)^(?:${value})$`).test(name)
        );
      } catch {
        return false;
      }
    })
  );
}

function covers(conditions: readonly Condition[], hook: string, allows: boolean, { name, webTools }: Subject): boolean {
  const names = conditions.filter(({ field }) => field === "tool_name");
  if (!names.every((each) => mayName(each, { name, parameters: [] }) || (!allows && isMiswritten(each, name))))
    return false;
  const isForWebToo = hook !== "MCP_TOOL_CALL" && toolsNamedBy(conditions, webTools).length > 0;
  return conditions.every((condition) => {
    const { field, operator, isOnArgument } = condition;
    if (field === "tool_category")
      return isKnownCategory(condition)
        ? fitsCategory(condition, CATEGORIES.has) !== (operator === "not_equals")
        : !allows;
    const parameter = parameterOf(field);
    if (!parameter || !isForWebToo) return true;
    // A model can add any argument to a call, and would so bring it under an exception that was made for the web.
    return isOnArgument && !(allows && webTools.some(({ parameters }) => parameters.includes(parameter)));
  });
}

/** An argument that is a web address is also read as `url` rules read one, so that no spelling of it gets by. */
function addressTest(wanted: string, isException: boolean): (actual: string) => boolean {
  const asText = textTest("equals", wanted);
  if (!/^(?:https?:|\*|\/|[\w-]+\.)/i.test(wanted)) return asText;
  const asUrl = compileUrlPattern(wanted, isException);
  return (actual) => {
    const url = URL.parse(actual);
    if (!url || !/^https?:$/.test(url.protocol)) return asText(actual);
    return asUrl(url) || (!isException && asText(actual));
  };
}

/** A star would let `a@evil.test, b@ok.test` fit `*@ok.test`, and `/work/../etc` fit `/work/*`, so a rule gets each reading. */
function readingsOfValue(value: string, globs: readonly string[]): string[] {
  const globsHave = (sign: string): boolean => globs.some((glob) => glob.includes(sign) && glob.includes("*"));
  const addresses = globsHave("@") ? value.split(/[\s,;<>()"]+/).filter((word) => word.includes("@")) : [];
  const isUnevenPath = globsHave("/") && !value.includes("://") && /\/\.{0,2}\/|\/\.\.$/.test(value);
  return [...new Set([value, ...addresses, ...(isUnevenPath ? [posix.normalize(value)] : [])])];
}

function compileFor(name: string, condition: Condition, { allows = false, hasNamedTool = false }): Test {
  const { field, operator, values, isOnArgument } = condition;
  const parameter = parameterOf(field);
  if (field === "tool_name" && !mayName(condition, { name, parameters: [] }))
    throw new Error("a tool's name is a glob; for several, write a list");
  if (field === "tool_category") {
    if (isKnownCategory(condition)) return { holds: () => true };
    throw new Error("nothing says which tools are in this category; name them with tool_name");
  }
  if (parameter && !isOnArgument) throw new Error(`only a fetch has a ${field}; use parameter.NAME`);
  // This also refuses an operator or a value that is wrong for any tool.
  const general = compileCondition(
    parameter ? { ...condition, field: `parameter.${parameter}` } : condition,
    [{ name, parameters: [] }],
    { allows },
  );
  if (!parameter) return general;
  const negated = operator === "not_equals";
  const isException = allows !== negated;
  const globs = negated || operator === "equals" ? values.map(String) : [];
  const tests = values
    .map(String)
    .map((wanted) =>
      field === "url" && globs.length > 0
        ? addressTest(wanted, isException)
        : valueTest(negated ? "equals" : operator, wanted, !isException),
    );
  const fits = (actual: string): boolean => tests.some((test) => test(actual));
  return {
    holds({ parameters }: Facts) {
      const given = valuesNamed(parameters, parameter).flatMap((value) => readingsOfValue(value, globs));
      // A rule for every tool, on one argument, says nothing of a tool that has no such argument.
      if (given.length === 0) return negated && !allows && hasNamedTool;
      return (isException ? given.every(fits) : given.some(fits)) !== negated;
    },
  };
}

function unhonoured(rule: string, problem: Problem, { name, written }: Subject): ToolError {
  const { line, key, message } = noticeOf(written, problem);
  const place = line === undefined ? "" : ` (line ${line})`;
  const why = `it covers ${name}, and cannot be honoured${place}: ${describeNotice({ key, message })}`;
  return refusal(rule, why, { advice: "Tell the user; the operator must mend the config." });
}

function checkFloors(subject: Subject): void {
  for (const [tool, floor] of Object.entries(Object(writtenAt(subject.written, ["tools", "floors"])))) {
    if (!matchesGlob(tool.toLowerCase(), subject.name.toLowerCase()) || /^\s*public\s*$/i.test(String(floor))) continue;
    const message = "a floor is not applied here; give the tool that classification, and remove the floor";
    throw unhonoured("tools.floors", { path: ["tools", "floors", tool], message }, subject);
  }
}

/** Highest priority first. Throws the refusal of the tool if one of them, or a floor, cannot be honoured. */
export function compileGuardedRules(subject: Subject): Rule[] {
  const { name, config, written } = subject;
  checkFloors(subject);
  const ranked: { rule: Rule; priority: number }[] = [];
  for (const [index, entry] of (config.policy?.rules ?? []).entries()) {
    const base = ["policy", "rules", index];
    const wordAt = (key: string): string => String(childOf(entry, key)).trim().toUpperCase();
    const conditions = conditionsIn(entry);
    if (
      FOREIGN_HOOKS.includes(wordAt("hook")) ||
      !covers(conditions, wordAt("hook"), wordAt("action") === "ALLOW", subject)
    )
      continue;
    const identity = {
      name: String(childOf(entry, "id") ?? `policy.rules[${index}]`),
      line: locate(written, base)?.line,
    };
    const { data, error } = ruleSchema.safeParse(entry);
    const faults: Problem[] = [...(error?.issues ?? [])];
    const hasNamedTool = conditions.some(
      ({ field, operator, values }) =>
        field === "tool_name" && operator !== "not_equals" && values.some((value) => value !== "*"),
    );
    const compile = (condition: Condition): Test =>
      compileFor(name, condition, { allows: data?.action === "ALLOW", hasNamedTool });
    const hook = data?.hook === "MCP_TOOL_CALL" ? "PRE_TOOL_CALL" : data?.hook;
    const rule =
      data &&
      hook &&
      compileRule({ ...data, hook }, config, compile, (path, message) => faults.push({ path, message }));
    const [fault] = faults;
    if (fault && !isReported(entry, config))
      throw unhonoured(identity.name, { ...fault, path: [...base, ...fault.path] }, subject);
    if (rule && !fault) ranked.push({ rule: { ...identity, ...rule }, priority: data.priority ?? 0 });
  }
  return ranked.sort((a, b) => b.priority - a.priority).map(({ rule }) => rule);
}
