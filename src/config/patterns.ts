import { RE2JS } from "re2js";
import { messageOf, ToolError } from "../core/errors.js";
import type { Pattern } from "../policy/redact.js";

/** About twenty times as long as finding every match normally takes. */
const FIND_BUDGET = { baseMs: 2_000, msPerChar: 0.005 };

function compileRe2(source: string): RE2JS {
  // In double quotes YAML reads \b as a backspace, and the pattern would silently never match.
  if (source.includes("\b")) throw new Error("put a pattern with backslashes in single quotes");
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new Error(`${messageOf(error)}. Patterns use RE2 syntax, which has no lookaround or backreferences.`);
  }
}

/** An operator's pattern runs on RE2, so that no page can make it backtrack. Throws on one that RE2 cannot run. */
export function compilePattern(source: string): Pattern {
  const regex = compileRe2(source);
  // A word boundary keeps a pattern off re2js's fast engine, so a looser one without any rules most texts out first.
  const loosened = source.replace(/\\Q.*?(?:\\E|$)|\\./gs, (token) => (token === "\\b" ? "(?:)" : token));
  const loose = loosened === source ? undefined : compileRe2(loosened);
  const test = (text: string): boolean => (loose?.test(text) ?? true) && regex.test(text);
  return {
    source,
    test,
    *find(text) {
      if (!test(text)) return;
      const giveUpAt = performance.now() + FIND_BUDGET.baseMs + FIND_BUDGET.msPerChar * text.length;
      for (const matcher = regex.matcher(text); matcher.find(); ) {
        // One search is linear, but with a pattern like `key(.*;)?` each of many may read to the end of the line.
        if (performance.now() > giveUpAt) {
          throw new ToolError(
            "timeout",
            "The text could not be redacted in time, so it is withheld. Use another source.",
          );
        }
        yield [matcher.start(), matcher.end()];
      }
    },
  };
}

export function patternContaining(words: string): Pattern {
  return compilePattern(`(?i)${RE2JS.quote(words)}`);
}
