import { oneLine } from "../core/text.js";

const MAX_ID_CHARS = 256;

export function checkSessionId(id: unknown): string {
  if (typeof id === "string" && id !== "" && id.isWellFormed() && oneLine(id, MAX_ID_CHARS) === id) return id;
  throw new TypeError(`A session id must be one line of 1 to ${MAX_ID_CHARS} characters, with no space at either end.`);
}
