import { LRUCache } from "lru-cache";
import { Limiter } from "../../core/limiter.js";
import type { Pool } from "../../core/pool.js";
import { LargeBodies } from "./room.js";
import type { FetchResources } from "./types.js";

const MEBIBYTE = 1024 * 1024;
const MAX_BROWSERS = 4;
/** What a cache entry costs beyond its text, so that the number of empty ones is bounded too. */
export const ENTRY_BYTES = 2048;

function cacheOf<Value extends {}>(maxSize: number, ttl: number): LRUCache<string, Value> {
  // Ages go by the wall clock, which also counts the time that a laptop sleeps. Purging frees an idle process's memory.
  return new LRUCache({ maxSize, ttl, perf: { now: () => Date.now() }, ttlResolution: 0, ttlAutopurge: true });
}

export function openFetchResources(pool: Pool): FetchResources {
  return {
    pool,
    largeBodies: new LargeBodies(),
    browsers: new Limiter(MAX_BROWSERS),
    snapshots: cacheOf(48 * MEBIBYTE, 15 * 60_000),
    robotsFiles: cacheOf(8 * MEBIBYTE, 60 * 60_000),
  };
}

export async function closeFetchResources({ browsers, snapshots, robotsFiles }: FetchResources): Promise<void> {
  snapshots.clear();
  robotsFiles.clear();
  await browsers.idle();
}
