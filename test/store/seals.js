import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { messageOf } from "../../src/core/errors.ts";
import { openStore } from "../../src/store/open.ts";
import { Sealer } from "../../src/store/seal.ts";
import { opened } from "./contract.js";
import { AUDIT, record, recordsIn, times, verified } from "./records.js";

const day = (number) => `2020-01-0${number}T00:00:00.000Z`;
const OTHER_KEY = "another key, of at least 32 characters";
const EDIT = "record = replace(record, 'site.test', 'blog.test')";

const refusalOf = (promise) => promise.then(() => "It was not refused.", messageOf);

async function call(store, fields, kept) {
  const made = record(fields);
  await store.begin({ ...made, verdict: "pending" });
  await store.commit({ record: made, kept });
}

/** What a sealed log must show. `database` is one of `databases.js`: it writes to a store directly, with no key. */
export function sealContract(newLocation, database) {
  const { head, copy } = database;
  const saveHead = `CREATE TABLE saved_head AS SELECT head FROM ${head}`;
  const restoreHead = `UPDATE ${head} SET head = (SELECT head FROM saved_head)`;

  /** A call for each of `days`, at positions 2, 4, 6 and so on. The second has its page kept. */
  async function sealed(days = [1, 2, 3, 4]) {
    const location = await newLocation();
    const store = await opened(location, AUDIT);
    // PostgreSQL spends a position on rehearsing a process's first call.
    await store.begin(record({ verdict: "pending" }));
    await database.run(location, `DELETE FROM audit; ${database.restartPositions}`);
    for (const [index, on] of days.entries()) await call(store, { time: day(on) }, index === 1 ? "Drip" : undefined);
    return { location, store, run: (...statements) => database.run(location, statements.join(";")) };
  }

  describe("verifying", () => {
    const set = (change, position = 4) => `UPDATE audit SET ${change} WHERE position = ${position}`;
    const remove = (position) => `DELETE FROM audit WHERE position = ${position}`;
    const AS_PENDING = `seal = NULL, kept = NULL, verdict = 'pending', record = replace(record, '"allowed"', '"pending"')`;

    test.each([
      ["an edited record", 4, set(EDIT)],
      ["the first of two edits", 2, `${set(EDIT, 6)}; ${set(EDIT, 2)}`],
      ["a record that is no longer JSON", 4, set("record = '{'")],
      ["a changed session column", 4, set("session = 't'")],
      ["a changed time column", 4, set(`time = '${day(9)}'`)],
      ["a changed verdict column", 4, set("verdict = 'blocked'")],
      ["a changed call column", 4, set("call_id = 'c'")],
      ...database.ownEdits.map((change) => [change, 4, set(change)]),
      ["the first record deleted", 2, remove(2)],
      ["a record deleted", 4, remove(4)],
      ["the last record deleted", 8, remove(8)],
      ["every record deleted", 8, "DELETE FROM audit"],
      ["a record moved into a gap", 3, `${copy(2, 3)}; ${remove(2)}`],
      ["two records swapped", 2, [copy(2, 9), remove(2), copy(6, 2), remove(6), copy(9, 6), remove(9)].join(";")],
      ["a record copied into a gap", 5, copy(2, 5)],
      ["a record copied to the end", 9, copy(8, 9)],
      ["a record inserted with no seal", 9, `${copy(8, 9)}; ${set("seal = NULL", 9)}`],
      ["a record inserted before the first position", 0, `${copy(2, 0)}; ${set("seal = NULL", 0)}`],
      ["a seal stripped", 2, set("seal = NULL", 2)],
      ["every seal stripped", 2, "UPDATE audit SET seal = NULL"],
      ["a record posing as unfinished", 4, set(AS_PENDING)],
      ["the last record posing as unfinished", 8, set(AS_PENDING, 8)],
      [
        "an insert that is unfinished only in its column",
        5,
        `${copy(2, 5)}; ${set("seal = NULL, verdict = 'pending'", 5)}`,
      ],
      ["a gap with a made-up bridge", 4, `${remove(4)}; ${set(`seal = seal || ' ${"0".repeat(32)}'`, 6)}`],
      ["kept text changed", 4, set("kept = 'Pump'")],
      ["kept text removed", 4, set("kept = NULL")],
      ["kept text added", 2, set("kept = ''", 2)],
    ])("names the place of %s", async (_name, position, sql) => {
      const { store, run } = await sealed();
      await run(sql);
      const problem = expect.stringContaining(`position ${position}`);
      expect(await verified(store)).toEqual({ ok: false, position, problem });
    });

    test("passes a log as it was written, and counts what it does not prove", async () => {
      const location = await newLocation();
      await call(await opened(location));
      const store = await opened(location, AUDIT);
      await store.begin(record({ verdict: "pending" }));
      await times(30, (index) => call(store, { session: `s${index % 3}`, arguments: "\0\ud800😀" }, "\0\ud800😀"));
      expect(await verified(store)).toMatchObject({ ok: true, sealed: 30, beforeKey: 1, pending: 1, pruned: 0 });
    });

    test.each(["time = '2020'", `record = '{"time":"2020"}'`])(
      "refuses a later record that poses as one from before the key, even with %s",
      async (disguise) => {
        const location = await newLocation();
        await call(await opened(location), { time: day(1) });
        const store = await opened(location, AUDIT);
        await call(store, { time: day(2) });
        await database.run(location, `${copy(await store.lastPosition(), 1)}; ${set(`seal = NULL, ${disguise}`, 1)}`);
        expect(await verified(store)).toMatchObject({ ok: false, position: 1 });
      },
    );

    test("refuses a record of another store that has the same key", async () => {
      const [{ store, run }, other] = await times(2, () => sealed([1]));
      const [{ call_id, record: json, seal }] = await other.store.ledger.rows(0, 1);
      await run(set(`call_id = '${call_id}', record = '${json}', seal = '${seal}'`, 2));
      expect(await verified(store)).toMatchObject({ ok: false, position: 2 });
    });

    test("tells a wrong key from a forgery", async () => {
      const { store } = await sealed([1]);
      expect((await verified(store, undefined, OTHER_KEY)).problem).toContain("another key");
    });
  });

  describe("a checkpoint", () => {
    test("is found again in a log that has grown", async () => {
      const { store } = await sealed([1]);
      const { checkpoint } = await verified(store);
      await call(store);
      expect(await verified(store, checkpoint)).toMatchObject({ ok: true, given: "found" });
    });

    test("shows an end that was put back to an earlier state, also once calls have gone on", async () => {
      const { store, run } = await sealed([1]);
      await run(saveHead);
      await call(store);
      const { checkpoint } = await verified(store);
      await run("DELETE FROM audit WHERE position > 2", restoreHead);
      expect(await verified(store, checkpoint)).toMatchObject({ ok: false, position: 4 });
      await times(2, () => call(store));
      expect(await verified(store, checkpoint)).toMatchObject({ ok: false, position: 4 });
    });

    test("shows a log that was stripped whole, and then sealed afresh by a new process", async () => {
      const { location, store, run } = await sealed([1]);
      const { checkpoint } = await verified(store);
      await run(`UPDATE audit SET seal = NULL, ${EDIT}`, `UPDATE ${head} SET key_id = NULL, head = NULL`);
      expect((await verified(store)).problem).toContain("Nothing is sealed");
      expect(await refusalOf(call(store))).toMatch("removed");
      await call(await opened(location, AUDIT));
      expect((await verified(store, checkpoint)).problem).toContain("another chain");
    });
  });

  describe("a writer", () => {
    test("with no key or another is refused, also one that was running before the log was sealed", async () => {
      const location = await newLocation();
      const running = await times(2, (index) => opened(location, { key: [undefined, OTHER_KEY][index] }));
      const store = await opened(location, AUDIT);
      await call(store);
      expect(await refusalOf(openStore(location, {}))).toMatch("web.audit.key is not set");
      expect(await refusalOf(openStore(location, { key: OTHER_KEY }))).toMatch("another key");
      for (const replica of running) {
        expect(await refusalOf(replica.begin(record({ verdict: "pending" })))).toMatch("web.audit.key");
        expect(await refusalOf(replica.commit({ record: record() }))).toMatch("web.audit.key");
        expect(await refusalOf(replica.prune("9999"))).toMatch("web.audit.key");
      }
      expect(await verified(store)).toMatchObject({ ok: true, sealed: 1, pending: 0 });
    });

    test("does not cover up a deleted last record by going on", async () => {
      const { store, run } = await sealed([1, 2]);
      await run("DELETE FROM audit WHERE position = 4");
      await call(store);
      expect(await verified(store)).toMatchObject({ ok: false, position: 4 });
    });

    test.each([
      ["changed", `head = replace(head, '"from":0', '"from":9')`],
      ["removed", "head = NULL"],
      ["removed", "head = NULL, key_id = NULL"],
    ])("refuses a head that was %s (%s) until the log is resealed", async (fate, change) => {
      const { location, store, run } = await sealed([1]);
      await run(`UPDATE ${head} SET ${change}`);
      expect((await verified(store)).ok).toBe(false);
      expect(await refusalOf(opened(location, AUDIT).then(call))).toMatch(`has been ${fate}`);
      await store.ledger.restart(new Sealer(AUDIT.key));
      await call(store);
      expect(await verified(store)).toMatchObject({ ok: true, sealed: 1, beforeKey: 1 });
    });
  });

  describe("pruning", () => {
    test("leaves a record of itself and a log that verifies, whichever records go", async () => {
      const round = fc.tuple(
        fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 6 }),
        fc.integer({ min: 1, max: 5 }),
      );
      const { store } = await sealed([]);
      let [days, pruned, prunes] = [[], 0, 0];
      for (const [added, before] of fc.sample(round, { seed: 3, numRuns: 12 })) {
        for (const on of added) await store.commit({ record: record({ time: day(on) }), kept: `Day ${on}` });
        const records = [...days, ...added].filter((on) => on < before).length;
        days = [...days, ...added].filter((on) => on >= before);
        pruned += records;
        expect(await store.prune(day(before))).toBe(records);
        const note = { tool: "audit_prune", arguments: { before: day(before), records } };
        expect((await recordsIn(store)).at(-1)).toMatchObject(note);
        expect(await verified(store)).toMatchObject({ ok: true, sealed: days.length + ++prunes, pruned });
      }
    });

    test("of many batches goes on beside calls, another prune and verifying", async () => {
      const { location, store } = await sealed([]);
      await times(2_100, (index) => store.commit({ record: record({ time: day(index % 700 === 5 ? 3 : 1) }) }));
      const other = await opened(location, AUDIT);
      const [ours, theirs, during] = await Promise.all([
        store.prune(day(2)),
        other.prune(day(2)),
        verified(other),
        times(20, () => call(other)),
      ]);
      expect([ours + theirs, during.ok]).toEqual([2_097, true]);
      expect(await verified(store)).toMatchObject({ ok: true, sealed: 25, pruned: 2_097 });
    });

    test("takes kept text with its record, and says so of a checkpoint", async () => {
      const { store } = await sealed([1, 2]);
      const { checkpoint } = await verified(store);
      expect(await store.ledger.kept([2, 4])).toEqual(new Map([[4, "Drip"]]));
      await store.prune("9999");
      expect(await store.ledger.kept([2, 4])).toEqual(new Map());
      expect(await verified(store, checkpoint)).toMatchObject({ ok: true, sealed: 1, given: "pruned" });
    });

    test.each([
      ["a record deleted after the gap", "DELETE FROM audit WHERE position = 6"],
      ["a record deleted before the gap", "DELETE FROM audit WHERE position = 2"],
      ["its own record deleted", "DELETE FROM audit WHERE position = 9"],
      ["its own record edited", "UPDATE audit SET record = replace(record, '2020', '2021') WHERE position = 9"],
      ["its own record copied to excuse a deletion", `DELETE FROM audit WHERE position = 2; ${copy(9, 10)}`],
      ["a pruned record put back", copy(4, 4, "saved")],
    ])("does not hide %s", async (_name, sql) => {
      const { store, run } = await sealed([3, 1, 3, 3]);
      await run("CREATE TABLE saved AS SELECT * FROM audit");
      await store.prune(day(2));
      expect((await verified(store)).ok).toBe(true);
      await run(sql);
      expect((await verified(store)).ok).toBe(false);
    });

    test("cannot be made to remove a record by dating it back", async () => {
      const { store, run } = await sealed([1, 3]);
      await run(`UPDATE audit SET time = '${day(1)}'`);
      expect(await refusalOf(store.prune(day(2)))).toMatch(/does not verify.*position 4/);
      expect(await recordsIn(store)).toHaveLength(2);
    });
  });
}
