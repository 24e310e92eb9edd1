import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { openStore } from "../../dist/store/open.js";
import { POSTGRES, SQLITE } from "../../test/store/databases.js";
import { kill, startCommand } from "./replica.js";

const OLD_RECORDS = 4_000;
const LONG_AGO = "2020-01-01T00:00:00.000Z";
const PRUNE = ["audit", "--prune", "2021-01-01", "--config"];

function addOldRecords(store) {
  const record = { time: LONG_AGO, session: "old", tool: "web_search", arguments: {}, verdict: "failed" };
  const add = () => store.commit({ record: { ...record, callId: randomUUID(), hops: [], decisions: [] } });
  return Promise.all(Array.from({ length: OLD_RECORDS }, add));
}

/** A verification that could not fail would prove nothing, so one record is changed, and then put back. */
async function expectEditToShow(trial, store) {
  const [{ position }] = await store.audit({ verdict: "allowed", limit: 1 });
  const edit = (value) =>
    (trial.place.cluster ? POSTGRES : SQLITE).run(
      trial.place.location,
      `UPDATE audit SET verdict = '${value}' WHERE position = ${position}`,
    );
  await edit("blocked");
  const found = await trial.runVerify();
  if (found.status !== 1 || found.position !== position) trial.violations.push(`an edit at ${position} went unnoticed`);
  await edit("allowed");
}

/** Old records lie among the calls' own. Their pruning is killed once it has removed some, and then run to its end. */
export async function pruneKilled(trial, times) {
  const { location, configFile } = trial.place;
  const replicas = await Promise.all([trial.startReplica(), trial.startReplica()]);
  const store = await openStore(location, trial.audit);
  const oldest = async () => (await store.audit({ session: "old", limit: 1 }))[0]?.position;
  try {
    const stop = trial.startLoad(replicas);
    for (let round = 0; round < times; round++) {
      await addOldRecords(store);
      // The checkpoint is then of a record that stays.
      await trial.untilCalls(20, "ok");
      await trial.verify();
      const first = await oldest();
      const pruning = startCommand([...PRUNE, configFile]);
      await trial.until("pruning to begin", async () => (await oldest()) !== first);
      await kill(pruning);
      await trial.verify();
      const [[status]] = await Promise.all([once(startCommand([...PRUNE, configFile]), "exit"), trial.verify()]);
      if (status !== 0 || (await oldest())) trial.violations.push("pruning did not finish");
    }
    await stop();
    if (trial.audit.key) await expectEditToShow(trial, store);
  } finally {
    await store.close();
  }
}
