import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { commandProfileOf, loadConfig } from "../runtime/config.js";
import { CONFIG_NAME, type Config, findConfig, type Profile } from "../runtime/exports.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Session } from "../runtime/session.js";
import { note } from "./output.js";

export interface CommonOptions {
  config?: string;
  session?: string;
  json?: boolean;
}

export function readConfig({ config }: CommonOptions): Promise<Config> {
  if (findConfig(config) === undefined && existsSync(CONFIG_NAME)) {
    note(`${CONFIG_NAME} in this folder is not loaded unasked. To use it, pass --config ${CONFIG_NAME}.`, "yellow");
  }
  return loadConfig(config);
}

export async function readProfile(options: CommonOptions): Promise<Profile> {
  return commandProfileOf(await readConfig(options));
}

/** The session named by `--session`, or a new one. */
export function sessionFor(runtime: Runtime, options: CommonOptions): Session {
  return runtime.session(options.session ?? randomUUID());
}
