import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { codeOf, ToolError } from "../core/errors.js";
import type { Reading, ReadOptions } from "./document.js";
import type { Reply, Request } from "./worker.js";

const require = createRequire(import.meta.url);

export interface ThreadReadOptions extends ReadOptions {
  /** The caller is done with the bytes, so they may move to the thread, leaving it an empty array. */
  readonly handOver?: boolean;
}

/** One worker thread, which reads one document at a time. It keeps the process alive only while it reads. */
export class ReaderThread {
  readonly #worker: Worker;
  #pending: { resolve(reading: Reading): void; reject(reason: unknown): void } | undefined;
  #alive = true;
  #reads = 0;

  constructor(heapLimitMb: number, entry: string | URL = require.resolve("#extract-worker")) {
    // The parent's flags are not the worker's: with --input-type, for one, it would refuse to load a file.
    this.#worker = new Worker(entry, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: heapLimitMb } });
    this.#worker.on("message", (reply: Reply) => this.#receive(reply));
    this.#worker.on("error", (error) => this.#fail(crashError(error)));
    this.#worker.on("exit", (status) => this.#fail(crashError(new Error(`The worker exited with status ${status}`))));
  }

  get alive(): boolean {
    return this.#alive;
  }

  get reads(): number {
    return this.#reads;
  }

  read(bytes: Uint8Array, { handOver, ...options }: ThreadReadOptions): Promise<Reading> {
    this.#reads++;
    return new Promise((resolve, reject) => {
      // Moving frees the bytes at once, where a copy's source would wait for a full collection. Only a whole buffer can move.
      const moved = handOver && bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
      const request: Request = { bytes: moved, options };
      this.#worker.postMessage(request, [moved.buffer as ArrayBuffer]);
      this.#pending = { resolve, reject };
      this.#worker.ref();
    });
  }

  /** Ends the thread, wherever it is. A read in progress rejects with `reason`. */
  async end(reason?: unknown): Promise<void> {
    this.#fail(reason);
    await this.#worker.terminate();
  }

  #receive(reply: Reply): void {
    if (!this.#alive) return;
    this.#worker.unref();
    if ("reading" in reply) this.#pending?.resolve(reply.reading);
    else if ("error" in reply) this.#pending?.reject(reply.error);
    else this.#pending?.reject(new ToolError(reply.failure.code, reply.failure.message, reply.failure));
    this.#pending = undefined;
  }

  #fail(reason: unknown): void {
    this.#alive = false;
    this.#pending?.reject(reason);
    this.#pending = undefined;
  }
}

export function outOfMemoryError(): ToolError {
  return new ToolError(
    "too_large",
    "Reading this document takes more memory than is allowed. Look for a smaller version.",
  );
}

function crashError(cause: unknown): ToolError {
  if (codeOf(cause) === "ERR_WORKER_OUT_OF_MEMORY") return outOfMemoryError();
  return new ToolError("unsupported_content", "The reader crashed on this document. Try another source.", { cause });
}
