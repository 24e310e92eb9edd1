import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { command } from "../support/cli.js";
import { outcome, postRule, preRule, setupPolicy, withRules } from "../support/policy.js";
import { plain, redirect } from "../support/servers.js";
import { scratchFolder } from "../support/world.js";

const WIKI = "https://wiki.test/plans";
const KEY = "wk7Hq2ZpL9xT4m";
const classifications = [
  { pattern: "wiki.test", classification: "CONFIDENTIAL" },
  { pattern: "docs.test", classification: "INTERNAL" },
];
const groups = [
  { name: "engineering", max_level: "CONFIDENTIAL" },
  { name: "support", max_level: "INTERNAL" },
];
const company = (web, options) =>
  setupPolicy({ config: { web: { domains: { classifications }, server: { groups }, ...web } }, ...options });
const fetchAs = async ({ web }, caller, url) => (await web.createSession({ caller })).fetch({ url });

describe("a ceiling", () => {
  test.each([
    [{}, "ok"],
    [{ maxLevel: "INTERNAL" }, "max_level"],
    [{ maxLevel: "confidential" }, "ok"],
    [{ groups: ["support"] }, "max_level"],
    [{ groups: ["SUPPORT"] }, "max_level"],
    [{ groups: ["support", "engineering"] }, "ok"],
    [{ groups: ["engineering"], maxLevel: "PUBLIC" }, "ok"],
    [{ groups: ["unlisted"], maxLevel: "PUBLIC" }, "max_level"],
  ])("is the highest that applies: %j gives %s", async (caller, expected) => {
    const world = await company();
    expect(await outcome(fetchAs(world, { name: "ann", ...caller }, WIKI))).toBe(expected);
    if (expected !== "ok") world.expectNothingSent();
  });

  test("holds on every hop, and leaves the session as it was", async () => {
    const world = await company({}, { routes: { "site.test/": redirect(WIKI) } });
    const result = await fetchAs(world, { name: "ann", groups: ["support"] }, "https://site.test/");
    expect(result).toMatchObject({ taint: "PUBLIC", error: { code: "policy_blocked", rule: "max_level" } });
    expect(world.lookups).toEqual(["site.test"]);
  });

  test("holds for each page of several", async () => {
    const { web, requested } = await company();
    const session = await web.createSession({ caller: { name: "ann", maxLevel: "PUBLIC" } });
    const { data, taint } = await session.fetch({ url: "https://site.test/", more_urls: [WIKI] });
    expect([taint, data.pages[1].error.rule]).toEqual(["PUBLIC", "max_level"]);
    expect(requested()).toEqual(["https://site.test/"]);
  });

  test("drops the search hits above it, and does not tell that there were any", async () => {
    const secret = { title: "Closures", url: WIKI, snippet: "Lyon shuts in May." };
    const hits = [secret, { title: "Drip lines", url: "https://docs.test/drip", snippet: "Slow water." }];
    const { web } = await company({}, { hits });
    const searchAs = async (group, args) =>
      (await web.createSession({ caller: { name: "ann", groups: [group] } })).search({ query: "plans", ...args });
    expect((await searchAs("engineering")).text).toContain("Lyon");
    for (const args of [{ max_results: 1 }, { read: 2 }]) {
      const result = await searchAs("support", args);
      expect(result.text).toContain("docs.test");
      expect(JSON.stringify(result)).not.toMatch(/Closures|wiki|Lyon/);
    }
    hits.pop();
    const ofSecret = await searchAs("support");
    hits.pop();
    expect(ofSecret.text).toBe((await searchAs("support")).text);
  });

  test("that was lowered hides the pages above it that the session holds", async () => {
    const { web } = await company();
    const as = (group) => web.createSession({ id: "chat", caller: { name: "ann", groups: [group] } });
    await (await as("engineering")).fetch({ url: WIKI });
    const refusalFor = async (group) => (await (await as(group)).fetch({ url: "https://site.test/" })).text;
    expect(await refusalFor("engineering")).toContain(WIKI);
    expect(await refusalFor("support")).not.toContain(WIKI);
    expect(await outcome((await as("support")).fetch({ url: WIKI, start: 0 }))).toBe("max_level");
  });

  test("withholds what a hook classifies above it", async () => {
    const hooks = { POST_TOOL_RESPONSE: () => ({ action: "ALLOW", classification: "RESTRICTED" }) };
    const result = await fetchAs(await company({}, { hooks }), { name: "ann", groups: ["engineering"] }, WIKI);
    expect(result).toMatchObject({ taint: "PUBLIC", error: { rule: "max_level" } });
    expect(result.text).not.toContain("Drip");
  });

  test("keeps a guarded tool from running", async () => {
    const { web } = await company();
    const ran = [];
    for (const group of ["support", "engineering"]) {
      const session = await web.createSession({ caller: { name: "ann", groups: [group] } });
      await session.guard({ name: "payroll", classification: "CONFIDENTIAL" }, () => ran.push(group))({});
    }
    expect(ran).toEqual(["engineering"]);
  });

  test("is waived by no ALLOW and no report mode", async () => {
    const config = { web: { domains: { classifications } } };
    const world = await withRules([preRule("ALLOW")], { config }, { mode: "report" });
    expect(await outcome(fetchAs(world, { name: "ann", maxLevel: "INTERNAL" }, WIKI))).toBe("max_level");
  });
});

describe("credentials for named groups", () => {
  const headers = [
    { pattern: "wiki.test", headers: { authorization: `Bearer ${KEY}` }, groups: ["engineering"] },
    { pattern: "wiki.test", headers: { "x-team": "nobody-at-all" }, groups: [] },
  ];

  test("are sent for their members alone", async () => {
    const world = await company({ domains: { headers } });
    for (const caller of [{ name: "ann", groups: ["Engineering"] }, { name: "bob", groups: ["support"] }, undefined])
      await fetchAs(world, caller, WIKI);
    expect(world.requests.map(({ headers }) => [headers.authorization, headers["x-team"]])).toEqual([
      [`Bearer ${KEY}`, undefined],
      [undefined, undefined],
      [undefined, undefined],
    ]);
  });

  test.each([
    ["in a list", (entry) => [entry]],
    ["alone", (entry) => entry],
  ])("go to nobody once the last group is taken from an entry %s", async (_how, written) => {
    const world = await company({ domains: { headers: written({ ...headers[0], groups: null }) } });
    await fetchAs(world, { name: "bob", groups: ["support"] }, WIKI);
    expect(world.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("stay secret from the others", async () => {
    const world = await company({ domains: { headers } }, { routes: { "/echo": plain(`The key is ${KEY}.`) } });
    expect((await fetchAs(world, { name: "bob" }, "https://site.test/echo")).text).toContain("The key is [SECRET].");
    expect(await outcome(fetchAs(world, { name: "bob" }, `https://site.test/?k=${KEY}`))).toBe("no-secrets-out");
  });
});

describe("conditions", () => {
  const bot = { name: "bot-7", groups: ["support", "nights"] };

  test.each([
    [{ caller: "bot-*" }, ["no", "ok", "ok"]],
    [{ caller: "!= bot-*" }, ["ok", "no", "no"]],
    [{ group: "SUPPORT" }, ["no", "ok", "ok"]],
    [{ group: ["sales", "nights"] }, ["no", "ok", "ok"]],
    [{ group: "!= support" }, ["ok", "no", "no"]],
    [{ field: "caller", operator: "matches", value: "^a.n$" }, ["ok", "no", "ok"]],
  ])("%j, for a bot, a person and a session with no caller", async (condition, expected) => {
    for (const rule of [preRule, postRule]) {
      const world = await withRules([rule("BLOCK", [condition], { id: "no" })]);
      const outcomes = [bot, { name: "ann" }, undefined].map((caller) => outcome(fetchAs(world, caller, WIKI)));
      expect(await Promise.all(outcomes)).toEqual(expected);
    }
  });

  test("hold for guarded tools", async () => {
    const { web } = await withRules([preRule("BLOCK", [{ tool_name: "send" }, { group: "nights" }], { id: "no" })]);
    const send = async (caller) =>
      (await web.createSession({ caller })).guard({ name: "send", classification: "PUBLIC" }, () => "sent")({});
    expect([await outcome(send(bot)), await outcome(send({ name: "ann" }))]).toEqual(["no", "ok"]);
  });
});

test("a limit per caller counts all of its sessions, and those with no caller together", async () => {
  const world = await withRules([preRule(undefined, [], { id: "limit", rate_limit: "2/hour", per: "caller" })]);
  const outcomes = [];
  for (const name of ["ann", "ann", "bob", "ann", undefined, undefined, undefined])
    outcomes.push(await outcome(fetchAs(world, name && { name }, WIKI)));
  expect(outcomes).toEqual(["ok", "ok", "ok", "limit", "ok", "ok", "limit"]);
});

test("a session keeps its caller at every door, and is refused to another", async () => {
  const store = join(scratchFolder(), "web.db");
  const { web } = await company({ store });
  await web.createSession({ id: "chat", caller: { name: "ann", groups: ["support"] } });
  for (const session of [await web.openSession("chat"), await web.createSession({ id: "chat" })])
    expect(await outcome(session.fetch({ url: WIKI }))).toBe("max_level");
  const { run } = command({ config: { web: { store, domains: { classifications }, server: { groups } } } });
  const checked = await run("check", WIKI, "--session", "chat");
  expect(checked.stdout).toContain("Blocked by max_level");
  // The session's taint would refuse this too, before any lookup.
  await (await web.openSession("chat")).raiseTaint("RESTRICTED", "read payroll");
  expect((await run("fetch", WIKI, "--session", "chat")).stderr).toContain("may read up to INTERNAL");

  await expect(web.createSession({ id: "chat", caller: { name: "bob" } })).rejects.toThrow("is another caller's");
  const promoted = await web.createSession({ id: "chat", caller: { name: "ann", groups: ["engineering"] } });
  expect(await outcome(promoted.fetch({ url: WIKI }))).toBe("no-write-down");
});

test("a session that is opened again has the rights that its caller was last given", async () => {
  const { web } = await company({ store: join(scratchFolder(), "web.db") });
  await web.createSession({ id: "chat", caller: { name: "ann", groups: ["engineering"] } });
  await web.createSession({ id: "chat", caller: { name: "ann", groups: ["support"] } });
  expect(await outcome((await web.openSession("chat")).fetch({ url: WIKI }))).toBe("max_level");
});

test("hooks and the audit are told the caller", async () => {
  const seen = [];
  const world = await company({}, { hooks: { PRE_TOOL_CALL: ({ caller }) => void seen.push(caller) } });
  const session = await world.web.createSession({ caller: { name: "ann", groups: ["support"] } });
  await session.fetch({ url: "https://docs.test/" });
  await session.raiseTaint("RESTRICTED", "read payroll");
  expect(seen).toEqual([{ name: "ann", groups: ["support"], maxLevel: "INTERNAL" }]);
  const origin = { caller: "ann", replica: expect.stringContaining(`:${process.pid}`), policyHash: expect.any(String) };
  expect(await world.audit()).toMatchObject([origin, origin]);
});

test.each([
  ["ann", "caller is an object"],
  [null, "caller is an object"],
  [{ name: "ann", max_level: "PUBLIC" }, "caller is an object"],
  [{ name: "" }, "name must be one line"],
  [{ name: "a\nb" }, "name must be one line"],
  [{ name: "ann", groups: "support" }, "groups must be a list"],
  [{ name: "ann", maxLevel: "SECRET" }, "SECRET"],
  [{ name: "ann", maxLevel: null }, "level"],
])("the caller %j is refused, where leaving it out would lift a ceiling", async (caller, message) => {
  const { web } = await setupPolicy();
  await expect(web.createSession({ caller })).rejects.toThrow(message);
});
