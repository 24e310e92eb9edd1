import { expect, test, vi } from "vitest";
import { stopClock } from "../support/clock.js";
import { outcome, postRule, preRule, withRules } from "../support/policy.js";
import { redirect } from "../support/servers.js";

const PAGE = "https://site.test/";
const ASK = preRule("REQUIRE_APPROVAL", [], { id: "ask", reason: "new site" });
const never = () => new Promise(() => {});

test("is sought before anything is sent, and covers one call with its redirects", async () => {
  const approve = vi.fn().mockImplementationOnce(async () => {
    world.expectNothingSent();
    return true;
  });
  const world = await withRules([ASK], { approve, routes: { "/": redirect("/next") } });
  expect([await outcome(world.fetch(PAGE)), await outcome(world.fetch(PAGE))]).toEqual(["ok", "ask"]);
  expect(approve).toHaveBeenCalledTimes(2);
  expect(approve.mock.calls[0][0]).toMatchObject({
    hook: "PRE_TOOL_CALL",
    tool: "web_fetch",
    url: PAGE,
    rule: "ask",
    reason: "new site",
  });
  expect((await world.audit()).map(({ decisions }) => decisions)).toMatchObject([
    [{ approved: true }],
    [{ approved: false }],
  ]);
});

test("is sought for a hop that a redirect leads to", async () => {
  const { fetch, lookups } = await withRules([{ ...ASK, conditions: [{ domain: "blog.test" }] }], {
    routes: { "/": redirect("https://blog.test/a") },
  });
  expect(await outcome(fetch(PAGE))).toBe("ask");
  expect(lookups).toEqual(["site.test"]);
});

test.each([
  ["there is nobody to ask", undefined],
  ["approval was not given", () => false],
  ["approval was not given", () => "yes"],
  ["asking for approval failed", () => Promise.reject(new Error("no terminal"))],
  ["approval was not given in time", never],
])("is a denial when %s", async (why, approve) => {
  const { fetch, expectNothingSent } = await withRules([{ ...ASK, timeout: "50ms", timeout_action: "DENY" }], {
    approve,
  });
  expect((await fetch(PAGE)).error).toMatchObject({
    code: "policy_blocked",
    message: expect.stringContaining(`${why} (new site)`),
  });
  expectNothingSent();
});

test("may take longer than the call's deadline", async () => {
  const pass = stopClock();
  const approve = () => pass(60_000).then(() => true);
  const { search } = await withRules([{ ...ASK, conditions: [] }], {
    approve,
    config: { web: { fetch: { timeout: 1000 } } },
  });
  expect(await outcome(search("slow"))).toBe("ok");
});

test("ends when the call is cancelled, and the call's own approver takes the place of the general one", async () => {
  const controller = new AbortController();
  const approve = vi.fn(() => {
    controller.abort();
    return never();
  });
  const { session, expectNothingSent } = await withRules([ASK], { approve: () => true });
  expect(await outcome(session.fetch({ url: PAGE }, { approve, signal: controller.signal }))).toBe("cancelled");
  expect(approve.mock.calls[0][1].signal.aborted).toBe(true);
  expectNothingSent();
});

test("of a response decides whether it is shown", async () => {
  const approve = vi.fn().mockReturnValueOnce(true);
  const { fetch } = await withRules([postRule("REQUIRE_APPROVAL")], { approve });
  expect((await fetch(PAGE)).text).toContain("Drip");
  expect((await fetch(PAGE)).text).not.toContain("Drip");
});

test("waives a later BLOCK but no redaction or limit, and a denial uses up no turn", async () => {
  const approve = vi.fn(() => true).mockReturnValueOnce(false);
  const rules = [
    ASK,
    preRule("BLOCK"),
    preRule("REDACT", [{ content_matches: "falcon" }]),
    preRule(undefined, [], { id: "limit", rate_limit: "1/day" }),
  ];
  const { search, queries } = await withRules(rules, { approve });
  const next = () => outcome(search("a falcon"));
  expect([await next(), await next(), await next()]).toEqual(["ask", "ok", "limit"]);
  expect(queries).toEqual(["a [REDACTED]"]);
});

test("is not sought for a call that a fixed rule stops", async () => {
  const approve = vi.fn(() => true);
  const { session, fetch } = await withRules([ASK], { approve });
  await session.raiseTaint("INTERNAL", "read notes");
  expect(await outcome(fetch(PAGE))).toBe("no-write-down");
  expect(approve).not.toHaveBeenCalled();
});
