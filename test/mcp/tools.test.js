import { describe, expect, test, vi } from "vitest";
import { CURRENT, fetchCall, httpClient, OLD, startHttp, stdioClient, textOf } from "../support/mcp.js";
import { article, braveResults, json } from "../support/servers.js";
import { setup } from "../support/world.js";

const doors = { stdio: stdioClient, HTTP: async (world, options) => httpClient((await startHttp(world)).url, options) };

describe.each([
  ["stdio", OLD],
  ["stdio", CURRENT],
  ["HTTP", OLD],
  ["HTTP", CURRENT],
])("over %s on revision %s", (door, revision) => {
  async function open(options) {
    const world = await setup(options);
    return { ...world, client: await doors[door](world, { revision }) };
  }

  test("there are two small, annotated tools and the instructions", async () => {
    const { client } = await open({ config: { web: { fetch: { browser: "auto" } } } });
    const { tools } = await client.listTools();
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(tools.map(({ name }) => name)).toEqual(["web_search", "web_fetch"]);
    expect(JSON.stringify(tools).length).toBeLessThan(4000);
    expect(tools[1].inputSchema.properties.mode.enum).toContain("rendered");
    for (const tool of tools) expect(tool.annotations).toEqual({ readOnlyHint: true, openWorldHint: true });
    expect(client.getInstructions()).toMatch(/bare URLs/);
  });

  test("a search and a fetch each give one text block", async () => {
    const hit = { title: "Drip lines", url: "https://site.test/", description: "How to lay them." };
    const { client } = await open({
      routes: { "/res/v1/web/search": json(braveResults([hit])), "/": article("Drip lines") },
      config: ({ origin }) => ({ web: { search: { api_key: "a-key-for-tests", endpoint: origin } } }),
    });
    const found = await client.callTool({ name: "web_search", arguments: { query: "drip" } });
    expect(textOf(found)).toContain("1. Drip lines\n   https://site.test/\n");
    const page = await client.callTool(fetchCall("https://site.test/"));
    expect(page.content).toEqual([{ type: "text", text: expect.stringContaining("close to the roots") }]);
    expect(page.isError).toBe(false);
    expect(page.structuredContent).toBeUndefined();
  });

  test("taint lasts from call to call, and a refusal is an error result", async () => {
    const classifications = [{ pattern: "wiki.test", classification: "INTERNAL" }];
    const { client, lookups } = await open({
      routes: { "/": article("Plans") },
      config: { web: { domains: { classifications } } },
    });
    await client.callTool(fetchCall("https://wiki.test/"));
    const refused = await client.callTool(fetchCall("https://blog.test/"));
    expect(refused.isError).toBe(true);
    expect(textOf(refused)).toMatch(/^Error \(write_down_blocked\)/);
    expect(lookups).toEqual(["wiki.test"]);
  });

  test("malformed calls are audited", async () => {
    const { client, audit } = await open();
    for (const args of [undefined, { url: 7 }, { link: "x" }, ["x"], "{"]) {
      const result = await client.request({ method: "tools/call", params: { name: "web_fetch", arguments: args } });
      expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(/^Error \(invalid_arguments\)/)]);
    }
    await expect(client.callTool({ name: "web_post", arguments: {} })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("web_search and web_fetch"),
    });
    expect((await audit()).map(({ tool, code }) => `${tool} ${code}`)).toEqual([
      ...Array(5).fill("web_fetch invalid_arguments"),
      "web_post invalid_arguments",
    ]);
  });

  test("other methods are not found", async () => {
    const { client } = await open();
    await expect(client.request({ method: "prompts/list" })).rejects.toThrow("Method not found");
  });

  test("cancelling ends the call", async () => {
    const { client, requests, audit } = await open({ routes: { "/": () => {} } });
    const controller = new AbortController();
    const call = client.callTool(fetchCall("http://site.test/"), { signal: controller.signal });
    await vi.waitUntil(() => requests.length === 1, 20_000);
    controller.abort();
    await expect(call).rejects.toThrow();
    // The old revision's notice is a request of its own, which may reach any replica. Hanging up is what counts.
    if (door === "HTTP" && revision === OLD) await client.close();
    await vi.waitFor(async () => expect(await audit()).toMatchObject([{ code: "cancelled" }]), 20_000);
  });
});
