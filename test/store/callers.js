import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { opened } from "./contract.js";
import { record, recordsIn, times } from "./records.js";

const HOUR_MS = 3_600_000;
const ANA = JSON.stringify({ name: "ana", groups: ["é", "\0"] });

/** What every store must keep of callers. */
export function callerContract(newLocation) {
  const fresh = async () => opened(await newLocation());

  describe("a caller", () => {
    test("is bound to a session by the first of many, and asking makes no session", async () => {
      const store = await fresh();
      expect([await store.bindCaller("s", undefined), await store.session("s")]).toEqual([undefined, undefined]);
      const told = await times(20, (index) => store.bindCaller("s", `"${index}"`));
      expect(told[0]).toMatch(/^"\d+"$/);
      expect(new Set([...told, await store.bindCaller("s", undefined)]).size).toBe(1);
      expect(await store.session("s")).toMatchObject({ level: "PUBLIC" });
    });

    test("is replaced only by one that names it", async () => {
      const store = await fresh();
      await store.bindCaller("s", ANA);
      expect(await store.bindCaller("s", '"bo"', '"cy"')).toBe(ANA);
      expect(await store.bindCaller("s", '"bo"', ANA)).toBe('"bo"');
    });

    test("is never that of the session that was asked about before", async () => {
      const store = await fresh();
      await store.bindCaller("first", ANA);
      await store.bindCaller("first", undefined);
      expect(await store.bindCaller("second", '"bo"')).toBe('"bo"');
    });

    test("stays bound through pruning for as long as the session's taint or exposure does", async () => {
      const store = await fresh();
      const ids = ["tainted", "exposed", "idle"];
      await store.commit({ record: record({ session: "tainted" }), raise: { level: "INTERNAL", reason: "r" } });
      expect(await store.bindCaller("tainted", undefined)).toBeUndefined();
      for (const id of ids) expect(await store.bindCaller(id, ANA)).toBe(ANA);
      await store.commit({ record: record({ session: "exposed" }), expose: "r" });
      await store.prune("9999");
      expect(await Promise.all(ids.map((id) => store.bindCaller(id, undefined)))).toEqual([ANA, ANA, undefined]);
    });

    test("has one rate limit for all its sessions, which pruning them does not reset", async () => {
      const store = await fresh();
      const limit = { key: "k", count: 7, windowMs: HOUR_MS, caller: "ana" };
      const waits = await times(40, (index) => store.take(`s${index}`, limit));
      expect(waits.filter((wait) => wait === 0)).toHaveLength(7);
      expect(waits.filter((wait) => wait > HOUR_MS - 60_000 && wait <= HOUR_MS)).toHaveLength(33);
      await store.prune("9999");
      expect(await store.sessions("", 9)).toEqual([]);
      expect(await store.take("new", limit)).toBeGreaterThan(0);
      for (const other of [{ caller: "bo" }, { caller: undefined }, { key: "other" }])
        expect(await store.take("ana", { ...limit, ...other })).toBe(0);
    });

    test("gets a turn back when its window has passed", async () => {
      const store = await fresh();
      const limit = { key: "k", count: 1, windowMs: 50, caller: "ana" };
      await store.take("s", limit);
      await sleep(70);
      expect(await store.take("t", limit)).toBe(0);
    });

    test("is in its records, with the client, the replica and the policy's hash", async () => {
      const store = await fresh();
      const provenance = { caller: "ana", client: { address: "::1", name: "cli" }, replica: "r1", policyHash: "ab" };
      await store.begin(record({ ...provenance, verdict: "pending" }));
      await store.commit({ record: record(provenance) });
      expect(await recordsIn(store)).toMatchObject([provenance, provenance]);
    });

    test("and a session are found by a name or a glob, in which only * is special", async () => {
      const store = await fresh();
      const names = ["bot-1", "BOT-1", "bot_1", "bot%", 'a\\"b', "é/1"];
      for (const name of names) await store.commit({ record: record({ session: name, caller: name }) });
      await store.commit({ record: record({ session: "x", arguments: { caller: "bot-1" } }) });
      const globs = { "bot*": ["bot-1", "bot_1", "bot%"], "bot_*": ["bot_1"], "*%": ["bot%"], 'a\\"*': ['a\\"b'] };
      for (const [glob, expected] of [...Object.entries(globs), ...names.map((name) => [name, [name]])]) {
        for (const filter of [{ sessions: glob }, { caller: glob }])
          expect((await recordsIn(store, filter)).map(({ session }) => session)).toEqual(expected);
      }
    });
  });
}
