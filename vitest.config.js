import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Tests often wait on sockets and child processes, so no core is kept free.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 120_000,
    setupFiles: ["test/support/environment.js"],
    projects: [
      {
        extends: true,
        // Files share a process, which saves loading and warming the source for each. A test must undo what it stubs.
        test: { name: "unit", include: ["test/**/*.test.js"], exclude: ["test/system/**"], isolate: false },
      },
      { extends: true, test: { name: "system", include: ["test/system/**/*.test.js"], testTimeout: 300_000 } },
    ],
  },
});
