import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turnstile } from "../../src/mcp/turnstile.ts";

/** For requests that come together: the turn in which each passes. */
async function turnsOfPassing(count, hasConnection) {
  const turnstile = new Turnstile();
  const passed = [];
  let turn = 0;
  for (let number = 0; number < count; number++) turnstile.pass().then(() => passed.push({ number, turn }));
  for (; passed.length < count; turn++) {
    if (hasConnection(turn)) turnstile.noteConnection();
    await nextTurn();
  }
  expect(passed.map(({ number }) => number)).toEqual([...passed.keys()]);
  return [...new Set(passed.map(({ turn }) => turn))];
}

test("requests pass in order, one in a turn, after the connections but not for ever", async () => {
  expect(await turnsOfPassing(3, () => false)).toEqual([0, 1, 2]);
  expect(await turnsOfPassing(3, (turn) => turn < 5)).toEqual([5, 6, 7]);
  const underSteadyConnections = await turnsOfPassing(3, () => true);
  expect(underSteadyConnections).toHaveLength(3);
  expect(underSteadyConnections[0]).toBeGreaterThan(5);
});

test("the number held back is bounded: twice the burst leaves no more waiting", async () => {
  const heldOf = async (count) => {
    const turnstile = new Turnstile();
    let passed = 0;
    for (let number = 0; number < count; number++) turnstile.pass().then(() => passed++);
    await Promise.resolve();
    return count - passed;
  };
  const held = await heldOf(2000);
  expect(held).toBeGreaterThan(0);
  expect(await heldOf(4000)).toBe(held);
});
