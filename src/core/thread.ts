import { Worker } from "node:worker_threads";
import { asToolError, codeOf, ToolError } from "./errors.js";
import { installedFile, WORKER_SCRIPT } from "./installation.js";
import type { JobReply, JobRequest } from "./job.js";

/** One worker thread, which runs one job at a time. It keeps the process alive only while it works. */
export class Thread {
  readonly #worker: Worker;
  #pending: { resolve(output: unknown): void; reject(reason: unknown): void } | undefined;
  #alive = true;
  #jobs = 0;

  constructor(heapLimitMb: number, entry: string | URL = installedFile(WORKER_SCRIPT)) {
    // The parent's flags are not the worker's: with --input-type, for one, it would refuse to load a file.
    this.#worker = new Worker(entry, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: heapLimitMb } });
    this.#worker.on("message", (reply: JobReply) => this.#receive(reply));
    this.#worker.on("error", (error) => this.#fail(scriptError(error)));
    this.#worker.on("exit", (status) => this.#fail(exitError(status)));
  }

  get alive(): boolean {
    return this.#alive;
  }

  get jobs(): number {
    return this.#jobs;
  }

  run(request: JobRequest, transfer: ArrayBuffer | undefined): Promise<unknown> {
    this.#jobs++;
    return new Promise((resolve, reject) => {
      this.#worker.postMessage(request, transfer ? [transfer] : []);
      this.#pending = { resolve, reject };
      this.#worker.ref();
    });
  }

  /** Ends the thread, wherever it is. A job in progress rejects with `reason`. */
  async end(reason?: unknown): Promise<void> {
    this.#fail(reason);
    await this.#worker.terminate();
  }

  #receive(reply: JobReply): void {
    if (!this.#alive) return;
    this.#worker.unref();
    if ("output" in reply) this.#pending?.resolve(reply.output);
    else if ("error" in reply) this.#pending?.reject(reply.error);
    else this.#pending?.reject(new ToolError(reply.failure.code, reply.failure.message, reply.failure));
    this.#pending = undefined;
    if (reply.isSpent) void this.end();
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

/** The script catches whatever a job throws, so any other error is its own: it is missing, say, or damaged. */
function scriptError(cause: unknown): ToolError {
  return codeOf(cause) === "ERR_WORKER_OUT_OF_MEMORY" ? outOfMemoryError() : asToolError(cause);
}

function exitError(status: number): ToolError {
  const cause = new Error(`The worker exited with status ${status}`);
  // A whole script waits for jobs, and never comes to its end.
  if (status === 0) return asToolError(cause);
  return new ToolError("unsupported_content", "The reader crashed on this document. Try another source.", { cause });
}
