import { expect, test } from "vitest";
import { CURRENT, fetchCall, httpClient, OLD, postCall, startHttp, stdioClient, textOf } from "../support/mcp.js";
import { preRule, withRules } from "../support/policy.js";
import { setupGateway } from "./gateway-support.js";

const tokens = [
  { name: "support-bot", token: "5f1c07be45a93d28e6b4", groups: ["support"], max_level: "INTERNAL" },
  { name: "ann", token: "93d28e6b45f1c07be45a", groups: ["engineering", 'on "call"'] },
];
const [support, ann] = tokens.map(({ token }) => ({ authorization: `Bearer ${token}` }));
const web = {
  server: { tokens },
  domains: { classifications: [{ pattern: "wiki.test", classification: "CONFIDENTIAL" }] },
};
const PAGE = fetchCall("https://site.test/");

async function open(rules = []) {
  const world = await withRules(rules, { config: { web } });
  const server = await startHttp(world);
  const call = async (headers, params) => (await (await postCall(server.url, params, headers)).json()).result;
  return { ...world, ...server, call };
}

test("a new session header does not reset a limit per caller", async () => {
  const { call } = await open([preRule(undefined, [], { rate_limit: "2/day", per: "caller" })]);
  const refused = [];
  for (const [headers, chat] of [
    [ann, "1"],
    [ann, "2"],
    [ann, "3"],
    [support, "3"],
  ])
    refused.push(textOf(await call({ ...headers, "triggerfish-session": chat }, PAGE)).includes("rate_limited"));
  expect(refused).toEqual([false, false, true, false]);
});

test.each([OLD, CURRENT])("a record names the caller, the client and the policy, on revision %s", async (revision) => {
  const { url, audit, runtime } = await open();
  const client = await httpClient(url, { revision, headers: { ...ann, "x-forwarded-for": "198.51.100.7" } });
  await client.callTool(PAGE);
  const [record] = await audit();
  expect(record).toMatchObject({ caller: "ann", policyHash: runtime.profile.policy.hash });
  expect(record.client).toEqual({ address: "127.0.0.1", forwardedFor: "198.51.100.7", name: "test/1" });
});

test.each([OLD, CURRENT])("on stdio it names the client alone, on revision %s", async (revision) => {
  const world = await withRules([]);
  await (await stdioClient(world, { revision })).callTool(PAGE);
  const [{ caller, client }] = await world.audit();
  expect([caller, client]).toEqual([undefined, { name: "test/1" }]);
});

test("a client that gives no name is known by its User-Agent, less secrets and control characters", async () => {
  const { call, audit } = await open();
  await call({ ...ann, "user-agent": `curl\u009b/8 ${tokens[0].token} ${"x".repeat(5000)}` }, PAGE);
  expect((await audit())[0].client.name).toMatch(/^curl ?\/8 \[SECRET\] x{150,200}…?$/);
});

test("metrics count by the refusing rule and by group", async () => {
  const { call, at } = await open([preRule("BLOCK", [{ url: "/a" }], { id: 'no\\"a"' })]);
  await call(support, fetchCall("https://wiki.test/"));
  await call(ann, fetchCall("https://site.test/a"));
  await call(ann, PAGE);
  const lines = (await (await fetch(at("/metrics"))).text())
    .split("\n")
    .map((line) => line.replace("triggerfish_web_", ""));
  expect(lines.filter((line) => /^(?:calls_blocked|group_calls)/.test(line))).toEqual([
    'calls_blocked_total{tool="web_fetch",rule="max_level"} 1',
    String.raw`calls_blocked_total{tool="web_fetch",rule="no\\\"a\""} 1`,
    'group_calls_total{group="support",tool="web_fetch",verdict="blocked",rule="max_level"} 1',
    String.raw`group_calls_total{group="engineering",tool="web_fetch",verdict="blocked",rule="no\\\"a\""} 1`,
    String.raw`group_calls_total{group="on \"call\"",tool="web_fetch",verdict="blocked",rule="no\\\"a\""} 1`,
    'group_calls_total{group="engineering",tool="web_fetch",verdict="allowed",rule=""} 1',
    String.raw`group_calls_total{group="on \"call\"",tool="web_fetch",verdict="allowed",rule=""} 1`,
  ]);
});

test.each([
  [{ groups: ["engineering"] }, "groups"],
  [{ classification: "CONFIDENTIAL" }, "max_level"],
])("a server with %j is neither listed for others nor called by them", async (labels, rule) => {
  const gateway = await setupGateway({ web, labels });
  const { url } = await startHttp(gateway);
  const listed = [];
  for (const headers of [support, ann]) {
    const client = await httpClient(url, { headers });
    listed.push((await client.listTools()).tools.some(({ name }) => name === "mcp_s_read"));
    await client.callTool({ name: "mcp_s_read", arguments: { by: headers === ann ? "ann" : "support" } });
  }
  expect(listed).toEqual([false, true]);
  expect(gateway.server.calls).toEqual([{ name: "read", arguments: { by: "ann" } }]);
  expect(await gateway.audit()).toMatchObject([{ caller: "support-bot", rule }, { verdict: "allowed" }]);
});
