import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkBrowser } from "../../src/render/browser.ts";
import { Slots } from "../../src/render/slots.ts";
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

test("slots run every job that still wants to, and never too many at once", async () => {
  const jobs = fc.array(fc.record({ ticks: fc.nat(3), givesUp: fc.boolean() }), { maxLength: 12 });
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), jobs, async (count, list) => {
    const slots = new Slots(count);
    let [running, most] = [0, 0];
    const outcomes = await Promise.allSettled(
      list.map(async ({ ticks, givesUp }) => {
        const controller = new AbortController();
        const taking = slots.take(controller.signal);
        if (givesUp) controller.abort();
        const giveBack = await taking;
        most = Math.max(most, ++running);
        for (let left = ticks; left > 0; left--) await tick();
        running--;
        giveBack();
      }),
    );
    await slots.allGivenBack();
    expect(most).toBeLessThanOrEqual(count);
    expect(outcomes.map(({ status }) => status === "rejected")).toEqual(
      list.map(({ givesUp }, index) => givesUp && index >= count),
    );
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});
