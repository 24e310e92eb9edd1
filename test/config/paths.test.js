import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createWebTools, loadConfig } from "../../src/index.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { writeConfig } from "../support/policy.js";
import { scratchFolder } from "../support/world.js";

afterEach(() => vi.unstubAllEnvs());

/** A config file with other files beside it. */
function folderWith(source, files = {}) {
  const file = writeConfig(source);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dirname(file), name), text);
  return { file, beside: (name) => join(dirname(file), name) };
}

const spreadAll = (value) => {
  if (Array.isArray(value)) return value.map(spreadAll);
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, spreadAll(child)]));
};

describe.each([
  ["as it is", (config) => config],
  ["spread", (config) => ({ ...config, web: { ...config.web } })],
  ["spread at every depth", spreadAll],
  ["cloned", structuredClone],
  ["sent as JSON", (config) => JSON.parse(JSON.stringify(config))],
])("a loaded config, %s,", (_name, copy) => {
  test("opens the store beside its file, where the session is still RESTRICTED", async () => {
    const { file, beside } = folderWith("web: { store: state.db }");
    const first = await createWebTools({ config: { web: { store: beside("state.db") } } });
    await first.createSession({ id: "chat", level: "RESTRICTED" });
    await first.close();
    const web = await createWebTools({ config: copy(await loadConfig(file)) });
    onTestFinished(() => web.close());
    expect(await (await web.openSession("chat")).taint()).toMatchObject({ level: "RESTRICTED" });
  });

  test("finds its browser and every file: beside its file", async () => {
    const source = `web:
  Search: { API_KEY: "FILE: key", fallback: [{ provider: exa, api_key: file:key }] }
  fetch: { proxy: file:proxy, browser: bin/chromium }
  ask: { api_key: file:./key }
  server: { tokens: { name: ann, token: file:key } }
  domains:
    headers:
      - { pattern: a.test, headers: &login { Authorization: Bearer file:key, Cookie: sid=file:key, X-Key: file:key } }
      - { pattern: b.test, headers: *login }`;
    const key = "k3y-0123456789abcdef";
    const { file, beside } = folderWith(source, { key, proxy: "http://proxy.test:3128" });
    const config = copy(await loadConfig(file));
    const headers = { authorization: `Bearer ${key}`, cookie: `sid=${key}`, "x-key": key };
    expect(await profileOf(config)).toMatchObject({
      search: { providers: [{ apiKey: key }, { apiKey: key }] },
      ask: { apiKey: key },
      callers: { tokens: [{ token: key }] },
      fetch: {
        browser: beside("bin/chromium"),
        proxy: { https: "http://proxy.test:3128" },
        domainHeaders: [{ headers }, { headers }],
      },
    });
    expect(JSON.stringify(config)).not.toContain(key);
  });

  test.each(["env:WEB_STORE", "file:location"])(
    "starts the path in %s at its file, and holds no URL from it",
    async (store) => {
      const load = async (location) => {
        vi.stubEnv("WEB_STORE", location);
        const { file, beside } = folderWith(`web: { store: "${store}" }`, { location });
        const config = copy(await loadConfig(file));
        return { config, beside, found: (await profileOf(config)).store };
      };
      const relative = await load("state.db");
      expect(relative.found).toBe(relative.beside("state.db"));
      const url = "postgres://ann:rain7barrel@db.test/web";
      const remote = await load(url);
      expect([remote.found, JSON.stringify(remote.config).includes("rain7barrel")]).toEqual([url, false]);
    },
  );
});

test("what names no file is left as it was written", async () => {
  const web = {
    store: "env:NOT_YET_SET",
    fetch: { browser: "auto" },
    domains: { headers: [{ pattern: "a.test", headers: { Referer: "file://host/a", "X-Version": 2 } }] },
  };
  const written = { web, models: { key: "file:theirs" } };
  expect(await loadConfig(writeConfig(JSON.stringify(written)))).toEqual(written);
});

test("TRIGGERFISH_DATA_DIR's file comes after a named one and before the home folder's, if it is there", async () => {
  const [home, data] = [scratchFolder(), scratchFolder()];
  vi.stubEnv("HOME", home);
  vi.stubEnv("TRIGGERFISH_DATA_DIR", data);
  mkdirSync(join(home, ".triggerfish"));
  writeFileSync(join(home, ".triggerfish", "triggerfish.yaml"), "from: home");
  expect(await loadConfig()).toEqual({ from: "home" });
  writeFileSync(join(data, "triggerfish.yaml"), "from: data");
  expect(await loadConfig()).toEqual({ from: "data" });
  vi.stubEnv("TRIGGERFISH_CONFIG", writeConfig("from: variable"));
  expect(await loadConfig()).toEqual({ from: "variable" });
});
