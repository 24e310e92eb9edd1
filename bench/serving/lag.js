// Loaded into a server with --import. It appends each stall of the event loop to the file that LAG_FILE names.
import { appendFileSync } from "node:fs";

const TICK_MS = 5;
const NOTED_FROM_MS = 20;

let last = performance.now();
setInterval(() => {
  const lagMs = performance.now() - last - TICK_MS;
  if (lagMs >= NOTED_FROM_MS) appendFileSync(process.env.LAG_FILE, `${lagMs}\n`);
  last = performance.now();
}, TICK_MS).unref();
