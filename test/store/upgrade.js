import { expect, test } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { opened } from "./contract.js";
import { AUDIT, record, recordsIn, source, times, verified } from "./records.js";

const day = (number) => `2020-01-0${number}T00:00:00.000Z`;
const on = (number, session, fields) => record({ session, time: day(number), ...fields });
const RAISE = { tool: "session_raise" };
const VOUCH = { tool: "session_vouch" };

async function exposedIn(store) {
  return (await store.sessions("", 99)).filter(({ exposure }) => exposure).map(({ id }) => id);
}

/** How a store of format 1 comes by its exposures. `newOlder` gives an empty one, from `older-release.js`. */
export function upgradeContract(newOlder) {
  test("sessions that called a tool are exposed, and those only made, raised or vouched for are not", async () => {
    const older = await newOlder();
    for (const id of ["made", "raised", "vouched", "read"]) await older.create(id, day(1));
    await older.call(on(2, "searched", { tool: "web_search", arguments: { query: "\0\ud800" } }));
    await older.commit(on(3, "raised", RAISE));
    await older.commit(on(3, "vouched", VOUCH));
    await older.commit(on(3, "read", VOUCH));
    await older.call(on(4, "read", { callId: "first" }), source());
    await older.call(on(5, "read"));
    await older.call(on(5, "error page", { verdict: "failed", code: "http_error" }));
    await older.call(on(5, "posing", { arguments: RAISE }));
    await older.begin(on(5, "pending"));

    const stores = await times(4, () => opened(older.location));
    for (const store of stores)
      expect(await exposedIn(store)).toEqual(["error page", "pending", "posing", "read", "searched"]);
    expect(await stores[0].session("read")).toMatchObject({ exposedAt: day(4), exposedBy: "first" });
  });

  test("after pruning, so is a session that may have lost a call", async () => {
    const older = await newOlder();
    await older.create("made", day(1));
    await older.call(on(1, "lost its call"));
    await older.call(on(1, "lost its call, then vouched"));
    await older.run("UPDATE sessions SET level = 1");
    await older.commit(on(3, "lost its call, then vouched", VOUCH));
    await older.create("made later", day(4));
    await older.commit(on(5, "made later", RAISE));
    await older.prune(day(2));
    expect(await exposedIn(await opened(older.location))).toEqual(["lost its call", "lost its call, then vouched"]);
  });

  test("with the whole log pruned, a source or any use after its making exposes a session", async () => {
    const older = await newOlder();
    await older.create("made", day(1));
    await older.call(on(1, "called"));
    await older.commit(on(1, "has a source"), source({ time: day(3) }));
    await older.run("UPDATE sessions SET level = 1");
    await older.prune(day(2));
    expect(await exposedIn(await opened(older.location))).toEqual(["called", "has a source"]);
  });

  test("an upgrade that fails leaves format 1 as it was, and can be tried again", async () => {
    const older = await newOlder();
    await older.call(on(1, "s"));
    await older.run("ALTER TABLE sources RENAME TO away");
    await expect(openStore(older.location)).rejects.toThrow("sources");
    await older.run("ALTER TABLE away RENAME TO sources");
    expect(await exposedIn(await opened(older.location))).toEqual(["s"]);
  });

  test("an older process that still runs exposes the sessions that it serves, and cannot prune them", async () => {
    const older = await newOlder();
    await older.commit(on(1, "raised", RAISE));
    const store = await opened(older.location);
    await store.commit({ record: record({ session: "newer" }), expose: "read a page" });
    await older.commit(on(2, "raised", RAISE));
    await older.begin(on(2, "pending"));
    await older.call(on(2, "read", { callId: "first" }), source());
    await older.call(on(2, "newer"));
    expect(await exposedIn(store)).toEqual(["newer", "pending", "read"]);
    expect(await recordsIn(store)).toHaveLength(6);

    await older.prune("9999");
    expect(await store.sessions("", 9)).toMatchObject([
      { id: "newer", exposure: "read a page" },
      { id: "pending" },
      { id: "read", exposedBy: "first" },
    ]);
  });

  test("an older process can begin no call once the log is sealed", async () => {
    const older = await newOlder();
    const store = await opened(older.location, AUDIT);
    await older.call(on(1, "s"));
    await store.commit({ record: record() });
    await expect(older.begin(on(2, "s"))).rejects.toThrow("the audit log is sealed");
    expect(await verified(store)).toMatchObject({ ok: true, sealed: 1, beforeKey: 1, pending: 0 });
  });
}
