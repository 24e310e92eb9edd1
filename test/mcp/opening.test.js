import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { answerOpening } from "../../src/mcp/opening.ts";
import { CURRENT, OLD, serveStreams } from "../support/mcp.js";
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

describe("the opening on stdio", () => {
  test.each([
    ...[OLD, "2025-06-18", "2025-03-26", "2024-11-05"].map((old) => [
      old,
      2,
      [initialize(old), initialized, list, ping],
    ]),
    ["the current revision", 2, [claiming(discover), claiming(list)]],
    ["no discovery", 1, [claiming(list), { ...list, id: 3 }]],
    ["a fall back to the old revision", 1, [claiming(discover), initialize(OLD), initialized, list]],
    ["a ping in between", 1, [initialize(OLD), initialized, ping, list]],
    ["mixed revisions", 1, [initialize(OLD), claiming(list)]],
    ["an unknown old revision", 0, [initialize("2023-01-01"), list]],
    ["an unknown new revision", 0, [claiming(discover, "2099-01-01")]],
    ["no client named", 0, [initialize(OLD, { clientInfo: undefined })]],
    ["a very long line", 0, [initialize(OLD, { padding: "x".repeat(70_000) }), list]],
  ])("with %s, gives %i answers early and the same as the SDK alone", async (_name, early, messages) => {
    const world = await setup();
    const serve = (input, output) => serveStreams(world, input, output);
    // The SDK skips a line that is not JSON, and the opening ends at one.
    const bySdk = await answersOf(serve, messages, "not JSON\n");
    expect(bySdk).toHaveLength(messages.filter((message) => "id" in message).length);
    expect(await answersOf(serve, messages)).toEqual(bySdk);
    const alone = (input, output) => answerOpening(input, output, world.session.toolDefinitions);
    expect(await answersOf(alone, messages)).toHaveLength(early);
  });
});
