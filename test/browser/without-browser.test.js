import { expect, onTestFinished, test, vi } from "vitest";
import { checkBrowser } from "../../src/browser/launch.ts";
import { article, json } from "../support/servers.js";
import { scratchFolder, setup } from "../support/world.js";

test("a browser that is not there fails only the pages that need it, and says how to mend it", async () => {
  const { session } = await setup({
    config: { web: { fetch: { browser: "/no/such/chromium" } } },
    routes: { "/": article("Drip lines"), "/a.json": json({ flow: 4 }) },
  });
  expect((await session.fetch({ url: "https://site.test/", mode: "rendered" })).error).toMatchObject({
    retryable: false,
    message: expect.stringMatching(/use mode "readability".*\/no\/such\/chromium.*web\.fetch\.browser/),
  });
  expect((await session.fetch({ url: "https://site.test/a.json", mode: "rendered" })).data.content).toBe('{"flow":4}');
});

test("a folder, or a name that is not on PATH, is no browser", async () => {
  vi.stubEnv("PATH", scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(checkBrowser(scratchFolder())).rejects.toThrow("There is no program");
  await expect(checkBrowser("chromium")).rejects.toThrow("There is no program");
});
