// Debian's searx, SearXNG's ancestor, with engines that read a SQLite file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { createWebTools } from "../../src/index.ts";
import { command } from "../support/cli.js";
import { listen } from "../support/servers.js";

const EXAMPLE_SETTINGS = "/usr/share/doc/searx/examples/settings.yml";
if (!process.env.SEALED_NET) throw new Error("These tests use real sockets. Run them with npm run test:system.");
if (!existsSync(EXAMPLE_SETTINGS))
  throw new Error(`These tests need Debian's searx package, with ${EXAMPLE_SETTINGS}.`);

const PAGES = [
  ["Drip <b>lines</b>", "https://docs.example.org/drip", "Drip irrigation &amp; mulch\nsave water."],
  ["点滴灌漑", "https://wiki.example.org/ja", "点滴灌漑は水を節約する。"],
];
const MATCHING = "select title, url, content from pages where content like '%' || :query || '%'";
/** Answers a query that starts with "echo" with that query, as the engine got it. */
const ECHO = "select :query as title, 'https://other.example.org/' as url, '' as content where :query like 'echo%'";
/** Malformed JSON is an error in SQLite, so this engine crashes on a query with the word "crash". */
const CRASHING = "select json(:query) as title, '' as url, '' as content where :query like '%crash%'";

let folder;
let searx;
let endpoint;

function writeSettings(port) {
  const database = join(folder, "pages.db");
  const db = new Database(database);
  db.exec("create table pages (title, url, content)");
  for (const page of PAGES) db.prepare("insert into pages values (?, ?, ?)").run(page);
  db.close();
  const settings = parse(readFileSync(EXAMPLE_SETTINGS, "utf8"), { version: "1.1", uniqueKeys: false });
  Object.assign(settings.server, { port, secret_key: "only for tests" });
  settings.outgoing.request_timeout = 20;
  settings.engines = Object.entries({ pages: MATCHING, echo: ECHO, crashing: CRASHING }).map(([name, query_str]) => ({
    name,
    shortcut: name,
    engine: "sqlite",
    categories: "general",
    result_template: "default.html",
    database,
    query_str,
  }));
  const path = join(folder, "settings.yml");
  writeFileSync(path, stringify(settings, { version: "1.1" }));
  return path;
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "triggerfish-web-searx-"));
  const free = await listen(() => {});
  await free.close();
  endpoint = free.origin;
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, SEARX_SETTINGS_PATH: writeSettings(free.port) };
  searx = spawn("searx-run", { env, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  searx.stderr.on("data", (text) => {
    log += text;
  });
  while (!(await fetch(`${endpoint}/healthz`).catch(() => undefined))?.ok) {
    if (searx.exitCode !== null) throw new Error(`searx did not start:\n${log}`);
    await sleep(200);
  }
});

afterAll(async () => {
  if (searx?.kill("SIGKILL")) await once(searx, "exit");
  rmSync(folder, { recursive: true, force: true });
});

async function search(args, settings) {
  const web = await createWebTools({ config: { web: { search: { provider: "searxng", endpoint, ...settings } } } });
  onTestFinished(() => web.close());
  return (await web.createSession()).search(args);
}

const askDirectly = (parameters) =>
  fetch(`${endpoint}/search?${new URLSearchParams({ format: "json", ...parameters })}`, { redirect: "manual" });

test("the command searches it, with no key", async () => {
  const { run } = command({ config: { web: { search: { provider: "searxng", endpoint } } } });
  expect(await run("search", "drip irrigation")).toMatchObject({
    status: 0,
    stdout: `Search results for "drip irrigation":

1. Drip lines
   https://docs.example.org/drip
   Drip irrigation & mulch save water.
`,
  });
});

test("a query in another script finds its page, and one that matches nothing finds none", async () => {
  expect((await search({ query: "灌漑" })).data.results).toMatchObject([{ title: "点滴灌漑" }]);
  expect((await search({ query: "submarines" })).data.results).toEqual([]);
});

test.each(["!!g", "!echo", "?echo", ":fr", "<30"])(
  "%s, which it would obey, reaches the engines as a word",
  async (word) => {
    const query = `echo ${word}`;
    const direct = await askDirectly({ q: query });
    expect(direct.status === 302 || (await direct.json()).query === "echo").toBe(true);
    expect((await search({ query })).data.results).toMatchObject([{ title: `echo "${word}"` }]);
  },
);

test("a crashed engine and no hits is a failure, though the status is 200", async () => {
  expect((await askDirectly({ q: "crash" })).status).toBe(200);
  const { error } = await search({ query: "crash" });
  expect(error).toMatchObject({
    code: "search_failed",
    retryable: true,
    message: expect.stringContaining("(crashing: "),
  });
  expect((await search({ query: "echo crash" })).data.results).toHaveLength(1);
});

test("it accepts every mapped language, safe search and freshness", async () => {
  expect((await askDirectly({ q: "drip", language: "zh-Hant" })).status).toBe(400);
  const locales = [{ language: "zh-Hant" }, { language: "PT_br" }, { language: "es-419" }, { country: "DE" }];
  for (const settings of [...locales, { safe_search: "off" }, { safe_search: "strict" }]) {
    expect((await search({ query: "drip" }, settings)).data.results).toHaveLength(1);
  }
  for (const freshness of ["day", "week", "month", "year"])
    expect((await search({ query: "drip", freshness })).ok).toBe(true);
});
