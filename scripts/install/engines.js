import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { newProject, packageIn, ROOT, run, VITEST } from "./project.js";

/** Their makers' own npm packages, and the arguments that come before a script. */
const ENGINES = {
  bun: { version: "1.5.0", args: "" },
  deno: { version: "2.9.6", args: "run --allow-all" },
};

const TESTS = ["test/system/end-to-end.test.js", "test/system/engine.test.js"];

/** Runs the guards' end-to-end tests in a sealed network, with Bun or Deno running the package that a project has. */
export async function checkEngine(name, project) {
  const { version, args } = ENGINES[name];
  // The package's install script puts the binary in place.
  const folder = await newProject(name, [`${name}@${version}`], { allowScripts: { [name]: true } });
  const launcher = join(folder, "launch");
  // Deno's look for a newer version would show among the DNS queries that the tests record.
  const script = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec "${folder}/node_modules/.bin/${name}" ${args} "$@"\n`;
  writeFileSync(launcher, script, { mode: 0o755 });
  const env = { ...process.env, TESTED_ENGINE: launcher, TESTED_PACKAGE: packageIn(project) };
  const vitest = [VITEST, "run", "--project", "system", "--no-file-parallelism", ...TESTS];
  await run(join(ROOT, "scripts/sealed-net"), vitest, { env });
}
