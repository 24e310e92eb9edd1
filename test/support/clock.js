import { onTestFinished, vi } from "vitest";

/** Stops time until the test ends, and returns the function that moves it on. Sockets and threads go on working. */
export function stopClock() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance", "Date"], now: Date.now() });
  onTestFinished(() => vi.useRealTimers());
  return (ms) => vi.advanceTimersByTimeAsync(ms);
}
