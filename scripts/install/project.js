import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SCRATCH = mkdtempSync(join(tmpdir(), "triggerfish-web-install-"));
export const VITEST = join(ROOT, "node_modules/.bin/vitest");

/** Resolves with what a program prints. If it fails, the error holds that too. */
export function run(program, args, { input, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { cwd: ROOT, ...options }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
    child.stdin.end(input);
  });
}

export const npm = (cwd, ...args) => run("npm", [...args, "--loglevel=error"], { cwd });

/** A new project outside the checkout. `install` holds the arguments of `npm install`. */
export async function newProject(name, install, manifest = {}) {
  const folder = join(SCRATCH, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  await npm(folder, "install", "--no-audit", "--no-fund", ...install);
  return folder;
}

export const packageIn = (project) => join(project, "node_modules/triggerfish-web");

/** Checks programs, given by file name, against the types that a project has installed. */
export function checkTypes(project, programs, ...flags) {
  for (const [name, source] of Object.entries(programs)) writeFileSync(join(project, name), source);
  const nodeTypes = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  const args = ["--noEmit", "--strict", "--module", "nodenext", ...nodeTypes, ...flags, ...Object.keys(programs)];
  return run(join(ROOT, "node_modules/.bin/tsc"), args, { cwd: project });
}
