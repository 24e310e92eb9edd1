import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turnstile } from "../../src/mcp/turnstile.ts";

/** For ten requests that come together: the turn in which each passes. */
async function turnsOfPassing(hasConnection) {
  const turnstile = new Turnstile();
  const passed = [];
  let turn = 0;
  for (let number = 0; number < 10; number++) turnstile.pass().then(() => passed.push({ number, turn }));
  for (; passed.length < 10; turn++) {
    if (hasConnection(turn)) turnstile.noteConnection();
    await nextTurn();
  }
  expect(passed.map(({ number }) => number)).toEqual([...passed.keys()]);
  return [...new Set(passed.map(({ turn }) => turn))];
}

test("requests pass in order, a few in a turn, after the connections but not for ever", async () => {
  expect(await turnsOfPassing(() => false)).toEqual([0, 1, 2]);
  expect(await turnsOfPassing((turn) => turn < 5)).toEqual([5, 6, 7]);
  expect(await turnsOfPassing(() => true)).toEqual([16, 33, 50]);
});
