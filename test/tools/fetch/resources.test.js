import { expect, onTestFinished, test, vi } from "vitest";
import { closeFetchResources, openFetchResources } from "../../../src/tools/fetch/resources.ts";

test.each(["snapshots", "robotsFiles"])(
  "%s are let go at their age with nothing else happening, and their successors are not",
  async (name) => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const resources = openFetchResources();
    const cache = resources[name];
    cache.set("old", "first", { size: 1 });
    cache.set("renewed", "first", { size: 1 });
    vi.advanceTimersByTime(0.7 * cache.ttl);
    cache.set("renewed", "second", { size: 1 });
    vi.advanceTimersByTime(0.7 * cache.ttl);
    // The size is read first, since a lookup would itself drop an old entry.
    expect([cache.size, cache.get("old"), cache.get("renewed")]).toEqual([1, undefined, "second"]);
    await closeFetchResources(resources);
    expect([cache.size, vi.getTimerCount()]).toEqual([0, 0]);
  },
);
