import { defaultStorePath, homeConfigPath } from "../config/files.js";
import { findConfig } from "../config/load.js";
import { writtenAt } from "../config/problems.js";
import type { Profile } from "../config/profile.js";
import type { Config } from "../config/schema.js";
import type { Finding } from "./doctor-network.js";

interface Trap {
  readonly detail: string;
  readonly remedy: string;
}

const PROXY_VARIABLE = /^(?:https?|all|no)_proxy$/i;

function* trapsIn(config: Config, { variables, fetch }: Profile, flag: string | undefined): Generator<Trap> {
  const file = findConfig(flag);
  if (file && flag === undefined && file !== homeConfigPath()) {
    const variable = process.env.TRIGGERFISH_CONFIG ? "TRIGGERFISH_CONFIG" : "TRIGGERFISH_DATA_DIR";
    yield {
      detail: `Without ${variable} the server would not read ${file}, and would run with another policy or none.`,
      remedy: `Start it as: triggerfish-web mcp --config ${/^[\w/.:\\-]+$/.test(file) ? file : `"${file}"`}`,
    };
  }
  if (!writtenAt(config, ["web", "store"]) && defaultStorePath() !== defaultStorePath({})) {
    yield {
      detail: `Without XDG_STATE_HOME it would use the store ${defaultStorePath({})}, which "session raise" in this shell does not reach.`,
      remedy: `Set web.store to ${defaultStorePath()}.`,
    };
  }
  const proxies = variables.filter((name) => PROXY_VARIABLE.test(name));
  if (proxies.length > 0 && (fetch.proxy.http || fetch.proxy.https)) {
    yield {
      detail: `Without ${proxies.join(" and ")} its requests would take another route.`,
      remedy: `Pass ${proxies.join(" and ")} in the client's env.`,
    };
  }
}

/**
 * What would differ for a server that an MCP client starts, with little more than HOME and PATH. A missing key gives
 * an error there, so it is only mentioned; another config, store or route would go unnoticed. `flag` is `--config`.
 */
export function checkClientStart(config: Config, profile: Profile, flag: string | undefined): Finding {
  const traps = [...trapsIn(config, profile, flag)];
  const keys = profile.variables.filter((name) => !PROXY_VARIABLE.test(name));
  const needs = keys.length > 0 ? [`It needs ${keys.join(" and ")} in the client's env, or file: in the config.`] : [];
  if (traps.length === 0) {
    const started = flag === undefined ? "that an MCP client starts" : "started with this --config";
    return { status: "ok", detail: [`A server ${started} gets the same config and store.`, ...needs].join("\n") };
  }
  const lead = "Many MCP clients start the server without this shell's variables.";
  return {
    status: "warning",
    detail: [lead, ...traps.map(({ detail }) => detail), ...needs].join("\n"),
    remedy: traps.map(({ remedy }) => remedy).join("\n"),
  };
}
