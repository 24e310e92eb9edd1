import { chmodSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import * as z from "zod";
import { Credentials } from "../../src/config/credentials.ts";
import { serverSections } from "../../src/config/server-schema.ts";
import { resolveServers } from "../../src/config/servers.ts";
import { loadConfig } from "../../src/index.ts";
import { labelsOf } from "../../src/upstream/settings.ts";
import { writeConfig } from "../support/policy.js";
import { scratchFolder } from "../support/world.js";

afterEach(() => vi.unstubAllEnvs());

async function resolve(source, files = {}) {
  const file = writeConfig(source);
  const folder = dirname(file);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const written = await loadConfig(file);
  const credentials = new Credentials(written);
  return {
    ...(await resolveServers(written, credentials, { timeoutMs: 60_000, hasCallers: false })),
    secrets: credentials.secrets,
    folder,
  };
}

/** One server, whose further keys start on line 5. */
const server = (...lines) =>
  [
    "mcp_servers:",
    "  s:",
    "    command: run",
    "    classification: INTERNAL",
    ...lines.map((line) => `    ${line}`),
  ].join("\n");

test("both sections are read, and mcp.servers wins a name that both have", async () => {
  const { servers, warnings, folder } = await resolve(`mcp_servers:
  old: { command: npx, args: [-y, 8080, ""], env: { DEBUG: true }, classification: public }
  both: { command: older, classification: PUBLIC }
mcp:
  servers:
    both: { url: "https://wiki.test/mcp", classification: INTERNAL, timeout: 5000 }`);
  expect(servers).toMatchObject([
    { id: "both", transport: { url: "https://wiki.test/mcp", headers: {} }, timeoutMs: 5000 },
    {
      id: "old",
      transport: { command: "npx", args: ["-y", "8080", ""], env: { DEBUG: "true" }, cwd: folder },
      timeoutMs: 60_000,
    },
  ]);
  expect(warnings).toMatchObject([{ line: 3, key: "mcp_servers.both" }]);
});

test("a server that is not started says why, and its secrets are not read", async () => {
  const { servers, unstarted } = await resolve(`mcp_servers:
  plain: { command: a, env: { KEY: "env:NOT_SET_ANYWHERE" } }
  off: { command: a, classification: PUBLIC, enabled: false, env: { KEY: "file:missing" } }
  team: { url: "env:NOT_SET_ANYWHERE", classification: PUBLIC, groups: [engineering] }
  empty:`);
  expect(servers).toEqual([]);
  expect(unstarted).toEqual([
    { id: "plain", line: 2, why: "it has no classification" },
    { id: "off", line: 3, why: "it has enabled: false" },
    { id: "team", line: 4, why: expect.stringContaining("groups") },
    { id: "empty", line: 5, why: "it has no classification" },
  ]);
});

test("a config with no servers only warns", async () => {
  expect(await resolve("mcp:\nweb: {}")).toMatchObject({ servers: [], warnings: [{ key: "mcp.servers" }] });
});

test("paths start at the config file or the home folder", async () => {
  const { servers, folder } = await resolve(`mcp_servers:
  s: { command: ./bin/run, cwd: "~", root: work, classification: PUBLIC, tools: [{ match: a, root: ~/notes }] }`);
  expect(servers[0].transport).toMatchObject({ command: join(folder, "bin/run"), cwd: homedir() });
  expect(labelsOf(servers[0], "a").root).toBe(join(homedir(), "notes"));
  expect(labelsOf(servers[0], "b").root).toBe(join(folder, "work"));
});

test("a tool takes the first entry that matches, then the server's labels, then the defaults", async () => {
  const { servers } = await resolve(
    server(
      "targets: path",
      "tools:",
      "  - { match: read_salary, classification: RESTRICTED }",
      '  - { match: ["read_*", tree], acts: false, trusted: true, targets: [] }',
      "  - { match: post, classification: PUBLIC }",
      '  - { match: "move*", enabled: false }',
    ),
  );
  const labels = (name) => labelsOf(servers[0], name);
  const usual = { classification: "INTERNAL", clearance: "INTERNAL", trusted: false, acts: true, targets: ["path"] };
  expect(labels("other")).toEqual(usual);
  expect(labels("read_salary")).toEqual({ ...usual, classification: "RESTRICTED", clearance: "RESTRICTED" });
  expect(labels("read_file")).toEqual({ ...usual, acts: false, trusted: true, targets: [] });
  expect(labels("post")).toEqual({ ...usual, classification: "PUBLIC", clearance: "PUBLIC" });
  expect(labels("move_file")).toBeUndefined();
});

test("a clearance written on the server is not raised by a tool's classification", async () => {
  const { servers } = await resolve(server("clearance: PUBLIC", "tools: [{ match: a, classification: RESTRICTED }]"));
  expect(labelsOf(servers[0], "a")).toMatchObject({ classification: "RESTRICTED", clearance: "PUBLIC" });
});

test("credentials become secrets, and plain settings do not", async () => {
  const data = scratchFolder();
  vi.stubEnv("WIKI", "wiki-4f9a7c");
  vi.stubEnv("DATA", data);
  vi.stubEnv("ZONE", "Europe/Lisbon");
  const { servers, secrets, warnings } = await resolve(
    server(
      `args: [${data}, "@scope/server-files", --api-key, arg-77e1c0, --token=arg-90b2d1, --port=808080, "--login=file:key"]`,
      "env:",
      "  NODE_ENV: production",
      "  MAX_TOKENS: 1000000",
      "  KEYBOARD: dvorak-left-1",
      "  TOKEN_FILE: ./not-made-yet.json",
      "  API_URL: https://api.site.test/v1",
      "  STORAGE: env:DATA",
      "  GOOGLE_CREDENTIALS: env:DATA",
      "  TZ: env:ZONE",
      "  WIKI: env:WIKI",
      "  GITHUB_TOKEN: ghp_literal123",
      "  AWS_SECRET_ACCESS_KEY: /K7MDENG/bPxRfiCY",
      "  DATABASE_URL: postgres://app:db-pass-42@db.test/app",
      `  HEADERS: '{"Authorization": "Bearer ntn_0123456789ab"}'`,
    ),
    { key: "from-a-file\n" },
  );
  expect(servers[0].transport.args.at(-1)).toBe("--login=from-a-file");
  expect(servers[0].transport.env).toMatchObject({ STORAGE: data, TZ: "Europe/Lisbon", WIKI: "wiki-4f9a7c" });
  expect(secrets).toEqual([
    "arg-77e1c0",
    "arg-90b2d1",
    "from-a-file",
    "wiki-4f9a7c",
    "ghp_literal123",
    "/K7MDENG/bPxRfiCY",
    "db-pass-42",
    "ntn_0123456789ab",
  ]);
  expect(warnings).toMatchObject([{ line: 5, message: expect.stringContaining("list of processes") }]);
});

test.skipIf(process.platform === "win32")("keychain:NAME is read as secret:NAME is", async () => {
  const bin = scratchFolder();
  for (const program of ["secret-tool", "security"]) {
    writeFileSync(join(bin, program), '#!/bin/sh\necho "stored-for-$5"');
    chmodSync(join(bin, program), 0o755);
  }
  vi.stubEnv("PATH", bin);
  const { servers, secrets } = await resolve(server('env: { A: "keychain:one", B: "secret:two" }'));
  expect(servers[0].transport.env).toEqual({ A: "stored-for-one", B: "stored-for-two" });
  expect(secrets).toEqual(["stored-for-one", "stored-for-two"]);
});

test("a URL's headers, login and keys are secrets, and plain HTTP warns", async () => {
  vi.stubEnv("WIKI", "wiki-4f9a7c");
  const { servers, secrets, warnings } = await resolve(`mcp_servers:
  a: { url: "https://wiki.test/mcp?apiKey=query-81ab", headers: { Authorization: "Bearer env:WIKI" }, classification: PUBLIC }
  b: { url: "http://me:pass-55aa@wiki.test/mcp", classification: PUBLIC }`);
  expect(servers.map(({ transport }) => transport)).toEqual([
    { url: "https://wiki.test/mcp?apiKey=query-81ab", headers: { authorization: "Bearer wiki-4f9a7c" } },
    { url: "http://wiki.test/mcp", headers: { authorization: `Basic ${btoa("me:pass-55aa")}` } },
  ]);
  expect(secrets).toEqual(expect.arrayContaining(["query-81ab", "wiki-4f9a7c", "pass-55aa"]));
  expect(warnings).toMatchObject([{ line: 3, message: expect.stringContaining("unencrypted") }]);
});

test("another program's key is accepted with a warning", async () => {
  const { servers, warnings } = await resolve(server("description: Files", "transport: stdio"));
  expect(servers).toHaveLength(1);
  expect(warnings.map(({ line }) => line)).toEqual([5, 6]);
});

test.each([
  ["clearence: PUBLIC", 'did you mean "clearance"'],
  ["group: [a]", 'did you mean "groups"'],
  ["tool: []", 'did you mean "tools"'],
  ["disabled: true", 'did you mean "enabled"'],
  ["match: a", "belongs in an entry of tools"],
  ["tools: [{ match: a, enable: false }]", 'did you mean "enabled"'],
  ["tools: [{ acts: false }]", "match.*is missing"],
  ["tools: [{ match: [] }]", "would match no tool"],
  ["clearance: SECRET", "must be one of PUBLIC"],
  ["acts: maybe", "must be true or false"],
  ["timeout: 0", "must be a whole number"],
  ["args: [{ a: 1 }]", "must be text"],
  ["env: [A=1]", "must be a map"],
  ['env: { A: "env:NOT_SET_ANYWHERE" }', "NOT_SET_ANYWHERE is not set"],
  ["headers: { X-Team: a }", "only for a server with a url"],
  ["headers: { Mcp-Session-Id: a }", "not a header that can be set"],
])("%s is an error with its line, but only for the gateway", async (line, words) => {
  await expect(loadConfig(writeConfig(server(line)))).resolves.toHaveProperty("mcp_servers");
  await expect(resolve(server(line))).rejects.toThrow(new RegExp(`line 5: .*${words}`));
});

test.each([
  ["s: { classification: PUBLIC }", "needs a command or a url"],
  ['s: { classification: PUBLIC, command: a, url: "https://wiki.test" }', "keep one"],
  ['s: { classification: PUBLIC, url: "ws://wiki.test" }', "must be a URL"],
  ["my.files: { classification: PUBLIC, command: a }", "must be named with"],
  ["{ a: &a { classification: PUBLIC, command: a }, A: *a }", "only in letter case"],
  ["clearance: PUBLIC", "must be a map"],
])("the server %s is an error with its line", async (line, words) => {
  await expect(resolve(`mcp_servers:\n  ${line}`)).rejects.toThrow(new RegExp(`line 2: .*${words}`));
});

test("the sections convert to a JSON schema", () => {
  const { properties } = z.toJSONSchema(z.object(serverSections), { target: "draft-7" });
  expect(JSON.stringify(properties.mcp.properties.servers)).toContain('"clearance"');
});
