import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { httpClient, OLD, startHttp } from "../support/mcp.js";
import { loadYaml, outcome, postRule, preRule, setupPolicy, withRules } from "../support/policy.js";
import { json, plain, redirect } from "../support/servers.js";
import { serve } from "../support/world.js";

const PAGE = "https://site.test/a";
const TOKEN = "ap-5f1c07be45a93";
const ask = (more) => preRule("REQUIRE_APPROVAL", [], { id: "ask", ...more });

async function startApprover(answer = json({ approve: true })) {
  const asked = [];
  const { origin } = await serve(async (request, response) => {
    const { method, url, headers } = request;
    asked.push({ method, url, headers, body: JSON.parse(await text(request)) });
    answer(request, response);
  });
  return { asked, config: { web: { approver: { url: `${origin}/ask`, token: TOKEN } } } };
}

describe("web.approver", () => {
  test("is sent what approve gets, with the caller", async () => {
    const { asked, config } = await startApprover();
    const { web } = await withRules([ask({ reason: "unknown" })], { config });
    const session = await web.createSession({ id: "chat", caller: { name: "ann", groups: ["support"] } });
    const { ok, callId } = await session.fetch({ url: PAGE });
    expect(ok).toBe(true);
    const caller = { name: "ann", groups: ["support"] };
    expect(asked).toMatchObject([
      {
        method: "POST",
        url: "/ask",
        headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
        body: { tool: "web_fetch", url: PAGE, sessionId: "chat", callId, rule: "ask", reason: "unknown", caller },
      },
    ]);
  });

  test.each([
    ["a no", json({ approve: false }), "approval was not given"],
    ["a word for true", json({ approve: "true" }), "neither true nor false"],
    ["a bare true", json(true), "neither true nor false"],
    ["null", json(null), "neither true nor false"],
    ["text", plain("yes"), "neither true nor false"],
    ["a long answer", json({ approve: true, note: "x".repeat(70_000) }), "neither true nor false"],
    ["another status", json({ approve: true }, {}, 202), "answered HTTP 202"],
    ["a redirect", redirect("/yes", {}, 307), "answered HTTP 307"],
    ["a hang-up", (request) => request.socket.destroy(), "gave no answer"],
    ["silence", () => {}, "not given in time", "1s"],
  ])("denies with %s", async (_name, answer, why, timeout) => {
    const { asked, config } = await startApprover(answer);
    const { fetch, expectNothingSent } = await withRules([ask({ timeout })], { config });
    expect((await fetch(PAGE)).error).toMatchObject({ rule: "ask", message: expect.stringContaining(why) });
    expect(asked).toHaveLength(1);
    expectNothingSent();
  });

  test("answers for a client that cannot be asked", async () => {
    const { config } = await startApprover();
    const client = await httpClient((await startHttp(await withRules([ask()], { config }))).url, { revision: OLD });
    expect((await client.callTool({ name: "web_fetch", arguments: { url: PAGE } })).isError).toBeFalsy();
  });

  test("cannot be overruled by a client or a host that says yes", async () => {
    const { config } = await startApprover(json({ approve: false }));
    const world = await withRules([ask()], { config, approve: () => true });
    const answer = () => ({ action: "accept", content: { approve: true } });
    const client = await httpClient((await startHttp(world)).url, { answer });
    expect((await client.callTool({ name: "web_fetch", arguments: { url: PAGE } })).isError).toBe(true);
    expect(await outcome(world.session.fetch({ url: PAGE }, { approve: () => true }))).toBe("ask");
    world.expectNothingSent();
  });
});

describe("remember: session", () => {
  async function remembering(rules, { isYes = () => true, ...options } = {}) {
    const asked = [];
    const approve = (request) => {
      asked.push(request.domain ?? request.arguments.to ?? request.query);
      return isYes(request);
    };
    return { asked, ...(await withRules(rules, { approve, ...options })) };
  }
  const remembered = ask({ remember: "session" });

  test("a yes covers that host in that session, and the audit says so", async () => {
    const { fetch, web, asked, audit } = await remembering([remembered]);
    for (const url of [PAGE, "https://SITE.test./b", "https://docs.test/"]) await fetch(url);
    await (await web.createSession()).fetch({ url: PAGE });
    expect(asked).toEqual(["site.test", "docs.test", "site.test"]);
    expect((await audit())[1].decisions).toMatchObject([{ rule: "ask", approved: true, remembered: true }]);
  });

  test("a no is not remembered, and a yes is though the page then fails", async () => {
    const answers = [false, true];
    const routes = { "/a": plain("", {}, 404) };
    const { fetch, asked } = await remembering([remembered], { isYes: () => answers.shift(), routes });
    const outcomes = [await outcome(fetch(PAGE)), await outcome(fetch(PAGE)), await outcome(fetch(`${PAGE}/b`))];
    expect([outcomes, asked.length]).toEqual([["ask", "http_error", "ok"], 2]);
  });

  test("a redirect from a host that has a yes is asked about", async () => {
    const routes = { "/out": redirect("https://other.test/") };
    const isYes = ({ domain }) => domain === "site.test";
    const { fetch, asked, lookups } = await remembering([remembered], { routes, isYes });
    expect(await outcome(fetch("https://site.test/out"))).toBe("ask");
    expect([asked, lookups]).toEqual([["site.test", "other.test"], ["site.test"]]);
  });

  test("a yes answers no other rule, and no other hook", async () => {
    const raw = preRule("REQUIRE_APPROVAL", [{ "parameter.mode": "raw" }], { remember: "session" });
    const { fetch, asked } = await remembering([
      raw,
      remembered,
      postRule("REQUIRE_APPROVAL", [], { remember: "session" }),
    ]);
    const counts = [];
    for (const more of [{}, {}, { mode: "raw" }]) await fetch(PAGE, more).then(() => counts.push(asked.length));
    expect(counts).toEqual([2, 2, 3]);
  });

  test("for a guarded tool it covers the same targets, and never the question of an exposed session", async () => {
    const rule = preRule("REQUIRE_APPROVAL", [{ tool_name: "send" }], { remember: "session" });
    const { session, fetch, asked } = await remembering([rule]);
    const send = session.guard(
      { name: "send", classification: "PUBLIC", trusted: true, targets: ["to"] },
      () => "sent",
    );
    for (const [to, body] of ["a1", "a2", "b1"]) await send({ to, body });
    expect(asked).toEqual(["a", "b"]);
    await fetch(PAGE);
    for (const body of ["3", "4"]) await send({ to: "a", body });
    expect(asked).toEqual(["a", "b", "a", "a"]);
  });
});

test("ask-about-unknown-sites.yaml asks once about each unknown site, and skips no other rule", async () => {
  vi.stubEnv("APPROVER_TOKEN", TOKEN);
  onTestFinished(() => vi.unstubAllEnvs());
  const { asked, config } = await startApprover();
  const recipe = readFileSync(new URL("../../examples/ask-about-unknown-sites.yaml", import.meta.url), "utf8")
    .replace("https://approvals.corp.example/ask", config.web.approver.url)
    .replace("corp.example", "corp.test")
    .replace("100/hour", "5/hour");
  const addedLater = "    - { id: no-zips, hook: PRE_TOOL_CALL, conditions: [{ url: '*.zip' }], action: BLOCK }\n";
  const { fetch, search, runtime } = await setupPolicy({ config: await loadYaml(recipe + addedLater) });
  expect(runtime.profile.warnings).toEqual([]);
  const outcomes = [await outcome(search("drip"))];
  for (const path of ["admin", "a.zip", "a", "b", "c"])
    for (const host of ["wiki.corp.test", "site.test"]) outcomes.push(await outcome(fetch(`https://${host}/${path}`)));
  const twice = ["no-admin-pages", "no-zips", "ok", "ok", "fair-share"].flatMap((each) => [each, each]);
  expect(outcomes).toEqual(["ok", ...twice]);
  expect(asked.map(({ body }) => body.domain)).toEqual(["site.test"]);
});
