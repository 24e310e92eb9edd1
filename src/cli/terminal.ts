import { Limiter } from "../core/limiter.js";
import { oneLine } from "../core/text.js";
import { type Approver, describeApproval } from "../runtime/exports.js";
import type { CallOptions } from "../runtime/session.js";

/** One at a time, so that an answer cannot be taken for a parallel call's. */
const questions = new Limiter(1);

async function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  signal.throwIfAborted();
  const { createInterface } = await import("node:readline");
  // Without `terminal`, Ctrl-C stays a signal.
  const prompt = createInterface({ input: process.stdin, terminal: false, signal });
  process.stderr.write(`${oneLine(question)} [y/N] `);
  const { value: answer = "" } = await prompt[Symbol.asyncIterator]().next();
  prompt.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

const askAtTerminal: Approver = (request, { signal }) =>
  questions.run(() => confirm(describeApproval(request), signal), signal);

/** Lets the person at the terminal approve calls, and cancel them with Ctrl-C. A second Ctrl-C ends the process. */
export function terminalControls(): CallOptions & { signal: AbortSignal } {
  const interrupt = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => interrupt.abort());
  const hasPerson = process.stdin.isTTY && process.stderr.isTTY;
  return { signal: interrupt.signal, approve: hasPerson ? askAtTerminal : undefined };
}
