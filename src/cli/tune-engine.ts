import { setFlagsFromString } from "node:v8";

/** V8 settings for a busy server. They hold for the whole process, so only `mcp --http` sets them. */
export function tuneEngine(): void {
  // By default V8 lets the heap grow to four times what is live before it collects old objects.
  setFlagsFromString("--heap-growing-percent=30");
  // Pages differ so much that optimised code is often thrown away. With no core to spare, it must be cheap to make.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=300");
  // Node 20 also optimises too early. Later versions wait longer, and have no such flag.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=400000");
}
