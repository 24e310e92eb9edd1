// Removes each check in turn from a temporary copy of the source, and shows that its test then fails.
// Build first. Arguments narrow the run to the mutations whose names contain one of them.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MUTATIONS } from "./mutation-list.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const COPIED = ["src", "dist", "data", "examples", "test", "package.json", "tsconfig.json", "vitest.config.js"];

function mutated({ name, file, from, to }) {
  const pieces = readFileSync(join(ROOT, "src", file), "utf8").split(from);
  if (pieces.length === 2) return pieces.join(to);
  console.error(`"${name}" no longer applies: src/${file} has ${pieces.length - 1} of \`${from}\`, not one.`);
}

/** The test's first failure, or undefined when it passes. */
function failureIn(copy, tests) {
  const report = join(copy, "report.json");
  rmSync(report, { force: true });
  const options = ["--project=unit", "--bail=1", "--reporter=json", `--outputFile=${report}`];
  const vitest = join(ROOT, "node_modules/vitest/vitest.mjs");
  spawnSync(process.execPath, [vitest, "run", ...options, ...tests], { cwd: copy, stdio: "ignore" });
  const { success, testResults } = JSON.parse(readFileSync(report, "utf8"));
  const [first = "the test did not run"] = testResults
    .flatMap((file) => file.assertionResults)
    .flatMap((test) => test.failureMessages);
  return success ? undefined : first.split("\n")[0];
}

/** A mutation that merely crashes the code shows nothing. */
function brokenInvariant(failure, test) {
  const claim = test.includes("/model") ? /^AssertionError: (Seed \d+: .*?): expected / : /^AssertionError: (.*)/;
  return failure.includes("internal_error") ? undefined : claim.exec(failure)?.[1];
}

function countSurvivors(copy, mutations) {
  for (const name of COPIED) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  const broken = failureIn(copy, [...new Set(mutations.map(({ test }) => test))]);
  if (broken) throw new Error(`The test fails with nothing removed: ${broken}`);
  return mutations.filter(({ name, file, source, test }) => {
    const path = join(copy, "src", file);
    const original = readFileSync(path);
    writeFileSync(path, source);
    const failure = failureIn(copy, [test]) ?? "the test passed";
    writeFileSync(path, original);
    const invariant = brokenInvariant(failure, test);
    console.log(`${invariant ? "caught  " : "SURVIVED"}  ${name.padEnd(44)}  ${invariant ?? failure}`);
    return !invariant;
  }).length;
}

const wanted = process.argv.slice(2);
const all = MUTATIONS.map((mutation) => ({ ...mutation, source: mutated(mutation) }));
if (all.some(({ source }) => source === undefined)) process.exit(1);
const chosen = all.filter(({ name }) => wanted.length === 0 || wanted.some((word) => name.includes(word)));
if (chosen.length === 0) throw new Error(`No mutation's name contains ${wanted.join(" or ")}.`);

const copy = mkdtempSync(join(tmpdir(), "triggerfish-web-mutations-"));
try {
  const survivors = countSurvivors(copy, chosen);
  console.log(`${chosen.length - survivors} of ${chosen.length} mutations caught.`);
  process.exitCode = survivors > 0 ? 1 : 0;
} finally {
  rmSync(copy, { recursive: true, force: true });
}
