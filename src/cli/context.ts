import { randomUUID } from "node:crypto";
import { defaultStorePath } from "../config/files.js";
import { resolveSettings, resolveStore, type Settings } from "../config/settings.js";
import type { Config } from "../config/types.js";
import { type Session, sessionOf } from "../session.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import { Gateway } from "../tools/gateway.js";
import { readConfig } from "./read-config.js";

export interface CommonOptions {
  config?: string;
  session?: string;
  json?: boolean;
}

/** A gateway on the configured store, or else on the user's own. */
export async function gatewayOn(settings: Settings): Promise<Gateway> {
  const store = settings.store ?? defaultStorePath();
  return new Gateway({ ...settings, store }, await openStore(store));
}

/** `adjust` fits the settings to one command. */
export async function openFor(
  options: CommonOptions,
  adjust = (settings: Settings): Settings => settings,
): Promise<Gateway> {
  return gatewayOn(adjust(await resolveSettings(await readConfig(options))));
}

/** The session named by `--session`, or a new one. */
export function sessionFor(gateway: Gateway, options: CommonOptions): Session {
  return sessionOf(gateway, options.session ?? randomUUID());
}

/** Uses the store alone, which needs none of the config's other secrets. */
export async function withStore<T>(config: Config, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore((await resolveStore(config)) ?? defaultStorePath());
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}
