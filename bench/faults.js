// Puts the built command through faults under load, on both stores, and checks what clients got against the audit log.
//   node bench/faults.js [--short] [--store sqlite|postgres] [--fault NAME] [--unsealed]
// It needs Linux, iproute2 and PostgreSQL, runs in a sealed network, and exits with 1 if any promise is broken.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { SCENARIOS } from "./faults/scenarios.js";
import { Trial } from "./faults/trial.js";

if (!process.env.SEALED_NET) {
  const seal = fileURLToPath(new URL("../scripts/sealed-net", import.meta.url));
  process.exit(spawnSync(seal, process.argv, { stdio: "inherit" }).status ?? 1);
}

const [flag, text] = [{ type: "boolean" }, { type: "string" }];
const options = { short: flag, store: text, fault: text, unsealed: flag };
const { short, store, fault, unsealed } = parseArgs({ options }).values;
const chosen = SCENARIOS.flatMap((scenario) => scenario.stores.map((kind) => ({ ...scenario, kind }))).filter(
  ({ name, kind }) => (fault ?? name) === name && (store ?? kind) === kind,
);
if (chosen.length === 0) {
  console.error(
    `Nothing matches. The faults: ${SCENARIOS.map(({ name, stores }) => `${name} (${stores})`).join(", ")}.`,
  );
  process.exit(2);
}
// Exit handlers end the replicas and the database.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
const HEAD = ["Fault", "Store", "Times", "Calls", "Served", "Failed closed", "Cut off", "Recovery, ms", "Violations"];
row(HEAD);
row(HEAD.map(() => "---"));
let failed = 0;
for (const { name, kind, times, run, ...needs } of chosen) {
  const trial = new Trial(kind, { isSealed: !unsealed });
  const count = short ? Math.ceil(times / 15) : times;
  try {
    await trial.open(needs);
    await run(trial, count);
    const { calls, served, failedClosed, cut, recoveryMs, violations } = await trial.judge();
    row([name, kind, count, calls, served, failedClosed, cut, recoveryMs ?? "-", violations.length]);
    for (const violation of violations.slice(0, 10)) console.error(`${name} on ${kind}: ${violation}`);
    if (violations.length > 0) failed++;
  } catch (error) {
    console.error(`${name} on ${kind}: ${error.stack}`);
    failed++;
  } finally {
    await trial.close();
  }
}
console.log(`\nfaults: ${chosen.length - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
