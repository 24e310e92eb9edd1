import { availableParallelism } from "node:os";
import { ToolError } from "./errors.js";
import type { Effort, Job, JobRequest } from "./job.js";
import { Limiter } from "./limiter.js";
import { outOfMemoryError, Thread } from "./thread.js";

interface PoolOptions {
  /** The process makes one call and ends, so nobody else waits for its main thread. */
  isOneShot?: boolean;
  cores?: number;
  heapLimitMb?: number;
  /** The script that the threads run. */
  entry?: string | URL;
}

const MEBIBYTE = 2 ** 20;
/** Up to this size, one job is done sooner than a thread can start. */
const ONE_SHOT_SIZE = MEBIBYTE;
const INLINE_LIMIT_MS = 40;
/** Reading takes up to 45 times a page's size in memory. Larger jobs have a queue of their own, limited by size. */
export const HUGE_SIZE = 4 * MEBIBYTE;
const HUGE_SIZE_AT_ONCE = 20 * MEBIBYTE;
/** An idle thread never gives its grown heap back, so a larger job gets a thread that ends with it. */
const OWN_THREAD_SIZE = 8 * MEBIBYTE;
/** When every job in progress has run this long, one more may start, unless they are this large together. */
const SLOW = { afterMs: 500, maxSize: 6 * MEBIBYTE };
const MEMORY_CHECK_MS = 200;
const IDLE_THREAD_MS = 60_000;

class TooSlowInline extends Error {}

/** Runs jobs where they cannot hold up other calls: small ones at once, and the rest on worker threads. */
export class Pool {
  readonly #isOneShot: boolean;
  readonly #cores: number;
  readonly #heapLimitMb: number;
  readonly #startThread: () => Thread;
  readonly #busy = new Set<Thread>();
  /** With the size of each one's job. */
  readonly #slow = new Map<Thread, number>();
  readonly #idle = new Map<Thread, NodeJS.Timeout>();
  readonly #ordinaryTurns: Limiter;
  readonly #hugeTurns = new Limiter(HUGE_SIZE_AT_ONCE);
  readonly #firstQueuedAt = new WeakMap<AbortSignal, number>();
  #closed = false;

  constructor({ isOneShot = false, cores = availableParallelism(), heapLimitMb = 1024, entry }: PoolOptions = {}) {
    this.#isOneShot = isOneShot;
    this.#cores = cores;
    this.#heapLimitMb = heapLimitMb;
    this.#ordinaryTurns = new Limiter(cores);
    this.#startThread = () => new Thread(heapLimitMb, entry);
  }

  /** Rejects with `signal.reason` when aborted, and ends the work if it runs on a thread. */
  async run<Input, Output>(
    job: Job<Input, Output>,
    input: Input,
    effort: Effort,
    signal: AbortSignal,
  ): Promise<Output> {
    this.#checkWanted(signal);
    const { size, needsThread } = effort;
    if (!needsThread && size <= (this.#isOneShot ? ONE_SHOT_SIZE : job.inlineSize)) {
      try {
        const output = await runInline(job, input);
        signal.throwIfAborted();
        return output;
      } catch (error) {
        if (!(error instanceof TooSlowInline)) throw error;
      }
    }
    const work = () => this.#runOnThread({ name: job.name, input }, effort, signal) as Promise<Output>;
    // A call's later jobs keep the place of its first. Otherwise a crowd's calls would all time out half done.
    const since = this.#firstQueuedAt.get(signal) ?? performance.now();
    this.#firstQueuedAt.set(signal, since);
    if (size <= HUGE_SIZE) return this.#ordinaryTurns.run(work, signal, { since, size });
    return this.#hugeTurns.run(work, signal, {
      since,
      weight: Math.max(size, Math.floor(HUGE_SIZE_AT_ONCE / this.#cores)),
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    const threads = [...this.#busy, ...this.#idle.keys()];
    for (const timer of this.#idle.values()) clearTimeout(timer);
    this.#idle.clear();
    await Promise.all(threads.map((thread) => thread.end(closedError())));
  }

  #checkWanted(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (this.#closed) throw closedError();
  }

  async #runOnThread(request: JobRequest, { size, transfer }: Effort, signal: AbortSignal): Promise<unknown> {
    this.#checkWanted(signal);
    const hasOwnThread = size > OWN_THREAD_SIZE;
    const thread = (hasOwnThread ? undefined : this.#takeIdle()) ?? this.#startThread();
    this.#busy.add(thread);
    const onAbort = (): void => void thread.end(signal.reason);
    signal.addEventListener("abort", onAbort);
    const slowTimer = size > HUGE_SIZE ? undefined : setTimeout(() => this.#noteSlow(thread, size), SLOW.afterMs);
    const memoryTimer = this.#watchMemory(thread);
    try {
      return await thread.run(request, transfer);
    } finally {
      clearTimeout(slowTimer);
      clearInterval(memoryTimer);
      signal.removeEventListener("abort", onAbort);
      this.#busy.delete(thread);
      this.#noteSlow(thread, undefined);
      if (hasOwnThread) void thread.end();
      else this.#rest(thread);
    }
  }

  /** A thread for each core, and one more only when all are stuck: a new thread spends seconds of CPU warming up. */
  #noteSlow(thread: Thread, size: number | undefined): void {
    if (size === undefined) this.#slow.delete(thread);
    else this.#slow.set(thread, size);
    const hasRoom = [...this.#slow.values()].reduce((sum, each) => sum + each, 0) < SLOW.maxSize;
    const wanted = Math.min(this.#slow.size + (hasRoom ? 1 : 0), Math.max(8, 2 * this.#cores));
    this.#ordinaryTurns.resize(Math.max(this.#cores, wanted));
  }

  /** A heap limit does not count buffers, and a PDF's streams can inflate to gigabytes of them. */
  #watchMemory(thread: Thread): NodeJS.Timeout {
    const before = process.memoryUsage.rss();
    let mostThreads = 1;
    return setInterval(() => {
      mostThreads = Math.max(mostThreads, this.#busy.size);
      const grownMb = (process.memoryUsage.rss() - before) / 2 ** 20;
      if (grownMb > this.#heapLimitMb * (mostThreads + 0.5)) void thread.end(outOfMemoryError());
    }, MEMORY_CHECK_MS);
  }

  /** The thread that has worked the most has the best compiled code. The others are left to expire. */
  #idleByWarmth(): Thread[] {
    return [...this.#idle.keys()].sort((a, b) => b.jobs - a.jobs);
  }

  #takeIdle(): Thread | undefined {
    for (const thread of this.#idleByWarmth()) {
      clearTimeout(this.#idle.get(thread));
      this.#idle.delete(thread);
      if (thread.alive) return thread;
    }
    return undefined;
  }

  #rest(thread: Thread): void {
    if (thread.alive) this.#idle.set(thread, setTimeout(() => this.#retire(thread), IDLE_THREAD_MS).unref());
    for (const spare of this.#idleByWarmth().slice(this.#cores)) this.#retire(spare);
  }

  #retire(thread: Thread): void {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    void thread.end();
  }
}

async function runInline<Input, Output>(job: Job<Input, Output>, input: Input): Promise<Output> {
  const work = await job.load();
  const giveUpAt = performance.now() + INLINE_LIMIT_MS;
  return work(input, () => {
    if (performance.now() > giveUpAt) throw new TooSlowInline();
  });
}

function closedError(): ToolError {
  return new ToolError("cancelled", "The web tools were closed before this document was read.");
}
