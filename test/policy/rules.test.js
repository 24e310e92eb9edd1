import { describe, expect, onTestFinished, test, vi } from "vitest";
import { outcome, postRule, preRule, setupPolicy, withRules } from "../support/policy.js";
import { plain, redirect } from "../support/servers.js";

const PAGE = "https://site.test/";
const classifications = [{ pattern: "wiki.test", classification: "CONFIDENTIAL" }];

/** A URL, a query, or a tool's arguments. */
function callOf(session, call) {
  const args = typeof call === "object" ? call : call.includes("://") ? { url: call } : { query: call };
  return session.call(args.url ? "web_fetch" : "web_search", args);
}

test.each([
  [{ tool_name: "web_*" }, [PAGE, "drip"], []],
  [{ tool_name: "web_search" }, ["drip"], [PAGE]],
  [{ tool_name: ["exec", "web_fetch"] }, [PAGE], ["drip"]],
  [{ tool_category: "external_api" }, [PAGE, "drip"], []],
  [{ domain: "*.site.test" }, [PAGE, "http://a.SITE.test./"], ["https://blog.test/site.test", "site.test"]],
  [{ domain: "!= site.test" }, ["https://blog.test/"], [PAGE, "drip"]],
  [
    { url: "*/admin/*" },
    [`${PAGE}admin/x`, `${PAGE}%61dmin/`, `${PAGE}a/..%2FADMIN//x`],
    [`${PAGE}administer/`, `${PAGE}#/admin/`],
  ],
  [
    { url: "https://*.site.test/a" },
    [`${PAGE}a`, `${PAGE}a?x=1`, "https://site.test.:443//a"],
    ["http://site.test/a", `${PAGE}ab`, "https://blog.test/.site.test/a"],
  ],
  [{ url: "site.test:8080" }, ["http://site.test:8080/x"], [PAGE]],
  [{ url: "*.pdf" }, [`${PAGE}a.PDF`, `${PAGE}a.pdf?download`], [`${PAGE}a.pdf.html`]],
  [{ "parameter.url": "*token=*" }, [`${PAGE}?%74oken=1`], [PAGE, "token=1"]],
  [{ "parameter.mode": "raw" }, [{ url: PAGE, mode: "RAW" }], [PAGE, "drip"]],
  [{ "parameter.mode": "!= raw" }, [PAGE], [{ url: PAGE, mode: "raw" }, "drip"]],
  [
    { "parameter.max_results": ">10" },
    [{ query: "drip", max_results: "11" }],
    [{ query: "drip", max_results: 10 }, PAGE],
  ],
  [{ "parameter.query": "*salary*" }, ["my SALARY slip"], ["drip"]],
  [
    { content_matches: "(?i)\\bproject falcon\\b" },
    ["Project  Falcon", `${PAGE}?q=project+falcon`, `${PAGE}project%20falcon`],
    ["project falconry"],
  ],
  [{ classification: ">= INTERNAL" }, ["https://wiki.test/"], [PAGE, "drip"]],
  [
    { domain: "site.test", "parameter.mode": "raw" },
    [{ url: PAGE, mode: "raw" }],
    [PAGE, { url: "https://blog.test/", mode: "raw" }],
  ],
  [{ field: "tool_name", operator: "not_equals", value: "web_search" }, [PAGE], ["drip"]],
  [{ field: "tool_name", operator: "matches", value: "^web_f" }, [PAGE], ["drip"]],
  [{ field: "url", operator: "matches", value: "/v\\d+/users" }, [`${PAGE}v2/%75sers`], [`${PAGE}vx/users`]],
  [{ field: "domain", operator: "contains", value: "log" }, ["https://blog.test/"], [`${PAGE}log`]],
  [{ field: "content", operator: "contains", value: "a.b" }, ["A.B"], ["axb"]],
  [
    { field: "parameter.max_chars", operator: "lt", value: 500 },
    [{ url: PAGE, max_chars: 499 }],
    [{ url: PAGE, max_chars: 500 }, PAGE],
  ],
  [
    { field: "parameter.max_chars", operator: "lte", value: 500 },
    [{ url: PAGE, max_chars: 500 }],
    [{ url: PAGE, max_chars: 501 }],
  ],
  [{ field: "classification", operator: "gt", value: "internal" }, ["https://wiki.test/"], [PAGE]],
  [{ type: "tool_name", value: "web_fetch" }, [PAGE], ["drip"]],
  [{ type: "content_matches", pattern: "\\d{4}" }, ["pin 1234"], ["pin 123"]],
])("the condition %j", async (condition, blocked, allowed) => {
  const { web, expectNothingSent } = await withRules([preRule("BLOCK", [condition], { id: "mine" })], {
    config: { web: { domains: { classifications } } },
  });
  const tried = async (call) => outcome(callOf(await web.createSession(), call));
  for (const call of blocked) expect(await tried(call), JSON.stringify(call)).toBe("mine");
  expectNothingSent();
  for (const call of allowed) expect(await tried(call), JSON.stringify(call)).toBe("ok");
});

test("taint is the session's when the call began", async () => {
  const rule = postRule("BLOCK", [{ field: "taint", operator: "gte", value: "CONFIDENTIAL" }]);
  const { fetch } = await withRules([rule], { config: { web: { domains: { classifications } } } });
  expect([await outcome(fetch("https://wiki.test/")), await outcome(fetch("https://wiki.test/"))]).toEqual([
    "ok",
    "policy.rules[0]",
  ]);
});

test.each([{ url: "*/admin" }, { "parameter.url": "*/admin" }, { domain: "blog.test" }])(
  "%j is not got round by a redirect",
  async (condition) => {
    const routes = { "/": redirect("https://blog.test/admin") };
    const stopping = await withRules([preRule("BLOCK", [condition])], { routes });
    expect(await outcome(stopping.fetch(PAGE))).toBe("policy.rules[0]");
    expect(stopping.lookups).toEqual(["site.test"]);
    expect(await outcome((await withRules([postRule("BLOCK", [condition])], { routes })).fetch(PAGE))).toBe(
      "policy.rules[0]",
    );
  },
);

test("a response is blocked by what lies beyond the part asked for, and none of it is shown", async () => {
  const routes = { "/": plain(`${"Drip. ".repeat(9000)}TOP **SECRET**`) };
  const { fetch } = await withRules([postRule("BLOCK", [{ content_matches: "TOP SECRET" }], { message: "marked" })], {
    routes,
  });
  expect((await fetch(PAGE)).text).toMatch(
    /^Error \(policy_blocked\): Blocked by policy.rules\[0\]: marked\. [^\n]*user\.$/,
  );
});

describe("order", () => {
  const [allow, block] = [preRule("ALLOW", [{ domain: "site.test" }]), preRule("BLOCK", [], { id: "block" })];

  test.each([
    ["ALLOW excepts from a later BLOCK", [allow, block], "ok"],
    ["but not from an earlier one", [block, allow], "block"],
    ["priority comes before file order", [allow, { ...block, priority: 1 }], "block"],
    ["ALLOW at one hook says nothing about the other", [allow, postRule("BLOCK", [], { id: "late" })], "late"],
    ["REDACT decides nothing", [preRule("REDACT", [{ content_matches: "page" }]), block], "block"],
    ["a rate limit decides nothing", [preRule("BLOCK", [], { rate_limit: "5/hour" }), block], "block"],
  ])("%s", async (_name, rules, expected) => {
    expect(await outcome((await withRules(rules)).fetch(`${PAGE}page`))).toBe(expected);
  });

  test("ALLOW is no exception to the fixed rules", async () => {
    const { fetch, expectNothingSent } = await withRules([preRule("ALLOW", [], { priority: 5000 })], {
      config: { web: { domains: { denylist: ["site.test"] } } },
    });
    expect(await outcome(fetch(PAGE))).toBe("web.domains.denylist");
    expect(await outcome(fetch("http://10.0.0.1/"))).toBe("private-addresses");
    expectNothingSent();
  });

  test.each(["BLOCK", "DENY", "REQUIRE_APPROVAL"])(
    "default_action: %s takes each hop that no rule decides",
    async (action) => {
      const routes = { "/away": redirect("https://blog.test/") };
      const { fetch, search, lookups } = await withRules(
        [{ ...allow, priority: -1 }],
        { routes },
        { default_action: action },
      );
      expect(await outcome(fetch(PAGE))).toBe("ok");
      expect(await outcome(fetch(`${PAGE}away`))).toBe("policy.default_action");
      expect(await outcome(search("drip"))).toBe("policy.default_action");
      expect(lookups).not.toContain("blog.test");
    },
  );
});

describe("a rate limit", () => {
  const limit = (rate_limit, conditions) => preRule(undefined, conditions, { id: "limit", rate_limit });

  test.each([
    limit("3/hour"),
    { ...limit("3 / 10m"), action: "BLOCK" },
    { ...limit("3/day"), action: "ALLOW" },
    preRule("BLOCK", [{ type: "rate_exceeds", value: "3/minute" }], { id: "limit" }),
  ])("%j holds for each session, among parallel calls", async (rule) => {
    const { search, web, queries } = await withRules([rule]);
    const results = await Promise.all(Array.from({ length: 8 }, () => search("drip")));
    expect(queries).toHaveLength(3);
    const refusal = {
      code: "rate_limited",
      rule: "limit",
      retryable: true,
      message: expect.stringMatching(/Try again in \d+ seconds/),
    };
    expect(results.flatMap(({ error }) => error ?? [])).toEqual(Array(5).fill(refusal));
    expect(await outcome((await web.createSession()).search({ query: "drip" }))).toBe("ok");
  });

  test("counts a call once however many hops it has, and no call that a rule blocks", async () => {
    const rules = [
      limit("2/hour", [{ tool_name: "web_fetch" }]),
      preRule("BLOCK", [{ domain: "blog.test" }], { id: "block" }),
    ];
    const { fetch, search } = await withRules(rules, { routes: { "/1": redirect("/2"), "/2": redirect("/3") } });
    const outcomes = [await outcome(search("drip"))];
    for (const url of ["https://blog.test/", `${PAGE}1`, PAGE, PAGE]) outcomes.push(await outcome(fetch(url)));
    expect(outcomes).toEqual(["ok", "block", "ok", "ok", "limit"]);
  });

  test("written twice counts once", async () => {
    const { search } = await withRules([limit("1/hour"), limit("1/hour")]);
    expect([await outcome(search("a")), await outcome(search("b"))]).toEqual(["ok", "limit"]);
  });

  test("frees a turn when its window has passed", async () => {
    const { search } = await withRules([limit("1/hour")]);
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    await search("drip");
    vi.setSystemTime(Date.now() + 59 * 60_000);
    expect((await search("drip")).text).toContain("Try again in 60 seconds");
    vi.setSystemTime(Date.now() + 60_000);
    expect(await outcome(search("drip"))).toBe("ok");
  });
});

test("report mode records what the rules would have done, and does none of it", async () => {
  const approve = vi.fn();
  const rules = [
    preRule(undefined, [], { id: "limit", rate_limit: "1/hour" }),
    preRule("REDACT", [{ content_matches: "falcon" }], { id: "out" }),
    preRule("REQUIRE_APPROVAL", [{ tool_name: "web_search" }], { id: "ask" }),
    postRule("REDACT", [{ content_matches: "Drip" }], { id: "in" }),
    postRule("BLOCK", [{ tool_name: "web_fetch" }], { id: "withhold" }),
  ];
  const { fetch, search, audit, queries } = await withRules(
    rules,
    { approve },
    { mode: "report", default_action: "BLOCK" },
  );
  for (const result of [await search("falcon"), await search("drip"), await fetch(PAGE)])
    expect(result.text).toContain("Drip lines");
  expect(queries).toEqual(["falcon", "drip"]);
  expect(approve).not.toHaveBeenCalled();
  const records = await audit();
  expect(records.map(({ decisions }) => decisions.map(({ rule, action }) => `${rule} ${action}`))).toEqual([
    ["out REDACT", "ask REQUIRE_APPROVAL", "in REDACT"],
    ["ask REQUIRE_APPROVAL", "limit RATE_LIMIT", "in REDACT"],
    ["policy.default_action BLOCK", "in REDACT", "withhold BLOCK"],
  ]);
  expect(records.flatMap(({ decisions }) => decisions).filter(({ enforced }) => enforced)).toEqual([]);
});

test("Triggerfish's tool_approval asks for the tools that it names, and waives no BLOCK", async () => {
  const approve = vi.fn(() => true);
  const config = {
    tool_approval: ["exec", "web_fetch"],
    policy: { rules: [preRule("BLOCK", [{ domain: "blog.test" }])] },
  };
  const { fetch, search } = await setupPolicy({ config, approve });
  expect(await Promise.all([search("drip"), fetch(PAGE), fetch("https://blog.test/")].map(outcome))).toEqual([
    "ok",
    "ok",
    "policy.rules[0]",
  ]);
  expect(approve.mock.calls.map(([request]) => request)).toMatchObject([{ rule: "tool_approval", url: PAGE }]);
});

test.each(["ALLOW", "REQUIRE_APPROVAL"])("an approval does not waive the limit of a later %s rule", async (action) => {
  const approve = vi.fn(() => true);
  const rules = [preRule("REQUIRE_APPROVAL"), preRule(action, [], { id: "hourly", rate_limit: "1/hour" })];
  const { search } = await withRules(rules, { approve });
  expect([await outcome(search("one")), await outcome(search("two"))]).toEqual(["ok", "hourly"]);
  expect(approve).toHaveBeenCalledTimes(2);
});

describe.each([
  ["an ALLOW", (url) => [preRule("ALLOW", [{ url }]), preRule("BLOCK")]],
  ["a negated BLOCK", (url) => [preRule("BLOCK", [{ url: `!= ${url}` }])]],
])("the exception that %s makes", (_name, rulesFor) => {
  test.each([
    ["https://site.test/*.pdf", ["a.pdf", "a.pdf?v=2"], ["admin?x=.pdf", "a.pdf%3F/admin"]],
    ["*/admin/status", ["admin/status", "/%61dmin/status"], ["admin/users?/admin/status"]],
    ["/docs/*", ["docs/a%2Fb"], ["admin/..%2Fdocs/a", "docs/..%2Fadmin"]],
    ["/*/list?page=*", ["a/list?page=2"], ["a/list", "admin?x=/list?page=2", "admin/list%3Fpage=2"]],
  ])("for %s cannot be borrowed by another path", async (pattern, allowed, blocked) => {
    const { fetch } = await withRules(rulesFor(pattern));
    for (const path of allowed) expect(await outcome(fetch(PAGE + path)), path).toBe("ok");
    for (const path of blocked) expect(await outcome(fetch(PAGE + path)), path).toMatch(/^policy\.rules/);
  });
});

test("a BLOCK holds whether or not a server resolves an encoded ..", async () => {
  const { fetch, expectNothingSent } = await withRules([preRule("BLOCK", [{ url: "/admin*" }])]);
  for (const path of ["admin/users/..%2F..%2Fx", "x/..%2Fadmin"])
    expect(await outcome(fetch(PAGE + path)), path).toBe("policy.rules[0]");
  expectNothingSent();
});
