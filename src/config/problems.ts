export type Path = readonly PropertyKey[];

export interface Problem {
  readonly path: Path;
  readonly message: string;
}

/** The configuration cannot be used. The message lists each problem, with its file and line where there is one. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
}

export interface Place {
  readonly file: string;
  readonly line: number;
  /** The line of each key or item, by its lower-case name. */
  readonly lines: ReadonlyMap<string, number>;
}

/** Where each map and list was written. It is keyed by object, so a section keeps its lines inside another config. */
export const places = new WeakMap<object, Place>();

/** Keys may be written in any letter case. */
export function childOf(parent: object, name: string): unknown {
  return Object.entries(parent).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** The file and line nearest to `path`. */
export function locate(config: unknown, path: Path): { file: string; line: number } | undefined {
  let found: { file: string; line: number } | undefined;
  let value = config;
  for (const key of path) {
    if (typeof value !== "object" || value === null) break;
    const name = String(key).toLowerCase();
    const place = places.get(value);
    if (place) found = { file: place.file, line: place.lines.get(name) ?? place.line };
    value = childOf(value, name);
  }
  return found;
}

export function configError(config: unknown, problems: readonly Problem[]): ConfigError {
  const lines = problems.map(({ path, message }) => {
    const place = locate(config, path);
    const key = path
      .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
      .join("")
      .slice(1);
    return `${place ? `${place.file}, line ${place.line}: ` : ""}${key || "the configuration"}: ${message}`;
  });
  return new ConfigError(lines.join("\n"));
}
