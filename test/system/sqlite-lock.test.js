import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { opened } from "../store/contract.js";
import { record, times } from "../store/records.js";
import { scratchFolder } from "../support/world.js";

// It waits out the real limit, which is too long for the quick suite.
test("under a lock that is kept, all writes fail together, and work again once it is freed", {
  timeout: 60_000,
}, async () => {
  const path = join(scratchFolder(), "web.db");
  const store = await opened(path);
  const other = new Database(path);
  other.exec("BEGIN IMMEDIATE");
  const codes = await times(1000, () => store.begin(record()).catch(({ code }) => code));
  expect(new Set(codes)).toEqual(new Set(["SQLITE_BUSY"]));
  other.exec("ROLLBACK");
  other.close();
  expect(await store.begin(record())).toBe("PUBLIC");
});
