import { loginOf } from "../search/endpoint.js";
import type { EndpointSettings, ProgramSettings } from "../upstream/settings.js";
import type { Credentials } from "./credentials.js";
import type { Path, Problem } from "./problems.js";
import { isReference, splitHeader } from "./references.js";
import type { ServerEntry } from "./server-schema.js";
import { secretsInUrl } from "./server-secrets.js";

const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

export function isSentInTheClear({ protocol, hostname }: URL): boolean {
  return protocol === "http:" && !LOOPBACK.test(hostname);
}

export interface Reading {
  readonly credentials: Credentials;
  readonly problems: Problem[];
  readonly warnings: Problem[];
}

/** Triggerfish's other spelling of `secret:`. It counts only here: elsewhere such a value has always stood for itself. */
function withKeychain(value: string): string {
  return value.replace(/^([\w.-]+(?: +|=))?keychain:(?!\/\/)/i, "$1secret:");
}

export async function programOf(entry: ServerEntry, path: Path, reading: Reading): Promise<ProgramSettings> {
  const { credentials, warnings } = reading;
  const { command = "", args: writtenArgs = [], cwd = "." } = entry;
  const args = [];
  for (const [index, written] of writtenArgs.entries()) {
    const at = [...path, "args", index];
    const value = withKeychain(written);
    const flag = /^-[\w-]+(?==)/.exec(value)?.[0] ?? /^-[\w-]+$/.exec(writtenArgs[index - 1] ?? "")?.[0] ?? "";
    const known = credentials.secrets.length;
    args.push(await credentials.setting(at, flag, value));
    if (isReference(splitHeader(value)[1]) && credentials.secrets.length > known)
      warnings.push({ path: at, message: "is a secret that other users can see in the list of processes; prefer env" });
  }
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(entry.env ?? {})) {
    env[name] = await credentials.setting([...path, "env", name], name, withKeychain(value));
  }
  return {
    command: /[/\\]/.test(command) ? credentials.filePath([...path, "command"], command) : command,
    args,
    env,
    // Not our own working directory, where `npx` would run whatever a cloned repository has in its node_modules.
    cwd: credentials.filePath([...path, "cwd"], cwd),
  };
}

export async function endpointOf(entry: ServerEntry, path: Path, reading: Reading): Promise<EndpointSettings> {
  const { credentials, problems, warnings } = reading;
  const at = [...path, "url"];
  const address = await credentials.setting(at, "url", withKeychain(entry.url ?? ""));
  const url = /^https?:\/\//i.test(address) ? URL.parse(address) : null;
  if (!url) {
    problems.push({ path: at, message: "must be a URL starting with http:// or https://" });
    return { url: address, headers: {} };
  }
  const known = credentials.secrets.length;
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries({ ...loginOf(url), ...entry.headers })) {
    headers[name.toLowerCase()] = await credentials.header(
      [...path, "headers", name],
      name,
      withKeychain(value.trim()),
    );
  }
  const hasSecret = credentials.secrets.length > known || secretsInUrl(url).length > 0;
  if (hasSecret && isSentInTheClear(url))
    warnings.push({ path: at, message: "is not https, so this server's credentials travel unencrypted" });
  url.username = "";
  url.password = "";
  return { url: url.href, headers };
}
