import { copyFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { command } from "../support/cli.js";
import { plain } from "../support/servers.js";
import { scratchFolder, setup } from "../support/world.js";
import { opened } from "./contract.js";
import { fixture } from "./format-1.js";
import { record, recordsIn } from "./records.js";

const url = "http://site.test/";
const newFile = () => join(scratchFolder(), "state", "web.db");
const remove = (path, ...endings) => endings.map((ending) => rmSync(path + ending));
const failure = (cause) => ({ code: "store_failed", message: expect.stringContaining(cause) });
const running = (store, page = plain("Drip")) => setup({ routes: { "/": page }, config: { web: { store } } });

function replace(path) {
  copyFileSync(fixture("store-1.db"), `${path}.new`);
  renameSync(`${path}.new`, path);
}

function overwrite(path, format) {
  const other = new Database(path);
  other.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  other.close();
  copyFileSync(fixture(`store-${format}.db`), path);
}

function copyOf(path) {
  const copy = join(scratchFolder(), "copy.db");
  copyFileSync(path, copy);
  return copy;
}

test.each([
  ["all files deleted", (path) => remove(path, "", "-wal", "-shm"), "database file was deleted or moved"],
  ["the database deleted", (path) => remove(path, ""), "database file was deleted or moved"],
  ["the database replaced", replace, "database file was replaced"],
  [
    "the folder moved",
    (path) => renameSync(dirname(path), `${dirname(path)}.old`),
    "database file was deleted or moved",
  ],
  ["the log deleted", (path) => remove(path, "-wal"), "-wal file was deleted or moved"],
  ["the log replaced", (path) => replace(`${path}-wal`), "-wal file was replaced"],
  ["the log's index deleted", (path) => remove(path, "-shm"), "-shm file was deleted or moved"],
])("with %s, nothing is sent, read or confirmed", async (_name, spoil, cause) => {
  const path = newFile();
  const { session, lookups } = await running(path);
  spoil(path);
  expect((await session.fetch({ url })).error).toMatchObject(failure(cause));
  await expect(session.taint()).rejects.toThrow(cause);
  await expect(session.raiseTaint("INTERNAL", "read mail")).rejects.toThrow(cause);
  expect(lookups).toEqual([]);
});

test.each([[["", "-wal", "-shm"]], [[""]]])(
  "a raise into a new store, after %j went, is not missed",
  async (endings) => {
    const path = newFile();
    const { session, lookups, web } = await running(path);
    remove(path, ...endings);
    const raised = await command({ config: { web: { store: path } } }).run(
      "session",
      "raise",
      session.id,
      "RESTRICTED",
    );
    expect(raised.status).toBe(0);
    expect((await session.fetch({ url })).error).toMatchObject(failure("database file was replaced"));
    expect(lookups).toEqual([]);
    await web.close();
    expect((await (await opened(path)).session(session.id)).level).toBe("RESTRICTED");
  },
);

test("a page is withheld if the files go while it is fetched", async () => {
  const path = newFile();
  const { session } = await running(path, (...exchange) => {
    remove(path, "", "-wal", "-shm");
    plain("Drip")(...exchange);
  });
  expect((await session.fetch({ url })).error).toMatchObject(failure("deleted or moved"));
});

test("calls work again when the folder is moved back", async () => {
  const path = newFile();
  const { session, audit } = await running(path);
  renameSync(dirname(path), `${dirname(path)}.old`);
  expect((await session.fetch({ url })).ok).toBe(false);
  renameSync(`${dirname(path)}.old`, dirname(path));
  expect((await session.fetch({ url })).ok).toBe(true);
  expect(await audit()).toHaveLength(1);
});

test("what a deleted log held is saved in the database at the first failure", async () => {
  const path = newFile();
  const store = await opened(path);
  await store.commit({ record: record(), raise: { level: "RESTRICTED", reason: "r" } });
  remove(path, "-wal", "-shm");
  await expect(store.begin(record())).rejects.toThrow("-wal file");
  expect(await recordsIn(await opened(copyOf(path)))).toMatchObject([{ taintAfter: "RESTRICTED" }]);
});

test("the old log is not replayed into a database that took its own one's place", async () => {
  const path = newFile();
  const store = await opened(path);
  await store.commit({ record: record() });
  replace(path);
  await store.close();
  const { stdout } = await command({ config: { web: { store: path } } }).run("audit", "--json");
  const expected = await recordsIn(await opened(copyOf(fixture("store-1.db"))));
  expect(stdout.trim().split("\n").map(JSON.parse)).toMatchObject(expected);
});

test.each([
  [1, ""],
  [2, "overwritten while in use"],
])("a copy in format %i written over the database does not lower a taint", async (format, cause) => {
  const path = newFile();
  const { session, lookups } = await running(path);
  await session.raiseTaint("RESTRICTED", "read payroll");
  overwrite(path, format);
  expect((await session.fetch({ url })).error).toMatchObject(failure(cause));
  expect(lookups).toEqual([]);
});

test("an older copy written over the database does not undo an exposure", async () => {
  const path = newFile();
  const store = await opened(path);
  await store.commit({ record: record(), expose: "read a page" });
  overwrite(path, 2);
  await expect(store.begin(record())).rejects.toThrow("has lost this session's exposure");
});

test("a store behind a symbolic link works until the link leads elsewhere", async () => {
  const [real, link] = [copyOf(fixture("store-1.db")), newFile()];
  mkdirSync(dirname(link));
  symlinkSync(real, link);
  const store = await opened(link);
  expect(await store.begin(record())).toEqual({ taint: "PUBLIC" });
  rmSync(link);
  symlinkSync(copyOf(fixture("store-1.db")), link);
  await expect(store.begin(record())).rejects.toThrow("database file was replaced");
});
