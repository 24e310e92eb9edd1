import { readdirSync, readFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createWebTools, loadConfig } from "../../src/index.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { loadYaml, outcome, setupPolicy, writeConfig } from "../support/policy.js";

afterEach(() => vi.unstubAllEnvs());

async function warningsOf(source) {
  const { warnings } = await profileOf(await loadYaml(source));
  return warnings.map(({ line, key, message }) => `${line} ${key}: ${message}`);
}

const only = (pattern) => [expect.stringMatching(pattern)];
const domains = (lines) => `web:\n  domains:\n    ${lines}\n`;
const classified = (...entries) =>
  domains(`classifications:\n${entries.map((entry) => `      - { pattern: ${entry} }`).join("\n")}`);
const token = (value) => `web:\n  server:\n    tokens:\n      - name: ann\n        token: ${value}\n`;

/** Rules on one line each, from line 3. */
const rules = (...list) => `policy:\n  rules:\n${list.map((rule) => `    - { ${rule} }\n`).join("")}`;
const at =
  (hook) =>
  (action, conditions = "", more = "") =>
    `hook: ${hook}, action: ${action}, conditions: [${conditions}], ${more}`;
const [pre, post] = [at("PRE_TOOL_CALL"), at("POST_TOOL_RESPONSE")];

describe("settings", () => {
  beforeEach(() => void vi.stubEnv("EXA_API_KEY", ""));

  test.each([
    [
      "web:\n  search:\n    fallback: [{ provider: searxng, endpoint: 'http://a.test' }]\n    provider: cloud\n",
      /cloud is unsupported/,
    ],
    [
      "web:\n  search:\n    fallback:\n      - provider: exa\n",
      /^4 web.search.fallback\[0\]: exa has no key.*EXA_API_KEY/,
    ],
    ["web:\n  search:\n    provider: tavily\n    safe_search: strict\n", /^4 web.search.safe_search: .*Enterprise/],
    ["", /^1 the configuration: sets nothing/],
    ["# web:\n#   domains:\n", /^1 the configuration: sets nothing/],
    ["web:\n  domains:\npolicy:\n", /sets nothing/],
    ["gateway:\n  web:\n    domains: { denylist: [a.test] }\n", /sets nothing.*left margin/],
    ["apiVersion: v1\nkind: ConfigMap\ndata:\n  triggerfish.yaml: |\n    web: {}\n", /sets nothing.*Kubernetes/],
    ["policy:\n  mode: enforce\n  web:\n    fetch: { enabled: false }\n", /^3 policy.web: is ignored/],
    ["web:\n  fetch: { timeout: 9000 }\nstore: web.db\n", /^3 store: is ignored/],
    [domains("allowlist:\n      # - a.test\n    denylist: [b.test]"), /^3 web.domains.allowlist: .*every host/],
    [domains("AllowList: [\n      # a.test,\n    ]"), /^3 web.domains.allowlist: .*every host/],
    [domains('allowlist:\n      - a.test\n      - "*"'), /^5 web.domains.allowlist\[1\]: .*every host/],
    [
      classified('"*.corp.test", classification: INTERNAL', "hr.corp.test, classification: RESTRICTED"),
      /^5 .*\[1\]: never applies: "\*.corp.test" \(line 4\) .*INTERNAL/,
    ],
    [classified('"*", classification: PUBLIC', '"*.corp.test", classification: INTERNAL'), /^5 .*never applies/],
    [classified('"*.test", classification: PUBLIC', '"hr-*.corp.test", classification: INTERNAL'), /^5 .*never/],
    [classified("Bücher.test, classification: PUBLIC", "xn--bcher-kva.test., classification: INTERNAL"), /^5 .*never/],
    [
      classified('"*.test", classification: INTERNAL, clearance: RESTRICTED', "a.test, classification: INTERNAL"),
      /^5 .*cleared for RESTRICTED/,
    ],
    [token("x"), /^5 web.server.tokens\[0\].token: is easy to guess/],
    [token("changeme"), /^5 .*easy to guess/],
    [token("x".repeat(32)), /^5 .*easy to guess/],
    [token("env:SHORT_TOKEN"), /^5 .*easy to guess/],
    ["web:\n  store: web.db\n  server:\n    tokens:\n      # - name: ann\n", /^4 web.server.tokens: has no entries/],
    ["tool_approval:\n  - exec\n  - web_fech\n", /^3 tool_approval\[1\]: .*List web_fetch/],
    ['tool_approval: ["web_*"]', /List web_search and web_fetch/],
  ])("%j loads with a warning", async (source, expected) => {
    vi.stubEnv("SHORT_TOKEN", "abc");
    expect(await warningsOf(source)).toEqual(only(expected));
  });

  test.each([
    domains("allowlist: []  # empty allows all"),
    domains('allowlist: ["*"]'),
    domains("denylist:\n    classifications:\n    allowlist: [a.test]"),
    classified("hr.corp.test, classification: RESTRICTED", '"*.corp.test", classification: INTERNAL'),
    classified("corp.test, classification: PUBLIC", '"*.corp.test", classification: INTERNAL'),
    classified('"a*.corp.test", classification: PUBLIC', '"*.corp.test", classification: INTERNAL'),
    classified('"*.corp.test", classification: INTERNAL', "hr.corp.test, classification: INTERNAL"),
    classified('"::1", classification: INTERNAL', '"[::2]", classification: RESTRICTED'),
    token("3f9a1c7e5b2d4806"),
    "models: { primary: local }\ntool_approval: [exec, web_fetch]",
  ])("%j has none", async (source) => {
    expect(await warningsOf(source)).toEqual([]);
  });
});

describe("a pattern in another syntax", () => {
  test.each([
    [pre("BLOCK", "content_matches: '/admin/i'"), "Write '(?i)admin'"],
    [pre("BLOCK", "content_matches: [ok, '/admin/users/gi']"), "Write '(?i)admin/users'"],
    [pre("BLOCK", String.raw`content_matches: '/\d{9}/'`), String.raw`Write '\d{9}'`],
    [post("REDACT", "content_matches: /falcon/"), "Write 'falcon'"],
    [pre("BLOCK", "{ field: url, operator: matches, value: /admin/i }"), "Write '(?i)admin'"],
    [pre("BLOCK", "{ field: parameter.query, operator: matches, value: /pay/ }"), "Write 'pay'"],
    [pre("BLOCK", "url: /admin/i"), "is read as a glob"],
    [pre("BLOCK", "url: '/(admin|login)*'"), "is read as a glob"],
    [pre("BLOCK", "parameter.query: '.*salary.*'"), "is read as a glob"],
    [pre("BLOCK", "{ field: content, operator: contains, value: /admin/i }"), "is read as plain text"],
    [pre("BLOCK", String.raw`content_matches: "falcon\n"`), "line break"],
    [pre("BLOCK", "content_matches: ‘falcon’"), "curly quotes"],
  ])("is pointed out in %s", async (rule, words) => {
    const warnings = await warningsOf(rules(rule));
    expect(warnings).toEqual(only(/^3 policy.rules\[0\].conditions\[0\]: /));
    expect(warnings[0]).toContain(words);
  });

  test.each(["/admin/", "/static/img", "/en/us", String.raw`/users/\d+/`, "(?i)admin", "[/]admin/i"])(
    "is not seen in %s",
    async (pattern) => {
      expect(await warningsOf(rules(pre("BLOCK", `content_matches: '${pattern}'`)))).toEqual([]);
    },
  );
});

describe("conditions", () => {
  test.each([
    "domain: a.test, domain: b.test",
    "domain: '*.a.test', domain: [b.test, c.test]",
    "domain: www.a.test, domain: '!= *.a.test'",
    "domain: a.test, url: 'https://b.test/*'",
    "url: '/admin*', url: '/login*'",
    "url: '*.exe', url: '*.zip'",
    "url: 'http://*', url: 'https://*'",
    "domain: a.test, parameter.query: '*pay*'",
    "parameter.query: 'a*', parameter.query: 'b*'",
    "taint: INTERNAL, taint: RESTRICTED",
    "taint: '> RESTRICTED'",
    "classification: '>= CONFIDENTIAL', classification: '< INTERNAL'",
    "tool_name: web_search, classification: CONFIDENTIAL",
    "domain: a.test, classification: RESTRICTED",
    "parameter.mode: raw, parameter.mode: rendered",
    "parameter.mode: html",
    "parameter.freshness: any",
    "parameter.max_results: '>20'",
    "parameter.start: '>100', parameter.start: '<101'",
  ])("%s can never hold", async (conditions) => {
    expect(await warningsOf(rules(pre("BLOCK", conditions)))).toEqual(only(/^3 policy.rules\[0\]: never applies/));
  });

  test.each([
    ["domain: '*.site.test', domain: '!= www.site.test'", "https://site.test/"],
    ["domain: '*.test', domain: [docs.test, a.example]", "https://docs.test/"],
    ["domain: 'api.*.test', domain: '*.corp.test'", "https://api.corp.test/"],
    ["domain: site.test, url: '/admin*'", "https://site.test/admin"],
    ["domain: site.test, url: 'http://*:8080/*'", "http://site.test:8080/"],
    ["domain: bücher.test, url: 'https://xn--bcher-kva.test/a%20b'", "https://bücher.test/a b"],
    ["url: '/docs/*', url: '*.pdf', url: '*v2*'", "https://site.test/docs/v2.pdf"],
    ["url: '/docs/*', url: '!= /docs/public/*'", "https://site.test/docs/a"],
    ["url: /search, url: '*password*'", "https://site.test/search?q=password"],
    ["url: /admin, url: '*wiki.test/admin'", "https://wiki.test/admin"],
    ["domain: site.test, { field: url, operator: matches, value: 'id=[0-9]+' }", "https://site.test/?id=1"],
    ["content_matches: drip, content_matches: pump", "https://site.test/drip/pump"],
    ["taint: '< RESTRICTED', parameter.mode: '!= raw', parameter.start: '>9', parameter.start: '<11'", "site.test"],
  ])("%s can, as %s shows", async (conditions, url) => {
    const config = await loadYaml(rules(pre("BLOCK", conditions)));
    const { fetch, runtime } = await setupPolicy({ config });
    expect([await outcome(fetch(url, { start: 10 })), runtime.profile.warnings]).toEqual(["policy.rules[0]", []]);
  });

  test("that are all commented out make an ALLOW take every call", async () => {
    const source =
      "policy:\n  rules:\n    - hook: PRE_TOOL_CALL\n      action: ALLOW\n      conditions:\n        # - x\n";
    expect(await warningsOf(source)).toEqual(only(/^5 policy.rules\[0\].conditions: .*allows every call/));
  });

  test("of a rule for other tools are not judged", async () => {
    const foreign = pre("BLOCK", "tool_name: exec, content_matches: /rm/i, is_owner: false");
    expect(await warningsOf(rules(foreign, pre("BLOCK", "domain: a.test")))).toEqual([]);
  });
});

describe("an earlier rule", () => {
  const LIMIT = "hook: PRE_TOOL_CALL, rate_limit: 10/hour";
  const [ALL, SOME] = ["takes all its calls", "skips it for the calls that match both"];

  test.each([
    [pre("ALLOW", "tool_name: web_fetch"), pre("BLOCK", "domain: a.test"), `BLOCK .*${ALL}`],
    [pre("ALLOW", "domain: '*.a.test'"), pre("BLOCK", "url: 'hr.a.test/admin*'"), ALL],
    [pre("ALLOW", "url: '/docs/*'"), pre("REQUIRE_APPROVAL", "url: '/docs/private/*'"), `approval .*${ALL}`],
    [pre("ALLOW", "taint: '<= CONFIDENTIAL'"), pre("BLOCK", "taint: INTERNAL"), ALL],
    [pre("ALLOW", "", "rate_limit: 99/hour"), LIMIT, `rate limit .*${ALL}`],
    [pre("REQUIRE_APPROVAL", "tool_name: 'web_*'"), pre("BLOCK", "domain: a.test"), `this REQUIRE_APPROVAL .*${ALL}`],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK", "content_matches: falcon"), SOME],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK", "url: '*/admin*'"), SOME],
    [pre("ALLOW", "url: 'https://*'"), pre("BLOCK", "domain: a.test"), SOME],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK", "taint: '>= INTERNAL'"), SOME],
    [post("ALLOW", "domain: a.test"), post("REDACT", "content_matches: falcon"), `redaction .*${SOME}`],
    [pre("ALLOW", "domain: a.test"), LIMIT, `rate limit .*${SOME}`],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK", "{ type: rate_exceeds, value: 5/minute }"), `rate limit .*${SOME}`],
  ])("{ %s } skips { %s }", async (first, later, words) => {
    const warnings = await warningsOf(rules(first, later));
    expect(warnings).toEqual(only(/^3 policy.rules\[0\]: .* of policy.rules\[1\] \(line 4\)/));
    expect(warnings[0]).toMatch(new RegExp(words));
    expect(await warningsOf(rules(later, first))).toEqual([]);
  });

  test.each([
    [pre("ALLOW", "url: '*/admin/status'"), pre("BLOCK", "url: '*/admin*'")],
    [pre("ALLOW", "url: 'a.test/public/*'"), pre("BLOCK", "domain: a.test")],
    [pre("ALLOW", "domain: [docs.a.test, b.test]"), pre("BLOCK", "domain: '*.a.test'")],
    [pre("ALLOW", "url: '/admin/status'"), pre("BLOCK", "{ field: url, operator: contains, value: admin }")],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK")],
    [pre("ALLOW", "taint: PUBLIC"), pre("REQUIRE_APPROVAL", "tool_name: web_fetch")],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK", "domain: b.test")],
    [pre("ALLOW", "url: '*.pdf'"), pre("BLOCK", "url: '*.exe'")],
    [pre("ALLOW", "{ field: domain, operator: matches, value: '^docs[.]' }"), pre("BLOCK", "domain: b.test")],
    [pre("ALLOW", "tool_name: web_search"), pre("BLOCK", "domain: a.test")],
    [pre("ALLOW", "domain: a.test"), post("REDACT", "content_matches: falcon")],
    [post("ALLOW", "domain: a.test, content_matches: falcon"), post("REDACT", "content_matches: falcon")],
    [pre("ALLOW", "domain: a.test"), pre("BLOCK", "domain: '!= a.test', content_matches: falcon")],
    [pre("ALLOW", "domain: a.test", "rate_limit: 99/hour"), LIMIT],
    [pre("REQUIRE_APPROVAL"), pre("REDACT", "content_matches: falcon")],
    [pre("ALLOW"), pre("BLOCK", "domain: a.test", "priority: 1")],
  ])("{ %s } costs { %s } nothing unmeant", async (first, later) => {
    expect(await warningsOf(rules(first, later))).toEqual([]);
  });

  test("is one of a higher priority too", async () => {
    const source = rules(pre("BLOCK", "domain: a.test"), pre("ALLOW", "", "priority: 5"));
    expect(await warningsOf(source)).toEqual(only(/^4 policy.rules\[1\]: .*\(line 3\)/));
  });

  test("on a level is compared with the levels of the hosts", async () => {
    const wiki = classified("wiki.test, classification: CONFIDENTIAL");
    const blocking = (host) => rules(pre("ALLOW", "classification: PUBLIC"), pre("BLOCK", `domain: ${host}`));
    expect(await warningsOf(blocking("wiki.test") + wiki)).toEqual([]);
    expect(await warningsOf(blocking("blog.test") + wiki)).toEqual(only(ALL));
  });

  test.each([
    ["  default_action: BLOCK\n", "policy.default_action"],
    ["tool_approval: [web_fetch]\n", "tool_approval"],
  ])("that allows every call leaves none for %j", async (fallback, name) => {
    expect(await warningsOf(rules(pre("ALLOW", "tool_name: 'web_*'")) + fallback)).toEqual(only(`^3 .*${name}`));
    expect(await warningsOf(rules(pre("ALLOW", "domain: a.test")) + fallback)).toEqual([]);
  });
});

test("no example, and no config in the docs, has a warning", async () => {
  const root = new URL("../../", import.meta.url);
  const textsIn = (folder, ending) =>
    readdirSync(new URL(folder, root))
      .filter((name) => name.endsWith(ending))
      .map((name) => readFileSync(new URL(folder + name, root), "utf8"));
  const blocks = textsIn("docs/", ".md").flatMap((text) => [...text.matchAll(/```yaml\n(.*?)```/gs)]);
  const ours = blocks.map(([, source]) => source).filter((source) => /^(?:web|policy):/m.test(source));
  const sources = [...textsIn("examples/", ".yaml"), ...ours];
  expect(sources.length).toBeGreaterThan(10);
  for (const source of sources) {
    const withSecrets = source.replace(/\b(?:env|file|secret):[\w/~][\w/.:~-]*/g, "s3cret-0123456789abcdef");
    expect(await warningsOf(withSecrets.replace(/(?<=denylist_files: )\[.*\]/, "[]")), source).toEqual([]);
  }
});

test("a warning never shows a configured secret", async () => {
  const source = `${rules(pre("BLOCK", "content_matches: /BSA4f9c1e7d2b8a/i"))}web: { search: { api_key: BSA4f9c1e7d2b8a } }`;
  const warnings = await warningsOf(source);
  expect(warnings).toEqual(only(/^3 .*\[SECRET\]/));
  expect(warnings[0]).not.toContain("4f9c1e7d");
});

test("the library emits each as a process warning, and none for the defaults", async () => {
  const emit = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => emit.mockRestore());
  const file = writeConfig(token("x"));
  const inCode = { web: { server: { tokens: [{ name: "ann", token: "x" }] } } };
  for (const config of [undefined, {}, await loadConfig(file), inCode])
    await (await createWebTools({ config })).close();
  expect(emit.mock.calls).toEqual([
    [expect.stringContaining(`${file}, line 5: web.server.tokens[0].token: is easy`), "TriggerfishConfigWarning"],
    [expect.stringMatching(/^web.server.tokens\[0\].token: is easy/), "TriggerfishConfigWarning"],
  ]);
});

test.each([
  [{ conditions: [{ "parameter.thread": "*" }, { "parameter.head": "*" }] }, 0],
  [{ conditions: [{ "parameter.ready": "yes" }] }, 1],
  [{ conditions: [{ "parameter.follow": "yes" }], notify: "owner" }, 1],
])("a rule for other tools still loads when it is near a newer parameter: %j", async (rule, warningCount) => {
  const profile = await profileOf({ policy: { rules: [{ hook: "PRE_TOOL_CALL", action: "BLOCK", ...rule }] } });
  expect(profile.policy.rules).toEqual([]);
  expect(profile.warnings).toHaveLength(warningCount);
});

test("a config of servers alone sets a policy only for the gateway", async () => {
  const config = { mcp_servers: { wiki: { url: "https://wiki.test/mcp", classification: "INTERNAL" } } };
  expect((await profileOf(config, { isGateway: true })).warnings).toEqual([]);
  expect((await profileOf(config)).warnings).toMatchObject([{ message: expect.stringContaining("sets nothing") }]);
});
