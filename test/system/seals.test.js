import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { opened, storeContract } from "../store/contract.js";
import { POSTGRES } from "../store/databases.js";
import { processContract } from "../store/processes.js";
import { AUDIT, record, times, verified } from "../store/records.js";
import { sealContract } from "../store/seals.js";
import { command } from "../support/cli.js";
import { startPgBouncer } from "../support/pgbouncer.js";
import { connect, PASSWORD, query, startPostgres } from "../support/postgres.js";
import { scratchFolder } from "../support/world.js";

const SOON = { timeout: 60_000 };

let cluster;
let bouncer;
beforeAll(async () => {
  cluster = await startPostgres();
  bouncer = await startPgBouncer(cluster, 3, { server_idle_timeout: 1, server_login_retry: 1 });
});
afterAll(async () => {
  await bouncer?.close();
  await cluster?.close();
});

const newPooled = async () => bouncer.pooled(await cluster.createDatabase());

describe("SQLite, sealed", () => storeContract(() => join(scratchFolder(), "web.db"), AUDIT));

describe("PgBouncer, sealed", () => storeContract(newPooled, AUDIT));

describe.each([
  ["PostgreSQL", () => cluster.createDatabase()],
  ["PgBouncer", newPooled],
])("%s, sealed", (_name, newDatabase) => {
  processContract(newDatabase, AUDIT);
  sealContract(newDatabase, POSTGRES);

  test("a follower gets a call that ended while it was down, and outlives a restart and a crash", async () => {
    const location = await newDatabase();
    const store = await opened(location, AUDIT);
    const commit = (callId) => store.commit({ record: record({ callId }) });
    await store.begin(record({ callId: "slow", verdict: "pending" }));
    await commit("quick");
    const after = await store.lastPosition();
    await commit("slow");
    const { output } = command({ config: { web: { store: location } } }).start(
      "audit",
      "-f",
      "--json",
      "--after",
      after,
    );
    const followed = () => [...output.stdout.matchAll(/"callId":"(\w+)"/g)].map(([, id]) => id);
    await expect.poll(followed, SOON).toEqual(["slow"]);
    for (const [outages, mode] of ["fast", "immediate"].entries()) {
      await commit(`before_${mode}`);
      await cluster.stop(mode);
      await expect.poll(() => output.stderr.match(/Waiting for it/g), SOON).toHaveLength(outages + 1);
      await cluster.start();
      await expect.poll(() => store.session("s"), SOON).toBeDefined();
      await commit(`after_${mode}`);
      await expect.poll(followed, SOON).toContain(`after_${mode}`);
    }
    expect(followed()).toEqual(["slow", "before_fast", "after_fast", "before_immediate", "after_immediate"]);
    expect(await verified(store)).toMatchObject({ ok: true, sealed: 6 });
  });
});

test("without a key, PostgreSQL keeps each call's page text with its own record", async () => {
  const store = await opened(await cluster.createDatabase());
  await times(20, (index) => store.commit({ record: record({ callId: `${index}` }), kept: `${index}` }));
  const entries = await store.audit({ limit: 99 });
  const kept = await store.ledger.kept(entries.map(({ position }) => position));
  expect(kept).toEqual(new Map(entries.map(({ position, record }) => [position, record.callId])));
});

test("a call that is being recorded without the key as sealing begins counts as one from before it", async () => {
  const url = await cluster.createDatabase();
  const [store, other] = [await opened(url, AUDIT), await connect(url)];
  onTestFinished(() => other.end());
  await other.query("BEGIN; SELECT triggerfish_web.begin_call('t', 'c', '2020', 'allowed', '{}')");
  const first = store.commit({ record: record() });
  await expect.poll(() => query(url, "SELECT FROM pg_locks WHERE NOT granted")).toHaveLength(1);
  await other.query("COMMIT");
  await first;
  expect(await verified(store)).toMatchObject({ ok: true, sealed: 1, beforeKey: 1 });
});

test.each(["audit", "format"])("a role that may not update %s cannot begin a sealed call", async (table) => {
  const url = await cluster.createDatabase();
  await (await opened(url, AUDIT)).commit({ record: record() });
  await query(
    url,
    `CREATE ROLE no_${table} LOGIN PASSWORD '${PASSWORD}'; GRANT USAGE ON SCHEMA triggerfish_web TO no_${table};
     GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA triggerfish_web TO no_${table};
     REVOKE UPDATE ON triggerfish_web.${table} FROM no_${table}`,
  );
  const store = await opened(url.replace("//web:", `//no_${table}:`), AUDIT);
  await expect(store.probe()).rejects.toThrow("permission denied");
  await expect(store.begin(record({ verdict: "pending" }))).rejects.toThrow("permission denied");
});

test("a role that can only read can verify", async () => {
  const url = await cluster.createDatabase();
  await (await opened(url, AUDIT)).commit({ record: record(), kept: "Drip" });
  await query(
    url,
    `CREATE ROLE auditor LOGIN PASSWORD '${PASSWORD}'; GRANT USAGE ON SCHEMA triggerfish_web TO auditor;
     GRANT SELECT ON ALL TABLES IN SCHEMA triggerfish_web TO auditor`,
  );
  const config = { web: { store: url.replace("//web:", "//auditor:"), audit: AUDIT } };
  expect(await command({ config }).run("audit", "verify")).toMatchObject({ status: 0 });
});
