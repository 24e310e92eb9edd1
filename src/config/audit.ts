import type { AuditSettings } from "../store/store.js";
import type { Credentials } from "./credentials.js";
import type { Config } from "./schema.js";

export async function auditSettings({ web }: Config, credentials: Credentials): Promise<AuditSettings> {
  const { key, keep_pages: keepPages = false } = web?.audit ?? {};
  return { key: key && (await credentials.key(["web", "audit", "key"], key)), keepPages };
}
