import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { aiSdkTools } from "../../../src/agent/ai-sdk.ts";
import { checkCall } from "../../../src/runtime/check.ts";
import { fetchCall, stdioClient } from "../../support/mcp.js";
import { PNG, send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

const url = "http://site.test/chart.png";
const LIMIT = 3.5 * 1024 * 1024;
const base64 = PNG.toString("base64");
const starting = (signature, size = 2000) => Buffer.concat([Buffer.from(signature, "latin1")], size);
const open = (options, route = send(PNG, { "content-type": "image/png" })) =>
  setup({ routes: { "*": route }, ...options });

test.each([
  ["image/png", PNG, "image/jpeg"],
  ["image/jpeg", starting("\xff\xd8\xff\xe0"), "text/html"],
  ["image/gif", starting("GIF89a"), "application/octet-stream"],
  ["image/webp", starting("RIFF\0\0\0\0WEBPVP8 "), "image/png"],
])("%s is known by its bytes", async (mediaType, bytes, declared) => {
  const { session } = await open({}, send(bytes, { "content-type": declared }));
  expect((await session.fetch({ url })).data.image).toEqual({ mediaType, base64: bytes.toString("base64") });
});

test.each([
  ["an archive", starting("PK\x03\x04")],
  ["AVIF", starting("\0\0\0\x1cftypavif")],
  ["text", "Not an image at all."],
])("%s that is called a PNG is refused", async (_what, bytes) => {
  const { session } = await open({}, send(bytes, { "content-type": "image/png" }));
  expect((await session.fetch({ url })).error.code).toBe("unsupported_content");
});

test.each([{}, { mode: "raw" }, { mode: "links" }, { find: "chart", start: 5, max_chars: 10 }])(
  "with %j it is classified, audited and a source, and its bytes are in data.image alone",
  async (parameters) => {
    const config = { web: { domains: { classifications: [{ pattern: "site.test", classification: "INTERNAL" }] } } };
    const { session, audit } = await open({ config });
    const { data, text, taint } = await session.fetch({ url, ...parameters });
    expect(data).toMatchObject({ content: "", totalChars: 0, classification: "INTERNAL", image: { base64 } });
    expect(text).toContain(
      `Image: image/png, ${PNG.length} bytes\nSHA-256: ${createHash("sha256").update(PNG).digest("hex")}`,
    );
    const [records, sources] = [await audit(), await session.sources()];
    expect([taint, records, sources]).toMatchObject(["INTERNAL", [{ verdict: "allowed" }], [{ url }]]);
    expect(JSON.stringify([text, records, sources])).not.toContain(base64.slice(0, 12));
  },
);

test("one of 3.5 MB is shown, and the download of a larger one is stopped", async () => {
  const png = (size) => starting("\x89PNG\r\n\x1a\n", size);
  const routes = {
    "/limit": send(png(LIMIT)),
    "/declared": (_request, response) => response.writeHead(200, { "content-length": LIMIT + 1 }).write(png(2000)),
    "/endless": (_request, response) => response.writeHead(200).write(png(LIMIT + 1)),
  };
  const { session } = await setup({ routes });
  expect((await session.fetch({ url: "http://site.test/limit" })).ok).toBe(true);
  for (const path of ["declared", "endless"])
    expect((await session.fetch({ url: `http://site.test/${path}` })).error.message).toContain("limit is 3.5 MB");
});

test("half an image is an error", async () => {
  const { session } = await open({}, send(PNG, { "content-length": 900, connection: "close" }));
  expect((await session.fetch({ url })).error).toMatchObject({ code: "network_error", retryable: true });
});

const rule = (action, ...conditions) => ({ hook: "POST_TOOL_RESPONSE", conditions, action });
const onContent = { content_matches: "salary" };

test.each([
  ["nothing", undefined, {}, true],
  ["a rule on content", undefined, { rules: [rule("REDACT", onContent)] }, false],
  ["a rule on content", true, { rules: [rule("BLOCK", onContent)] }, true],
  ["nothing", false, {}, false],
  ["a rule for another host", undefined, { rules: [rule("BLOCK", onContent, { domain: "wiki.test" })] }, true],
  ["a rule on requests", undefined, { rules: [{ ...rule("BLOCK", onContent), hook: "PRE_TOOL_CALL" }] }, true],
  ["an earlier ALLOW", undefined, { rules: [rule("ALLOW", { domain: "site.test" }), rule("BLOCK", onContent)] }, true],
  ["a rule that only reports", undefined, { mode: "report", rules: [rule("BLOCK", onContent)] }, true],
])("with %s and images: %s, the call and check agree", async (_what, images, policy, isShown) => {
  const config = { web: { fetch: { images } }, policy };
  const { error } = await (await open({ config })).session.fetch({ url });
  expect(error?.code).toBe(isShown ? undefined : "unsupported_content");
  const { steps } = await checkCall(config, { url });
  expect(steps.find((step) => step.rule === "web.fetch.images").detail).toContain(isShown ? "be shown" : "be refused");
});

test("a hook refuses images unless they are turned on, and is then shown them", async () => {
  const seen = [];
  const hooks = { POST_TOOL_RESPONSE: ({ content, image }) => void seen.push({ content, image }) };
  expect((await (await open({ hooks })).session.fetch({ url })).error.message).toContain("web.fetch.images");
  await (await open({ hooks, config: { web: { fetch: { images: true } } } })).session.fetch({ url });
  expect(seen).toEqual([{ content: "", image: { mediaType: "image/png", base64 } }]);
});

test("MCP and the AI SDK pass it as an image, after the text", async () => {
  const world = await open();
  const text = { type: "text", text: expect.stringContaining("Image: image/png") };
  const { content } = await (await stdioClient(world)).callTool(fetchCall(url));
  expect(content).toEqual([text, { type: "image", mimeType: "image/png", data: base64 }]);
  const tool = aiSdkTools(world.session).web_fetch;
  expect(tool.toModelOutput({ output: await tool.execute({ url }, {}) })).toEqual({
    type: "content",
    value: [text, { type: "image-data", mediaType: "image/png", data: base64 }],
  });
});
