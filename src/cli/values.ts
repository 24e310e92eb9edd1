import { InvalidArgumentError } from "commander";
import { parseDurationMs } from "../core/duration.js";
import { messageOf } from "../core/errors.js";

/** Turns a parser's own error into one that the command line reports with the option's name. */
export function parsedBy<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

export function oneOf<Word extends string>(words: readonly Word[]): (text: string) => Word {
  return (text) => {
    const word = words.find((candidate) => candidate === text.trim().toLowerCase());
    if (word) return word;
    throw new InvalidArgumentError(`It must be one of ${words.join(", ")}.`);
  };
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

function instantOf(text: string): number {
  // A bare unit reads as one of it, but `--prune d` is more likely an unset variable than a wish.
  const ageMs = /^\d/.test(text) ? parseDurationMs(text) : undefined;
  if (ageMs !== undefined) return Math.max(0, Date.now() - ageMs);
  const [, day = "", time = "00:00", zone = "Z"] = ISO_TIME.exec(text.toUpperCase()) ?? [];
  // Date would turn 31 February into a day of March.
  return new Date(day).getUTCDate() === Number(day.slice(8)) ? Date.parse(`${day}T${time}${zone}`) : Number.NaN;
}

/** An age such as `2h`, or a date or time, in UTC unless it has a zone. Gives ISO 8601 in UTC. */
export function pointInTime(text: string): string {
  const instant = instantOf(text.trim());
  if (!Number.isNaN(instant)) return new Date(instant).toISOString();
  throw new InvalidArgumentError(
    "It must be an age such as 30m or 7d, or a time such as 2026-03-01 or 2026-03-01T12:00Z.",
  );
}

/** Pruning cannot be undone, so a unit that could be misread is refused. */
export function pruningAge(text: string): string {
  if (/\d\s*m\s*$/i.test(text)) throw new InvalidArgumentError("m could be minutes or months. Write 6min or 180d.");
  return pointInTime(text);
}
