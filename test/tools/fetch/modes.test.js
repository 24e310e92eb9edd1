import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { repeat } from "../../paging/documents.js";
import { article, json, redirect, send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

const url = "http://site.test/";
const SSN = "\\d{3}-\\d{2}-\\d{4}";
const markdown = (text, headers) => send(text, { "content-type": "text/markdown", ...headers });
const withRules = (...rules) => ({ policy: { rules } });
const onContent = (action, pattern) => ({
  hook: "POST_TOOL_RESPONSE",
  conditions: [{ content_matches: pattern }],
  action,
});
const headerOf = ({ text }) => text.split("<untrusted-page-")[0];
const codesOf = ({ data }) => data.warnings.map(({ code }) => code);
const knownOnly = { web: { fetch: { known_urls_only: true } } };

const comment = (index) => `<li class="comment" id="comment-${index}"><div class="comment-author">Reader ${index}</div>
<p>Thanks for this. On my allotment the marigolds of bed ${index} did far better once the lines were buried, although the
mice found them within a month, and I had to patch them twice. My number is 123-45-6789.</p></li>`;
const BLOG = article(
  "Drip lines",
  '<h2 id="pumps">Pumps</h2><p>Our <a href="/pumps">guide to pumps</a> has more.</p>',
).replace(
  "</body>",
  `<section id="comments" class="comments-area"><h2>Comments</h2><ol class="comment-list">${repeat(3, comment)}</ol></section>
<footer><a href="/imprint">Imprint</a><span hidden>unseen</span></footer></body>`,
);
const pageBefore = (next, html) =>
  article("Part one", html).replace("</head>", `<link rel="next" href="${next}"></head>`);

describe("a page that goes on", () => {
  const long = repeat(
    40,
    (index) => `<p>Zone ${index} opens once the tank has filled and the pump has run a while.</p>`,
  );

  test.each(["readability", "full", "links", "raw"])("is not called whole in mode %s", async (mode) => {
    const { session } = await setup({ routes: { "/": pageBefore("/?page=2") } });
    const result = await session.fetch({ url, mode });
    expect(result.data.nextPage).toBe(`${url}?page=2`);
    expect(headerOf(result)).toContain(`\nNext page: ${url}?page=2 `);
    expect(headerOf(result)).not.toMatch(/whole|all links/i);
  });

  test("does not end with its last part", async () => {
    const { session } = await setup({ routes: { "/": pageBefore("/?page=2", long) } });
    const { totalChars } = (await session.fetch({ url, max_chars: 1000 })).data;
    const header = headerOf(await session.fetch({ url, max_chars: 1000, start: totalChars - 50 }));
    expect(header).toMatch(/Next page: .*\nPart .* goes on/);
    expect(header).not.toContain("the end");
  });

  test("makes its next page a known URL", async () => {
    const { session } = await setup({ routes: { "*": pageBefore("/?page=2") }, config: knownOnly });
    await session.vouch(url);
    expect((await session.fetch({ url: `${url}?page=2` })).ok).toBe(false);
    await session.fetch({ url });
    expect((await session.fetch({ url: `${url}?page=2` })).ok).toBe(true);
  });

  test.each([
    ["rule", { config: withRules(onContent("REDACT", "page=\\d")) }],
    ["hook", { hooks: { POST_TOOL_RESPONSE: () => ({ action: "REDACT", pattern: "page=2" }) } }],
  ])("at an address that a %s redacts says so, and offers none", async (_by, options) => {
    const { session } = await setup({ routes: { "/": pageBefore("/?page=2") }, ...options });
    const result = await session.fetch({ url });
    expect(codesOf(result)).toEqual(["next_page_withheld"]);
    expect(JSON.stringify(result)).not.toMatch(/page=|REDACTED|Whole/);
  });

  test("shows a hook the address, and what was left out", async () => {
    const seen = [];
    const hooks = { POST_TOOL_RESPONSE: (response) => void seen.push(response) };
    const page = BLOG.replace("</head>", '<link rel="next" href="/?page=2"></head>');
    const { data } = await (await setup({ routes: { "/": page }, hooks })).session.fetch({ url });
    expect(seen).toMatchObject([{ nextPage: `${url}?page=2`, leftOut: [{ ...data.leftOut[0] }] }]);
  });

  test("at a long address never has it cut short, nor passes the limit", async () => {
    const url = `http://site.test/${"x".repeat(900)}`;
    const next = `${url}?page=2`;
    const { session } = await setup({ routes: { "*": pageBefore(next, long) } });
    expect(headerOf(await session.fetch({ url }))).toContain(next);
    const { text, data } = await session.fetch({ url, max_chars: 1000 });
    expect(data.nextPage).toBe(next);
    expect(text).toContain("Next page: its address is too long");
    expect(text.length).toBeLessThanOrEqual(1000);
  });
});

describe("mode full", () => {
  test("is offered for what was left out, and gives it from the same download", async () => {
    const { session, requests, audit } = await setup({ routes: { "/old": redirect("/"), "/": BLOG } });
    const main = await session.fetch({ url: `${url}old` });
    expect(main.data.leftOut).toEqual([{ kind: "comments", chars: expect.any(Number) }]);
    expect(headerOf(main)).toMatch(/\nLeft out: comments \(\d+ characters\)\. Use mode "full".*\nMain content: /);
    expect(main.data.content).not.toContain("marigolds");

    const full = await session.fetch({ url: `${url}old`, mode: "full" });
    expect(full.data.content).toMatch(/Home[\s\S]*close to the roots[\s\S]*marigolds[\s\S]*Imprint/);
    expect(full.text).not.toMatch(/unseen|Left out/);
    expect(full.data.leftOut).toBeUndefined();
    expect((await session.fetch({ url, mode: "links" })).ok).toBe(true);
    expect(requests).toHaveLength(2);
    expect((await audit())[1].hops).toMatchObject([{ cached: true }, { cached: true }]);
  });

  test("follows the newest download, and warns a call that reads on in an older one", async () => {
    const routes = { "/": BLOG };
    const { session, requests } = await setup({ routes });
    await session.fetch({ url, mode: "full" });
    routes["/"] = BLOG.replaceAll("marigolds", "dahlias");
    expect((await session.fetch({ url, mode: "full" })).data.content).toContain("marigolds");
    await session.fetch({ url });
    const later = await session.fetch({ url, mode: "full", start: 10 });
    expect(later.data.content).toContain("dahlias");
    expect(codesOf(later)).toEqual(["page_changed"]);
    expect(requests).toHaveLength(2);
  });

  test("as the default mode downloads on each plain fetch, and no session sees another's", async () => {
    const config = { web: { fetch: { default_mode: "full" } } };
    const { session, web, requests } = await setup({ routes: { "/": BLOG }, config });
    for (const parameters of [{}, {}, { start: 5 }, { mode: "links" }]) await session.fetch({ url, ...parameters });
    expect(requests).toHaveLength(2);
    await (await web.createSession()).fetch({ url, mode: "links" });
    expect(requests).toHaveLength(3);
  });

  test("is redacted and judged on each use", async () => {
    let verdict;
    const hooks = { POST_TOOL_RESPONSE: () => verdict };
    const { session } = await setup({ routes: { "/": BLOG }, hooks, config: withRules(onContent("REDACT", SSN)) });
    await session.fetch({ url });
    expect((await session.fetch({ url, mode: "full" })).data.content).toContain("My number is [REDACTED]");
    verdict = { action: "BLOCK" };
    expect((await session.fetch({ url, mode: "full" })).error.code).toBe("policy_blocked");
  });

  test("asks for the page itself only where the server chose to send Markdown in its place", async () => {
    const negotiated = (request, response) =>
      (request.headers.accept.includes("markdown") ? markdown("# Drip", { vary: "Origin, Accept" }) : send(BLOG))(
        request,
        response,
      );
    const { session, requests } = await setup({ routes: { "/": negotiated, "/file": markdown("# File") } });
    const contents = [];
    for (const parameters of [{}, { mode: "full" }, { mode: "links" }, { start: 2 }])
      contents.push((await session.fetch({ url, ...parameters })).data.content);
    expect(contents).toEqual([
      "# Drip",
      expect.stringContaining("marigolds"),
      expect.stringContaining("Imprint"),
      "Drip",
    ]);
    expect(requests).toHaveLength(2);
    await session.fetch({ url: `${url}file` });
    expect((await session.fetch({ url: `${url}file`, mode: "full" })).data.content).toBe("# File");
    expect(requests).toHaveLength(3);
  });

  test("is the first advice for too little content", async () => {
    const { session } = await setup({ routes: { "/": "<title>Hi</title><p>Hello.</p>" } });
    expect((await session.fetch({ url })).data.warnings[0].message).toMatch(/"full".*"raw"/);
    expect((await session.fetch({ url, mode: "full" })).data.warnings[0].message).toMatch(/text\. Try mode "raw"/);
  });
});

describe("what the main content lacks", () => {
  test.each([
    ["words", { url, find: "marigolds" }],
    ["a fragment", { url: `${url}#comment-1` }],
  ])("is found by %s in the full view, with a start for that mode", async (_by, parameters) => {
    const { session, requests } = await setup({ routes: { "/": BLOG } });
    const found = await session.fetch(parameters);
    expect(codesOf(found)).toEqual(["found_in_full"]);
    expect(headerOf(found)).toContain('mode "full"');
    const { start, text = found.data.content } = found.data.passages?.[0] ?? found.data;
    expect(text).toContain("marigolds");
    const onward = await session.fetch({ url, mode: "full", start });
    expect(onward.data.content.startsWith(text)).toBe(true);
    expect([codesOf(onward), requests.length]).toEqual([[], 1]);
  });

  test("is called missing only if the full view lacks it too", async () => {
    const { session } = await setup({ routes: { "/": BLOG } });
    expect(codesOf(await session.fetch({ url, find: "fortnight" }))).toEqual([]);
    expect((await session.fetch({ url, find: "unseen" })).data).toMatchObject({ passages: [], warnings: [] });
    const lost = await session.fetch({ url: `${url}#nowhere` });
    expect([codesOf(lost), lost.text.includes("marigolds")]).toEqual([["fragment_not_found"], false]);
  });

  test.each([
    ["marigolds lines", "found_in_full"],
    ["rinse filter fortnight imprint", "more_in_full"],
  ])("is told of when only part of %j is there", async (find, code) => {
    const { session } = await setup({ routes: { "/": BLOG } });
    expect(codesOf(await session.fetch({ url, find }))).toEqual([code]);
  });

  test("is searched only after redaction", async () => {
    const { session } = await setup({ routes: { "/": BLOG }, config: withRules(onContent("REDACT", SSN)) });
    expect((await session.fetch({ url, find: "123-45-6789" })).data.passages).toEqual([]);
    expect((await session.fetch({ url, find: "marigolds" })).data.content).toContain("[REDACTED]");
  });

  test.each([
    ["its content", onContent("BLOCK", SSN)],
    ["mode full", { hook: "PRE_TOOL_CALL", conditions: [{ "parameter.mode": "full" }], action: "BLOCK" }],
  ])("is not searched where a rule blocks %s, whatever the words", async (_what, rule) => {
    const { session } = await setup({ routes: { "/": BLOG }, config: withRules(rule) });
    const [present, absent] = [
      await session.fetch({ url, find: "marigolds" }),
      await session.fetch({ url, find: "xylophone" }),
    ];
    expect([codesOf(present), present.data.passages]).toEqual([["full_withheld"], []]);
    expect(present.data).toEqual(absent.data);
  });

  test.each(["marigolds", "xylophone"])("has the level that a hook gives either view (%s)", async (find) => {
    for (const isFull of [true, false]) {
      const raise = ({ content }) => (content.includes("marigolds") === isFull ? { classification: "INTERNAL" } : {});
      const { session } = await setup({ routes: { "/": BLOG }, hooks: { POST_TOOL_RESPONSE: raise } });
      expect(await session.fetch({ url, find })).toMatchObject({
        taint: "INTERNAL",
        data: { classification: "INTERNAL" },
      });
    }
  });

  test("asks for approval and counts against a limit once", async () => {
    let asked = 0;
    const config = withRules({ hook: "PRE_TOOL_CALL", action: "REQUIRE_APPROVAL", rate_limit: "1/day" });
    const { session } = await setup({ routes: { "/": BLOG }, config, approve: () => ++asked > 0 });
    expect([codesOf(await session.fetch({ url, find: "marigolds" })), asked]).toEqual([["found_in_full"], 1]);
  });
});

describe("mode links", () => {
  const linksOf = async (route, parameters, options) =>
    (await setup({ routes: { "*": route }, ...options })).session.fetch({ url, mode: "links", ...parameters });

  test("lists each address of a page once, under its heading", async () => {
    const page = `<title>Shop</title><nav><a href="/pumps">All</a><a href="/cart" aria-label="Cart"></a><a href="/">Home</a></nav>
<main><h1>Shop</h1><a href="#top">Top</a><a href="${url}#pumps">Pumps</a><a href="javascript:go()">Go</a><a href="#/app">App</a>
<h2>Pumps</h2><p>See <a href="pumps">our [best]\npumps</a> or <a href="pumps">these</a>.</p>
<div><a href="/p1"><img src="1.png" alt="Photo"></a><h3><a href="/p1">One</a></h3></div><a href="/p2"><h3>Two</h3></a>
<a href="/secret" style="display:none">Hidden</a><aside><h2>Ads</h2><a href="//other.test/a b">Buy</a></aside>
<a href="/bare"></a></main><footer><a href="/imprint">Imprint</a></footer>`;
    expect((await linksOf(page)).data.content.split("\n")).toEqual([
      `- [Cart](${url}cart)`,
      `- [App](${url}#/app) — Shop`,
      `- [our \\[best\\] pumps](${url}pumps) — Pumps`,
      `- [One](${url}p1) — Pumps`,
      `- [Two](${url}p2) — Pumps`,
      "- [Buy](http://other.test/a%20b) — Ads",
      `- <${url}bare> — Two`,
      `- [Imprint](${url}imprint)`,
    ]);
  });

  test.each([
    [
      "Markdown",
      markdown(`# Guide\n\n[![badge](https://cdn.test/b.svg)](ci) [*Pumps*](a_(b) "title") [top](#guide) [Taps][t] [x]
\n## More\n\nSee https://docs.test/a.\n\n\`\`\`\n[no](code)\n\`\`\`\n\n[t]: /taps`),
      [
        `- [badge](${url}ci) — Guide`,
        `- [Pumps](${url}a_(b)) — Guide`,
        `- [Taps](${url}taps) — Guide`,
        "- <https://docs.test/a> — More",
      ],
    ],
    [
      "a feed",
      send('<feed><title>News</title><entry><title>New</title><link href="/new"/></entry></feed>'),
      [expect.stringContaining(`- [New](${url}new)`)],
    ],
    ["a frameset", '<frameset><frame src="menu" name="Menu"></frameset>', [`- [Frame: Menu](${url}menu)`]],
    ["JSON", json({ next: "https://docs.test/?a=1&b=2" }), ["- <https://docs.test/?a=1&b=2>"]],
  ])("lists the links of %s", async (_what, route, lines) => {
    expect((await linksOf(route)).data.content.split("\n")).toEqual(lines);
  });

  const catalogue = `<h1>All</h1>${repeat(300, (index) => `<a href="/item/${index}">${index % 3 ? "Hose" : "Düse"} ${index}</a>`)}`;

  test.each([
    [undefined, 300],
    ["duse", 100],
    ["hose /item/299", 1],
    ["duse xylophone", 100],
    ["xylophone", 0],
  ])("filtered by %s gives %i whole lines, in parts that fit", async (find, count) => {
    const { session, requests } = await setup({ routes: { "/": catalogue } });
    const lines = [];
    for (let start = 0; start !== undefined; ) {
      const { data, text } = await session.fetch({ url, mode: "links", find, start, max_chars: 2000 });
      expect(text.length).toBeLessThanOrEqual(2000);
      expect(text.includes('only some of the words. Matched nothing: "xylophone".')).toBe(find === "duse xylophone");
      lines.push(...data.content.split("\n").filter(Boolean));
      start = data.nextStart;
    }
    expect(new Set(lines.filter((line) => /^- \[.+\]\(.+\) — All$/.test(line))).size).toBe(count);
    expect([lines.length, requests.length]).toEqual([count, 1]);
  });

  test("is redacted, and blocked or raised with the page that it comes from", async () => {
    const page = article("Staff", '<p>Internal only: <a href="/who/123-45-6789">123-<b>45</b>-6789</a></p>');
    expect((await linksOf(page, {}, { config: withRules(onContent("REDACT", SSN)) })).text).not.toContain("6789");
    expect((await linksOf(page, {}, { config: withRules(onContent("BLOCK", "Internal only")) })).ok).toBe(false);
    const POST_TOOL_RESPONSE = ({ content }) =>
      content.includes("Internal only") ? { classification: "INTERNAL" } : {};
    expect((await linksOf(page, {}, { hooks: { POST_TOOL_RESPONSE } })).taint).toBe("INTERNAL");
  });

  test.each([
    ["by the words before it", "Door code: \\w+", '<p>Door code: <a href="/door">swordfish</a></p>'],
    ["as part of a passage", "(?s)BEGIN.*END", '<p>BEGIN</p><p><a href="/swordfish">Plans</a></p><p>END</p>'],
    [
      "in a comment",
      "Code: \\w+",
      '<div class="comments"><p class="comment">Code: <a href="/c">swordfish</a></p></div>',
    ],
    ["in a heading that is shortened", "swordfish \\d{9}", `<h2>${"Long ".repeat(9)}swordfish 123456789</h2>`],
    ["in a text that is shortened", "swordfish \\d{9}", `<a href="/a">${"Long ".repeat(37)}swordfish 123456789</a>`],
  ])("does not show what is redacted %s", async (_how, pattern, html) => {
    const page = article("Staff", `${html}<p>See <a href="/pumps">our pumps</a>.</p>`);
    expect((await linksOf(page)).text).toContain("swordfish");
    const POST_TOOL_RESPONSE = () => ({ action: "REDACT", pattern: new RegExp(pattern.replace("(?s)", ""), "s") });
    for (const options of [{ config: withRules(onContent("REDACT", pattern)) }, { hooks: { POST_TOOL_RESPONSE } }]) {
      const result = await linksOf(page, {}, options);
      expect(result.data.content).toContain(`[our pumps](${url}pumps)`);
      expect(JSON.stringify(result)).not.toContain("swordfish");
    }
  });

  test("is judged with the text that selection dropped, whose links it lists too", async () => {
    expect((await linksOf(BLOG, {}, { config: withRules(onContent("BLOCK", SSN)) })).ok).toBe(false);
  });

  test("makes what it lists known", async () => {
    const { session } = await setup({ routes: { "*": markdown("[Taps](wiki/Tap_(valve))") }, config: knownOnly });
    await session.vouch(url);
    await session.fetch({ url, mode: "links" });
    expect((await session.fetch({ url: `${url}wiki/Tap_(valve)` })).ok).toBe(true);
  });

  test("keeps a link to one line, whatever its text and heading", async () => {
    const routes = {};
    const { session } = await setup({ routes });
    const pieces = fc.constantFrom("\n", "<br>", "\u2028", "- ", "[", "]", "(http://evil.test/)", "\\", "`", "word ");
    const text = fc.array(pieces).map((list) => list.join(""));
    const property = fc.asyncProperty(text, text, async (heading, label) => {
      routes["/"] = `<h2>${heading}</h2><a href="/to">${label}</a>`;
      await session.fetch({ url });
      const { content } = (await session.fetch({ url, mode: "links" })).data;
      expect(content.replace(/\\./g, "")).toMatch(/^- (?:\[[^[\]\n]*\]\(|<)http:\/\/site.test\/to[)>][^[\]\n]*$/);
    });
    await fc.assert(property, { seed: 12, numRuns: 25 });
  });
});
