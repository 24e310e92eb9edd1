import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { scratchFolder } from "../support/world.js";
import { callerContract } from "./callers.js";
import { opened, storeContract } from "./contract.js";
import { expectWhole, fixture, formatContract } from "./format-1.js";
import { olderSqlite } from "./older-release.js";
import { processContract } from "./processes.js";
import { AUDIT, record, recordsIn, times } from "./records.js";
import { replicaContract } from "./replicas.js";
import { upgradeContract } from "./upgrade.js";

const newFile = () => join(scratchFolder(), "web.db");

function restored(format) {
  const path = newFile();
  copyFileSync(fixture(`store-${format}.db`), path);
  return path;
}

function otherProgram(path, sql) {
  const database = new Database(path);
  onTestFinished(() => database.open && database.close());
  database.exec(sql);
  return database;
}

describe("in memory", () => {
  storeContract(() => undefined);
  callerContract(() => undefined);

  test("it drops old records, and never a tainted or exposed session", async () => {
    const store = await opened();
    await store.commit({ record: record({ session: "first" }), raise: { level: "INTERNAL", reason: "r" } });
    await store.commit({ record: record({ session: "exposed" }), expose: "r" });
    await store.createSession("idle");
    await times(55_000, (index) => store.createSession(`s${index}`));
    await times(20_000, (index) => store.commit({ record: record({ callId: `${index}` }) }));
    const records = await recordsIn(store);
    expect(records.length).toBeLessThan(20_000);
    expect(records.at(-10_000).callId).toBe("10000");
    expect((await store.session("first")).level).toBe("INTERNAL");
    expect([await store.session("exposed"), await store.session("idle")]).toMatchObject([{ exposure: "r" }, undefined]);
  });
});

describe("in a file", () => {
  storeContract(newFile);
  callerContract(newFile);
  processContract(newFile, AUDIT);
  describe("between two replicas", () => replicaContract(newFile));
  describe("upgraded from format 1", () => upgradeContract(() => olderSqlite(newFile())));

  test("it is made in a new folder, for its owner only", async () => {
    const path = join(scratchFolder(), "état 100%", "web?.db");
    await (await opened(path)).createSession("s");
    const modes = [dirname(path), path, `${path}-wal`, `${path}-shm`].map((made) => statSync(made).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
  });

  test("once closed, the one file holds everything", async () => {
    const [path, copy] = [newFile(), newFile()];
    const store = await opened(path);
    await store.commit({ record: record() });
    await store.close();
    copyFileSync(path, copy);
    expect(await recordsIn(await opened(copy))).toHaveLength(1);
  });

  test.each([1, 2])("format %i opens whole", async (format) => {
    await expectWhole(await opened(restored(format)), format);
  });

  formatContract(restored);

  test.each([
    ["a newer format", /newer release \(format 99/, "PRAGMA application_id = 0x54465742; PRAGMA user_version = 99"],
    ["another program's database", /another program's database/, "CREATE TABLE notes (text)"],
    ["a text file", /not a database/],
  ])("%s is refused untouched", async (_name, message, sql) => {
    const path = newFile();
    if (sql) otherProgram(path, sql).close();
    else writeFileSync(path, "web:\n  store: here\n".repeat(50));
    const before = readFileSync(path);
    await expect(openStore(path)).rejects.toThrow(message);
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  test.each([
    "DELETE ON audit",
    "INSERT ON sources",
    "INSERT ON marks",
    "UPDATE OF level ON sessions",
    "UPDATE OF exposure ON sessions",
  ])("a probe fails if the file refuses %s", async (write) => {
    const path = newFile();
    const store = await opened(path);
    otherProgram(path, `CREATE TRIGGER refuse BEFORE ${write} BEGIN SELECT RAISE(ABORT, 'not here'); END`);
    await expect(store.probe()).rejects.toThrow("not here");
  });

  test("a folder is refused by name", async () => {
    const folder = scratchFolder();
    await expect(openStore(folder)).rejects.toThrow(`The store ${folder} cannot be opened: it is a folder`);
  });

  test("a write waits for another program's lock, while timers and reads go on", async () => {
    const path = newFile();
    const store = await opened(path);
    const other = otherProgram(path, "BEGIN IMMEDIATE");
    const write = store.begin(record());
    expect(await Promise.race([write, sleep(100, "waiting")])).toBe("waiting");
    expect(await store.session("s")).toBeUndefined();
    other.exec("ROLLBACK");
    expect(await write).toEqual({ taint: "PUBLIC" });
  });
});
