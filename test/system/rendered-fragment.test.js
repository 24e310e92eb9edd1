import { describe, expect, test } from "vitest";
import { app, setupRendering } from "./browser-support.js";

describe("the fragment", () => {
  const routes = { "/": app(`say("Route [" + location.hash + "]")`, '<h2 id="frost">Frost</h2>') };

  test("chooses a page of an application, and each has its own snapshot", async () => {
    const { render, requests } = await setupRendering({ routes });
    expect((await render("https://site.test/#/pumps")).data).toMatchObject({
      url: "https://site.test/#/pumps",
      content: expect.stringContaining("#/pumps"),
      warnings: [],
    });
    expect((await render("https://site.test/#/valves", { start: 0 })).data.content).toContain("#/valves");
    expect((await render("https://site.test/#/pumps", { find: "Route" })).data.content).toContain("#/pumps");
    expect(requests).toHaveLength(2);
  });

  test("also chooses the rendered page of which modes full and links are views", async () => {
    const { render, session, requests } = await setupRendering({ routes });
    const url = "https://site.test/#/pumps";
    await session.fetch({ url });
    await render(url);
    const { data } = await session.fetch({ url, mode: "full" });
    expect(data).toMatchObject({ url, content: expect.stringMatching(/Home[\s\S]*Route.*#\/pumps/), warnings: [] });
    expect((await session.fetch({ url, mode: "links" })).ok).toBe(true);
    expect(requests).toHaveLength(2);
  });

  test("that names a section starts the reading there, from the snapshot", async () => {
    const { render, requests } = await setupRendering({ routes });
    await render("https://site.test/");
    expect((await render("https://site.test/#frost")).data.content).toMatch(/^## Frost/);
    expect(requests).toHaveLength(1);
  });

  test("is kept from scripts under known_urls_only", async () => {
    const { render, session } = await setupRendering({ routes, fetch: { known_urls_only: true } });
    await session.vouch("https://site.test/");
    const { text } = await render("https://site.test/#/what-the-model-knows");
    expect(text).toContain("Route");
    expect(text).not.toContain("what-the-model-knows");
  });

  test("is redacted before scripts see it", async () => {
    const rules = [
      {
        hook: "PRE_TOOL_CALL",
        conditions: [{ content_matches: "heron" }],
        action: "REDACT",
        redaction_pattern: "bird",
      },
    ];
    const { render } = await setupRendering({ routes, policy: { rules } });
    expect((await render("https://site.test/#/heron")).data.content).toContain("#/bird");
  });
});
