import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Limiter } from "../../src/core/limiter.ts";

const never = new AbortController().signal;

test("it runs every job that still wants to, in order, and never too many at once", async () => {
  const jobs = fc.array(fc.record({ ticks: fc.nat(3), givesUp: fc.boolean() }), { maxLength: 12 });
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), jobs, async (count, list) => {
    const limiter = new Limiter(count);
    let [running, most] = [0, 0];
    const started = [];
    const outcomes = await Promise.allSettled(
      list.map(async ({ ticks, givesUp }, index) => {
        const controller = new AbortController();
        const taking = limiter.take(controller.signal);
        if (givesUp) controller.abort();
        const endTurn = await taking;
        started.push(index);
        most = Math.max(most, ++running);
        for (let left = ticks; left > 0; left--) await tick();
        running--;
        endTurn();
      }),
    );
    await limiter.idle();
    expect(started).toEqual(started.toSorted((a, b) => a - b));
    expect([limiter.running, limiter.waiting]).toEqual([0, 0]);
    expect(most).toBeLessThanOrEqual(count);
    expect(outcomes.map(({ status }) => status === "rejected")).toEqual(
      list.map(({ givesUp }, index) => givesUp && index >= count),
    );
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});

test("a job that throws ends its turn, and an aborted signal gets none", async () => {
  const limiter = new Limiter(1);
  await expect(limiter.run(() => Promise.reject(new Error("broken")), never)).rejects.toThrow("broken");
  await expect(limiter.take(AbortSignal.abort("early"))).rejects.toBe("early");
  expect(await limiter.run(async () => "next", never)).toBe("next");
});

test("growing starts a waiting job at once, and shrinking holds the next back until enough have ended", async () => {
  const limiter = new Limiter(1);
  const turns = [1, 2, 3].map(() => limiter.take(never));
  const counts = () => [limiter.running, limiter.waiting];
  limiter.resize(2);
  expect(counts()).toEqual([2, 1]);
  limiter.resize(1);
  (await turns[0])();
  expect(counts()).toEqual([1, 1]);
  (await turns[1])();
  expect(counts()).toEqual([1, 0]);
});

test("jobs start by their place in the queue, as far as their weights fit, and one that is too heavy runs alone", async () => {
  const limiter = new Limiter(10);
  const [started, ends] = [[], {}];
  const claims = {
    a: { weight: 6, since: 0 },
    b: { weight: 99, since: 5 },
    c: { weight: 1, since: 9 },
    d: { weight: 4, since: 1 },
  };
  for (const [name, claim] of Object.entries(claims)) {
    limiter.take(never, claim).then((end) => {
      started.push(name);
      ends[name] = end;
    });
  }
  const after = async (...names) => {
    for (const name of names) ends[name]();
    await tick();
    return started.join("");
  };
  expect([await after(), await after("a"), await after("d"), await after("b")]).toEqual(["ad", "ad", "adb", "adbc"]);
});
