import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, test, vi } from "vitest";
import { command, MAIN } from "../support/cli.js";
import { CURRENT, connect, httpClient, OLD, textOf } from "../support/mcp.js";
import { braveResults, json } from "../support/servers.js";
import { serve } from "../support/world.js";

const SEARCH = { name: "web_search", arguments: { query: "drip" } };
const PING = `${JSON.stringify({ jsonrpc: "2.0", id: 2, method: "ping" })}\n`;
const answer = json(braveResults([{ title: "Drip lines", url: "https://site.test/" }]));
const until = (condition) => vi.waitUntil(condition, 30_000);
const linesOf = (text) => text.trim().split("\n").map(JSON.parse);

async function withSearch(handler) {
  const { origin } = await serve(handler);
  return command({ config: { web: { search: { api_key: "a-key-for-tests", endpoint: origin } } } });
}

describe("mcp", () => {
  test.each([OLD, CURRENT])("obeys `session raise` from another process on revision %s", async (revision) => {
    const { env, run } = await withSearch(answer);
    const args = [MAIN, "mcp", "--session", "chat"];
    const client = await connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }), {
      revision,
    });
    expect(textOf(await client.callTool(SEARCH))).toContain("1. Drip lines");
    await run("session", "raise", "chat", "INTERNAL");
    expect(textOf(await client.callTool(SEARCH))).toMatch(/write_down_blocked/);
  });

  test.each([
    ["the end of its input", (child) => child.stdin.end()],
    ["SIGTERM", (child) => child.kill("SIGTERM")],
    ["SIGHUP", (child) => child.kill("SIGHUP")],
    // A pipe shows that its reader has gone only when it is written to.
    ["the closing of its output", (child) => child.stdout.destroy().on("close", () => child.stdin.write(PING))],
  ])("outlives a bad line, and at %s records the running call and exits", async (_name, stop) => {
    const held = [];
    const { start, run } = await withSearch((request) => held.push(request));
    const { child, done } = start("mcp");
    child.stdin.write(
      `not JSON\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: SEARCH })}\r\n`,
    );
    await until(() => held.length === 1);
    stop(child);
    expect(await done).toMatchObject({ status: 0, stdout: "" });
    expect(linesOf((await run("audit", "--json")).stdout)).toMatchObject([{ code: "cancelled" }]);
  });

  test.each([
    ["web:\n  domains:\n    denylst: [a.test]\n", [], /line 3.*denylist/],
    ["web:\n  search:\n    api_key: env:UNSET_KEY\n", [], /UNSET_KEY/],
    ["", ["--http", "0.0.0.0:0"], /needs web.server.tokens/],
    ["", ["--http", "localhost"], /\[HOST:\]PORT/],
    ["", ["--http", "65536"], /\[HOST:\]PORT/],
    ["", ["--http", "0", "--session", "chat"], /--session is for stdio/],
  ])("refuses to start with %j %j", async (config, args, cause) => {
    const { done } = command({ config }).start("mcp", ...args);
    expect(await done).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(cause) });
  });
});

test("mcp does not wait for a call to find that its store cannot be opened", async () => {
  const unusable = command({ env: { XDG_STATE_HOME: MAIN } });
  const cause = { status: 1, stdout: "", stderr: expect.stringMatching(/store .* cannot be opened/) };
  expect(await unusable.start("mcp").done).toMatchObject(cause);
  const params = { protocolVersion: OLD, capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const initialize = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  expect(await command({ config: { web: { store: `${MAIN}/web.db` } } }).pipe(initialize, "mcp")).toMatchObject(cause);
});

describe("mcp --http", () => {
  test("listens on loopback, logs JSON and drains on SIGTERM", async () => {
    const held = [];
    const { start } = await withSearch((...exchange) => held.push(exchange));
    const { child, output, done } = start("mcp", "--http", "0");
    await until(() => output.stderr.endsWith("\n"));
    const [{ url }] = linesOf(output.stderr);
    expect(url).toMatch(/^http:\/\/127.0.0.1:\d+\/mcp$/);
    const call = (await httpClient(url)).callTool(SEARCH);
    await until(() => held.length === 1);
    child.kill("SIGTERM");
    await until(() => output.stderr.includes("draining"));
    answer(...held[0]);
    expect(textOf(await call)).toContain("1. Drip lines");
    const { status, stderr } = await done;
    expect([status, ...linesOf(stderr).map(({ event }) => event)]).toEqual([
      0,
      "listening",
      "draining",
      "call",
      "stopped",
    ]);
  });

  test("says when the port is in use", async () => {
    const { port } = await serve(answer);
    const result = await command().run("mcp", "--http", String(port));
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/port is in use/) });
  });
});
