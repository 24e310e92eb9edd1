import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { CURRENT, fetchCall, OLD, serveStreams } from "../support/mcp.js";
import { setup } from "../support/world.js";

const clientInfo = { name: "Grüne Zeile", version: "1" };
const initialize = (protocolVersion, more) => ({
  id: 0,
  method: "initialize",
  params: { protocolVersion, capabilities: {}, clientInfo, ...more },
});
const initialized = { method: "notifications/initialized" };
const list = { id: "list", method: "tools/list" };
const discover = { id: 1, method: "server/discover" };
const ping = { id: 2, method: "ping" };
const claiming = (message, revision = CURRENT) => ({
  ...message,
  params: {
    _meta: { "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {} },
  },
});

/** Feeds `serve` the messages a few bytes at a time, and returns its answers in order of id. */
async function answersOf(serve, messages, prefix = "") {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const written = text(output);
  const served = serve(input, output);
  const bytes = Buffer.from(prefix + messages.map((m) => `${JSON.stringify({ jsonrpc: "2.0", ...m })}\r\n`).join(""));
  for (let at = 0; at < bytes.length; at += 7) input.write(bytes.subarray(at, at + 7));
  input.end();
  await served;
  output.end();
  const answers = (await written).split("\n").filter(Boolean).map(JSON.parse);
  return answers.sort((a, b) => String(a.id).localeCompare(String(b.id)));
}

/** What an answer is: a list of tools, a revision, a bare result or an error. */
function kindOf({ result, error }) {
  if (error) return "error";
  return (
    result.tools?.map(({ name }) => name).join() ?? result.protocolVersion ?? result.supportedVersions?.join() ?? "done"
  );
}
const TOOLS = "web_search,web_fetch";

test.each([
  ...[OLD, "2025-06-18", "2025-03-26", "2024-11-05"].map((old) => [
    old,
    [initialize(old), initialized, list, ping],
    [old, "done", TOOLS],
  ]),
  ["the current revision", [claiming(discover), claiming(list)], [CURRENT, TOOLS]],
  ["no discovery", [claiming(list), { ...list, id: 3 }], ["error", TOOLS]],
  ["a fall back to the old revision", [claiming(discover), initialize(OLD), initialized, list], [OLD, CURRENT, TOOLS]],
  ["a ping in between", [initialize(OLD), initialized, ping, list], [OLD, "done", TOOLS]],
  ["mixed revisions", [initialize(OLD), claiming(list)], [OLD, TOOLS]],
  ["an unknown old revision", [initialize("2023-01-01"), list], [OLD, TOOLS]],
  ["an unknown new revision", [claiming(discover, "2099-01-01")], ["error"]],
  ["no client named", [initialize(OLD, { clientInfo: undefined })], ["error"]],
  ["a very long line", [initialize(OLD, { padding: "x".repeat(70_000) }), list], [OLD, TOOLS]],
])("an opening with %s is answered in full, though the input ends at once", async (_name, messages, kinds) => {
  const world = await setup();
  const serve = (input, output) => serveStreams(world, input, output);
  const answers = await answersOf(serve, messages);
  expect(answers.map(kindOf)).toEqual(kinds);
  expect(await answersOf(serve, messages, "not JSON\n")).toEqual(answers);
});

test.each([
  ["is closed", undefined],
  ["fails", new Error("No room")],
])("when the output %s, running calls are cancelled and recorded", async (_name, error) => {
  const world = await setup({ routes: { "/": () => {} } });
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveStreams(world, input, output);
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: fetchCall("http://site.test/") };
  input.write(`${JSON.stringify(call)}\n`);
  await vi.waitUntil(() => world.requests.length === 1, 20_000);
  output.destroy(error);
  await served;
  await expect.poll(world.audit, { timeout: 20_000 }).toMatchObject([{ code: "cancelled" }]);
});
