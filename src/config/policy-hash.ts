import { createHash } from "node:crypto";
import { writtenAt } from "./problems.js";
import type { Config } from "./schema.js";

/** These may hold a secret, which a hash would let a reader of the log guess at, or a path that differs by machine. */
const LEFT_OUT = /^(?:api_key|token|key|proxy|store|browser|env|args|denylist_files)$/i;
const ADDRESSES = /^(?:url|endpoint)$/i;
/** Deeper than any of our keys. A YAML alias can make a value hold itself. */
const MAX_DEPTH = 8;

/** With sorted keys, so that their order makes no difference. */
function canonical(value: unknown, hidesSecrets: boolean, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH)
    return typeof value === "object" ? null : String(value);
  if (Array.isArray(value)) return value.map((item) => canonical(item, hidesSecrets, depth + 1));
  return Object.entries(value)
    .filter(([key, item]) => !(hidesSecrets && LEFT_OUT.test(key) && !isServer(item)))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, item]) => [key, canonical(hidesSecrets ? withoutSecrets(key, item) : item, hidesSecrets, depth + 1)]);
}

/** An MCP server may have any name, one of our keys too. */
function isServer(value: unknown): boolean {
  return writtenAt(value, ["classification"]) !== undefined;
}

function withoutSecrets(key: string, value: unknown): unknown {
  if (ADDRESSES.test(key) && typeof value === "string") return URL.parse(value)?.origin;
  return /^headers$/i.test(key) && !Array.isArray(value) ? Object.keys(Object(value)) : value;
}

/** Names a policy in the audit log. It is the same on every replica, whatever the file's comments, layout and secrets. */
export function policyHashOf(config: Config, written: unknown, listHashes: readonly string[]): string {
  const settings = [config.web, writtenAt(written, ["mcp", "servers"]), writtenAt(written, ["mcp_servers"])];
  const rules = [config.policy, config.tool_approval, writtenAt(written, ["tools", "floors"]), listHashes];
  return createHash("sha256")
    .update(JSON.stringify([canonical(settings, true), canonical(rules, false)]))
    .digest("hex")
    .slice(0, 32);
}
