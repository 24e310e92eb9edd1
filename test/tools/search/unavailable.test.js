import { expect, test, vi } from "vitest";
import { outcome, preRule, withRules } from "../../support/policy.js";

test("with no provider, a search asks for no approval and spends no rate limit", async () => {
  const approve = vi.fn(() => true);
  const rules = [
    preRule("REQUIRE_APPROVAL", [{ tool_name: "web_search" }]),
    preRule(undefined, [], { rate_limit: "1/hour" }),
  ];
  const { search, fetch } = await withRules(rules, { searchProvider: undefined, approve });
  expect([await outcome(search("drip")), await outcome(search("drip"))]).toEqual(Array(2).fill("search_unavailable"));
  expect([await outcome(fetch("https://site.test/")), approve.mock.calls]).toEqual(["ok", []]);
});

test("what policy forbids outright is still refused as such", async () => {
  const rule = preRule("BLOCK", [{ content_matches: "falcon" }], { id: "no-falcon" });
  const { search, session } = await withRules([rule], { searchProvider: undefined });
  expect(await outcome(search("falcon"))).toBe("no-falcon");
  await session.raiseTaint("INTERNAL", "read the wiki");
  expect(await outcome(search("drip"))).toBe("no-write-down");
});
