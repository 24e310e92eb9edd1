import { exceeds, type Level } from "../core/labels.js";

const REMEMBERED_TAINTS = 50_000;

/** The latest taints seen in a file. An older copy written over it is the same file to the system, but has lower ones. */
export class SeenTaints {
  readonly #levels = new Map<string, Level>();

  /** For a level that is on disk. */
  note(session: string, level: Level): Level {
    if (level === "PUBLIC") return level;
    this.#levels.delete(session);
    this.#levels.set(session, level);
    if (this.#levels.size > REMEMBERED_TAINTS) this.#levels.delete(this.#levels.keys().next().value as string);
    return level;
  }

  check(session: string, stored: Level): void {
    if (exceeds(this.#levels.get(session) ?? "PUBLIC", stored))
      throw new Error("its database file was overwritten while in use, and has lost this session's taint");
  }
}
