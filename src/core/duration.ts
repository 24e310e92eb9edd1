const UNITS_MS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:m|mins?|minutes?)$/, 60_000],
  [/^(?:h|hrs?|hours?)$/, 3_600_000],
  [/^(?:d|days?)$/, 86_400_000],
  [/^(?:w|weeks?)$/, 604_800_000],
];

/** Reads `90s`, `1.5 hours` or a bare unit such as `hour`. */
export function parseDurationMs(text: string): number | undefined {
  // It is more likely months than minutes, and `audit --prune 6M` cannot be undone.
  if (/\d\s*M\s*$/.test(text)) return undefined;
  const [, amount = "1", unit = ""] = /^(\d+(?:\.\d+)?)?\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const unitMs = UNITS_MS.find(([name]) => name.test(unit))?.[1];
  return unitMs && Math.round(Number(amount) * unitMs);
}
