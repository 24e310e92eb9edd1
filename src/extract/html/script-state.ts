import { isObject } from "./rich-text.js";

export const MAX_SCRIPT_LENGTH = 8_000_000;
const MAX_STATES_PER_SCRIPT = 20;
const MAX_DEPTH = 24;
/** Where a state begins: in an assignment, or as the string that is handed to `JSON.parse`. */
const STATE_START = /=\s*(?=\{\s*"|\[\s*[{[])|JSON\.parse\(\s*(?=")/g;

/** The JSON that a script is, or that it assigns. */
export function* statesIn(script: string): Generator<unknown> {
  if (script.length > MAX_SCRIPT_LENGTH) return;
  const whole = /^\s*[[{]/.test(script) ? parseJson(script) : undefined;
  if (whole !== undefined) return yield revived(whole);
  const starts = new RegExp(STATE_START);
  for (let count = 0; count < MAX_STATES_PER_SCRIPT && starts.exec(script); count++) {
    const literal = script.slice(starts.lastIndex, endOfLiteral(script, starts.lastIndex));
    starts.lastIndex += literal.length;
    const state = parseJson(literal) ?? parseJson(literal.replace(/(?<=[:,[])undefined(?=[,}\]])/g, "null"));
    yield revived(typeof state === "string" ? parseJson(state) : state);
  }
}

export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The end of the object, array or string that begins at `start`. */
function endOfLiteral(source: string, start: number): number {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < source.length; at++) {
    const sign = source[at];
    if (sign === '"') isInString = !isInString;
    else if (isInString) at += sign === "\\" ? 1 : 0;
    else if (sign === "{" || sign === "[") depth++;
    else if (sign === "}" || sign === "]") depth--;
    if (depth === 0 && !isInString) return at + 1;
  }
  return source.length;
}

/** Nuxt and SvelteKit flatten their state into one list, in which an object's values are indexes. */
function revived(state: unknown): unknown {
  if (!Array.isArray(state) || !state.some((value) => typeof value === "string")) return state;
  const used = new Set<number>();
  const valueAt = (index: unknown, depth: number): unknown => {
    if (typeof index !== "number" || depth > MAX_DEPTH) return undefined;
    const value: unknown = state[index];
    // Each long value is taken once, so that a small list cannot unfold into a huge tree.
    if (typeof value === "object" || (typeof value === "string" && value.length > 200)) {
      if (used.has(index)) return undefined;
      used.add(index);
    }
    if (Array.isArray(value))
      return typeof value[0] === "string"
        ? valueAt(value[1], depth + 1)
        : value.map((item) => valueAt(item, depth + 1));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, valueAt(item, depth + 1)]));
  };
  return valueAt(0, 0) ?? state;
}

const STRING_PROPERTY = /(?<![\w$])([a-z_]{1,30})["']?\s{0,4}:\s{0,4}(["'`])/gi;
const ESCAPES: Record<string, string> = { n: "\n", r: "", t: " " };

/** The properties with a string for a value, in their order, of a script whose state is code and so cannot be parsed. */
export function* stringPropertiesOf(script: string): Generator<[key: string, value: string]> {
  if (script.length > MAX_SCRIPT_LENGTH) return;
  const properties = new RegExp(STRING_PROPERTY);
  for (let match = properties.exec(script); match; match = properties.exec(script)) {
    const start = properties.lastIndex;
    let end = start;
    while (end < script.length && script[end] !== match[2]) end += script[end] === "\\" ? 2 : 1;
    properties.lastIndex = end + 1;
    const value = script
      .slice(start, end)
      .replace(/\\(u[\da-f]{4}|x[\da-f]{2}|.)/gis, (_, code: string) =>
        code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
      );
    yield [match[1] as string, value];
  }
}
