import { availableParallelism } from "node:os";
import { ToolError } from "../core/errors.js";
import { Limiter } from "../core/limiter.js";
import type { Reading } from "./document.js";
import { formatsOf } from "./formats.js";
import { readDocument } from "./read.js";
import { outOfMemoryError, ReaderThread, type ThreadReadOptions } from "./reader-thread.js";
import { sniff } from "./sniff.js";

export interface Extractor {
  /** Rejects with `signal.reason` when aborted, and ends the work if it runs on a thread. */
  read(bytes: Uint8Array, options: ThreadReadOptions, signal: AbortSignal): Promise<Reading>;
  close(): Promise<void>;
}

interface PoolOptions {
  cores?: number;
  heapLimitMb?: number;
  /** The script that the threads run. */
  entry?: string | URL;
}

/** A page this small is read in about the time it takes to hand it to a thread and back. */
const SMALL_PAGE_BYTES = 32 * 1024;
/** Up to this size, one page is read sooner than a thread can start. */
const ORDINARY_PAGE_BYTES = 1024 * 1024;
/** When every read in progress has run this long, one more may start, so that those behind them go ahead. */
const SLOW_READ_MS = 500;
const MEMORY_CHECK_MS = 200;
const IDLE_THREAD_MS = 60_000;

export function createExtractor(options: PoolOptions = {}): Extractor {
  return new Pool(options);
}

class Pool implements Extractor {
  readonly #cores: number;
  readonly #heapLimitMb: number;
  /** Bounds memory when slow reads pile up. */
  readonly #maxThreads: number;
  readonly #startThread: () => ReaderThread;
  readonly #busy = new Set<ReaderThread>();
  readonly #slow = new Set<ReaderThread>();
  readonly #idle = new Map<ReaderThread, NodeJS.Timeout>();
  readonly #turns: Limiter;
  #hasReadOrdinaryPage = false;
  #closed = false;

  constructor({ cores = availableParallelism(), heapLimitMb = 1024, entry }: PoolOptions) {
    this.#cores = cores;
    this.#heapLimitMb = heapLimitMb;
    this.#maxThreads = Math.max(8, 2 * cores);
    this.#turns = new Limiter(cores);
    this.#startThread = () => new ReaderThread(heapLimitMb, entry);
  }

  async read(bytes: Uint8Array, options: ThreadReadOptions, signal: AbortSignal): Promise<Reading> {
    signal.throwIfAborted();
    if (this.#closed) throw closedError();
    if (this.#claimInline(bytes, options)) {
      const reading = await readDocument(bytes, options);
      signal.throwIfAborted();
      return reading;
    }
    return this.#turns.run(() => this.#readOnThread(bytes, options, signal), signal);
  }

  async close(): Promise<void> {
    this.#closed = true;
    const threads = [...this.#busy, ...this.#idle.keys()];
    for (const timer of this.#idle.values()) clearTimeout(timer);
    this.#idle.clear();
    await Promise.all(threads.map((thread) => thread.end(closedError())));
  }

  /** Whether to read on the calling thread. The first ordinary page is, since a command may read no other. */
  #claimInline(bytes: Uint8Array, options: ThreadReadOptions): boolean {
    const [format] = formatsOf(sniff(bytes, options), options);
    if (!format) return true;
    if (format.needsThread === "always" || bytes.length > ORDINARY_PAGE_BYTES) return false;
    if (format.needsThread === "if huge" || bytes.length <= SMALL_PAGE_BYTES) return true;
    const isFirst = !this.#hasReadOrdinaryPage;
    this.#hasReadOrdinaryPage = true;
    return isFirst;
  }

  /** A thread for each core, and one more only when all are stuck: a new thread spends seconds of CPU warming up. */
  #markSlow(thread: ReaderThread, isSlow: boolean): void {
    if (isSlow) this.#slow.add(thread);
    else this.#slow.delete(thread);
    this.#turns.resize(Math.max(this.#cores, Math.min(this.#slow.size + 1, this.#maxThreads)));
  }

  async #readOnThread(bytes: Uint8Array, options: ThreadReadOptions, signal: AbortSignal): Promise<Reading> {
    signal.throwIfAborted();
    if (this.#closed) throw closedError();
    const thread = this.#takeIdle() ?? this.#startThread();
    this.#busy.add(thread);
    const onAbort = (): void => void thread.end(signal.reason);
    signal.addEventListener("abort", onAbort);
    const slowTimer = setTimeout(() => this.#markSlow(thread, true), SLOW_READ_MS);
    const memoryTimer = this.#watchMemory(thread);
    try {
      return await thread.read(bytes, options);
    } finally {
      clearTimeout(slowTimer);
      clearInterval(memoryTimer);
      signal.removeEventListener("abort", onAbort);
      this.#busy.delete(thread);
      this.#markSlow(thread, false);
      this.#release(thread);
    }
  }

  /** A heap limit does not count buffers, and a PDF's streams can inflate to gigabytes of them. */
  #watchMemory(thread: ReaderThread): NodeJS.Timeout {
    const before = process.memoryUsage.rss();
    let mostThreads = 1;
    return setInterval(() => {
      mostThreads = Math.max(mostThreads, this.#busy.size);
      const grownMb = (process.memoryUsage.rss() - before) / 2 ** 20;
      if (grownMb > this.#heapLimitMb * (mostThreads + 0.5)) void thread.end(outOfMemoryError());
    }, MEMORY_CHECK_MS);
  }

  /** The thread that has read the most has the best compiled code. The others are left to expire. */
  #idleByWarmth(): ReaderThread[] {
    return [...this.#idle.keys()].sort((a, b) => b.reads - a.reads);
  }

  #takeIdle(): ReaderThread | undefined {
    for (const thread of this.#idleByWarmth()) {
      clearTimeout(this.#idle.get(thread));
      this.#idle.delete(thread);
      if (thread.alive) return thread;
    }
    return undefined;
  }

  #release(thread: ReaderThread): void {
    if (thread.alive) this.#idle.set(thread, setTimeout(() => this.#retire(thread), IDLE_THREAD_MS).unref());
    for (const spare of this.#idleByWarmth().slice(this.#cores)) this.#retire(spare);
  }

  #retire(thread: ReaderThread): void {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    void thread.end();
  }
}

function closedError(): ToolError {
  return new ToolError("cancelled", "The web tools were closed before this document was read.");
}
