import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { opened } from "./contract.js";
import { AUDIT, record, recordsIn, verified } from "./records.js";

export const fixture = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

/** Every release must find all of this in the stores that a released format wrote, and be able to go on from it. */
export async function expectWhole(store, format = 1) {
  const { sessions, records, sources, marks, limit } = JSON.parse(
    readFileSync(fixture(`store-${format}.json`), "utf8"),
  );
  const times = { createdAt: expect.any(String), usedAt: expect.any(String) };
  expect(await store.sessions("", 99)).toMatchObject(sessions.map((session) => ({ ...session, ...times })));
  const exposed = (await store.sessions("", 99)).filter(({ exposure }) => exposure !== undefined);
  expect(exposed.map(({ id }) => id)).toEqual(["public", "wiki"]);
  // The record of a prune has no session, and differs between the two kinds of store.
  expect((await recordsIn(store)).filter(({ session }) => session !== "")).toEqual(records);
  expect(await store.sources("wiki")).toEqual(sources);
  expect(Object.fromEntries(await store.marks("wiki", Object.keys(marks)))).toEqual(marks);
  expect(await store.take("wiki", limit)).toBeGreaterThan(0);

  const next = record({ session: "wiki" });
  expect(await store.commit({ record: next })).toEqual({ taint: "CONFIDENTIAL", exposure: expect.any(String) });
  expect((await recordsIn(store)).at(-1).callId).toBe(next.callId);
}

/** `restored` gives the location of a copy of one format's fixture. */
export function formatContract(restored) {
  test.each([1, 2])("format %i opens whole with a key, and is sealed from there on", async (format) => {
    const store = await opened(await restored(format), AUDIT);
    const beforeKey = (await recordsIn(store)).length;
    await expectWhole(store, format);
    expect(await verified(store)).toMatchObject({ ok: true, sealed: 1, beforeKey });
    expect(await store.bindCaller("wiki", "{}")).toBe("{}");
    expect(await store.prune("2026-01-02")).toBe(beforeKey);
    expect(await verified(store)).toMatchObject({ ok: true, sealed: 2, beforeKey: 0 });
  });

  test("the seals, bridges, kept text and checkpoints of format 3 still verify", async () => {
    const store = await opened(await restored(3), AUDIT);
    await expectWhole(store, 3);
    const { checkpoints } = JSON.parse(readFileSync(fixture("store-3.json"), "utf8"));
    const found = await Promise.all(checkpoints.map((checkpoint) => verified(store, checkpoint)));
    // There is one for each kind of database.
    expect(found.filter(({ ok }) => ok)).toMatchObject([{ given: "found", sealed: 3, pruned: 1 }]);
    expect(await store.bindCaller("wiki", undefined)).toBe('{"name":"ana"}');
  });
}
