export const LEVELS = ["PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED"] as const;

/** How secret something is, from PUBLIC up to RESTRICTED. */
export type Level = (typeof LEVELS)[number];

export function rankOf(level: Level): number {
  return LEVELS.indexOf(level);
}

export function exceeds(level: Level, limit: Level): boolean {
  return rankOf(level) > rankOf(limit);
}

export function highest(a: Level, b: Level): Level {
  return exceeds(a, b) ? a : b;
}

/** Reads a level in any letter case, and throws on anything else. */
export function parseLevel(value: unknown): Level {
  const level = LEVELS.find((name) => name === String(value).trim().toUpperCase());
  if (!level) throw new TypeError(`${JSON.stringify(value)} is not a level. Use one of ${LEVELS.join(", ")}.`);
  return level;
}
