import { oneLine } from "../text.js";
import { type Approver, describeApproval } from "../tools/approval.js";
import type { CallOptions } from "../tools/call.js";

let lastQuestion: Promise<unknown> = Promise.resolve();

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

/** One question at a time, so that an answer cannot be taken for a parallel call's. */
const askAtTerminal: Approver = (request, { signal }) => {
  const answer = lastQuestion.then(() => confirm(describeApproval(request), signal));
  lastQuestion = answer.catch(() => {});
  return answer;
};

/** Lets the person at the terminal approve calls, and cancel them with Ctrl-C. A second Ctrl-C ends the process. */
export function terminalControls(): CallOptions & { signal: AbortSignal } {
  const interrupt = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interrupt.abort());
  const hasPerson = process.stdin.isTTY && process.stderr.isTTY;
  return { signal: interrupt.signal, approve: hasPerson ? askAtTerminal : undefined };
}
