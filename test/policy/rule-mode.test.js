import fc from "fast-check";
import { expect, test } from "vitest";
import { matchRules } from "../../src/policy/rules.ts";
import { outcome, postRule, preRule, withRules } from "../support/policy.js";

const PAGE = "https://site.test/";
const reported = { mode: "report" };

test("a reported rule is recorded, and neither blocks, asks, redacts nor limits", async () => {
  const rules = [
    preRule(undefined, [], { id: "limit", rate_limit: "1/hour", ...reported }),
    preRule("REQUIRE_APPROVAL", [], { id: "ask", ...reported }),
    postRule("REDACT", [{ content_matches: "algae" }], { id: "hide", ...reported }),
    postRule("BLOCK", [], { id: "block", ...reported }),
  ];
  const { fetch, audit } = await withRules(rules);
  await fetch(PAGE);
  expect((await fetch(PAGE)).text).toContain("algae");
  const { decisions } = (await audit())[1];
  expect(decisions.map(({ rule, enforced }) => `${rule} ${enforced}`).sort()).toEqual(
    ["ask", "block", "hide", "limit"].map((rule) => `${rule} false`),
  );
});

test.each(["ALLOW", "BLOCK", "REQUIRE_APPROVAL"])("a reported %s skips no later rule or default", async (action) => {
  const first = preRule(action, [], reported);
  expect(await outcome((await withRules([first, preRule("BLOCK", [], { id: "no" })])).fetch(PAGE))).toBe("no");
  const byDefault = await withRules([first], {}, { default_action: "BLOCK" });
  expect(await outcome(byDefault.fetch(PAGE))).toBe("policy.default_action");
});

test("a reported copy of a limit does not lift the enforced one", async () => {
  const limit = preRule(undefined, [], { rate_limit: "1/hour" });
  const { fetch } = await withRules([{ ...limit, ...reported }, limit]);
  await fetch(PAGE);
  expect((await fetch(PAGE)).error?.code).toBe("rate_limited");
});

test("a rule can be enforced while the rest are reported", async () => {
  const rules = [preRule("BLOCK", [{ url: "/a" }]), preRule("BLOCK", [{ url: "/b" }], { id: "no", mode: "enforce" })];
  const { fetch } = await withRules(rules, {}, reported);
  expect([await outcome(fetch(`${PAGE}a`)), await outcome(fetch(`${PAGE}b`))]).toEqual(["ok", "no"]);
});

test("reported rules never change what the enforced ones do", () => {
  const rule = fc.record({
    hook: fc.constant("PRE_TOOL_CALL"),
    name: fc.uuid(),
    action: fc.constantFrom("ALLOW", "BLOCK", "REDACT", "REQUIRE_APPROVAL", undefined),
    rateLimit: fc.constantFrom(undefined, {}),
    conditions: fc.boolean().map((fits) => [{ holds: () => fits }]),
    isReported: fc.boolean(),
  });
  const enforced = (rules) => rules.filter(({ isReported }) => !isReported);
  const applied = (rules) => matchRules(rules, "PRE_TOOL_CALL", {});
  fc.assert(
    fc.property(fc.array(rule), (rules) => {
      expect(enforced(applied(rules))).toEqual(applied(enforced(rules)));
    }),
    { seed: 16, numRuns: 300 },
  );
});
