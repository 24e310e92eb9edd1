import { LRUCache } from "lru-cache";
import { exceeds, type Level } from "../core/labels.js";

const REMEMBERED_TAINTS = 50_000;

/** The latest taints seen in a file. An older copy written over it is the same file to the system, but has lower ones. */
export class SeenTaints {
  // Bounded by size, since `max` would allocate room for every entry at each start.
  readonly #levels = new LRUCache<string, Level>({ maxSize: REMEMBERED_TAINTS, sizeCalculation: () => 1 });

  /** For a level that is on disk. */
  note(session: string, level: Level): Level {
    if (level !== "PUBLIC") this.#levels.set(session, level);
    return level;
  }

  check(session: string, stored: Level): void {
    if (exceeds(this.#levels.peek(session) ?? "PUBLIC", stored))
      throw new Error("its database file was overwritten while in use, and has lost this session's taint");
  }
}
