import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { SCENARIOS } from "../../bench/faults/scenarios.js";
import { watch } from "../support/cli.js";

function bench(name, ...args) {
  const script = fileURLToPath(new URL(`../../bench/${name}`, import.meta.url));
  return watch(spawn(process.execPath, [script, ...args])).done;
}

test.each(SCENARIOS)("the fault $name loses no record and no taint", async ({ name, stores }) => {
  const { status, stdout, stderr } = await bench("faults.js", "--short", "--fault", name);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toContain(`${stores.length} passed, 0 failed`);
});

test("replicas without a key lose no record either", async () => {
  const { status, stderr } = await bench("faults.js", "--short", "--fault", "kill", "--unsealed");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
});

test("a log of many batches is printed whole, and pruned beside running calls", async () => {
  const { status, stdout, stderr } = await bench("audit.js", "--records", "25000");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout.match(/25000 records printed/g)).toHaveLength(2);
});
