// Stands in for the worker script, and misbehaves as the request's URL tells it to.
import { parentPort, threadId } from "node:worker_threads";

const hoard = [];

parentPort.on(
  "message",
  ({
    input: {
      options: { url, gate },
    },
  }) => {
    if (url === "exit:") process.exit(3);
    if (url === "throw:") throw new Error("broken");
    if (url === "hang:") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    if (url === "pause:") Atomics.wait(gate, 0, 0);
    while (url === "heap:") hoard.push(new Array(100_000).fill(0.5));
    if (url === "buffers:") hoard.push(Buffer.alloc(200 * 2 ** 20, 1));
    else parentPort.postMessage({ output: { content: `thread ${threadId}` } });
  },
);
