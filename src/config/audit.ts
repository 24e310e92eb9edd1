import type { AuditSettings } from "../store/store.js";
import { Credentials } from "./credentials.js";
import type { Config } from "./schema.js";

export async function auditSettings({ web }: Config, credentials: Credentials): Promise<AuditSettings> {
  const { key, keep_pages: keepPages = false } = web?.audit ?? {};
  return { key: key && (await credentials.key(["web", "audit", "key"], key)), keepPages };
}

/** The key alone, from a config that has been loaded, so that a command on the log needs no other secret. */
export async function auditKeyOf(config: Config): Promise<string | undefined> {
  return (await auditSettings(config, new Credentials(config))).key;
}
