import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const SOURCE = join(import.meta.dirname, "../src");
/** Runs in the browser, not in Node. */
const IN_PAGE = join("browser", "serialize.ts");

// Once optimised, Node 20's URL.canParse refuses valid URLs such as https://bücher.example/. URL.parse does not.
test("the source does not use URL.canParse", () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((name) => name.endsWith(".ts"));
  expect(files).toContain(IN_PAGE);
  const users = files.filter((name) => readFileSync(join(SOURCE, name), "utf8").includes("URL.canParse("));
  expect(users.filter((name) => name !== IN_PAGE)).toEqual([]);
});
