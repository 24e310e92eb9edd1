import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/index.ts";
import { compileDomainPattern } from "../../src/policy/domains.ts";
import { HostList } from "../../src/policy/host-list.ts";
import { checkCall } from "../../src/runtime/check.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { outcome, setupPolicy, writeConfig } from "../support/policy.js";
import { redirect } from "../support/servers.js";

const LIST = `# Trackers
ads.test
*.track.test   # and all below it

Bücher.TEST.
cdn-*.site.test
0.0.0.0 one.test two.test
::1\tthree.test
`;
const DENIED = ["ads", "track", "a.b.track", "xn--bcher-kva", "cdn-1.site", "one", "two", "three"];
const ALLOWED = ["site", "a.ads", "backtrack", "cdn.site"];

function configWith(contents) {
  const file = writeConfig("web:\n  domains:\n    denylist: [inline.test]\n    denylist_files:\n      - list.txt\n");
  const list = join(dirname(file), "list.txt");
  if (contents === "a folder") mkdirSync(list);
  else if (contents !== undefined) writeFileSync(list, contents);
  return loadConfig(file);
}

test.each([
  ["clean", LIST],
  ["with a BOM and CRLF", `\ufeff${LIST.slice(LIST.indexOf("ads")).replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\ufeff${LIST}`, "utf16le")],
  ["with CR alone", LIST.replaceAll("\n", "\r")],
  ["in capitals, indented, with no last line break", LIST.toUpperCase().replaceAll("\n", " \n  ").trimEnd()],
])("a list saved %s denies its hosts and no others", async (_how, contents) => {
  const { policy } = await profileOf(await configWith(contents));
  const isDenied = (name) => policy.denylist.some((list) => list.matches(`${name}.test`));
  expect([...DENIED, ...ALLOWED].filter(isDenied)).toEqual(DENIED);
});

test("its hosts are refused on every hop and dropped from search hits, and check names the file's line", async () => {
  const config = await configWith(LIST);
  const hits = ["ads", "site"].map((name) => ({ title: name, url: `https://${name}.test/`, snippet: "" }));
  const routes = { "/out": redirect("https://ADS.test./") };
  const { fetch, search, lookups } = await setupPolicy({ config, hits, routes });
  expect((await fetch("https://site.test/out")).text).toContain('ads.test is on the denylist ("list.txt")');
  expect(await outcome(fetch("https://inline.test/"))).toBe("web.domains.denylist");
  expect(lookups).toEqual(["site.test"]);
  expect((await search("drip")).data.results.map(({ title }) => title)).toEqual(["site"]);
  expect((await checkCall(config, { url: "https://ads.test/" })).steps).toMatchObject([{ outcome: "block", line: 5 }]);
});

test.each([
  [undefined, "list.txt does not exist"],
  ["a folder", "list.txt cannot be read"],
  ["a.test\r\nhttps://b.test/page\r\n", "list.txt, line 2"],
  ["a.test\n\nb.test c.test\n", "line 3: write one host or pattern"],
  ["a.test##.banner\n", "line 1: this is an ad blocker's rule"],
  ["<!doctype html>\n", "line 1"],
])("the list %j is an error", async (contents, message) => {
  await expect(profileOf(await configWith(contents))).rejects.toThrow(message);
});

test("an empty file gets a warning, unless it has a comment", async () => {
  const warningsOf = async (contents) => (await profileOf(await configWith(contents))).warnings;
  expect(await warningsOf("")).toMatchObject([{ line: 5, message: expect.stringContaining("denies no host") }]);
  expect(await warningsOf("# None yet\n")).toEqual([]);
});

test("a list matches just what its patterns would, written in the config", () => {
  const name = (...labels) =>
    fc.array(fc.constantFrom(...labels), { minLength: 1, maxLength: 3 }).map((all) => all.join("."));
  const pattern = fc.tuple(fc.constantFrom("", "*.", "a*."), name("a", "b", "ab", "A")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(pattern), name("a", "b", "ab"), (patterns, host) => {
      const list = new HostList("list");
      for (const each of patterns) list.add(each);
      return list.matches(host) === patterns.some((each) => compileDomainPattern(each).matches(host));
    }),
    { seed: 16, numRuns: 500 },
  );
});
