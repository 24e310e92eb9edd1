// A thread that times /healthz as a load balancer would: on a new connection, on a schedule that no answer delays.
import { get } from "node:http";
import { parentPort, workerData as url } from "node:worker_threads";

const EVERY_MS = 50;

setInterval(() => {
  const began = performance.now();
  const report = (isHealthy) => parentPort.postMessage(isHealthy ? performance.now() - began : Infinity);
  get(url, { agent: false }, (response) => report(response.resume().statusCode === 200)).on("error", () =>
    report(false),
  );
}, EVERY_MS);
