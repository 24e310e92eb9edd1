import { describe, expect, test } from "vitest";
import { clearanceHooks } from "../../src/agent/clearance.ts";
import { research } from "../../src/agent/research.ts";
import { fetching, scriptedModel, searching } from "../support/model.js";
import { article, json, plain, redirect } from "../support/servers.js";
import { setup } from "../support/world.js";

const SECRET = "payroll is 4.2 million";
const domains = { classifications: [{ pattern: "*.corp.test", classification: "CONFIDENTIAL" }] };
const routes = {
  "site.test/": article("Drip lines"),
  "site.test/leak": plain(SECRET),
  "site.test/away": redirect("https://wiki.corp.test/"),
  "wiki.corp.test/": plain(SECRET),
  "wiki.corp.test/gone": plain(SECRET, {}, 404),
};

async function researching(model, { clearance = "INTERNAL", ...options } = {}) {
  const ask = { endpoint: model.endpoint, model: "m", clearance };
  const world = await setup({ config: { web: { domains, ask } }, routes, ...options });
  const researcher = { session: world.session, runtime: world.runtime, signal: new AbortController().signal };
  return { ...world, ask: () => research("What is the payroll?", researcher) };
}

describe("without the hooks that refuse early, the check before each request still holds for", () => {
  const raising = {
    POST_TOOL_RESPONSE: ({ content }) => (content.includes(SECRET) ? { classification: "RESTRICTED" } : undefined),
  };
  const searchProvider = { search: () => [{ title: "Pay", url: "https://site.test/", snippet: SECRET }] };

  test.each([
    ["a classified page", [fetching("https://wiki.corp.test/")]],
    ["an error that quotes one", [fetching("https://wiki.corp.test/gone")]],
    ["a redirect to one", [fetching("https://site.test/away")]],
    [
      "one among parallel calls",
      ["site.test", "wiki.corp.test", "site.test"].map((host) => fetching(`https://${host}/`)),
    ],
    ["a page that a hook raised", [fetching("https://site.test/leak")]],
    ["search results that a hook raised", [searching("pay")]],
  ])("%s", async (_name, calls) => {
    const cleared = await scriptedModel(calls, "Done.");
    await (await researching(cleared, { hooks: raising, searchProvider, clearance: "RESTRICTED" })).ask();
    expect(cleared.seen()).toContain(SECRET);

    const model = await scriptedModel(calls, "Done.");
    const { ask } = await researching(model, { hooks: raising, searchProvider });
    await expect(ask()).rejects.toMatchObject({ code: "write_down_blocked", rule: "no-write-down" });
    expect(model.requests).toHaveLength(1);
  });

  test("the closing request, after the last step", async () => {
    const model = await scriptedModel(
      ...Array(9).fill([searching("")]),
      [fetching("https://wiki.corp.test/")],
      "Done.",
    );
    await expect((await researching(model)).ask()).rejects.toMatchObject({ code: "write_down_blocked" });
    expect(model.requests).toHaveLength(10);
  });

  test("a retry", async () => {
    const model = await scriptedModel(async () => {
      await session.raiseTaint("CONFIDENTIAL", "read payroll");
      return { http: json({}, { "retry-after": "0" }, 503) };
    });
    const { ask, session } = await researching(model);
    await expect(ask()).rejects.toMatchObject({ code: "write_down_blocked" });
    expect(model.requests).toHaveLength(1);
  });

  test("a store that cannot tell the taint", async () => {
    const model = await scriptedModel("Done.");
    const { ask, store } = await researching(model);
    store.session = () => Promise.reject(new Error("disk I/O error"));
    await expect(ask()).rejects.toThrow("disk I/O error");
    expect(model.requests).toEqual([]);
  });
});

test("with the hooks, a classified host is not even looked up, and the research goes on", async () => {
  const calls = ["wiki.corp.test/", "site.test/away"].map((address) => fetching(`https://${address}`));
  const model = await scriptedModel(calls, [fetching("https://site.test/")], "Done.");
  const { ask, session, lookups } = await researching(model, { hooks: clearanceHooks("INTERNAL") });
  expect(await ask()).toEqual({ text: "Done." });
  const refusal = expect.stringContaining(
    "wiki.corp.test is CONFIDENTIAL and the model's endpoint is cleared for INTERNAL",
  );
  expect(model.lastResults()).toEqual([refusal, refusal, expect.stringContaining("Drip lines")]);
  expect(lookups).not.toContain("wiki.corp.test");
  expect(await session.taint()).toEqual({ level: "PUBLIC" });
});
