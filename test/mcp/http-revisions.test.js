import { describe, expect, test, vi } from "vitest";
import { CURRENT, fetchCall, httpClient, OLD, post, postCall, startHttp, textOf } from "../support/mcp.js";
import { plain } from "../support/servers.js";
import { setup } from "../support/world.js";

const tokens = ["ann", "bob"].map((name) => ({ name, token: `${name}-0123456789abcdef` }));
const [ann, bob] = tokens.map(({ token }) => ({ authorization: `Bearer ${token}` }));
const until = (condition) => vi.waitUntil(condition, 20_000);
const page = (name) => fetchCall(`http://site.test/${name}`);
const call = (id, name) => ({ jsonrpc: "2.0", id, method: "tools/call", params: page(name) });
const cancel = (requestId) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });

/** The site answers nothing until `release`. `endings` tells how each page's call has ended. */
async function open(options) {
  const held = [];
  const routes = { "*": (...exchange) => held.push(exchange) };
  const world = await setup({ routes, config: { web: { server: { tokens } } } });
  const server = await startHttp(world, options);
  const release = () => held.map((exchange) => plain("Drip")(...exchange));
  const endings = async () =>
    Object.fromEntries((await world.audit()).map((r) => [r.arguments.url.split("/").at(-1), r.code ?? r.verdict]));
  const answerTo = async (body, headers = ann) => (await post(server.url, body, headers)).text();
  return { ...server, held, release, endings, answerTo };
}

describe("cancelling", () => {
  test.each([OLD, CURRENT])("on revision %s ends one client's call, and not its twin's", async (revision) => {
    const { url, held, release, endings } = await open();
    const [first, twin] = await Promise.all([0, 1].map(() => httpClient(url, { revision, headers: ann })));
    const controller = new AbortController();
    const cancelled = first.callTool(page("first"), { signal: controller.signal });
    const kept = twin.callTool(page("twin"));
    await until(() => held.length === 2);
    controller.abort();
    await expect(cancelled).rejects.toThrow();
    await until(async () => (await endings()).first === "cancelled");
    release();
    expect(textOf(await kept)).toContain("Drip");
  });

  test("a notification reaches no other caller, conversation, client, request or revision", async () => {
    const { url, held, release, endings, answerTo } = await open();
    const answers = [answerTo(call(7, "old")), postCall(url, page("current"), ann)];
    await until(() => held.length === 2);
    for (const [body, headers] of [
      [cancel(7), bob],
      [cancel(7), { ...ann, "triggerfish-session": "other" }],
      [cancel(7), { ...ann, "mcp-session-id": "other" }],
      [cancel("7"), ann],
      [cancel(1), ann],
      [cancel(), ann],
    ])
      expect((await post(url, body, headers)).status).toBe(202);
    expect((await post(url, cancel(7))).status).toBe(401);
    release();
    await Promise.all(answers);
    expect(await endings()).toEqual({ old: "allowed", current: "allowed" });
  });

  test("an id that two unnamed clients are using cancels neither, and is free again afterwards", async () => {
    const { held, release, endings, answerTo } = await open();
    const answers = [answerTo(call(0, "a")), answerTo(call(0, "b"))];
    await until(() => held.length === 2);
    await answerTo(cancel(0));
    release();
    await Promise.all(answers);
    const last = answerTo(call(0, "c"));
    await until(() => held.length === 3);
    await answerTo(cancel(0));
    expect(await last).not.toContain("data:");
    expect(await endings()).toEqual({ a: "allowed", b: "allowed", c: "cancelled" });
  });

  test("a call waiting in a full queue is cancelled, and the rest of its batch is answered", async () => {
    const { at, held, release, endings, answerTo } = await open({ maxRunning: 1, maxWaiting: 1 });
    const answer = answerTo([call(1, "running"), call(2, "waiting")]);
    await until(async () => held.length === 1 && /calls_waiting 1/.test(await (await fetch(at("/metrics"))).text()));
    await answerTo(cancel(2));
    await until(async () => (await endings()).waiting === "cancelled");
    release();
    expect(await answer).toContain("Drip");
    expect(held).toHaveLength(1);
  });
});

test.each(["drip/feed", "resources/list"])("the unknown method %s is a 404 to current clients only", async (method) => {
  const { url } = await open();
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": CURRENT,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  for (const [params, headers, status] of [
    [{ _meta }, { "mcp-protocol-version": CURRENT, "mcp-method": method }, 404],
    [{}, { "mcp-protocol-version": OLD }, 200],
    [{}, { "mcp-protocol-version": OLD, "mcp-session-id": "from-another-replica" }, 200],
    [{}, {}, 200],
  ]) {
    const response = await post(url, { jsonrpc: "2.0", id: 1, method, params }, { ...ann, ...headers });
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining('"code":-32601')]);
  }
});
