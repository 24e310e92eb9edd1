import { oneLine } from "../core/text.js";

const MAX_ID_CHARS = 256;
/** A variable as shells, Windows and MCP clients write one. */
const VARIABLE = /\$\{.+\}|\$\(.+\)|\{env:.+\}|\{\{.+\}\}|\$(?:env:\w|[A-Z][A-Z\d_]+\b)|%[A-Z][A-Z\d_]{2,}%/;

export function checkSessionId(id: unknown): string {
  if (typeof id === "string" && id !== "" && id.isWellFormed() && oneLine(id, MAX_ID_CHARS) === id) return id;
  throw new TypeError(`A session id must be one line of 1 to ${MAX_ID_CHARS} characters, with no space at either end.`);
}

/** A client passes `${NAME}` on as it stands when the variable is unset. The name is valid, but is not the one meant. */
export function unexpandedWarning(id: string): string | undefined {
  if (!VARIABLE.test(id)) return undefined;
  return `The session name ${JSON.stringify(id)} holds a variable that was not expanded. Every conversation started this way shares one session, and raising the name that was meant does not reach it. Set the variable before starting the client.`;
}
