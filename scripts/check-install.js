// Installs the package outside the checkout in each way that users do, and uses it there. It needs the npm registry,
// and Linux for the sealed network. Arguments choose checks by name.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { checkAiSdk } from "./install/ai-sdk.js";
import { checkDoors } from "./install/doors.js";
import { checkEngine } from "./install/engines.js";
import { newProject, npm, ROOT, run, SCRATCH } from "./install/project.js";

const MAX_MEGABYTES = 80;

/** Counts the space that is taken on disk, which is more than the sum of the files' lengths. */
async function checkSize(project) {
  const megabytes = (Number.parseInt(await run("du", ["-sk", join(project, "node_modules")]), 10) * 1024) / 1e6;
  assert.ok(megabytes < MAX_MEGABYTES, `An install takes ${megabytes} MB, and the limit is ${MAX_MEGABYTES}.`);
  assert.ok(existsSync(join(project, "node_modules/playwright-core")), "The optional packages must be counted.");
  return `${megabytes.toFixed(1)} MB`;
}

async function report(name, check) {
  try {
    console.log(`ok      ${name} ${(await check()) ?? ""}`);
  } catch (error) {
    console.log(`FAILED  ${name}\n${error.stack}`);
    process.exitCode = 1;
  }
}

try {
  const tarball = join(SCRATCH, (await npm(ROOT, "pack", "--pack-destination", SCRATCH)).trim().split("\n").at(-1));
  const project = await newProject("tarball", [tarball]);
  const checks = {
    size: () => checkSize(project),
    tarball: () => checkDoors(project),
    "without-scripts": () => newProject("without-scripts", [tarball, "--ignore-scripts"]).then(checkDoors),
    "git-url": () => newProject("git-url", [`git+${pathToFileURL(ROOT)}`]).then(checkDoors),
    "ai-6": () => checkAiSdk(tarball, 6),
    "ai-7": () => checkAiSdk(tarball, 7),
    bun: () => checkEngine("bun", project),
    deno: () => checkEngine("deno", project),
  };
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks);
  const unknown = names.find((name) => !Object.hasOwn(checks, name));
  assert.ok(!unknown, `There is no check named ${unknown}. The checks are ${Object.keys(checks).join(", ")}.`);
  // Together, since each spends much of its time waiting for the registry or for a process.
  await Promise.all(names.map((name) => report(name, checks[name])));
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}
