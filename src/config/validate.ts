import type { Rule } from "../policy/rules.js";
import type { ToolShape } from "./conditions.js";
import { configError, locate, type Problem } from "./problems.js";
import type { SkippedRule } from "./rules.js";
import type { Config } from "./schema.js";

export interface ValidConfig {
  readonly config: Config;
  readonly rules: readonly Rule[];
  readonly skipped: readonly SkippedRule[];
}

function conflictsIn({ web }: Config): Problem[] {
  const problems: Problem[] = [];
  if (web?.search?.provider === "searxng" && !web.search.endpoint) {
    problems.push({
      path: ["web", "search", "provider"],
      message: "searxng needs web.search.endpoint, the URL of your server",
    });
  }
  for (const [index, { provider, endpoint }] of (web?.search?.fallback ?? []).entries()) {
    if (provider !== "searxng" || endpoint) continue;
    const path = ["web", "search", "fallback", index, "provider"];
    problems.push({ path, message: "searxng needs an endpoint in this entry, the URL of your server" });
  }
  if (web?.fetch?.default_mode === "rendered" && !web.fetch.browser) {
    problems.push({
      path: ["web", "fetch", "default_mode"],
      message: "rendered needs web.fetch.browser, a path or auto",
    });
  }
  return problems;
}

/** Checks a config, or throws a ConfigError. The validator and RE2 load only when there is something for them. */
export async function validate(written: unknown, tools: readonly ToolShape[]): Promise<ValidConfig> {
  if (
    written === undefined ||
    written === null ||
    (written.constructor === Object && Object.keys(written).length === 0)
  ) {
    return { config: {}, rules: [], skipped: [] };
  }
  if (written instanceof Promise)
    throw configError(written, [{ path: [], message: "is a promise; write `await loadConfig()`" }]);
  const { configSchema } = await import("./schema.js");
  const { data: config, error } = configSchema.safeParse(written);
  if (error) throw configError(written, error.issues);
  const entries = config.policy?.rules ?? [];
  const { rules, skipped, problems } =
    entries.length > 0
      ? (await import("./rules.js")).compileRules(config, tools, (path) => locate(written, path)?.line)
      : { rules: [], skipped: [], problems: [] };
  const all = [...conflictsIn(config), ...problems];
  if (all.length > 0) throw configError(written, all);
  return { config, rules, skipped };
}
