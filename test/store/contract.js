import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { highest, LEVELS, rankOf } from "../../src/core/labels.ts";
import { readLog, readSessions } from "../../src/store/log.ts";
import { openStore } from "../../src/store/open.ts";
import { record, recordsIn, source, times } from "./records.js";

const HOUR_MS = 3_600_000;
const day = (number) => `2020-01-0${number}T00:00:00.000Z`;
const tomorrow = () => new Date(Date.now() + 24 * HOUR_MS).toISOString();

export async function opened(location, audit) {
  const store = await openStore(location, audit);
  onTestFinished(() => store.close());
  return store;
}

/** What every store must do. `newLocation` gives the place for an empty one, and `audit` may have a key. */
export function storeContract(newLocation, audit) {
  const fresh = async () => opened(await newLocation(), audit);
  const raise = (store, level, fields) => store.commit({ record: record(fields), raise: { level, reason: level } });

  describe("a session", () => {
    test("starts PUBLIC, and making it again keeps its taint", async () => {
      const store = await fresh();
      expect(await store.session("s")).toBeUndefined();
      await store.createSession("s");
      const { createdAt, ...made } = await store.session("s");
      expect(made).toEqual({ id: "s", level: "PUBLIC", usedAt: createdAt });
      await raise(store, "INTERNAL");
      await store.createSession("s");
      expect(await store.session("s")).toMatchObject({ level: "INTERNAL", createdAt });
    });

    test("has the highest level given, with the call that first gave it", async () => {
      const store = await fresh();
      let sessions = 0;
      const property = fc.asyncProperty(fc.array(fc.constantFrom(...LEVELS), { minLength: 1 }), async (levels) => {
        const session = `s${sessions++}`;
        let taint = "PUBLIC";
        for (const [index, level] of levels.entries()) {
          taint = highest(taint, level);
          expect(await raise(store, level, { session, callId: `${session}-${index}` })).toEqual({ taint });
        }
        const { level, reason, raisedBy } = await store.session(session);
        const cause = taint === "PUBLIC" ? {} : { reason: taint, raisedBy: `${session}-${levels.indexOf(taint)}` };
        expect({ level, reason, raisedBy }).toEqual({ level: taint, ...cause });
      });
      await fc.assert(property, { seed: 1, numRuns: 25 });
    });

    test("shares nothing with one whose id is nearly the same", async () => {
      const store = await fresh();
      const limit = { key: "k", count: 1, windowMs: HOUR_MS };
      const effects = {
        raise: { level: "RESTRICTED", reason: "r" },
        expose: "r",
        sources: [source()],
        marks: new Map([["k", "v"]]),
      };
      await store.commit({ record: record({ session: "1" }), ...effects });
      await store.take("1", limit);
      for (const id of ["1.0", "01", "１", "%", "1' OR '1'='1", "界".repeat(256)]) {
        expect([await store.sources(id), await recordsIn(store, { session: id })]).toEqual([[], []]);
        expect(await store.marks(id, ["k"])).toEqual(new Map());
        expect([await store.begin(record({ session: id })), await store.take(id, limit)]).toEqual([
          { taint: "PUBLIC" },
          0,
        ]);
      }
    });

    test("is listed once, in the order of the ids' bytes", async () => {
      const store = await fresh();
      const ids = await times(1000, (index) => `${["a", "B", "é", "_"][index % 4]}${index}`);
      await Promise.all(ids.map((id) => store.createSession(id)));
      const listed = [];
      for await (const batch of readSessions(store)) listed.push(...batch.map(({ id }) => id));
      expect(listed).toEqual(ids.toSorted());
    });
  });

  describe("exposure", () => {
    test("comes only with an outcome that asks for it, and the first reason, time and call stay", async () => {
      const store = await fresh();
      const trusted = record();
      await store.begin({ ...trusted, verdict: "pending" });
      expect(await store.commit({ record: trusted, sources: [source()] })).toStrictEqual({ taint: "PUBLIC" });

      const standing = { taint: "PUBLIC", exposure: "read a page" };
      expect(await store.commit({ record: record({ callId: "first" }), expose: "read a page" })).toEqual(standing);
      const { exposedAt, usedAt } = await store.session("s");
      expect(exposedAt).toBe(usedAt);
      await store.createSession("s");
      expect(await store.commit({ record: record(), expose: "searched" })).toEqual(standing);
      expect(await store.begin(record())).toEqual(standing);
      expect(await raise(store, "INTERNAL")).toEqual({ ...standing, taint: "INTERNAL" });
      expect(await store.sessions("", 9)).toMatchObject([{ exposure: "read a page", exposedAt, exposedBy: "first" }]);
    });

    test("has one reason, which all of many parallel calls are told", async () => {
      const store = await fresh();
      const told = await times(30, (index) =>
        store.commit({ record: record({ callId: `${index}` }), expose: `${index}` }),
      );
      const { exposedBy } = await store.session("s");
      expect(new Set(told.map(({ exposure }) => exposure))).toEqual(new Set([exposedBy]));
    });

    test("outlasts pruning, though the session is PUBLIC", async () => {
      const store = await fresh();
      await store.createSession("unused");
      await store.commit({ record: record(), expose: "read a page" });
      const exposed = await store.session("s");
      await store.prune(tomorrow());
      expect(await store.sessions("", 9)).toEqual([exposed]);
    });
  });

  describe("the audit log", () => {
    test("holds a call as pending, and then only its outcome", async () => {
      const store = await fresh();
      await raise(store, "INTERNAL");
      const after = await store.lastPosition();
      const intent = record({ verdict: "pending" });
      expect(await store.begin(intent)).toEqual({ taint: "INTERNAL" });
      const [pending] = await store.audit({ after, limit: 9 });
      expect(pending.record).toEqual({ ...intent, taintBefore: "INTERNAL" });

      const hops = [{ url: "https://site.test/", method: "POST", addresses: ["44.128.0.1"], status: 200 }];
      const outcome = { ...intent, verdict: "allowed", hops, taintBefore: "INTERNAL", textHash: "ab", durationMs: 3 };
      await store.commit({ record: outcome, raise: { level: "RESTRICTED", reason: "r" } });
      const entries = await store.audit({ after, limit: 9 });
      expect(entries.map((entry) => entry.record)).toEqual([{ ...outcome, taintAfter: "RESTRICTED" }]);
      expect(entries[0].position).toBeGreaterThan(pending.position);
    });

    test("keeps the taint that judged a call, though another raised it meanwhile", async () => {
      const store = await fresh();
      await raise(store, "INTERNAL");
      await store.commit({ record: record({ taintBefore: "PUBLIC" }) });
      await store.commit({ record: record() });
      expect((await recordsIn(store)).map(({ taintBefore, taintAfter }) => `${taintBefore} ${taintAfter}`)).toEqual([
        "PUBLIC INTERNAL",
        "PUBLIC INTERNAL",
        "INTERNAL INTERNAL",
      ]);
    });

    test("filters by session, verdict, time and domain", async () => {
      const store = await fresh();
      const hops = [{ url: "not a URL" }, { url: "https://wiki.test/a" }];
      await store.commit({ record: record({ callId: "a", time: day(1), hops }) });
      await store.commit({ record: record({ callId: "b", time: day(2), verdict: "blocked" }) });
      await store.commit({ record: record({ callId: "c", time: day(3), session: "t" }) });
      const found = async (filter) => (await recordsIn(store, filter)).map(({ callId }) => callId).join("");
      expect(await found({ session: "s" })).toBe("ab");
      expect(await found({ verdict: "allowed" })).toBe("ac");
      expect(await found({ since: day(2) })).toBe("bc");
      expect(await found({ until: day(2) })).toBe("a");
      expect(await found({ session: "s", verdict: "blocked", since: day(1), until: day(3) })).toBe("b");
      expect(await found({ domain: { matches: (host) => host === "wiki.test" } })).toBe("a");
      expect(await store.audit({ limit: 2 })).toHaveLength(2);
    });

    test("is followed without a gap or a repeat while many calls commit", async () => {
      const store = await fresh();
      const seen = [];
      let isWriting = true;
      const following = (async () => {
        for (let [after, isLast] = [0, false]; !isLast; ) {
          isLast = !isWriting;
          const entries = await store.audit({ after, limit: 5000 });
          after = entries.at(-1)?.position ?? after;
          seen.push(...entries.map((entry) => entry.record.callId));
        }
      })();
      const written = [];
      await times(20, async (writer) => {
        for (let call = 0; call < 50; call++) {
          written.push(`${writer}-${call}`);
          await store.commit({ record: record({ session: `s${writer}`, callId: written.at(-1) }) });
        }
      });
      isWriting = false;
      await following;
      expect(seen.sort()).toEqual(written.sort());
    });

    test("shows a follower a call once, when it ends", async () => {
      const store = await fresh();
      const intent = record({ verdict: "pending" });
      await store.begin(intent);
      const log = readLog(store, { follow: true });
      expect((await log.next()).value).toEqual([]);
      await store.commit({ record: { ...intent, verdict: "failed" } });
      expect((await log.next()).value).toMatchObject([{ callId: intent.callId, verdict: "failed" }]);
      expect((await log.next()).value).toEqual([]);
    });
  });

  test("a source read again keeps its place and its highest classification", async () => {
    const store = await fresh();
    const long = source({ url: `https://site.test/${randomBytes(8000).toString("hex")}` });
    const again = source({ title: "New", time: day(2) });
    for (const read of [source({ classification: "INTERNAL", time: day(1) }), long, again])
      await store.commit({ record: record(), sources: [read] });
    expect(await store.sources("s")).toEqual([{ ...again, classification: "INTERNAL" }, long]);
  });

  test("a call's sources are kept together, in their order", async () => {
    const store = await fresh();
    const sources = ["c", "a", "b"].map((name) => source({ url: `https://site.test/${name}` }));
    await store.commit({ record: record(), sources: [{ ...sources[0], classification: "INTERNAL" }] });
    await store.commit({ record: record(), sources });
    expect(await store.sources("s")).toEqual(sources.with(0, { ...sources[0], classification: "INTERNAL" }));
  });

  test("marks are found by key, and the last value stands", async () => {
    const store = await fresh();
    await store.commit({ record: record(), marks: new Map(await times(20_000, (index) => [`${index}`, ""])) });
    const newer = Object.entries({ 7: "1.0", ["__proto__"]: "null", NULL: '{"a",b}\\' });
    await store.commit({ record: record(), marks: new Map(newer) });
    const found = await store.marks("s", ["7", "19999", "__proto__", "NULL", "absent"]);
    expect(found).toEqual(new Map([...newer, ["19999", ""]]));
    expect(await store.marks("s", [])).toEqual(new Map());
  });

  test("any text survives: exactly in a record, and elsewhere with U+FFFD for NUL and lone surrogates", async () => {
    const store = await fresh();
    const unit = fc.constantFrom("\0", "\ud800", "\udfff", "😀", "é", "'", '"', "\\", "\\u0000", "$1", "?", "\n", "a");
    let sessions = 0;
    const property = fc.asyncProperty(fc.string({ unit }), async (text) => {
      const kept = text.toWellFormed().replaceAll("\0", "\ufffd");
      const written = record({ session: `s${sessions++}`, tool: text, arguments: { [text]: [text] } });
      const { session } = written;
      await store.begin({ ...written, verdict: "pending" });
      const { exposure } = await store.commit({
        record: written,
        expose: text,
        raise: { level: "INTERNAL", reason: text },
        sources: [source({ url: text, title: text })],
        marks: new Map([[text, text]]),
      });
      expect(await recordsIn(store, { session })).toMatchObject([written]);
      expect(exposure).toBe(kept);
      expect(await store.session(session)).toMatchObject({ reason: kept, exposure: kept });
      expect(await store.sources(session)).toMatchObject([{ url: kept, title: kept }]);
      expect([...(await store.marks(session, [text])).values()]).toEqual([kept]);
      expect(await store.session(`${text}!`)).toBeUndefined();
    });
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test("a write that fails leaves nothing, and spoils no other", async () => {
    const store = await fresh();
    const broken = {
      record: record(),
      raise: { level: "INTERNAL", reason: "r" },
      expose: "r",
      sources: [source({ title: null })],
    };
    const outcomes = [{ record: record({ callId: "a" }) }, broken, { record: record({ callId: "b" }) }];
    const results = await Promise.allSettled(outcomes.map((outcome) => store.commit(outcome)));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect((await recordsIn(store)).map(({ callId }) => callId).sort()).toEqual(["a", "b"]);
    expect(await store.begin(record())).toEqual({ taint: "PUBLIC" });
  });

  test("parallel raises leave a log in which taint never falls", async () => {
    const store = await fresh();
    await times(200, (index) => raise(store, LEVELS[index % 7 === 0 ? Math.floor(index / 50) : 0]));
    const ranks = (await recordsIn(store)).map(({ taintAfter }) => rankOf(taintAfter));
    expect(ranks).toEqual(ranks.toSorted());
    expect([ranks.length, ranks.at(-1)]).toEqual([200, 3]);
  });

  describe("a rate limit", () => {
    test("gives parallel callers exactly its turns, and tells the rest how long to wait", async () => {
      const store = await fresh();
      const waits = await times(40, () => store.take("s", { key: "k", count: 7, windowMs: HOUR_MS }));
      expect(waits.filter((wait) => wait === 0)).toHaveLength(7);
      expect(waits.filter((wait) => wait > HOUR_MS - 60_000 && wait <= HOUR_MS)).toHaveLength(33);
      expect(await store.take("s", { key: "other", count: 1e30, windowMs: 1.5 })).toBe(0);
    });

    test("frees a turn when its window has passed", async () => {
      const store = await fresh();
      const limit = { key: "k", count: 1, windowMs: 50 };
      await store.take("s", limit);
      await sleep(70);
      expect(await store.take("s", limit)).toBe(0);
    });
  });

  describe("pruning", () => {
    test("removes old records, wherever they lie in the log", async () => {
      const store = await fresh();
      await times(30, (index) => store.commit({ record: record({ time: day(1 + (index % 3)) }) }));
      expect(await store.prune(day(2))).toBe(10);
      const left = await recordsIn(store, { session: "s" });
      expect(new Set(left.map(({ time }) => time))).toEqual(new Set([day(2), day(3)]));
      expect(await store.session("s")).toBeDefined();
    });

    test("of everything keeps taint, its cause and turns in use, and reuses no position", async () => {
      const store = await fresh();
      const limit = { key: "k", count: 1, windowMs: HOUR_MS };
      await raise(store, "CONFIDENTIAL", { session: "tainted" });
      const marks = new Map(await times(12_000, (index) => [`${index}`, ""]));
      for (const session of ["s", "t"]) await store.commit({ record: record({ session }), sources: [source()], marks });
      await store.take("s", limit);
      const [tainted, last] = [await store.session("tainted"), await store.lastPosition()];

      expect(await store.prune(tomorrow())).toBe(3);
      expect(await store.sessions("", 9)).toEqual([tainted]);
      expect([await store.sources("t"), await store.marks("t", [...marks.keys()])]).toEqual([[], new Map()]);
      expect(await store.take("s", limit)).toBeGreaterThan(0);
      expect(await store.begin(record({ session: "tainted" }))).toEqual({ taint: "CONFIDENTIAL" });
      const added = (await store.audit({ after: last, limit: 9 })).map(({ record }) => record.tool);
      expect(added).toEqual([...(audit ? ["audit_prune"] : []), "web_fetch"]);
    });

    test("never takes a session that is being raised", async () => {
      const store = await fresh();
      await times(100, (index) => store.createSession(`s${index}`));
      await times(100, (index) =>
        Promise.all([raise(store, "INTERNAL", { session: `s${index}` }), index % 10 || store.prune(tomorrow())]),
      );
      expect((await store.sessions("", 200)).filter(({ level }) => level === "INTERNAL")).toHaveLength(100);
    });
  });

  test("a probe leaves no session or record, and fails when writes do", async () => {
    const store = await fresh();
    await store.probe();
    expect([await store.sessions("", 1), await store.audit({ limit: 1 })]).toEqual([[], []]);
    await store.begin(record());
    expect([await store.sessions("", 9), await recordsIn(store)]).toMatchObject([[{ id: "s" }], [{ session: "s" }]]);
    await store.close();
    await expect(store.probe()).rejects.toThrow(/closed/);
  });

  test("closing finishes the writes under way, and refuses what comes after", async () => {
    const store = await fresh();
    const writes = times(30, () => raise(store, "INTERNAL"));
    await Promise.all([store.close(), store.close()]);
    expect(new Set((await writes).map(({ taint }) => taint))).toEqual(new Set(["INTERNAL"]));
    await expect(store.begin(record())).rejects.toThrow("the store is closed");
    await expect(store.session("s")).rejects.toThrow("the store is closed");
  });
}
