import { expect, onTestFinished, test, vi } from "vitest";
import { SessionCache } from "../src/tools/session-cache.ts";

test("an entry is let go at its age with nothing else happening, and its successor is not", () => {
  // The date stands still, so that only the timer can have removed an entry.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const cache = new SessionCache({ maxBytes: 1e6, maxAgeMs: 600_000 });
  cache.set("session", ["old"], "first", 1);
  cache.set("session", ["renewed"], "first", 1);
  vi.advanceTimersByTime(400_000);
  cache.set("session", ["renewed"], "second", 1);
  vi.advanceTimersByTime(400_000);
  expect([cache.get("session", "old"), cache.get("session", "renewed")]).toEqual([undefined, "second"]);
  cache.clear();
  expect([cache.get("session", "renewed"), vi.getTimerCount()]).toEqual([undefined, 0]);
});
