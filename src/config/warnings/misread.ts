import type { HookName } from "../../policy/rules.js";
import type { Condition } from "../conditions.js";

/** Flags only in their usual order, since `/static/img` and `/en/us` are paths. */
const BETWEEN_SLASHES = /^\/(.+)\/(g?i?m?s?u?|ig)$/s;
const REGEX_SYNTAX = /^\^|^\.\*|\\[.bdsw]|\(\?i\)|\(\w+(?:\|\w+)+\)/;

/** The RE2 spelling of a pattern that is written as JavaScript's `/pattern/flags`. */
function withoutSlashes(pattern: string, mayBePath: boolean): string | undefined {
  const [, body, flags = ""] = BETWEEN_SLASHES.exec(pattern) ?? [];
  if (!body) return undefined;
  const hasInnerSlash = /(?<!\\)\//.test(body);
  const isMeantAsPath = hasInnerSlash ? !flags.includes("i") : mayBePath && !flags && !/[\\^${]/.test(body);
  const kept = flags.replace(/[gu]/g, "");
  return isMeantAsPath ? undefined : `${kept && `(?${kept})`}${body}`;
}

function misreading({ field, operator }: Condition, value: string, hook: HookName): string | undefined {
  if (/^[“‘„].*[”’“]$/s.test(value)) return "the curly quotes are part of what must match. Use straight ones.";
  if (operator === "matches") {
    if (value.endsWith("\n")) return "the pattern ends in a line break, which must match too. Put it in single quotes.";
    const meant = withoutSlashes(value, field === "url" || (field === "content" && hook === "PRE_TOOL_CALL"));
    const cure = `Write '${meant}', or [/] for a slash that is meant.`;
    return meant && `the slashes and any flags of '${value}' are matched as text. ${cure}`;
  }
  const isRegex =
    operator === "contains"
      ? /^\/.+\/g?i$|^\(\?i\)/.test(value)
      : /^\/.+\/g?i$/.test(value) || REGEX_SYNTAX.test(value);
  if (!isRegex) return undefined;
  const kind = operator === "contains" ? "plain text" : "a glob";
  return `'${value}' is read as ${kind}. For a regular expression write { field: ${field}, operator: matches, value: … }.`;
}

/** What is wrong with each value that is written in another syntax than it is read in. */
export function misreadingsIn(condition: Condition, hook: HookName): string[] {
  return condition.values.flatMap((value) => misreading(condition, String(value), hook) ?? []);
}
