import { once } from "node:events";
import { createServer, connect as dial } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { callerContract } from "../store/callers.js";
import { opened, storeContract } from "../store/contract.js";
import { processContract } from "../store/processes.js";
import { record, times } from "../store/records.js";
import { startPgBouncer } from "../support/pgbouncer.js";
import { connect, query, startPostgres } from "../support/postgres.js";
import { plain } from "../support/servers.js";
import { setup } from "../support/world.js";

const SERVER_CONNECTIONS = 3;
const SETTINGS = `SELECT current_setting('transaction_isolation') AS isolation, current_setting('lock_timeout') AS lock,
  current_setting('synchronous_commit') AS flush, current_setting('search_path') AS path`;

let cluster;
let bouncer;
beforeAll(async () => {
  const settings = { default_transaction_isolation: "repeatable read", synchronous_commit: "off" };
  cluster = await startPostgres({ settings });
  bouncer = await startPgBouncer(cluster, SERVER_CONNECTIONS);
});
afterAll(async () => {
  await bouncer?.close();
  await cluster?.close();
});

const newDatabase = async () => bouncer.pooled(await cluster.createDatabase());

/** Runs a statement on each of the pooler's connections, as another program might. */
async function onEveryConnection(url, sql) {
  const clients = await times(SERVER_CONNECTIONS, () => connect(url));
  await Promise.all(clients.map((client) => client.query("BEGIN")));
  const results = await Promise.all(clients.map((client) => client.query(sql)));
  await Promise.all(clients.map((client) => client.query("COMMIT").then(() => client.end())));
  return results.flatMap(({ rows }) => rows);
}

storeContract(newDatabase);
callerContract(newDatabase);
processContract(newDatabase);

test("no setting of ours reaches the pooler's other clients", async () => {
  const url = await newDatabase();
  const before = await onEveryConnection(url, SETTINGS);
  expect(before[0]).toMatchObject({ isolation: "repeatable read", lock: "0", flush: "off" });
  const store = await opened(url);
  await times(30, () => store.begin(record()));
  await Promise.all([store.probe(), store.audit({ limit: 1 }), store.prune(new Date().toISOString())]);
  expect(await onEveryConnection(url, SETTINGS)).toEqual(before);
});

test("100 parallel calls of a session all have our settings, after another client has reset them", async () => {
  const url = await newDatabase();
  const { session, store } = await setup({ routes: { "*": plain("Drip") }, config: { web: { store: url } } });
  await query(
    url,
    `CREATE TABLE seen AS ${SETTINGS} LIMIT 0;
     CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.seen ${SETTINGS}; RETURN NULL; END $$;
     CREATE TRIGGER note AFTER INSERT ON triggerfish_web.audit EXECUTE FUNCTION note()`,
  );
  await times(30, () => store.session("s"));
  await onEveryConnection(url, "RESET ALL");
  const results = await times(100, (index) => session.fetch({ url: `http://site.test/${index}` }));
  expect(results.filter(({ ok }) => !ok)).toEqual([]);
  expect(await query(url, "SELECT isolation, lock, flush, count(*)::int FROM seen GROUP BY 1, 2, 3")).toEqual([
    { isolation: "read committed", lock: "4s", flush: "on", count: 200 },
  ]);
});

test("a write is sent whole without waiting for any answer", async () => {
  const direct = await cluster.createDatabase();
  let isMuted = false;
  const relay = createServer((client) => {
    const server = dial(new URL(direct).port, "127.0.0.1").on("error", () => {});
    client.on("error", () => {}).pipe(server);
    server.on("data", (bytes) => isMuted || client.write(bytes));
    onTestFinished(() => void client.destroy());
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  const store = await opened(direct.replace(/:\d+\//, `:${relay.address().port}/`));
  isMuted = true;
  await expect(store.begin(record())).rejects.toThrow("timeout");
  expect(await query(direct, "SELECT verdict FROM triggerfish_web.audit")).toHaveLength(1);
});
