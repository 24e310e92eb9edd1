import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { commandProfileOf, loadConfig } from "../../src/runtime/config.ts";
import { checkClientStart } from "../../src/runtime/doctor-client.ts";
import { unexpandedWarning } from "../../src/runtime/session-id.ts";
import { command } from "../support/cli.js";
import { fetchCall, postCall } from "../support/mcp.js";
import { writeConfig } from "../support/policy.js";
import { scratchFolder } from "../support/world.js";

afterEach(() => vi.unstubAllEnvs());

// Fetching is off, so no command here looks anything up.
const OPEN = "web:\n  fetch: { enabled: false }\n  domains:\n    allowlist:\n      # - docs.test\n";
const WARNING = { line: 4, key: "web.domains.allowlist", message: expect.stringContaining("every host is allowed") };
const UNEXPANDED = ["$", "{WEB_SESSION}"].join("");

describe("a config that protects less than it seems to", () => {
  test("is named with its line when a command starts, and in the JSON of check and doctor", async () => {
    const { run, env } = command({ config: OPEN });
    const file = env.TRIGGERFISH_CONFIG;
    const said = expect.stringContaining(`Warning: ${file}, line 4: web.domains.allowlist: has no entries`);
    expect(await run("fetch", "site.test")).toMatchObject({ status: 3, stdout: "", stderr: said });
    const checked = await run("check", "--query", "drip", "--json");
    expect([checked.stderr, JSON.parse(checked.stdout)]).toMatchObject([
      said,
      { verdict: "allowed", warnings: [{ file, ...WARNING }] },
    ]);
    const examined = await run("doctor", "--json");
    const { ok, checks, warnings } = JSON.parse(examined.stdout);
    expect([examined.status, ok, checks[0], warnings]).toMatchObject([
      0,
      true,
      { name: "config", status: "warning", detail: expect.stringContaining("Line 4: web.domains.allowlist") },
      [{ file, ...WARNING }],
    ]);
  });
});

describe("the MCP server says what it runs on", () => {
  test("on stdio", async () => {
    const { run, env, home } = command({ config: OPEN });
    const { status, stdout, stderr } = await run("mcp", "--session", UNEXPANDED);
    expect([status, stdout, ...stderr.trim().split("\n")]).toEqual([
      0,
      "",
      expect.stringMatching(/^Warning: .*line 4: web.domains.allowlist/),
      expect.stringMatching(/^Warning: .*WEB_SESSION.* not expanded/),
      `Serving MCP on stdio, as session ${UNEXPANDED}.`,
      `Config: ${env.TRIGGERFISH_CONFIG}`,
      `Store: ${join(home, ".local/state/triggerfish-web/web.db")}`,
    ]);
    expect((await command().run("mcp")).stderr).toContain("Config: none, so no policy applies.");
  });

  test("over HTTP, where every line is JSON", async () => {
    const { start, env, home } = command({ config: `${OPEN}  store: web.db\n` });
    const { child, output, done } = start("mcp", "--http", "0");
    await vi.waitUntil(() => output.stderr.includes("\n"), 30_000);
    const { url } = JSON.parse(output.stderr.split("\n")[0]);
    for (let count = 0; count < 2; count++)
      await (await postCall(url, fetchCall("site.test"), { "triggerfish-session": UNEXPANDED })).text();
    child.kill("SIGTERM");
    const lines = (await done).stderr.trim().split("\n").map(JSON.parse);
    expect(lines.slice(0, 6)).toMatchObject([
      { event: "listening", config: env.TRIGGERFISH_CONFIG, store: join(home, "web.db") },
      { level: "warn", event: "warning", file: env.TRIGGERFISH_CONFIG, ...WARNING },
      { event: "call" },
      { level: "warn", event: "warning", message: expect.stringContaining("not expanded") },
      { event: "call" },
      { event: "draining" },
    ]);
  });
});

test("a variable in a session's name is seen in each client's spelling, and ordinary names pass", () => {
  const isSeen = (id) => unexpandedWarning(id) !== undefined;
  const variables = [UNEXPANDED, `chat-${UNEXPANDED}`, "$WEB_SESSION", "%WEB_SESSION%", "{env:ID}", "$(uuidgen)"];
  expect(variables.filter(isSeen)).toEqual(variables);
  expect(["chat-81", "token:ann/chat", "$5 plan", "a%20b%20c", "$aBcD:matrix.test"].filter(isSeen)).toEqual([]);
});

describe("doctor, on a server that a client starts without the shell's variables,", () => {
  async function findingWith(variables, flag) {
    vi.unstubAllEnvs();
    const empty = { HOME: scratchFolder(), XDG_STATE_HOME: "" };
    for (const [name, value] of Object.entries({ ...empty, ...variables })) vi.stubEnv(name, value);
    const config = await loadConfig(flag);
    return checkClientStart(config, await commandProfileOf(config), flag);
  }
  const warning = (detail, remedy) => ({
    status: "warning",
    detail: expect.stringContaining(detail),
    remedy: expect.stringContaining(remedy),
  });

  test.each(["TRIGGERFISH_CONFIG", "TRIGGERFISH_DATA_DIR"])("warns that %s is lost", async (name) => {
    const folder = scratchFolder();
    const file = join(folder, "triggerfish.yaml");
    writeFileSync(file, OPEN);
    const variables = { [name]: name.endsWith("DIR") ? folder : file };
    expect(await findingWith(variables)).toEqual(warning(`Without ${name}`, `mcp --config ${file}`));
    expect(await findingWith(variables, file)).toMatchObject({ status: "ok" });
  });

  test("warns that XDG_STATE_HOME is lost, unless web.store is set", async () => {
    const variables = { XDG_STATE_HOME: scratchFolder() };
    const remedy = `Set web.store to ${variables.XDG_STATE_HOME}`;
    expect(await findingWith(variables)).toEqual(warning("session raise", remedy));
    expect(await findingWith(variables, writeConfig("web: { store: web.db }"))).toMatchObject({ status: "ok" });
  });

  test("warns that a proxy is lost, and names the keys that the server needs", async () => {
    expect(await findingWith({ https_proxy: "http://proxy.test" })).toEqual(warning("another route", "https_proxy"));
    const file = writeConfig("web: { ask: { api_key: env:MODEL_KEY } }");
    expect(await findingWith({ BRAVE_API_KEY: "a-key", MODEL_KEY: "b-key" }, file)).toEqual({
      status: "ok",
      detail: expect.stringContaining("needs MODEL_KEY and BRAVE_API_KEY"),
    });
  });
});
