import { expect, onTestFinished, test, vi } from "vitest";
import { command } from "../support/cli.js";
import { startPostgres } from "../support/postgres.js";

test("both MCP servers name a PostgreSQL store without its login", async () => {
  const cluster = await startPostgres();
  onTestFinished(() => cluster.close());
  const store = await cluster.createDatabase();
  const { host, pathname } = new URL(store);
  const shown = `postgres://${host}${pathname}`;
  const { run, start } = command({ config: { web: { store } } });
  expect((await run("mcp")).stderr).toContain(`\nStore: ${shown}\n`);
  const { output } = start("mcp", "--http", "0");
  await vi.waitUntil(() => output.stderr.endsWith("\n"), 30_000);
  expect(JSON.parse(output.stderr)).toMatchObject({ event: "listening", store: shown });
});
