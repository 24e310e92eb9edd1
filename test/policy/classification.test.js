import fc from "fast-check";
import { expect, test } from "vitest";
import { classifyUrl } from "../../src/policy/classification.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { outcome, setupPolicy } from "../support/policy.js";
import { plain, redirect } from "../support/servers.js";

const classifications = [
  { pattern: "wiki.test/hr/*", classification: "RESTRICTED" },
  { pattern: "wiki.test/open/*", classification: "PUBLIC", trusted: true },
  { pattern: "wiki.test/größe/*", classification: "CONFIDENTIAL" },
  { pattern: "wiki.test", classification: "INTERNAL" },
];
const config = { web: { domains: { classifications } } };
const { policy } = await profileOf(config);
const labelsAt = (path) => classifyUrl(policy, new URL(`https://wiki.test${path}`));

test.each([
  ["/hr/pay", "RESTRICTED", "RESTRICTED"],
  ["/hr", "RESTRICTED", "RESTRICTED"],
  ["/hr/a/b?c=/open/", "RESTRICTED", "RESTRICTED"],
  ["/open/../hr/pay", "RESTRICTED", "RESTRICTED"],
  ["/%68r/pay", "RESTRICTED", "RESTRICTED"],
  ["/gr%C3%B6%C3%9Fe/a", "CONFIDENTIAL", "CONFIDENTIAL"],
  ["/hrs", "INTERNAL", "INTERNAL"],
  ["/a?next=/hr/pay", "INTERNAL", "INTERNAL"],
  ["/open/a", "PUBLIC", "PUBLIC"],
  ["/OPEN/a", "INTERNAL", "PUBLIC"],
  ["/HR/pay", "RESTRICTED", "INTERNAL"],
  ["//hr/pay", "RESTRICTED", "INTERNAL"],
  ["/hr;v=1/pay", "RESTRICTED", "INTERNAL"],
  ["/hr./pay", "RESTRICTED", "INTERNAL"],
  ["/hr%2Fpay", "RESTRICTED", "INTERNAL"],
  ["/%2568r/pay", "RESTRICTED", "INTERNAL"],
  ["/hr/..%2Fopen/a", "RESTRICTED", "PUBLIC"],
  ["/open/..%2Fhr/pay", "RESTRICTED", "PUBLIC"],
  ["/open/..%5Chr/pay", "RESTRICTED", "PUBLIC"],
  ["/open/..;/hr/pay", "RESTRICTED", "PUBLIC"],
  ["/open/%252e%252e/hr/pay", "RESTRICTED", "PUBLIC"],
])("%s is %s, and cleared for %s", (path, classification, clearance) => {
  expect(labelsAt(path)).toMatchObject({ classification, clearance, trusted: path === "/open/a" });
});

test("no spelling of a path, and no detour, lowers its level", () => {
  const escaped = (sign) => `%${sign.charCodeAt(0).toString(16)}`;
  const spelling = fc
    .tuple(fc.constantFrom("", "open/../", "./", "/", "open/./../"), fc.infiniteStream(fc.boolean()))
    .map(
      ([detour, coins]) =>
        `/${[...`${detour}hr/pay`].map((sign) => (coins.next().value ? escaped(sign) : sign)).join("")}`,
    );
  fc.assert(
    fc.property(spelling, (path) => labelsAt(path).classification === "RESTRICTED"),
    { seed: 16, numRuns: 1000 },
  );
});

test("a redirect into a classified path raises the taint, and the rest of the host is then a write-down", async () => {
  const { fetch } = await setupPolicy({ config, routes: { "/open/pay": redirect("/hr/pay") } });
  expect(await fetch("https://wiki.test/open/a")).toMatchObject({ taint: "PUBLIC", exposed: false });
  expect(await fetch("https://wiki.test/open/pay")).toMatchObject({ taint: "RESTRICTED", exposed: true });
  expect(await outcome(fetch("https://wiki.test/hr/leave"))).toBe("ok");
  expect(await outcome(fetch("https://wiki.test/canteen"))).toBe("no-write-down");
});

test("robots.txt does not give an open page the level of its host", async () => {
  const web = { ...config.web, fetch: { respect_robots: true } };
  const { fetch } = await setupPolicy({ config: { web }, routes: { "/robots.txt": plain("") } });
  expect(await fetch("https://wiki.test/open/a")).toMatchObject({ ok: true, taint: "PUBLIC" });
});

test.each([
  ["https://wiki.test/hr/*", "is not a host pattern"],
  ["/hr/*", "is not a host pattern"],
  ["wiki.test/hr?page=*", "would never match"],
  ["wiki.test/a/../hr/*", "would never match"],
])("the pattern %s is an error", async (pattern, message) => {
  const domains = { classifications: [{ pattern, classification: "INTERNAL" }] };
  await expect(profileOf({ web: { domains } })).rejects.toThrow(message);
});

test.each([
  [["wiki.test", "wiki.test/hr/*"], 'never applies: "wiki.test" matches first'],
  [["wiki.test/a/*", "wiki.test/a/b/*"], 'never applies: "wiki.test/a/*" matches first'],
  [["docs.test", "wiki.test/hr"], "write /hr/*"],
])("%j gets a warning", async ([first, second], message) => {
  const entries = [
    { pattern: first, classification: "INTERNAL" },
    { pattern: second, classification: "RESTRICTED" },
  ];
  const { warnings } = await profileOf({ web: { domains: { classifications: entries } } });
  expect(warnings).toMatchObject([{ message: expect.stringContaining(message) }]);
});
