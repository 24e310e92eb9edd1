import { execFileSync } from "node:child_process";
import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { callerContract } from "../store/callers.js";
import { opened, storeContract } from "../store/contract.js";
import { expectWhole, fixture, formatContract } from "../store/format-1.js";
import { olderPostgres } from "../store/older-release.js";
import { processContract } from "../store/processes.js";
import { AUDIT, record, recordsIn, times } from "../store/records.js";
import { replicaContract } from "../store/replicas.js";
import { upgradeContract } from "../store/upgrade.js";
import { command } from "../support/cli.js";
import { connect, PASSWORD, postgresProgram, query, startPostgres } from "../support/postgres.js";
import { plain } from "../support/servers.js";
import { openOn, recordingNetwork, setup } from "../support/world.js";

let cluster;
beforeAll(async () => {
  cluster = await startPostgres();
});
afterAll(() => cluster?.close());

const newDatabase = () => cluster.createDatabase();
const run = (name, ...args) => execFileSync(postgresProgram(name), args, { encoding: "utf8" });
const dump = (url) => run("pg_dump", url).replace(/^\\(?:un)?restrict .*/gm, "");

async function restored(format) {
  const url = await newDatabase();
  run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", fixture(`store-${format}.sql`), url);
  return url;
}

async function inOpenTransaction(url, sql) {
  const client = await connect(url);
  onTestFinished(() => client.end());
  await client.query(`BEGIN; ${sql}`);
  return client;
}

async function waitersIn(url) {
  const select = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  return (await query(url, select)).length;
}

storeContract(newDatabase);
callerContract(newDatabase);
processContract(newDatabase);
describe("between two replicas", () => replicaContract(newDatabase));

test("a reader does not pass a position whose transaction is still to commit", async () => {
  const url = await newDatabase();
  const store = await opened(url);
  const slow = await inOpenTransaction(
    url,
    `SELECT triggerfish_web.begin_call('t', '', '', 'pending', '{"callId":"slow"}')`,
  );
  await store.commit({ record: record({ callId: "quick" }) });
  await expect(store.audit({ limit: 9 })).rejects.toThrow("lock timeout");
  await slow.query("COMMIT");
  expect((await recordsIn(store)).map(({ callId }) => callId)).toEqual(["slow", "quick"]);
});

describe("upgraded from format 1", () => {
  upgradeContract(async () => olderPostgres(await restored(1)));

  test("a call that an older replica is still recording is waited for, and exposes its session", async () => {
    const url = await restored(1);
    const older = await inOpenTransaction(url, "SELECT triggerfish_web.begin_call('s', 'slow', '', 'pending', '{}')");
    const opening = opened(url);
    await expect.poll(() => waitersIn(url)).toBe(1);
    await older.query("COMMIT");
    expect(await (await opening).session("s")).toMatchObject({ exposedBy: "slow" });
  });

  test("a role that does not own it is told what to do, and needs no new right afterwards", async () => {
    const url = await restored(1);
    await query(
      url,
      `CREATE ROLE replica LOGIN PASSWORD '${PASSWORD}'; GRANT USAGE ON SCHEMA triggerfish_web TO replica;
       GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA triggerfish_web TO replica;
       ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC`,
    );
    const asReplica = url.replace("//web:", "//replica:");
    const before = dump(url);
    await expect(openStore(asReplica)).rejects.toThrow(/in format 1, and this role may not upgrade it.*session list/);
    expect(dump(url)).toBe(before);

    expect((await command({ config: { web: { store: url } } }).run("session", "list")).status).toBe(0);
    const store = await opened(asReplica);
    await store.probe();
    await (await olderPostgres(asReplica)).call(record());
    expect(await store.begin(record())).toHaveProperty("exposure");
    await (await opened(asReplica, AUDIT)).commit({ record: record(), kept: "Drip" });
  });
});

describe("opening", () => {
  test.each([1, 2])("format %i opens whole", async (format) => {
    await expectWhole(await opened(await restored(format)), format);
  });

  formatContract(restored);

  test("replicas that start together make the schema once, whatever the database's defaults", async () => {
    const url = await cluster.createDatabase("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'");
    await query(url, `ALTER DATABASE ${url.split("/").at(-1)} SET default_transaction_isolation = serializable`);
    const stores = await times(8, () => opened(url));
    const waits = await times(32, (index) => stores[index % 8].take("a", { key: "k", count: 3, windowMs: 1e9 }));
    expect(waits.filter((wait) => wait === 0)).toHaveLength(3);
    expect(await query(url, "SELECT version FROM triggerfish_web.format")).toEqual([{ version: 3 }]);
    await stores[0].createSession("B");
    expect((await stores[1].sessions("", 9)).map(({ id }) => id)).toEqual(["B", "a"]);
  });

  test("a role needs no more than a schema of its own, and other tables are left alone", async () => {
    const url = await newDatabase();
    await query(url, `CREATE ROLE gateway LOGIN PASSWORD '${PASSWORD}'; CREATE TABLE sessions (id text)`);
    const asGateway = url.replace("//web:", "//gateway:");
    await expect(openStore(asGateway)).rejects.toThrow("permission denied for database");
    await query(url, "CREATE SCHEMA triggerfish_web AUTHORIZATION gateway");
    expect(await (await opened(asGateway)).begin(record())).toEqual({ taint: "PUBLIC" });
    expect(await query(url, "SELECT * FROM public.sessions")).toEqual([]);
  });

  test("a newer format is refused untouched", async () => {
    const url = await newDatabase();
    await (await opened(url)).begin(record());
    await query(url, "UPDATE triggerfish_web.format SET version = 99");
    const before = dump(url);
    await expect(openStore(url)).rejects.toThrow(/newer release \(format 99/);
    expect(dump(url)).toBe(before);
  });

  test("a migration that fails leaves nothing behind", async () => {
    const url = await newDatabase();
    await query(url, "CREATE SCHEMA triggerfish_web; CREATE TABLE triggerfish_web.turns ()");
    const before = dump(url);
    await expect(openStore(url)).rejects.toThrow('"turns" already exists');
    expect(dump(url)).toBe(before);
  });

  test.each([
    [/password authentication failed/, (url) => url.replace("@127", "x@127")],
    [/asks for a password/, (url) => url.replace(/:[^:]*@/, "@")],
    [/database "postgres_2" does not exist/, (url) => `${url}_2`],
    [/does not support SSL/, (url) => `${url}?sslmode=verify-full`],
    [/encoding is LATIN1/, () => cluster.createDatabase("TEMPLATE template0 ENCODING 'LATIN1'")],
  ])("a refusal says %s, and never the password", async (message, locate) => {
    const error = await openStore(await locate(cluster.url)).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(inspect(error, { depth: 9, showHidden: true })).not.toMatch(/Drip.{1,3}line/);
  });
});

describe("a role that does not own the store", () => {
  const url = "http://site.test/";
  let roles = 0;

  /** A role with the rights that the manual lists. */
  async function granted() {
    const [owner, role] = [await newDatabase(), `role_${++roles}`];
    await opened(owner);
    await query(
      owner,
      `CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}'; GRANT USAGE ON SCHEMA triggerfish_web TO ${role};
       GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA triggerfish_web TO ${role}`,
    );
    const config = { web: { store: owner.replace("//web:", `//${role}:`) } };
    const revoke = (right) => query(owner, `SET search_path = triggerfish_web; REVOKE ${right} FROM ${role}, PUBLIC`);
    return { owner, config, revoke, grant: (right) => query(owner, `GRANT ${right} TO ${role}`) };
  }

  const FOR_EVERY_CALL = [
    ...["SELECT", "INSERT", "DELETE"].map((right) => `${right} ON audit`),
    ...["sessions", "sources", "marks"].flatMap((table) =>
      ["SELECT", "INSERT", "UPDATE"].map((r) => `${r} ON ${table}`),
    ),
    ...["begin_call", "commit_call", "append", "touch"].map((name) => `EXECUTE ON FUNCTION ${name}`),
  ];

  test.each(FOR_EVERY_CALL)("without %s fails the probe, and its first call sends nothing", async (right) => {
    const { config, revoke } = await granted();
    await revoke(right);
    const { network, lookups } = await recordingNetwork();
    const { runtime, store } = await openOn(network, { config });
    onTestFinished(() => runtime.close());
    await expect(store.probe()).rejects.toThrow("permission denied");
    const { error } = await runtime.session("s").fetch({ url });
    expect([error.code, error.message]).toEqual(["store_failed", expect.stringContaining("permission denied for")]);
    expect(lookups).toEqual([]);
  });

  test.each(["SELECT ON turns", "INSERT ON turns", "DELETE ON turns", "EXECUTE ON FUNCTION take_turn"])(
    "without %s, which rate limits need, fails the probe",
    async (right) => {
      const { config, revoke } = await granted();
      await revoke(right);
      await expect((await opened(config.web.store)).probe()).rejects.toThrow("permission denied");
    },
  );

  test("passes doctor, which leaves nothing to read, until it loses a right", async () => {
    const { owner, config, revoke } = await granted();
    const finding = async () => (await command({ config }).run("doctor")).stdout;
    expect(await finding()).toContain("can be written");
    for (const table of ["sessions", "audit", "sources", "marks"])
      expect(await query(owner, `SELECT FROM triggerfish_web.${table}`)).toEqual([]);
    await revoke("UPDATE, DELETE ON audit");
    expect(await finding()).toContain("permission denied for table audit");
  });

  test("sends nothing more once a lost right has failed a call, and works again when it is granted", async () => {
    const { config, revoke, grant } = await granted();
    const { session, requests } = await setup({ routes: { "*": plain("Drip") }, config });
    const codeFor = async (page) => (await session.fetch({ url: url + page })).error?.code;
    expect(await codeFor(1)).toBeUndefined();
    await revoke("DELETE ON audit");
    expect([await codeFor(2), await codeFor(3)]).toEqual(["store_failed", "store_failed"]);
    expect(requests).toHaveLength(2);
    await grant("DELETE ON triggerfish_web.audit");
    expect(await codeFor(4)).toBeUndefined();
  });
});

describe("when the database fails", () => {
  const url = "http://site.test/";
  const faults = {
    stopped: [() => cluster.stop(), () => cluster.start()],
    crashed: [() => cluster.stop("immediate"), () => cluster.start()],
    hung: [() => cluster.freeze(), () => cluster.thaw()],
  };

  test.each(Object.keys(faults))("%s: nothing is sent or returned, and then calls work again", async (name) => {
    const [cause, mend] = faults[name];
    const routes = { "/": plain("Drip"), "/during": (...exchange) => cause().then(() => plain("Pump")(...exchange)) };
    const { session, requests } = await setup({ routes, config: { web: { store: await newDatabase() } } });
    await times(12, () => session.fetch({ url }));
    try {
      const results = [
        await session.fetch({ url: `${url}during` }),
        ...(await times(40, () => session.fetch({ url }))),
      ];
      expect(new Set(results.map(({ error }) => error?.code))).toEqual(new Set(["store_failed"]));
      expect(JSON.stringify(results)).not.toMatch(/Pump|Drip|127\.0\.0\.1/);
      expect(requests).toHaveLength(13);
    } finally {
      await mend();
    }
    await expect.poll(async () => (await session.fetch({ url })).ok, { timeout: 30_000 }).toBe(true);
  });

  test("a hung one holds up neither opening nor closing for ever", async () => {
    const location = await newDatabase();
    const store = await opened(location);
    await cluster.freeze();
    onTestFinished(cluster.thaw);
    await store.close();
    await expect(openStore(location)).rejects.toThrow(/timeout/);
  });

  test("idle connections that the server ends are replaced", async () => {
    const location = await newDatabase();
    const store = await opened(location);
    await times(20, () => store.begin(record()));
    const ours = "datname = current_database() AND application_name = 'triggerfish-web'";
    const ended = await query(location, `SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE ${ours}`);
    expect(ended.length).toBeGreaterThan(0);
    expect(await store.begin(record())).toEqual({ taint: "PUBLIC" });
  });

  test("writes behind a lock that is kept fail, and leave no statement waiting on the server", async () => {
    const location = await newDatabase();
    const store = await opened(location);
    const other = await inOpenTransaction(location, "LOCK triggerfish_web.sessions");
    const results = await Promise.allSettled(Array.from({ length: 30 }, () => store.begin(record())));
    expect(new Set(results.map(({ status }) => status))).toEqual(new Set(["rejected"]));
    await expect.poll(() => waitersIn(location), { timeout: 30_000 }).toBe(0);
    await other.query("ROLLBACK");
    expect(await store.begin(record())).toEqual({ taint: "PUBLIC" });
  });
});
