// The memory that `audit --json` takes as the log grows, and what pruning it does to calls and to taint.
// Then the same for verifying and pruning a sealed log of a tenth the size.
//   node bench/audit.js [--store sqlite|postgres] [--records N]
// It needs Linux, and exits with 1 if a record is missing, memory passes the bound or a session's taint changes.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import Database from "libsql";
import { openStore } from "../dist/store/open.js";
import { query } from "../test/support/postgres.js";
import { makePlace } from "./faults/places.js";
import { startCommand } from "./faults/replica.js";
import { inParallel } from "./serving/setting.js";

const MAX_PEAK_MB = 200;
/** The reader first stalls, as a pager would, so that output which is not held back would pile up. */
const STALL_MS = 2_000;
const SESSIONS = 1_000;
/** `resourceUsage` would also count this process, from which the command is forked. */
const REPORT_PEAK = `data:text/javascript,import { readFileSync, writeSync } from "node:fs";
  process.on("exit", () => writeSync(2, readFileSync("/proc/self/status")));`;

const options = { store: { type: "string" }, records: { type: "string", default: "1000000" } };
const { values } = parseArgs({ options });
const total = Number(values.records);
const kinds = ["sqlite", "postgres"].filter((kind) => (values.store ?? kind) === kind);
if (kinds.length === 0 || !(total >= 100)) throw new Error("--store is sqlite or postgres; --records is 100 or more.");
// Exit handlers end the command and the database.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

const url = "https://docs.example.org/guides/irrigation/drip-lines?section=filters";
const RECORD = {
  callId: "CALL",
  time: "2020-01-01T00:00:00.000Z",
  session: "SESSION",
  tool: "web_fetch",
  arguments: { url },
  verdict: "allowed",
  hops: [{ url, addresses: ["44.128.0.1"], status: 200 }],
  decisions: [],
  classification: "PUBLIC",
  taintBefore: "PUBLIC",
  taintAfter: "PUBLIC",
  textHash: "0123456789abcdef".repeat(4),
  durationMs: 180,
};

/** In SQL, since a million commits would take most of the run. */
async function addRecords({ location, cluster }, from, to) {
  const [call, session] = ["'00000000-0000-4000-8000-' || (100000000000 + n)", `'s' || (n % ${SESSIONS})`];
  const record = `replace(replace('${JSON.stringify(RECORD)}', 'CALL', ${call}), 'SESSION', ${session})`;
  const [columns, row] = [
    "call_id, time, session, verdict, record",
    `${call}, '${RECORD.time}', ${session}, 'allowed', ${record}`,
  ];
  if (cluster) {
    const insert = `INSERT INTO triggerfish_web.audit (${columns}, taint_before, taint_after)`;
    await query(location, `${insert} SELECT ${row}, 0, 0 FROM generate_series(${from + 1}, ${to}) AS n`);
    return;
  }
  const database = new Database(location);
  database.exec(`WITH RECURSIVE series (n) AS (SELECT ${from + 1} UNION ALL SELECT n + 1 FROM series WHERE n < ${to})
    INSERT INTO audit (${columns}) SELECT ${row} FROM series`);
  database.close();
}

async function runAudit({ configFile }, ...args) {
  const started = performance.now();
  const child = startCommand(["audit", "--json", "--config", configFile, ...args], ["--import", REPORT_PEAK]);
  let [lines, said] = [0, ""];
  child.stderr.on("data", (text) => (said += text));
  child.stdout.pause().on("data", (bytes) => {
    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  });
  setTimeout(() => child.stdout.resume(), args.length > 0 ? 0 : STALL_MS);
  if ((await once(child, "close"))[0] !== 0) throw new Error(said);
  const peakMb = Math.round(/VmHWM:\s*(\d+)/.exec(said)[1] / 1024);
  return { lines, peakMb, seconds: ((performance.now() - started) / 1000).toFixed(1) };
}

function check(isMet, what) {
  if (isMet) return;
  console.error(`FAILED: ${what}`);
  process.exitCode = 1;
}

async function measurePrune(kind, place, store) {
  const raise = { level: "CONFIDENTIAL", reason: "read the wiki" };
  await store.commit({ record: { ...RECORD, session: "s1" }, raise });
  let [isPruning, slowestMs] = [true, 0];
  const pruned = runAudit(place, "--prune", "2100-01-01").finally(() => (isPruning = false));
  for (; isPruning; await sleep(20)) {
    const started = performance.now();
    await store.begin({ ...RECORD, time: new Date().toISOString(), verdict: "pending" });
    slowestMs = Math.max(slowestMs, performance.now() - started);
  }
  const { peakMb, seconds } = await pruned;
  console.log(
    `${kind}: pruned in ${seconds} s, peak ${peakMb} MB; slowest write meanwhile ${Math.round(slowestMs)} ms`,
  );
  check((await store.audit({ until: "2021", limit: 1 })).length === 0, "old records are left");
  check((await store.session("s1"))?.level === raise.level, "pruning lowered a session's taint");
}

async function measureSealed(kind) {
  const audit = { key: randomBytes(32).toString("hex") };
  const place = await makePlace(kind, { config: { web: { audit } } });
  const store = await openStore(place.location, audit);
  try {
    const records = Math.round(total / 10);
    await inParallel(256, records, (number) =>
      store.commit({ record: { ...RECORD, session: `s${number % SESSIONS}` } }),
    );
    const { peakMb, seconds } = await runAudit(place, "verify");
    console.log(`${kind}: ${records} sealed records verified in ${seconds} s, peak ${peakMb} MB`);
    check(peakMb <= MAX_PEAK_MB, `the peak is over ${MAX_PEAK_MB} MB`);
    await measurePrune(`${kind}, sealed`, place, store);
    await runAudit(place, "verify");
  } finally {
    await store.close();
    await place.close();
  }
}

for (const kind of kinds) {
  const place = await makePlace(kind);
  const store = await openStore(place.location);
  try {
    let held = 0;
    for (const records of [total / 100, total / 10, total].map(Math.round)) {
      await addRecords(place, held, records);
      held = records;
      const { lines, peakMb, seconds } = await runAudit(place);
      console.log(`${kind}: ${records} records printed in ${seconds} s, peak ${peakMb} MB`);
      check(lines === records, `${lines} lines for ${records} records`);
      check(peakMb <= MAX_PEAK_MB, `the peak is over ${MAX_PEAK_MB} MB`);
    }
    await measurePrune(kind, place, store);
  } finally {
    await store.close();
    await place.close();
  }
  await measureSealed(kind);
}
