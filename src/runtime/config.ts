import { defaultStorePath } from "../config/files.js";
import { readConfigFile } from "../config/load.js";
import type { Notice } from "../config/problems.js";
import { type Profile, type ProfileOptions, resolveProfile, resolveStore } from "../config/profile.js";
import type { Config } from "../config/schema.js";
import type { ParameterValues } from "../config/warnings/samples.js";
import { MODES } from "../tools/fetch/types.js";
import { FRESHNESS, MAX_RESULTS } from "../tools/search/types.js";
import { TOOLS } from "../tools/table.js";

const PARAMETER_VALUES: ParameterValues = {
  mode: MODES,
  freshness: [...FRESHNESS, undefined],
  max_results: Array.from({ length: MAX_RESULTS }, (_, index) => index + 1),
};

/**
 * Reads `path`, else `$TRIGGERFISH_CONFIG`, else `triggerfish.yaml` in `$TRIGGERFISH_DATA_DIR` or `~/.triggerfish`;
 * having none of them gives `{}`. Relative paths come back absolute, so the result can be copied and changed.
 * Rejects, naming the line, when the file is invalid. Secret references are resolved later, by `createWebTools`.
 */
export function loadConfig(path?: string): Promise<Config> {
  return readConfigFile(path, TOOLS);
}

/** Rejects with a ConfigError when the config is invalid or one of its secrets cannot be read. */
export function profileOf(config: Config | undefined, options?: ProfileOptions): Promise<Profile> {
  return resolveProfile(config, TOOLS, PARAMETER_VALUES, options);
}

/** All that a command should say of a profile before it makes calls. */
export function warningsOf({ warnings, gateway }: Profile): Notice[] {
  const unstarted = (gateway?.unstarted ?? []).map(({ id, line, why }) => ({
    message: `The MCP server ${JSON.stringify(id)}${line ? ` (line ${line})` : ""} is not started: ${why}.`,
  }));
  return [...warnings, ...unstarted];
}

/** The command's store: the configured one, or else the user's own. It needs none of the config's other secrets. */
export async function commandStoreOf(config: Config): Promise<string> {
  return (await resolveStore(config, TOOLS)) ?? defaultStorePath();
}

/** As `profileOf`, with the user's own store where the library would keep sessions in memory. */
export async function commandProfileOf(config: Config, options?: ProfileOptions): Promise<Profile & { store: string }> {
  const profile = await profileOf(config, options);
  return { ...profile, store: profile.store ?? defaultStorePath() };
}
