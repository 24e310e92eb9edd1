import type { Effort } from "../core/job.js";
import type { ReadOptions } from "./document.js";
import { formatsOf } from "./formats.js";
import { sniff } from "./sniff.js";

/** A body this small is read in about the time that it takes to hand it to a thread and back. */
export const INLINE_BYTES = 32 * 1024;

/** The input of a job that reads a body. */
export interface BodyToRead {
  readonly bytes: Uint8Array;
  readonly options: ReadOptions;
}

export function effortOf({ bytes, options }: BodyToRead): Effort {
  return { size: bytes.length, needsThread: formatsOf(sniff(bytes, options), options)[0]?.needsThread };
}
