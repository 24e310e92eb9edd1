// Large and costly pages. How long they take is for `bench/load.js`; these tests show where the work is done.
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Pool } from "../../../src/core/pool.ts";
import { repeat } from "../../paging/documents.js";
import { outcome, postRule, setupPolicy, withRules } from "../../support/policy.js";
import { plain, redirect, send } from "../../support/servers.js";

const PAGE = "https://site.test/";
const SSN_RULE = postRule("REDACT", [{ content_matches: "\\b\\d{3}-\\d{2}-\\d{4}\\b" }]);
const markdown = (text) => send(text, { "content-type": "text/markdown" });
const ZONES = repeat(
  3000,
  (n) => `## Zone ${n}\n\nGrower 123-**45**-6789 opens valve${n} at dawn, for Project Falcon.\n`,
);

describe("a document too large for the main thread", () => {
  const hooks = { POST_TOOL_RESPONSE: () => ({ action: "REDACT", pattern: [/falcon/i, "at dawn"], replacement: "_" }) };
  const open = (rule = SSN_RULE) => withRules([rule], { routes: { "/": markdown(ZONES) }, hooks });

  test("is redacted by rules and by a hook, in every part, passage and section", async () => {
    const { fetch } = await open();
    const line = (n) => `Grower [REDACTED] opens valve${n} _, for Project _.`;
    const first = (await fetch(PAGE)).data;
    expect(first.content).toContain(line(0));
    expect(first.outline[0]).toEqual({ level: 1, title: "Zone 0", start: 0 });
    expect((await fetch(PAGE, { find: "valve2999" })).data.passages[0].text).toContain(line(2999));
    expect((await fetch(`${PAGE}#zone-2000`)).data.content).toMatch(/^## Zone 2000\n/);
    expect((await fetch(PAGE, { find: "6789 falcon" })).data.passages).toEqual([]);
  });

  test.each([
    ["changes it", SSN_RULE],
    ["leaves it as it is", postRule("REDACT", [{ content_matches: "z*" }])],
  ])("is read, searched, redacted and indexed once for all its parts, when a rule %s", async (_name, rule) => {
    const jobs = vi.spyOn(Pool.prototype, "run");
    onTestFinished(() => jobs.mockRestore());
    const { fetch } = await open(rule);
    let part = await fetch(PAGE);
    expect(jobs).toHaveBeenCalled();
    jobs.mockClear();
    let parts = 1;
    for (; part.data.nextStart; parts++) part = await fetch(PAGE, { start: part.data.nextStart });
    expect([parts > 5, jobs.mock.calls.length]).toEqual([true, 0]);
  });

  test("is still blocked by a rule on its content, each time", async () => {
    const rule = postRule("BLOCK", [{ content_matches: "123-45-6789" }, { "parameter.find": "*" }], {
      id: "no-search",
    });
    const { fetch } = await withRules([rule], { routes: { "/": markdown(ZONES) } });
    const outcomes = [];
    for (const more of [{}, { find: "zone" }, { start: 5 }, { find: "valve" }])
      outcomes.push(await outcome(fetch(PAGE, more)));
    expect(outcomes).toEqual(["ok", "no-search", "ok", "no-search"]);
  });
});

test("a redaction that would take minutes lets other calls go on, and ends when its call is cancelled", async () => {
  const jobs = vi.spyOn(Pool.prototype, "run");
  onTestFinished(() => jobs.mockRestore());
  const { session, fetch } = await withRules([postRule("REDACT", [{ content_matches: "key(.*;)?" }])], {
    routes: { "/slow": plain("key ".repeat(1_000_000)) },
  });
  const controller = new AbortController();
  const slow = session.fetch({ url: `${PAGE}slow` }, { signal: controller.signal });
  await expect.poll(() => jobs.mock.calls.map(([job]) => job.name), { timeout: 30_000 }).toContain("redact");
  expect(await outcome(fetch(PAGE))).toBe("ok");
  controller.abort();
  expect(await outcome(slow)).toBe("cancelled");
});

test.each([
  ["link endings", "[](\\)"],
  ["escaped brackets", "[a\\]"],
])("a megabyte of headings made of %s is outlined", async (_name, piece) => {
  const { fetch } = await setupPolicy({ routes: { "/": markdown(`# ${piece.repeat(390)}\n`.repeat(500)) } });
  expect((await fetch(PAGE)).data.outline.length).toBeGreaterThan(1);
});

test("a redirect to a URL with too many matches to redact is not followed", async () => {
  const rule = { ...postRule("REDACT", [{ content_matches: "key(.*;)?" }]), hook: "PRE_TOOL_CALL" };
  const { fetch, requested } = await withRules([rule], { routes: { "/": redirect(`/${"key-".repeat(3000)}`) } });
  expect([await outcome(fetch(PAGE)), requested()]).toEqual(["too_large", [PAGE]]);
});

describe("huge downloads", () => {
  test("wait for one another, while a small page passes, and one that ends makes room", async () => {
    // Each keeps its place while it waits for approval.
    const held = [];
    const approve = ({ url }) => !url.includes("huge") || new Promise((answer) => held.push(answer));
    const huge = plain(gzipSync("x".repeat(6_000_000)), { "content-encoding": "gzip" });
    const config = { web: { fetch: { timeout: 600_000 } } };
    const { web, fetch } = await withRules([postRule("REQUIRE_APPROVAL")], {
      routes: { "/huge": huge },
      approve,
      config,
    });
    const calls = [];
    const untilHeld = (count) => expect.poll(() => held.length, { timeout: 50_000 }).toBe(count);
    async function startInNewSession(count) {
      const session = await web.createSession();
      for (let left = count; left > 0; left--) calls.push(outcome(session.fetch({ url: `${PAGE}huge` })));
    }
    // docs/reading.md: two for a session, and four in all.
    await startInNewSession(3);
    await untilHeld(2);
    await startInNewSession(2);
    await untilHeld(4);
    await startInNewSession(1);
    expect([await outcome(fetch(PAGE)), held.length]).toEqual(["ok", 4]);
    for (const answer of held) answer(false);
    await untilHeld(6);
    for (const answer of held) answer(true);
    const denied = "policy.rules[0]";
    const endings = await Promise.all(calls);
    expect([endings.slice(0, 3).sort(), endings.slice(3)]).toEqual([
      ["ok", denied, denied],
      [denied, denied, "ok"],
    ]);
  });

  test.each([
    ["text/html", "too_large"],
    ["application/octet-stream", "too_large"],
    ["video/mp4", "unsupported_content"],
  ])("of %s that declare a length past the limit are refused before any of the body comes", async (type, code) => {
    const silent = (_request, response) =>
      response.writeHead(200, { "content-type": type, "content-length": 90_000_000 }).flushHeaders();
    expect(await outcome((await setupPolicy({ routes: { "/": silent } })).fetch(PAGE))).toBe(code);
  });
});

describe("under known_urls_only, a page with more links than are remembered at once", () => {
  const linkTo = (n) => `https://docs.test/zone-${n}/valve`;
  async function open(route) {
    const world = await setupPolicy({
      routes: { "site.test/": route },
      config: { web: { fetch: { known_urls_only: true } } },
    });
    await world.session.vouch(PAGE);
    await world.fetch(PAGE);
    return { ...world, isKnown: async (url) => (await outcome(world.fetch(url))) === "ok" };
  }
  const list = repeat(12_000, linkTo);

  test.each([
    ["a list", plain(list), linkTo],
    [
      "a sitemap",
      send(`<?xml version="1.0"?><urlset>${repeat(12_000, (n) => `<loc>${linkTo(n)}?a=1&amp;b</loc>`, "")}</urlset>`, {
        "content-type": "text/xml",
      }),
      (n) => `${linkTo(n)}?a=1&b`,
    ],
    ["Markdown", markdown(repeat(12_000, (n) => `- [zone-${n}](/zone-${n})`)), (n) => `${PAGE}zone-${n}`],
  ])("as %s, makes known its first 5,000 and any that an answer shows", async (_name, route, urlOf) => {
    const { fetch, isKnown } = await open(route);
    expect([await isKnown(urlOf(4_990)), await isKnown(urlOf(11_000))]).toEqual([true, false]);
    await fetch(PAGE, { find: "zone-11000" });
    expect(await isKnown(urlOf(11_000))).toBe(true);
  });

  test("as raw HTML, makes known a relative link that an answer shows", async () => {
    const { fetch, isKnown } = await open(send(repeat(12_000, (n) => `<p><a href="/zone-${n}">Valve</a></p>`)));
    await fetch(PAGE, { mode: "raw", find: "zone-11000" });
    expect([await isKnown(`${PAGE}zone-11000`), await isKnown(`${PAGE}zone-9000`)]).toEqual([true, false]);
  });

  test("does not make known a URL that the model made by choosing where a part ends", async () => {
    const { fetch, isKnown } = await open(plain(list));
    const { content } = (await fetch(PAGE, { start: list.indexOf(linkTo(11_000)), max_chars: 26 })).data;
    expect(content).toBe("https://docs.test/zone-110");
    expect([await isKnown(content), await isKnown(linkTo(11_000))]).toEqual([false, true]);
  });
});
