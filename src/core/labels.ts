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

export function lowest(a: Level, b: Level): Level {
  return exceeds(a, b) ? b : a;
}

/** Reads a level in any letter case, and throws on anything else. */
export function parseLevel(value: unknown): Level {
  const level = LEVELS.find((name) => name === String(value).trim().toUpperCase());
  if (!level) throw new TypeError(`${JSON.stringify(value)} is not a level. Use one of ${LEVELS.join(", ")}.`);
  return level;
}

/** How secret a text is, and where it came from. Showing the text raises the session's taint to this. */
export interface Label {
  readonly level: Level;
  readonly reason: string;
  /** Set if the text may hold a third party's words: where they came from. Showing it exposes the session. */
  readonly exposure?: string;
}

export type Labelled<Value> = Value & { readonly label: Label };

export const PUBLIC_LABEL: Label = { level: "PUBLIC", reason: "" };

/** Of two at one level, the first: it is the one that raised the taint. It is untrusted if either is. */
export function higherLabel(first: Label, second: Label): Label {
  const higher = exceeds(second.level, first.level) ? second : first;
  const exposure = first.exposure ?? second.exposure;
  return exposure === higher.exposure ? higher : { ...higher, exposure };
}
