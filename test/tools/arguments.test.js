import { expect, test } from "vitest";
import { outcome, preRule, setupPolicy, withRules } from "../support/policy.js";

async function recording(config) {
  const asked = [];
  const search = (request) => {
    asked.push(request);
    return [];
  };
  return { asked, ...(await setupPolicy({ config, searchProvider: { search } })) };
}

test.each([null, 0, "", []])("%j in every optional parameter means that it is left out", async (none) => {
  const { asked, search, fetch } = await recording({ web: { search: { max_results: 7 } } });
  await search("drip", { max_results: none, freshness: none });
  expect(asked).toMatchObject([{ maxResults: 7, freshness: undefined }]);
  const filled = await fetch("https://site.test/", { mode: none, start: none, max_chars: none, find: none });
  expect(filled.data).toEqual((await fetch("https://site.test/")).data);
  expect(filled.ok).toBe(true);
});

test("a zero in quotes is left out too, and a negative size is refused", async () => {
  const { asked, search, fetch } = await recording();
  await search("drip", { max_results: "0" });
  expect(asked[0].maxResults).toBe(5);
  const { data } = await fetch("https://site.test/", { max_chars: "0" });
  expect(data.content).toHaveLength(data.totalChars);
  expect(await outcome(fetch("https://site.test/", { max_chars: -1 }))).toBe("invalid_arguments");
});

test("freshness: any reaches neither the provider nor a rule", async () => {
  const { asked, search } = await recording();
  for (const freshness of ["any", "ANY", "week"]) await search("drip", { freshness });
  expect(asked.map(({ freshness }) => freshness)).toEqual([undefined, undefined, "week"]);
  const ruled = await withRules([preRule("BLOCK", [{ "parameter.freshness": "*" }], { id: "no-period" })]);
  expect(await outcome(ruled.search("drip", { freshness: "any" }))).toBe("ok");
  expect(await outcome(ruled.search("drip", { freshness: "day" }))).toBe("no-period");
});

test("the model is told the default that a call gets, when the config asks for more than there can be", async () => {
  const { asked, search, session } = await recording({ web: { search: { max_results: 50 } } });
  await search("drip");
  expect(asked[0].maxResults).toBe(20);
  expect(session.toolDefinitions[0].inputSchema.properties.max_results.description).toContain("1 to 20. Default 20.");
});
