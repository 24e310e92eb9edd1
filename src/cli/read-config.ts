import { existsSync } from "node:fs";
import { CONFIG_NAME } from "../config/files.js";
import { findConfig, loadConfig } from "../config/load.js";
import type { Config } from "../config/types.js";
import { note } from "./output.js";

/** Apart from the gateway, so that a command can check its config before it loads the rest. */
export function readConfig({ config }: { config?: string }): Promise<Config> {
  if (findConfig(config) === undefined && existsSync(CONFIG_NAME)) {
    note(`${CONFIG_NAME} in this folder is not loaded unasked. To use it, pass --config ${CONFIG_NAME}.`, "yellow");
  }
  return loadConfig(config);
}
