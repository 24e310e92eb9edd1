// Runs the tests of the AI SDK's tools against the SDK that another project has installed.
import { createRequire } from "node:module";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const { resolve } = createRequire(join(process.env.TESTED_PROJECT ?? process.cwd(), "package.json"));

export default defineConfig({
  resolve: { alias: Object.fromEntries(["ai", "@ai-sdk/openai-compatible"].map((name) => [name, resolve(name)])) },
  test: {
    include: ["test/agent/{ai-sdk,guard-tools}.test.js"],
    setupFiles: ["test/support/environment.js"],
    testTimeout: 60_000,
    isolate: false,
    maxWorkers: 1,
  },
});
