import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";

const folder = new URL("../cases/", import.meta.url);

test.each(readdirSync(folder))("%s", async (name) => {
  const expected = JSON.parse(readFileSync(new URL(`${name}/case.json`, folder), "utf8"));
  const body = readFileSync(new URL(`${name}/body`, folder));
  const document = await extract(body, { url: expected.url, contentType: expected.content_type });
  const { content, warnings } = document;
  for (const text of expected.contains) expect(content).toContain(text);
  for (const pattern of expected.matches) expect(content).toMatch(new RegExp(pattern, "m"));
  for (const text of expected.omits) expect(content).not.toContain(text);
  for (const field of ["title", "nextPage"]) if (field in expected) expect(document[field]).toBe(expected[field]);
  expect(warnings.map(({ code }) => code)).toEqual(expected.warnings ?? []);
});
