import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { loadConfig } from "../../src/index.ts";
import { article } from "./servers.js";
import { scratchFolder, setup } from "./world.js";

export const HITS = [{ title: "Drip lines", url: "https://docs.test/drip", snippet: "Slow water." }];

/** `setup`, with an article at every address and a search provider that notes its queries. */
export async function setupPolicy({ routes, hits = HITS, ...options } = {}) {
  const queries = [];
  const search = ({ query }) => {
    queries.push(query);
    return hits;
  };
  const world = await setup({
    routes: { "*": article("Drip lines"), ...routes },
    searchProvider: { search },
    ...options,
  });
  return {
    ...world,
    queries,
    fetch: (url, more) => world.session.fetch({ url, ...more }),
    search: (query, more) => world.session.search({ query, ...more }),
    requested: () => world.requests.map(({ url }) => url),
    expectNothingSent: () => expect([...world.lookups, ...world.dials, ...world.requests, ...queries]).toEqual([]),
  };
}

export const withRules = (rules, options = {}, policy = {}) =>
  setupPolicy({ ...options, config: { ...options.config, policy: { rules, ...policy } } });

export const preRule = (action, conditions = [], more = {}) => ({ hook: "PRE_TOOL_CALL", action, conditions, ...more });
export const postRule = (action, conditions = [], more = {}) => ({
  ...preRule(action, conditions, more),
  hook: "POST_TOOL_RESPONSE",
});

/** "ok", or the rule that refused the call, or its error code. */
export const outcome = async (call) => {
  const { error } = await call;
  return error ? (error.rule ?? error.code) : "ok";
};

export function writeConfig(source) {
  const file = join(scratchFolder(), "triggerfish.yaml");
  writeFileSync(file, source);
  return file;
}

export const loadYaml = (source) => loadConfig(writeConfig(source));
