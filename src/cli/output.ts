import { once } from "node:events";
import { withoutControls } from "../core/text.js";

export const EXIT = { done: 0, failed: 1, usage: 2, blocked: 3, interrupted: 130 } as const;

/** The command line is wrong. The message says how. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
export type Colour = keyof typeof COLOURS;

/** Text made safe for a terminal, coloured only where a person is looking and has not set NO_COLOR. */
export function paint(text: string, colour?: Colour, stream: NodeJS.WriteStream = process.stdout): string {
  const safe = withoutControls(text);
  const isWanted = colour && stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return isWanted ? `\x1b[${COLOURS[colour]}m${safe}\x1b[0m` : safe;
}

/** Writes lines that are already safe, and waits for a slow reader so that memory stays bounded. */
export async function printPainted(lines: readonly string[]): Promise<void> {
  if (lines.length > 0 && !process.stdout.write(`${lines.join("\n")}\n`)) await once(process.stdout, "drain");
}

/** Content, to stdout. */
export function print(text: string): Promise<void> {
  return printPainted(text === "" ? [] : [paint(text).replace(/\n$/, "")]);
}

/** Status, to stderr. */
export function note(text: string, colour: Colour = "dim"): void {
  process.stderr.write(`${paint(text, colour, process.stderr)}\n`);
}

/** JSON leaves some characters unescaped that a terminal would obey. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(
    /[\x7f-\x9f\u202a-\u202e]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function printJson(value: unknown): Promise<void> {
  return printPainted([toJson(value, 2)]);
}

/** An ISO 8601 time to the second. */
export function shortTime(time: string): string {
  return `${time.slice(0, 19)}Z`;
}
