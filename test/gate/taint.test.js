import { describe, expect, test } from "vitest";
import { outcome, postRule, preRule, setupPolicy } from "../support/policy.js";
import { article, plain, redirect } from "../support/servers.js";

const LEVELS = ["PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED"];
const hostAt = (level) => `${level.toLowerCase()}.corp.test`;
const classifications = LEVELS.map((level) => ({ pattern: hostAt(level), classification: level }));
const SECRET_PAGE = "https://confidential.corp.test/";
const classified = ({ rules, web, ...options } = {}) =>
  setupPolicy({ config: { web: { domains: { classifications }, ...web }, policy: { rules } }, ...options });

describe("taint", () => {
  test("rises to the page's level, says why, and stays with its session", async () => {
    const { fetch, session, web } = await classified();
    expect(await fetch(`${SECRET_PAGE}pay?year=2`)).toMatchObject({
      taint: "CONFIDENTIAL",
      data: { classification: "CONFIDENTIAL" },
    });
    expect(await session.raiseTaint("INTERNAL", "lower")).toEqual({
      level: "CONFIDENTIAL",
      reason: `read ${SECRET_PAGE}pay`,
    });
    expect((await (await web.createSession({ id: session.id, level: "PUBLIC" })).taint()).level).toBe("CONFIDENTIAL");
    expect(await (await web.createSession()).taint()).toEqual({ level: "PUBLIC" });
  });

  test("follows the first matching pattern", async () => {
    const domains = { classifications: [classifications[0], { pattern: "*.corp.test", classification: "restricted" }] };
    const { fetch } = await classified({ web: { domains } });
    expect((await fetch("https://public.corp.test/")).taint).toBe("PUBLIC");
    expect((await fetch("https://Wiki.corp.test./")).taint).toBe("RESTRICTED");
  });

  test("is the highest of a redirect chain", async () => {
    const { fetch } = await classified({
      routes: { "/1": redirect(`${SECRET_PAGE}2`), "/2": redirect("https://site.test/3") },
    });
    expect(await fetch("https://site.test/1")).toMatchObject({
      taint: "CONFIDENTIAL",
      data: { classification: "CONFIDENTIAL" },
    });
  });

  test.each([
    ["an error page", plain("No access to the merger", {}, 403), "http_error"],
    ["a redirect that is refused", redirect("http://merger.localhost/"), "address_blocked"],
  ])("rises with %s from a classified host", async (_name, route, code) => {
    const result = await (await classified({ routes: { "/": route } })).fetch(SECRET_PAGE);
    expect(result).toMatchObject({ taint: "CONFIDENTIAL", error: { code } });
    expect(result.text).toContain("merger");
  });

  test.each([
    ["the host is not found", { dns: { "confidential.corp.test": [] } }],
    ["a rule stops the call", { rules: [preRule("BLOCK")] }],
    ["a rule withholds the response", { rules: [postRule("BLOCK")] }],
    ["a hook withholds the response", { hooks: { POST_TOOL_RESPONSE: () => ({ action: "BLOCK" }) } }],
  ])("stays where it is when %s", async (_name, options) => {
    const result = await (await classified(options)).fetch(SECRET_PAGE);
    expect(result).toMatchObject({ ok: false, taint: "PUBLIC" });
    expect(result.text).not.toContain("Drip");
  });

  test("judges a call at its start, and is not lowered when that call ends later", async () => {
    let answer;
    const arrived = new Promise((resolve) => {
      answer = resolve;
    });
    const routes = { "/slow": (...exchange) => answer(() => redirect("https://blog.test/")(...exchange)) };
    const { fetch } = await classified({ routes });
    const slow = fetch("https://site.test/slow");
    const respond = await arrived;
    await fetch(SECRET_PAGE);
    respond();
    expect(await slow).toMatchObject({ ok: true, taint: "CONFIDENTIAL", data: { classification: "PUBLIC" } });
  });
});

describe("no write-down", () => {
  test.each(LEVELS)("a %s session reaches only hosts at its level or above", async (level) => {
    const { web, lookups } = await classified();
    const reachable = LEVELS.slice(LEVELS.indexOf(level));
    for (const target of LEVELS) {
      const { error } = await (await web.createSession({ level })).fetch({ url: `https://${hostAt(target)}/` });
      expect(error?.code).toBe(reachable.includes(target) ? undefined : "write_down_blocked");
    }
    expect(lookups).toEqual(reachable.map(hostAt));
  });

  test("holds for a search and an unlisted host, whatever rules, mode and hooks say", async () => {
    const config = { policy: { mode: "report", rules: [preRule("ALLOW")] } };
    const world = await setupPolicy({ config, hooks: { PRE_TOOL_CALL: () => ({ action: "ALLOW" }) } });
    await world.session.raiseTaint("INTERNAL", "read notes");
    expect(await outcome(world.search("notes"))).toBe("no-write-down");
    expect(await outcome(world.fetch("https://site.test/"))).toBe("no-write-down");
    world.expectNothingSent();
  });

  test("holds on every hop", async () => {
    const { session, fetch, lookups } = await classified({ routes: { "/": redirect("https://site.test/x") } });
    await session.raiseTaint("CONFIDENTIAL", "read payroll");
    expect(await outcome(fetch(SECRET_PAGE))).toBe("no-write-down");
    expect(lookups).toEqual(["confidential.corp.test"]);
  });

  test("goes by a clearance where one is given", async () => {
    const domains = { classifications: [{ pattern: "docs.test", classification: "PUBLIC", clearance: "INTERNAL" }] };
    const { session, fetch, search } = await classified({ web: { domains, search: { clearance: "INTERNAL" } } });
    const both = () => Promise.all([fetch("https://docs.test/"), search("drip")].map(outcome));
    await session.raiseTaint("INTERNAL", "read notes");
    expect(await both()).toEqual(["ok", "ok"]);
    await session.raiseTaint("CONFIDENTIAL", "read payroll");
    expect(await both()).toEqual(["no-write-down", "no-write-down"]);
  });

  test("lets a session read on in a page that it holds, since nothing is sent", async () => {
    const { fetch, web, requested } = await classified({ routes: { "site.test/": article("Held") } });
    await fetch("https://site.test/");
    await fetch(SECRET_PAGE);
    expect((await fetch("https://site.test/", { find: "frost" })).data.content).toContain("frost");
    expect(await outcome(fetch("https://site.test/"))).toBe("no-write-down");
    expect(await outcome(fetch("https://site.test/?pay=9", { start: 5 }))).toBe("no-write-down");
    const stranger = await web.createSession({ level: "INTERNAL" });
    expect(await outcome(stranger.fetch({ url: "https://site.test/", start: 5 }))).toBe("no-write-down");
    expect(requested()).toEqual(["https://site.test/", SECRET_PAGE]);
  });

  test("a held page still meets the rules", async () => {
    const { fetch } = await classified({ rules: [preRule("BLOCK", [{ taint: "CONFIDENTIAL" }], { id: "stop" })] });
    await fetch("https://site.test/");
    await fetch(SECRET_PAGE);
    expect(await outcome(fetch("https://site.test/", { start: 5 }))).toBe("stop");
  });
});

test.each(["work", 7, { taint: "RESTRICTED" }, { name: "work" }])(
  "createSession(%j) is refused, where a new PUBLIC session would lose the taint",
  async (options) => {
    const { web } = await setupPolicy();
    await expect(web.createSession(options)).rejects.toThrow("takes an object with id, level and caller");
  },
);
