import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { rankOf } from "../../src/core/labels.ts";
import { opened } from "./contract.js";
import { recordsIn, times, verified } from "./records.js";

const [WRITERS, CALLS] = [5, 60];

export function processContract(newLocation, audit) {
  test("processes that make one store together lose no record, no taint and no turn", async () => {
    const location = await newLocation();
    const writers = await times(WRITERS, async (index) => {
      const args = [location, `w${index}`, CALLS, audit?.key ?? ""];
      const writer = fork(new URL("writer.js", import.meta.url), args, { execArgv: [] });
      onTestFinished(() => void writer.kill());
      await once(writer, "message");
      return writer;
    });
    let turns = 0;
    for (const writer of writers) writer.on("message", (taken) => (turns += taken)).send("go");
    const endings = await Promise.all(writers.map((writer) => once(writer, "exit")));
    expect(endings).toEqual(writers.map(() => [0, null]));
    await expect.poll(() => turns).toBe(25);

    const records = await recordsIn(await opened(location));
    expect(records).toHaveLength(WRITERS * CALLS);
    expect(new Set(records.map(({ callId, verdict }) => verdict === "allowed" && callId)).size).toBe(WRITERS * CALLS);
    const ranks = records.map(({ taintAfter }) => rankOf(taintAfter));
    expect(ranks).toEqual(ranks.toSorted());
    expect(ranks.at(-1)).toBe(3);
    if (audit) expect(await verified(await opened(location))).toMatchObject({ ok: true, sealed: WRITERS * CALLS });
  });
}
