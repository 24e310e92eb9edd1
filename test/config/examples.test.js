import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/index.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { loadYaml, outcome, setupPolicy } from "../support/policy.js";
import { plain } from "../support/servers.js";

const pathOf = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const read = (name) => readFileSync(pathOf(name), "utf8");
/** The example, with its hosts moved to where the test server's certificate is good. */
const using = async (name, options) =>
  setupPolicy({
    config: await loadYaml(read(`examples/${name}.yaml`).replace(/corp\.example|python\.org/g, "corp.test")),
    ...options,
  });

function setToken() {
  vi.stubEnv("WIKI_TOKEN", "wk7Hq2ZpL9xT4m");
  onTestFinished(() => vi.unstubAllEnvs());
}

test.each(["personal", "locked-down", "company-wiki"])("%s.yaml loads and fits the shipped schema", async (name) => {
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

test("the YAML in docs/policy.md loads, with no rule skipped", async () => {
  setToken();
  const blocks = [...read("docs/policy.md").matchAll(/```yaml\n(.*?)```/gs)];
  expect(blocks).not.toEqual([]);
  for (const [, source] of blocks) expect((await profileOf(await loadYaml(source))).skippedRules).toEqual([]);
});
