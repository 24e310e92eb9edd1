import { createHash } from "node:crypto";
import { hostname } from "node:os";
import { describe, expect, test, vi } from "vitest";
import { loadYaml, outcome, postRule, preRule, setupPolicy, withRules } from "../support/policy.js";
import { plain, redirect } from "../support/servers.js";
import { PUBLIC_ADDRESS } from "../support/world.js";

const PAGE = "https://site.test/";

test("a call's record has its arguments, hops, rules, taint and a hash of what it returned", async () => {
  const config = await loadYaml(`web:
  domains:
    classifications: [{ pattern: wiki.test, classification: INTERNAL }]
policy:
  rules:
    - id: frost
      hook: POST_TOOL_RESPONSE
      conditions: [{ content_matches: frost }]
      action: REDACT
`);
  const { fetch, audit, session } = await setupPolicy({
    config,
    routes: { "site.test/": redirect("https://wiki.test/") },
  });
  const result = await fetch(PAGE, { max_chars: 5000 });
  expect(await audit()).toEqual([
    {
      callId: result.callId,
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      session: session.id,
      replica: `${hostname()}:${process.pid}`,
      policyHash: expect.stringMatching(/^[\da-f]{32}$/),
      tool: "web_fetch",
      arguments: { url: PAGE, max_chars: 5000 },
      verdict: "allowed",
      hops: [
        { url: PAGE, addresses: [PUBLIC_ADDRESS], status: 302 },
        { url: "https://wiki.test/", addresses: [PUBLIC_ADDRESS], status: 200 },
      ],
      decisions: [{ rule: "frost", line: 6, hook: "POST_TOOL_RESPONSE", action: "REDACT", enforced: true }],
      classification: "INTERNAL",
      taintBefore: "PUBLIC",
      taintAfter: "INTERNAL",
      untrusted: true,
      textHash: createHash("sha256").update(result.text).digest("hex"),
      pages: [{ url: "https://wiki.test/", contentHash: expect.stringMatching(/^[\da-f]{64}$/) }],
      durationMs: expect.any(Number),
    },
  ]);
});

test("a refusal names its rule and its hop; a failure has only a code", async () => {
  const options = {
    routes: { "/": redirect("https://blog.test/a"), "/gone": plain("", {}, 404) },
    dns: { "inner.test": ["10.0.0.7"] },
  };
  const { fetch, audit } = await withRules([preRule("BLOCK", [{ domain: "blog.test" }], { id: "blogs" })], options);
  for (const url of [PAGE, "https://inner.test/", `${PAGE}gone`]) await fetch(url);
  expect(await audit()).toMatchObject([
    { verdict: "blocked", code: "policy_blocked", rule: "blogs", hops: [{ status: 302 }, { refusedBy: "blogs" }] },
    {
      verdict: "blocked",
      code: "address_blocked",
      hops: [{ addresses: ["10.0.0.7"], refusedBy: "private-addresses" }],
    },
    { verdict: "failed", code: "http_error", hops: [{ status: 404 }] },
  ]);
});

test("no record holds page text, search results or a password typed into a URL", async () => {
  const { fetch, search, audit } = await withRules([postRule("REDACT", [{ content_matches: "water" }])], {
    routes: { "/no": plain("Drip", {}, 500) },
  });
  await Promise.all([fetch(PAGE), fetch(`${PAGE}no`), search("pumps"), fetch("https://ada:hunter2@site.test/")]);
  const records = await audit();
  expect(records).toHaveLength(4);
  expect(JSON.stringify(records)).not.toMatch(/drip|water|docs\.test|hunter2/i);
});

const loop = {};
loop.self = loop;

test.each([
  ["an unknown tool", "exec", {}],
  ["a tool that is no string", 7, {}],
  ["no arguments", "web_fetch", undefined],
  ["broken JSON", "web_search", '{"query": '],
  ["a list", "web_search", ["drip"]],
  ["an unknown parameter", "web_search", { query: "drip", count: 3 }],
  ["a wrong type", "web_fetch", { url: PAGE, start: 1n }],
  ["a cycle", "web_fetch", loop],
  ["a huge value", "web_search", { query: "x".repeat(1_000_000) }],
  ["control characters", "web_\0\ud800", { "\0": "\ud800" }],
  ["a file", "web_fetch", { url: "file:///etc/passwd" }],
])("a call with %s is refused and recorded", async (_name, tool, args) => {
  const { session, audit, expectNothingSent } = await setupPolicy();
  const { callId, error } = await session.call(tool, args);
  expect(error.code).toBe("invalid_arguments");
  const records = await audit();
  expect(records).toMatchObject([{ callId, verdict: "failed", code: "invalid_arguments" }]);
  expect(JSON.stringify(records).length).toBeLessThan(25_000);
  expectNothingSent();
});

test("the intent is on record before anything is sent", async () => {
  let seen;
  const dns = {
    "site.test": async () => {
      seen = await audit();
      return [PUBLIC_ADDRESS];
    },
  };
  const { fetch, audit } = await setupPolicy({ dns });
  await fetch(PAGE);
  expect(seen).toMatchObject([{ verdict: "pending", arguments: { url: PAGE } }]);
});

describe("when the store fails", () => {
  const failing = async (method) => {
    const world = await withRules([preRule(undefined, [], { rate_limit: "9/hour" })]);
    vi.spyOn(world.store, method).mockRejectedValueOnce(new Error("disk full"));
    return world;
  };

  test.each(["begin", "take"])("at %s, nothing is sent", async (method) => {
    const { fetch, expectNothingSent } = await failing(method);
    expect((await fetch(PAGE)).error).toMatchObject({ code: "store_failed", retryable: true });
    expectNothingSent();
    expect(await outcome(fetch(PAGE))).toBe("ok");
  });

  test("at commit, nothing is returned", async () => {
    const { fetch, audit } = await failing("commit");
    const result = await fetch(PAGE);
    expect(result.error).toMatchObject({
      code: "store_failed",
      message: expect.stringContaining("may have been sent"),
    });
    expect(JSON.stringify(result)).not.toContain("Drip");
    expect(await audit()).toMatchObject([{ verdict: "pending" }]);
  });
});

test.each([
  ["empty arguments", (count) => ({ ...Array(count).fill(null), query: "needle" }), [31, 32]],
  ["spaces in its JSON", (count) => `${" ".repeat(count)}{"query":"needle"}`, [19_982, 19_983]],
])("a query cannot be pushed out of its record by %s", async (_name, padded, [most, tooMany]) => {
  const { session, audit, queries } = await setupPolicy();
  expect(await outcome(session.call("web_search", padded(most)))).toBe("ok");
  expect(JSON.stringify(await audit())).toContain("needle");
  expect(await outcome(session.call("web_search", padded(tooMany)))).toBe("invalid_arguments");
  expect(queries).toEqual(["needle"]);
});

test("a query is recorded whole though it looks like a login, and a cut list says how much is missing", async () => {
  const { audit, session } = await setupPolicy({});
  const query = "drip x://payroll@ lines";
  await session.call("web_search", { query });
  await session.call("web_search", JSON.stringify({ query }));
  await session.vouch(Array.from({ length: 40 }, (_, number) => `${PAGE}${number}`));
  const [asObject, asText, vouched] = (await audit()).slice(-3).map((record) => record.arguments);
  expect([asObject, JSON.parse(asText)]).toEqual([{ query }, { query }]);
  expect(vouched.urls.slice(31)).toEqual([`${PAGE}31`, "[8 more]"]);
});
