import type { ErrorCode } from "./errors.js";

/**
 * Work that grows with a document, and so may have to run on a worker thread, where a deadline can end it. Its input
 * and output must survive `structuredClone`, and `runtime/worker.ts` must list it.
 */
export interface Job<Input, Output> {
  readonly name: string;
  /** An input up to this size takes a few milliseconds, so it is not worth handing to a thread. */
  readonly inlineSize: number;
  /** Work that may be slow even on a small input calls `checkTime` between steps. That moves it to a thread. */
  load(): Promise<(input: Input, checkTime: () => void) => Output | Promise<Output>>;
}

export interface Effort {
  /** In bytes or characters. */
  readonly size: number;
  /** It must not run on the calling thread, however small. */
  readonly needsThread?: boolean;
  /** A buffer in the input that the caller is done with. It moves to the thread, which saves a copy. */
  readonly transfer?: ArrayBuffer;
}

export interface JobRequest {
  readonly name: string;
  readonly input: unknown;
}

/** An error's class and fields do not survive `structuredClone`, so a ToolError travels as its parts. */
export type JobResult =
  | { output: unknown }
  | { failure: { code: ErrorCode; message: string; retryable: boolean; rule: string | undefined } }
  | { error: Error };

/** `isSpent`: the thread holds much memory that only its end gives back for certain. */
export type JobReply = JobResult & { isSpent?: boolean };
