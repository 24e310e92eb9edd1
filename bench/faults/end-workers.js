// Loaded into a replica ahead of the command. A thread has no process id, so SIGUSR2 stands in for killing it.
const workers = new Set();
process.on("worker", (worker) => workers.add(worker.once("exit", () => workers.delete(worker))));
process.on("SIGUSR2", () => {
  for (const worker of workers) worker.terminate();
});
