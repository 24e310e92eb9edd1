import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    setupFiles: ["test/support/environment.js"],
    projects: [
      { extends: true, test: { name: "unit", include: ["test/**/*.test.js"], exclude: ["test/system/**"] } },
      { extends: true, test: { name: "system", include: ["test/system/**/*.test.js"], testTimeout: 300_000 } },
    ],
  },
});
