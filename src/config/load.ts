import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf } from "../errors.js";
import { defaultConfigPath, expandPath, readText } from "./files.js";
import { ConfigError } from "./problems.js";
import type { Config } from "./types.js";
import { validate } from "./validate.js";

function faultAt(path: string): string | undefined {
  try {
    return void lstatSync(path);
  } catch (error) {
    return codeOf(error);
  }
}

/** A broken link, or a file in a folder that is closed to us, must fail the start rather than leave no policy. */
function mayExist(file: string): boolean {
  const fault = faultAt(file);
  return fault === undefined || (fault === "EACCES" && faultAt(dirname(file)) === undefined);
}

/** Never a file in the working directory: a cloned repository must not set policy or redirect a key. */
export function findConfig(path?: string): string | undefined {
  const named = path ?? (process.env.TRIGGERFISH_CONFIG || undefined);
  if (named !== undefined) return expandPath(named);
  return mayExist(defaultConfigPath()) ? defaultConfigPath() : undefined;
}

/**
 * Reads `path`, else `$TRIGGERFISH_CONFIG`, else `~/.triggerfish/triggerfish.yaml`; having none of them gives `{}`.
 * Rejects, naming the line, when the file is invalid. Secret references are resolved later, by `createWebTools`.
 */
export async function loadConfig(path?: string): Promise<Config> {
  const file = findConfig(path);
  if (file === undefined) return {};
  const source = await readText(file).catch((error: unknown) => {
    throw new ConfigError(
      `The config file ${file} ${codeOf(error) === "ENOENT" ? "does not exist." : `cannot be read: ${messageOf(error)}`}`,
    );
  });
  const written = (await import("./yaml.js")).parseYaml(source, file) ?? {};
  await validate(written);
  return written as Config;
}
