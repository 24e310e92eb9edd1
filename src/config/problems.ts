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
  /** For a list in brackets that holds nothing but comments. */
  readonly isCommentedOut?: boolean;
}

/** Where each map and list was written. It is keyed by object, so a section keeps its lines inside another config. */
export const places = new WeakMap<object, Place>();

/** Keys may be written in any letter case. */
export function childOf(parent: object, name: string): unknown {
  return Object.entries(parent).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** What was written at `path`, before any default or tidying. */
export function writtenAt(config: unknown, path: Path): unknown {
  return path.reduce((value, key) => childOf(Object(value), String(key)), config);
}

/** The places of those entries of a list that have `key` with no value. One entry may stand for a list of one. */
export function entriesLeftBlank(config: unknown, list: Path, key: string): number[] {
  return [writtenAt(config, list)].flat().flatMap((entry, index) => (writtenAt(entry, [key]) === null ? [index] : []));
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

/** A problem with its place. One of the environment has no key, and a config made in code has no file. */
export interface Notice {
  readonly file?: string;
  readonly line?: number;
  readonly key?: string;
  readonly message: string;
}

export function noticeOf(config: unknown, { path, message }: Problem): Notice {
  const key = path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
    .join("")
    .slice(1);
  const place = locate(config, path) ?? places.get(Object(config));
  return { file: place?.file, line: place?.line, key: key || "the configuration", message };
}

export function describeNotice({ file, line, key, message }: Notice): string {
  return [file && `${file}, line ${line}`, key, message].filter(Boolean).join(": ");
}

export function configError(config: unknown, problems: readonly Problem[]): ConfigError {
  return new ConfigError(problems.map((problem) => describeNotice(noticeOf(config, problem))).join("\n"));
}
