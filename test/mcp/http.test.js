import { once } from "node:events";
import { request } from "node:http";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { checkHostAndOrigin, isLoopback } from "../../src/mcp/http-access.ts";
import { Admission } from "../../src/mcp/http-admission.ts";
import { CURRENT, fetchCall, httpClient, OLD, post, postCall, startHttp, textOf } from "../support/mcp.js";
import { article, send } from "../support/servers.js";
import { setup } from "../support/world.js";

const tokens = [
  { name: "ann", token: "ann-0123456789abcdef" },
  { name: "bob", token: "bob-0123456789abcdef" },
  { name: "payroll", token: "pay-0123456789abcdef", level: "CONFIDENTIAL" },
];
const [ann, bob, payroll] = tokens.map(({ token }) => ({ authorization: `Bearer ${token}` }));
const inChat = (caller, name) => ({ ...caller, "triggerfish-session": name });
const PAGE = fetchCall("http://site.test/");
const HELD = fetchCall("http://site.test/held");
const until = (condition) => vi.waitUntil(condition, 20_000);

/** `/held` answers only when the test calls one of `held`. */
async function open({ web, ...options } = {}) {
  const held = [];
  const hold = (incoming, response) => held.push(() => send(article("Held"))(incoming, response));
  const routes = { "/": article("Drip lines"), "/held": hold };
  const world = await setup({ routes, config: { web: { server: { tokens }, ...web } } });
  const server = await startHttp(world, options);
  const call = async (params, headers = ann) => (await (await postCall(server.url, params, headers)).json()).result;
  const metrics = async () => (await fetch(server.at("/metrics"))).text();
  return { ...world, ...server, held, call, metrics };
}

describe("access", () => {
  test("every route but health and metrics needs a token", async () => {
    const { at, audit, logs } = await open();
    const wrong = ["", "Bearer", "Bearer ann", `Bearer ${tokens[0].token}x`, `Basic ${tokens[0].token}`];
    for (const path of ["/mcp", "/session/raise", "/session/vouch"]) {
      for (const headers of [{}, ...wrong.map((authorization) => ({ authorization }))]) {
        const response = await postCall(at(path), PAGE, headers);
        expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, expect.any(String)]);
      }
    }
    expect(await (await fetch(at("/healthz"))).json()).toEqual({ status: "ok" });
    expect(await audit()).toEqual([]);
    expect(JSON.stringify(logs)).not.toContain("0123456789");
  });

  test("a foreign Host or Origin is refused, token or not", async () => {
    const { at } = await open();
    const statusWith = async (headers) => {
      const [response] = await once(request(at("/healthz"), { headers: { ...ann, ...headers } }).end(), "response");
      return response.resume().statusCode;
    };
    for (const host of ["rebound.test", "localhost.rebound.test", "127.0.0.1.test", "x@localhost", "localhost/x"])
      expect(await statusWith({ host }), host).toBe(403);
    for (const origin of ["https://site.test", "null", ""]) expect(await statusWith({ origin }), origin).toBe(403);
    for (const host of ["LocalHost:1", "[::1]:1", "127.0.0.2"]) expect(await statusWith({ host }), host).toBe(200);
    expect(await statusWith({ origin: "http://localhost:6274" })).toBe(200);
  });

  test("beyond loopback any Host will do, but no web page", () => {
    expect(() => checkHostAndOrigin({ host: "gateway.test" }, false)).not.toThrow();
    expect(() => checkHostAndOrigin({ host: "gateway.test", origin: "http://gateway.test" }, false)).toThrow(/pages/);
  });

  test("it will not listen beyond loopback without tokens, nor with one token for two callers", async () => {
    expect(["0.0.0.0", "::", "", "gateway.test", "128.0.0.1", "0"].filter(isLoopback)).toEqual([]);
    await expect(startHttp(await setup(), { host: "0.0.0.0" })).rejects.toThrow(/needs web.server.tokens/);
    const twice = [tokens[0], { ...tokens[0], name: "bob" }];
    await expect(open({ web: { server: { tokens: twice } } })).rejects.toThrow(/ann and bob have the same token/);
  });

  test("bad requests get a status and a cause", async () => {
    const { url, at } = await open();
    for (const [response, status, cause] of [
      [await post(url, "{", ann), 400, /not valid JSON/],
      [await post(url, "null", ann), 400, /JSON-RPC/],
      [await post(url, {}, { ...ann, "content-type": "text/plain" }), 415, /Content-Type/],
      [await postCall(url, fetchCall("x".repeat(2_000_000)), ann), 413, /262144 bytes/],
      [await postCall(url, PAGE, inChat(ann, "")), 400, /Triggerfish-Session/],
      [await postCall(url, PAGE, inChat(ann, "x".repeat(129))), 400, /Triggerfish-Session/],
      [await fetch(url, { headers: ann }), 405, /POST/],
      [await post(at("/constructor"), {}, ann), 404, /\/mcp/],
    ]) {
      expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(cause)]);
    }
  });
});

describe("sessions", () => {
  test.each([OLD, CURRENT])("raising one leaves the others alone on revision %s", async (revision) => {
    const { url, at, audit } = await open();
    const raised = await post(at("/session/raise"), { level: "internal", reason: "read mail" }, inChat(ann, "1"));
    expect(await raised.json()).toEqual({ session: "token:ann/1", level: "INTERNAL", reason: "read mail" });
    for (const headers of [inChat(ann, "1"), inChat(ann, "2"), ann, inChat(bob, "1"), inChat(bob, "../ann/1")])
      await (await httpClient(url, { revision, headers })).callTool(PAGE);
    expect((await audit()).map(({ session, verdict }) => `${session} ${verdict}`).slice(1)).toEqual([
      "token:ann/1 blocked",
      "token:ann/2 allowed",
      "token:ann allowed",
      "token:bob/1 allowed",
      "token:bob/../ann/1 allowed",
    ]);
    const lowered = await post(at("/session/raise"), { level: "PUBLIC" }, inChat(ann, "1"));
    expect((await lowered.json()).level).toBe("INTERNAL");
  });

  test("no two callers or conversations share an id", async () => {
    const text = (pattern) => fc.stringMatching(pattern, { size: "xsmall" });
    const caller = fc.tuple(fc.option(text(/^(?:local|[ab.]{1,2})$/)), fc.option(text(/^[ab/:]{1,3}$/)));
    const idOf = async ([name, chat]) => {
      const profile = { callers: { tokens: name ? [{ name, token: "t" }] : [] } };
      const headers = { authorization: "Bearer t", "triggerfish-session": chat ?? undefined };
      return (await new Admission({ profile }, "localhost").visitorOf({ headers, socket: {} })).sessionId;
    };
    const distinct = fc.uniqueArray(caller, { selector: JSON.stringify, minLength: 60, maxLength: 80 });
    await fc.assert(
      fc.asyncProperty(
        distinct,
        async (callers) => new Set(await Promise.all(callers.map(idOf))).size === callers.length,
      ),
      { seed: 7, numRuns: 30 },
    );
  });

  test("a token's level is the least taint of each of its sessions", async () => {
    const { call, lookups, at } = await open();
    for (const headers of [payroll, inChat(payroll, "new")])
      expect(textOf(await call(PAGE, headers))).toMatch(/write_down_blocked/);
    const raised = await post(at("/session/raise"), { level: "INTERNAL" }, inChat(payroll, "newer"));
    expect((await raised.json()).level).toBe("CONFIDENTIAL");
    expect(lookups).toEqual([]);
  });

  test("a host vouches for URLs to its own session", async () => {
    const { call, at } = await open({ web: { fetch: { known_urls_only: true } } });
    expect((await post(at("/session/vouch"), { urls: ["http://site.test/"] }, ann)).status).toBe(200);
    expect([(await call(PAGE, ann)).isError, (await call(PAGE, bob)).isError]).toEqual([false, true]);
  });

  test.each([
    ["raise", { level: "SECRET" }, /not a level/],
    ["raise", {}, /level is required/],
    ["raise", { level: "INTERNAL", session: "token:bob" }, /no field "session"/],
    ["raise", [], /Send an object/],
    ["vouch", { urls: "http://site.test/" }, /list of strings/],
    ["vouch", { urls: ["http://site.test/", "ftp://site.test/"] }, /not http or https/],
  ])("%s refuses %j", async (route, body, cause) => {
    const { at, audit } = await open();
    const response = await post(at(`/session/${route}`), body, ann);
    expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringMatching(cause)]);
    expect(await audit()).toEqual([]);
  });

  test("with the store gone, nothing is sent and no raise is confirmed", async () => {
    const { store, call, at, lookups } = await open();
    await store.close();
    for (const caller of [ann, payroll]) {
      expect(textOf(await call(PAGE, caller))).toMatch(/^Error \(store_failed\)/);
      expect((await post(at("/session/raise"), { level: "RESTRICTED" }, caller)).status).toBe(503);
    }
    expect(lookups).toEqual([]);
  });
});

describe("operation", () => {
  test("metrics and logs count calls and hold no URL", async () => {
    const { call, metrics, logs, audit } = await open();
    await call(PAGE);
    await call(PAGE, payroll);
    await call({ name: "site.test" });
    const text = await metrics();
    for (const line of [
      'calls_total{tool="web_fetch",verdict="allowed",code=""} 1',
      'calls_total{tool="web_fetch",verdict="blocked",code="write_down_blocked"} 1',
      'calls_total{tool="unknown",verdict="failed",code="invalid_arguments"} 1',
      'call_duration_seconds_bucket{tool="web_fetch",le="+Inf"} 2',
      'call_duration_seconds_count{tool="web_fetch"} 2',
      "calls_running 0",
    ])
      expect(text).toContain(`\ntriggerfish_web_${line}\n`);
    const { callId } = (await audit())[0];
    expect(logs[1]).toMatchObject({ event: "call", callId, session: "token:ann", verdict: "allowed" });
    expect(text + JSON.stringify(logs)).not.toContain("site.test");
  });

  test("a full queue refuses calls at once, but not a raise, and then moves on", async () => {
    const { url, at, call, held, metrics } = await open({ maxRunning: 1, maxWaiting: 1 });
    const calls = [call(HELD), call(HELD)];
    await until(async () => held.length === 1 && (await metrics()).includes("calls_waiting 1"));
    const refused = await postCall(url, PAGE, bob);
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    const batch = await post(url, [{ jsonrpc: "2.0", id: 1, method: "tools/call", params: PAGE }], bob);
    expect(await batch.text()).toMatch(/as many calls as it can hold/);
    expect((await post(at("/session/raise"), { level: "INTERNAL" }, bob)).status).toBe(200);
    expect(await metrics()).toContain('requests_refused_total{reason="busy"} 2');
    held[0]();
    await until(() => held.length === 2);
    held[1]();
    expect((await Promise.all(calls)).map(({ isError }) => isError)).toEqual([false, false]);
  });

  test("a caller that hangs up while waiting gives up its place, and is audited", async () => {
    const { url, call, held, metrics, audit, requests } = await open({ maxRunning: 1, maxWaiting: 1 });
    const first = call(HELD);
    await until(() => held.length === 1);
    const controller = new AbortController();
    postCall(url, PAGE, bob, { signal: controller.signal }).catch(() => {});
    await until(async () => (await metrics()).includes("calls_waiting 1"));
    controller.abort();
    await until(async () => (await audit({ session: "token:bob" }))[0]?.code === "cancelled");
    expect(await metrics()).toMatch(/calls_running 1\n.*calls_waiting 0\n/s);
    held[0]();
    await first;
    expect(requests).toHaveLength(1);
  });

  test("draining answers the calls that it has, and takes no more", async () => {
    const { url, call, held, drain, metrics } = await open({ maxRunning: 1 });
    const calls = [call(HELD), call(HELD)];
    await until(async () => held.length === 1 && (await metrics()).includes("calls_waiting 1"));
    const drained = drain();
    const late = await postCall(url, PAGE, ann).catch(() => undefined);
    expect([undefined, 503]).toContain(late?.status);
    held[0]();
    await until(() => held.length === 2);
    held[1]();
    for (const result of await Promise.all(calls)) expect(textOf(result)).toContain("Title: Held");
    await drained;
  });
});
