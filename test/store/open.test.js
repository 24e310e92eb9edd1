import { execFileSync } from "node:child_process";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { describeStore, openStore } from "../../src/store/open.ts";
import { serve } from "../support/world.js";

test.each([
  ["postgres://web:hunter2@db.test:5432/web?sslmode=verify-full", "postgres://db.test:5432/web"],
  ["postgresql://web:hun@ter2@db.test/web", "postgresql://db.test/web"],
  ["postgres://db.test/web?password=hunter2", "postgres://db.test/web"],
  ["postgres://web:hunter2@/web?host=/run/postgresql", "postgres:///web"],
  ["postgres://db.test/web?password=hun@ter2", "postgres://…"],
  ["postgres://web:12/hunter2@db.test/web", "postgres://…"],
  ["postgres://web:hun#ter2@db.test/web", "postgres://…"],
  ["postgres://web:hunter2", "postgres://…"],
  ["/state/me@home?.db", "/state/me@home?.db"],
])("%s is shown as %s", (location, shown) => {
  expect(describeStore(location)).toBe(shown);
});

test("a URL whose password could be taken for its host or database is refused before any connection", async () => {
  const { server, port } = await serve(() => {});
  let connections = 0;
  server.on("connection", () => connections++);
  const error = await openStore(`postgres://127.0.0.1:${port}/hunter2@127.0.0.1/web`).catch((thrown) => thrown);
  expect(error.message).toMatch(/Percent-encode/);
  expect(inspect(error)).not.toContain("hunter2");
  expect(connections).toBe(0);
});

test.each([
  ["/web?sslmode=verify_full", /sslmode must be one of disable, allow/],
  ["/web?sslmode=verify-full&sslrootcert=/missing/ca.pem", /sslrootcert file .missing.ca.pem cannot be read .ENOENT/],
  ["/web?dbname=other", /option dbname is not supported/],
  ["/web?gssencmode=require", /option gssencmode is not supported/],
  ["/web?channel_binding=require", /only with sslmode=verify-full/],
  [",localhost:5432/web", /lists several hosts/],
])("a URL ending in %s is refused with its reason, before any connection", async (ending, reason) => {
  const { server, port } = await serve(() => {});
  let connections = 0;
  server.on("connection", () => connections++);
  const error = await openStore(`postgres://web:hunter2@127.0.0.1:${port}${ending}`).catch((thrown) => thrown);
  expect(error.message).toMatch(reason);
  expect(inspect(error)).not.toContain("hunter2");
  expect(connections).toBe(0);
});

test("a SQLite store does not load the PostgreSQL driver", () => {
  const script = `const { openStore } = await import("${new URL("../../dist/store/open.js", import.meta.url)}");
    await openStore();
    console.log(Object.keys((await import("node:module")).createRequire(process.execPath).cache).join())`;
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" });
  expect(loaded).toMatch(/node_modules.libsql/);
  expect(loaded).not.toMatch(/node_modules.pg/);
});
