import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

export const CONFIG_NAME = "triggerfish.yaml";

export function homeConfigPath(): string {
  return join(homedir(), ".triggerfish", CONFIG_NAME);
}

/** Where Triggerfish keeps its config: `$TRIGGERFISH_DATA_DIR` takes the place of `~/.triggerfish`. */
export function defaultConfigPath(): string {
  const folder = process.env.TRIGGERFISH_DATA_DIR?.trim();
  return folder ? join(expandPath(folder), CONFIG_NAME) : homeConfigPath();
}

/** Where the command and the MCP server keep their store. The XDG specification ignores a relative variable. */
export function defaultStorePath({ XDG_STATE_HOME: state }: NodeJS.ProcessEnv = process.env): string {
  return join(state && isAbsolute(state) ? state : join(homedir(), ".local", "state"), "triggerfish-web", "web.db");
}

export function expandPath(path: string, folder = "."): string {
  return resolve(folder, path.replace(/^~(?=$|[/\\])/, homedir));
}

/** Reads text as editors and shells save it: UTF-8 with or without a mark, or UTF-16 with one. */
export async function readText(path: string): Promise<string> {
  const bytes = await readFile(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}
