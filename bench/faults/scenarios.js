import { renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { pruneKilled } from "./pruning.js";
import { reloaded } from "./reloading.js";
import { chance, TURNS } from "./trial.js";

const BOTH = ["sqlite", "postgres"];

/** One replica and the follower are killed and started again, while another replica on the same store must not notice. */
async function killed(trial, times) {
  const survivor = await trial.startReplica();
  for (let kills = 0, round = 0; kills < times; round++) {
    if (round > 3 * times) throw new Error("The kills cut no call off.");
    const victim = await trial.startReplica();
    const stop = trial.startLoad([victim, victim, victim, survivor]);
    await trial.untilCalls(20, "ok", victim);
    await sleep(50 * chance(`kill ${round}`));
    await Promise.all([victim.kill(), trial.follower.kill()]);
    await trial.untilCalls(4, "ok", survivor);
    await stop();
    await Promise.all([trial.follower.restart(), trial.verify()]);
    if (trial.calls.some(({ replica, outcome }) => replica === victim && outcome === "cut")) kills++;
  }
}

/** `cause` returns how to mend the fault. While it lasts, a total outage must let no call through. */
function outage(cause, { isTotal = true } = {}) {
  return async (trial, times) => {
    const replicas = await Promise.all([trial.startReplica(), trial.startReplica()]);
    const working = (count) => Promise.all(replicas.map((replica) => trial.untilCalls(count, "ok", replica)));
    trial.startLoad(replicas);
    for (let round = 0; round < times; round++) {
      await working(50);
      await trial.until("the follower to start", () => trial.follower.records.length > 0);
      await trial.verify();
      await trial.tolerating("store_failed", async () => {
        const mend = await cause(trial);
        const from = trial.calls.length;
        const probes = replicas.map((replica) => trial.call(replica, `probe${round}`, "www"));
        await Promise.all([...probes, trial.untilCalls(isTotal ? 2 : 50, "store_failed")]);
        for (const call of trial.calls.slice(from)) call.inOutage = isTotal && call.outcome !== undefined;
        await mend();
        const mendedAt = performance.now();
        await working(1);
        trial.recoveries.push(performance.now() - mendedAt);
      });
    }
    await working(50);
  };
}

const stopped =
  (mode) =>
  async ({ place: { cluster } }) => {
    await cluster.stop(mode);
    return cluster.start;
  };

async function hung({ place: { cluster } }) {
  await cluster.freeze();
  return cluster.thaw;
}

/** SQLite has no server to stop. What comes nearest is another program that keeps the write lock. */
async function locked(trial) {
  const database = new Database(trial.place.location);
  await trial.until("the write lock", () => {
    try {
      database.exec("BEGIN IMMEDIATE");
    } catch (error) {
      if (!error.code.startsWith("SQLITE_BUSY")) throw error;
    }
    return database.inTransaction;
  });
  return () => {
    database.exec("ROLLBACK");
    database.close();
  };
}

function moved(trial) {
  const { location } = trial.place;
  trial.mayEndFollower = true;
  renameSync(location, `${location}.away`);
  return () => renameSync(`${location}.away`, location);
}

async function diskFull({ place }) {
  place.fill();
  return async () => {
    place.free();
    await place.cluster?.revive();
  };
}

async function workersEnded(trial, times) {
  const replica = await trial.startReplica(["--import", new URL("end-workers.js", import.meta.url).href]);
  const lost = () => trial.calls.filter(({ outcome }) => outcome === "unsupported_content").length;
  trial.startLoad([replica]);
  await trial.untilCalls(20, "ok");
  for (let round = 0; round < times; round++) {
    await trial.tolerating("unsupported_content", async () => {
      const before = lost();
      await trial.until("a worker to die while it reads", async () => {
        replica.child.kill("SIGUSR2");
        await sleep(100);
        return lost() > before;
      });
      await trial.untilCalls(10, "ok");
    });
  }
  await trial.untilCalls(20, "ok");
}

/** Both replicas also compete for one session's turns. */
async function raced(trial, times) {
  const replicas = await Promise.all([trial.startReplica(), trial.startReplica()]);
  for (let round = 0; round < times; round++) {
    const stop = trial.startLoad(replicas);
    await trial.untilCalls(100, "ok");
    await stop();
    await trial.tolerating("rate_limited", async () => {
      const rush = (_, index) => trial.call(replicas[index % 2], `rush${round}`, "docs", "limited");
      const calls = await Promise.all(Array.from({ length: 3 * TURNS }, rush));
      const sent = calls.filter(({ url }) => trial.sent.has(url)).length;
      if (sent !== TURNS) trial.violations.push(`a limit of ${TURNS} let ${sent} calls through`);
    });
  }
}

export const SCENARIOS = [
  { name: "kill", stores: BOTH, times: 50, run: killed },
  { name: "stop", stores: ["postgres"], times: 3, run: outage(stopped("fast")) },
  { name: "crash", stores: ["postgres"], times: 3, run: outage(stopped("immediate")) },
  { name: "hang", stores: ["postgres"], times: 1, run: outage(hung) },
  { name: "lock", stores: ["sqlite"], times: 1, run: outage(locked) },
  { name: "move", stores: ["sqlite"], times: 3, run: outage(moved) },
  { name: "disk", stores: BOTH, times: 3, smallDisk: true, run: outage(diskFull, { isTotal: false }) },
  // Only a long page is read on a worker thread.
  { name: "worker", stores: BOTH, times: 5, paragraphs: 1000, run: workersEnded },
  { name: "reload", stores: BOTH, times: 20, run: reloaded },
  { name: "race", stores: BOTH, times: 10, run: raced },
  { name: "prune", stores: BOTH, times: 3, run: pruneKilled },
];
