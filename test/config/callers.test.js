import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkCall } from "../../src/runtime/check.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { checkSignOn } from "../../src/runtime/doctor-sign-on.ts";
import { startProvider } from "../support/identity.js";
import { loadYaml, preRule } from "../support/policy.js";
import { scratchFolder } from "../support/world.js";

const TOKEN = "5f1c07be45a93d28e6b4";
const groups = [{ name: "engineering", max_level: "CONFIDENTIAL" }];
const withToken = (more) => ({ web: { server: { groups, tokens: [{ name: "ann", token: TOKEN, ...more }] } } });
const withRule = (rule) => ({ policy: { rules: [rule] } });

test.each([
  [withToken({ groups: ["enginering"] }), "this token has no ceiling"],
  [withToken({ groups: ["engineering"], max_level: "PUBLIC" }), "limits nothing"],
  [{ web: { server: { oidc: { issuer: "http://login.test", audience: "a" } } } }, "sign in as any caller"],
  [{ web: { approver: { url: "http://approvals.test" } } }, "approve any call"],
  [{ web: { domains: { headers: [{ pattern: "a.test", headers: { a: "b" }, groups: null }] } } }, "no caller gets"],
  [withToken({ max_level: null }), "sets no ceiling"],
  [{ web: { server: { groups: { name: "support", max_level: null } } } }, "sets no ceiling"],
  [{ ...withToken(), approver: { url: "https://approvals.test" } }, "belongs under web"],
  [{ web: { store: "a.db" }, server: { tokens: [{ name: "ann", token: TOKEN }] } }, "belongs under web.server"],
  [{ ...withToken(), server: { groups } }, "belongs under web.server"],
  [withRule(preRule("BLOCK", [{ caller: "ann" }, { caller: "bob" }])), "never"],
])("%j gets a warning", async (config, message) => {
  expect((await profileOf(config)).warnings).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("a rule for those in two groups gets none", async () => {
  expect((await profileOf(withRule(preRule("BLOCK", [{ group: "a" }, { group: "b" }])))).warnings).toEqual([]);
});

test.each([
  [withRule(preRule("BLOCK", [], { per: "caller" })), "needs a rate_limit"],
  [withRule(preRule("BLOCK", [], { remember: "session" })), "needs action: REQUIRE_APPROVAL"],
  [withRule(preRule("BLOCK", [], { mode: "audit" })), "enforce"],
  [withToken({ name: "oidc:ann" }), "letters, digits"],
  [{ web: { server: { oidc: { issuer: "https://login.test" } } } }, "audience"],
])("%j is an error", async (config, message) => {
  await expect(profileOf(config)).rejects.toThrow(message);
});

describe("the policy's hash", () => {
  const hashOf = async (config) => (await profileOf(config)).policy.hash;

  test("is the same whatever the layout, the secrets and the store", async () => {
    const yaml = `# Ours\nweb:\n  store: a.db\n  server:\n    tokens: [{ token: ${TOKEN}-2, name: ann }]\n    groups: ${JSON.stringify(groups)}\n`;
    expect(await hashOf(await loadYaml(yaml))).toBe(await hashOf(withToken()));
  });

  test("changes with a ceiling, a rule, a group's credentials and the text of a list", async () => {
    const list = join(scratchFolder(), "list.txt");
    const headers = (group) => ({
      web: { domains: { headers: [{ pattern: "a.test", headers: { a: "b" }, groups: [group] }] } },
    });
    const configs = [withToken(), withToken({ max_level: "PUBLIC" }), headers("a"), headers("b")];
    configs.push(...["a", "b"].map((key) => withRule(preRule("BLOCK", [{ "parameter.query": key }]))));
    const hashes = await Promise.all(configs.map(hashOf));
    for (const host of ["a.test", "b.test"]) {
      writeFileSync(list, host);
      hashes.push(await hashOf({ web: { domains: { denylist_files: [list] } } }));
    }
    expect(new Set(hashes).size).toBe(hashes.length);
  });
});

test.each([
  [{}, undefined],
  [{ caller: "ann" }, "max_level"],
  [{ caller: "ann", group: ["engineering"] }, undefined],
  [{ caller: "oidc:7" }, "max_level"],
  [{ caller: "oidc:7", group: ["engineering", "nights"] }, "by-day"],
])("check judges for %j", async (supposed, rule) => {
  const domains = { classifications: [{ pattern: "wiki.test", classification: "CONFIDENTIAL" }] };
  const config = {
    web: { ...withToken({ max_level: "INTERNAL" }).web, domains },
    ...withRule(preRule("BLOCK", [{ group: "nights" }], { id: "by-day" })),
  };
  const { steps } = await checkCall(config, { url: "https://wiki.test/", ...supposed });
  expect(steps.find(({ outcome }) => outcome === "block")?.rule).toBe(rule);
});

test("doctor reads the provider's keys, and tells of an issuer that is spelt otherwise", async () => {
  const { issuer } = await startProvider();
  const findingFor = async (spelt) =>
    checkSignOn(await profileOf({ web: { server: { oidc: { issuer: spelt, audience: "a" } } } }));
  expect(await findingFor(issuer)).toEqual({ status: "ok", detail: `${issuer} publishes 1 key.` });
  expect(await findingFor(`${issuer}/`)).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("calls itself"),
  });
});
