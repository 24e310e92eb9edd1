import { Console } from "node:console";
import { getPriority, setPriority } from "node:os";
import { parentPort } from "node:worker_threads";
import { type ErrorCode, messageOf, ToolError } from "../core/errors.js";
import type { Reading, ReadOptions } from "./document.js";
import { readDocument } from "./read.js";

export interface Request {
  bytes: Uint8Array;
  options: ReadOptions;
}

/** An error's class and fields do not survive `structuredClone`, so a ToolError travels as its parts. */
export type Reply =
  | { reading: Reading }
  | { failure: { code: ErrorCode; message: string; retryable: boolean; rule: string | undefined } }
  | { error: Error };

/** About a third of the event loop's share of a core that both want. */
const NICENESS = 5;

// Stdout may carry a protocol, and a library that logs must not write to it.
globalThis.console = new Console(process.stderr);

// With a reader on every core, the event loop must still come first. Only on Linux is a priority the thread's own.
if (process.platform === "linux") {
  try {
    setPriority(Math.min(getPriority() + NICENESS, 19));
  } catch {
    // A sandbox may forbid it.
  }
}

async function answer({ bytes, options }: Request): Promise<Reply> {
  try {
    return { reading: await readDocument(bytes, options) };
  } catch (error) {
    if (!(error instanceof ToolError)) return { error: error instanceof Error ? error : new Error(messageOf(error)) };
    const { code, message, retryable, rule } = error;
    return { failure: { code, message, retryable, rule } };
  }
}

parentPort?.on("message", async (request: Request) => parentPort?.postMessage(await answer(request)));
