import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/index.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { labelsOf } from "../../src/upstream/settings.ts";
import { loadYaml, outcome, setupPolicy } from "../support/policy.js";
import { plain, redirect } from "../support/servers.js";

const pathOf = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const read = (name) => readFileSync(pathOf(name), "utf8");
/** The example, with its hosts moved to where the test server's certificate is good. */
const using = async (name, options) =>
  setupPolicy({
    config: await loadYaml(read(`examples/${name}.yaml`).replace(/corp\.example|python\.org/g, "corp.test")),
    ...options,
  });

function setToken() {
  for (const name of ["WIKI_TOKEN", "APPROVER_TOKEN"]) vi.stubEnv(name, "wk7Hq2ZpL9xT4m");
  onTestFinished(() => vi.unstubAllEnvs());
}

const EXAMPLES = ["personal", "locked-down", "company-wiki", "ask-when-tainted", "ask-about-unknown-sites", "gateway"];

test.each(EXAMPLES)("%s.yaml loads and fits the shipped schema", async (name) => {
  setToken();
  expect((await profileOf(await loadConfig(pathOf(`examples/${name}.yaml`)))).skippedRules).toEqual([]);
  const fits = new Ajv({ strict: false }).compile(JSON.parse(read("triggerfish.schema.json")));
  fits(parse(read(`examples/${name}.yaml`)));
  expect(fits.errors).toBeNull();
});

test("personal.yaml reads the web, keeps card numbers in and limits searches", async () => {
  const { fetch, search, queries } = await using("personal");
  expect(await outcome(fetch("https://site.test/"))).toBe("ok");
  expect(await outcome(fetch("https://webhook.site/a"))).toBe("web.domains.denylist");
  expect(await outcome(fetch("https://site.test/?n=4111+1111+1111+1111"))).toBe("no-card-numbers-out");
  for (let count = 0; count < 61; count++) await search("drip");
  expect(queries).toHaveLength(60);
});

test("locked-down.yaml reads only what a search found on its sites", async () => {
  const [page, insecure] = ["https://docs.corp.test/3/", "http://nodejs.org/"];
  const hits = [page, insecure, "https://blog.test/"].map((url) => ({ title: "Docs", url, snippet: "" }));
  const { fetch, search } = await using("locked-down", { hits, routes: { "/robots.txt": plain("") } });
  expect(await outcome(fetch(page))).toBe("web.fetch.known_urls_only");
  expect((await search("python")).data.results.map(({ url }) => url)).toEqual([page, insecure]);
  expect(await outcome(fetch(page))).toBe("ok");
  for (const call of [fetch(page, { mode: "raw" }), fetch(insecure), search("long ".repeat(30))])
    expect(await outcome(call)).toBe("policy.default_action");
});

test("company-wiki.yaml signs in to the wiki, and then keeps the session within the company", async () => {
  setToken();
  const routes = { "wiki.corp.test/pay": plain("Ada, 123-45-6789") };
  const { fetch, search, requests } = await using("company-wiki", { routes });
  expect(await outcome(search("Project Falcon"))).toBe("code-names-stay-in");
  expect(await outcome(fetch("https://wiki.corp.test/admin/users"))).toBe("no-admin-pages");
  expect(await outcome(fetch("https://people.corp.test/"))).toBe("ask-for-restricted");
  expect(await fetch("https://wiki.corp.test/pay")).toMatchObject({
    taint: "CONFIDENTIAL",
    data: { content: "Ada, [SSN]" },
  });
  expect(await outcome(fetch("https://docs.corp.test/project-falcon"))).toBe("ok");
  expect(await outcome(fetch("https://site.test/"))).toBe("no-write-down");
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer wk7Hq2ZpL9xT4m", undefined]);
});

describe("ask-when-tainted.yaml", () => {
  const [PAGE, WIKI] = ["https://site.test/", "https://wiki.corp.test/"];
  const routes = { "wiki.corp.test/out": redirect(PAGE), "/moved": redirect("https://other.test/") };

  async function askingWorld(answer) {
    const asked = [];
    const approve = ({ url, query }) => asked.push(url ?? query) && answer;
    return { ...(await using("ask-when-tainted", { routes, approve })), asked };
  }

  test("has no warning", async () => {
    expect((await profileOf(await loadConfig(pathOf("examples/ask-when-tainted.yaml")))).warnings).toEqual([]);
  });

  test("asks only once the session is tainted, and a yes covers one call with its redirects", async () => {
    const { fetch, search, asked, requested, queries } = await askingWorld(true);
    for (const url of [PAGE, WIKI, `${WIKI}more`]) expect(await outcome(fetch(url))).toBe("ok");
    expect(asked).toEqual([]);
    expect(await outcome(fetch(`${PAGE}moved`))).toBe("ok");
    expect((await search("drip", { read: 1 })).data.pages).toMatchObject([{ error: { rule: "ask-when-tainted" } }]);
    expect(await outcome(fetch(PAGE, { start: 0 }))).toBe("ok");
    expect(asked).toEqual([`${PAGE}moved`, "drip", PAGE]);
    expect(requested().slice(3)).toEqual([`${PAGE}moved`, "https://other.test/"]);
    expect(queries).toEqual(["drip"]);
  });

  test("sends nothing in public after a no, by any way", async () => {
    const { fetch, search, lookups, queries } = await askingWorld(false);
    await fetch(WIKI);
    expect(await outcome(fetch(`${WIKI}out`))).toBe("ask-when-tainted");
    for (const more of [{}, { start: 0 }, { find: "drip" }])
      expect(await outcome(fetch(`${PAGE}?pay=1`, more))).toBe("ask-when-tainted");
    expect((await fetch(WIKI, { more_urls: [PAGE] })).data.pages[1].error.rule).toBe("ask-when-tainted");
    expect(await outcome(search("pay"))).toBe("ask-when-tainted");
    expect([...new Set(lookups), ...queries]).toEqual(["wiki.corp.test"]);
  });

  test("stops a RESTRICTED session without asking", async () => {
    const { fetch, search, asked } = await askingWorld(true);
    await fetch("https://people.corp.test/");
    for (const call of [fetch(PAGE), fetch(WIKI), search("pay")]) expect(await outcome(call)).toBe("no-write-down");
    expect(asked).toEqual([]);
  });
});

// test/system/gateway-agent.test.js checks the labels against the tools that the real servers list.
test("gateway.yaml has no warning, runs the versions that are tested, and takes a new tool for an acting one", async () => {
  const { warnings, gateway } = await profileOf(await loadConfig(pathOf("examples/gateway.yaml")), { isGateway: true });
  expect([...warnings, ...gateway.unstarted]).toEqual([]);
  expect(gateway.servers.map(({ id }) => id)).toEqual(["files", "memory"]);
  for (const server of gateway.servers) {
    const [, name, version] = /^(.+)@(.+)$/.exec(server.transport.args[1]);
    expect(JSON.parse(read(`node_modules/${name}/package.json`)).version).toBe(version);
    expect(labelsOf(server, "read_and_erase")).toMatchObject({ acts: true, targets: [], trusted: false });
  }
});
