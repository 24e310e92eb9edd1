import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf } from "../core/errors.js";
import { anchorPaths } from "./anchor.js";
import type { ToolShape } from "./conditions.js";
import { defaultConfigPath, expandPath, homeConfigPath, readText } from "./files.js";
import { ConfigError, places } from "./problems.js";
import type { Config } from "./schema.js";
import { validate } from "./validate.js";

function faultAt(path: string): string | undefined {
  try {
    return void lstatSync(path);
  } catch (error) {
    return codeOf(error);
  }
}

/** True also for a broken link or a folder that we may not enter: those must fail the start, not mean "no policy". */
function mayExist(file: string): boolean {
  const fault = faultAt(file);
  return fault === undefined || (fault === "EACCES" && faultAt(dirname(file)) === undefined);
}

/** Never a file in the working directory: a cloned repository must not set policy or redirect a key. */
export function findConfig(path?: string): string | undefined {
  const named = path ?? (process.env.TRIGGERFISH_CONFIG || undefined);
  if (named !== undefined) return expandPath(named);
  return [defaultConfigPath(), homeConfigPath()].find(mayExist);
}

/** The validated contents of the file that `findConfig` gives, or `{}` if there is none. */
export async function readConfigFile(path: string | undefined, tools: readonly ToolShape[]): Promise<Config> {
  const file = findConfig(path);
  if (file === undefined) return {};
  const source = await readText(file).catch((error: unknown) => {
    throw new ConfigError(
      `The config file ${file} ${codeOf(error) === "ENOENT" ? "does not exist." : `cannot be read: ${messageOf(error)}`}`,
    );
  });
  const written = (await import("./yaml.js")).parseYaml(source, file) ?? {};
  await validate(written, tools);
  // An empty file has no node to give it a place, and its warning must still name it.
  if (!places.has(written)) places.set(written, { file, line: 1, lines: new Map() });
  await anchorPaths(written, dirname(file));
  return written as Config;
}
