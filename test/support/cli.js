import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { scratchFolder } from "./world.js";

/** `npm run test:install` runs some tests again on the installed package, with Bun or Deno in place of Node. */
export const PACKAGE = process.env.TESTED_PACKAGE ?? fileURLToPath(new URL("../..", import.meta.url));
export const ENGINE = process.env.TESTED_ENGINE ?? process.execPath;
export const MAIN = join(PACKAGE, "dist/cli/main.js");

/** Makes a folder a project that has the package installed. */
export function linkPackage(folder) {
  // Deno looks for a package in node_modules only if a manifest asks for it.
  writeFileSync(join(folder, "package.json"), '{ "dependencies": { "triggerfish-web": "*" } }');
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(PACKAGE, join(folder, "node_modules/triggerfish-web"), "junction");
}

/** Collects a process's output. `done` resolves when it has ended. */
export function watch(child) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  onTestFinished(() => child.kill("SIGKILL"));
  return { child, output, done: once(child, "close").then(([status, signal]) => ({ status, signal, ...output })) };
}

/**
 * The built command for a user with an empty home. `config` is YAML text or an object, named in TRIGGERFISH_CONFIG.
 * It has the real network: outside a sealed one, give it only calls that are refused before any lookup, or endpoints
 * on loopback.
 */
export function command({ config, env: more } = {}) {
  const home = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...more };
  if (config !== undefined) {
    env.TRIGGERFISH_CONFIG = join(home, "config.yaml");
    writeFileSync(env.TRIGGERFISH_CONFIG, typeof config === "string" ? config : JSON.stringify(config));
  }
  const start = (...args) => watch(spawn(ENGINE, [MAIN, ...args], { env, cwd: home }));
  const pipe = (input, ...args) => {
    const { child, done } = start(...args);
    child.stdin.on("error", () => {}).end(input);
    return done;
  };
  return { home, env, start, pipe, run: (...args) => pipe("", ...args) };
}
