// What programs are written against. A line of the snapshot may be added, never changed or removed.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createProgram } from "../src/cli/program.ts";
import { configJsonSchema } from "../src/config/schema.ts";
import { ERROR_CODES } from "../src/core/errors.ts";
import { article } from "./support/servers.js";
import { setup } from "./support/world.js";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

function keysOf({ properties = {}, items, anyOf = [] }, path = "") {
  const below = Object.entries(properties).flatMap(([key, schema]) => keysOf(schema, path ? `${path}.${key}` : key));
  const all = [
    ...below,
    ...(items?.properties ? keysOf(items, `${path}[]`) : []),
    ...anyOf.flatMap((schema) => keysOf(schema, path)),
  ];
  return all.length > 0 ? [...new Set(all)] : [path];
}

function usagesOf(command, path = []) {
  const words = [...path, command.name()];
  const args = command.registeredArguments.map((argument) =>
    argument.required ? `<${argument.name()}>` : `[${argument.name()}]`,
  );
  return [
    [...words, ...args, ...command.options.map(({ flags }) => flags)].join(" "),
    ...command.commands.flatMap((child) => usagesOf(child, words)),
  ];
}

test("entries and exports", async () => {
  const { exports, bin } = JSON.parse(read("package.json"));
  expect({
    entries: Object.keys(exports),
    bin: Object.keys(bin),
    library: Object.keys(await import("triggerfish-web")).sort(),
    types: [...read("dist/index.d.ts").matchAll(/\b[A-Z]\w+(?=,| })/g)].flat().sort(),
    aiSdk: Object.keys(await import("triggerfish-web/ai-sdk")),
  }).toMatchSnapshot();
});

test("methods, and the fields of results and audit records", async () => {
  const { web, session, audit } = await setup({
    routes: { "/": article("Drip lines") },
    searchProvider: { search: () => [] },
  });
  const [page, hits, refusal] = [
    await session.fetch({ url: "site.test" }),
    await session.search({ query: "drip" }),
    await session.fetch({ url: "10.0.0.1" }),
  ];
  const [, , record] = await audit();
  const objects = {
    web,
    session,
    result: page,
    fetchData: page.data,
    searchData: hits.data,
    error: refusal.error,
    record,
    hop: record.hops[0],
  };
  expect(
    Object.fromEntries(Object.entries(objects).map(([name, object]) => [name, Object.keys(object).sort()])),
  ).toMatchSnapshot();
});

test("tool schemas", async () => {
  const { toolDefinitions } = await import("triggerfish-web");
  const withoutWording = (key, value) => (key === "description" ? undefined : value);
  expect(JSON.parse(JSON.stringify(toolDefinitions, withoutWording))).toMatchSnapshot();
});

test("error codes, each of them documented", () => {
  expect(ERROR_CODES).toMatchSnapshot();
  expect(ERROR_CODES.filter((code) => !read("docs/library.md").includes(`\`${code}\``))).toEqual([]);
});

test("config keys, each of them documented", () => {
  const keys = keysOf(configJsonSchema());
  expect(keys).toMatchSnapshot();
  const docs = read("docs/configuration.md") + read("docs/policy.md");
  expect(keys.filter((key) => !docs.includes(key.split(".").at(-1)))).toEqual([]);
});

test("commands and flags", () => {
  expect(usagesOf(createProgram())).toMatchSnapshot();
});
