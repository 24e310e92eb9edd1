import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { outcome, postRule, preRule, withRules } from "../support/policy.js";
import { article, json, plain, redirect, send } from "../support/servers.js";

const PAGE = "https://site.test/";
const SSN = "123-45-6789";
const CONDITIONS = [{ content_matches: ["\\b\\d{3}-\\d{2}-\\d{4}\\b", "Project Falcon", "sk_live_[a-z]{8}"] }];
const RULE = postRule("REDACT", CONDITIONS, { redaction_pattern: "[GONE]" });
const redacting = (routes, options) => withRules([RULE], { routes, ...options });
const inProse = (html) =>
  article("Notes", `<p>The file that the growers keep on the shelf names ${html} and little else of any interest.</p>`);

function expectGone(result, trace = /6789|₆₇₈₉|Falcon/) {
  expect(result.text).toContain("[GONE]");
  expect(JSON.stringify([result.data, result.error]).replace(/untrusted-page-\w+/g, "")).not.toMatch(trace);
  expect(result.text.replace(/untrusted-page-\w+/g, "")).not.toMatch(trace);
}

describe("a response", () => {
  test.each([
    SSN,
    "123-<b>45</b>-6789",
    "<i>123</i>-45-<code>6789</code>",
    '123-<a href="/a_(b)">45</a>-6789',
    '123-<span title="a > b">45</span><!-- -->-6789',
    "123-<del>45</del>-6789",
    "1<del>23-</del>45-6789",
    '<a href="/a">1</a><a href="/b">2</a>3-45-6789',
    "123-<sup>45</sup>-6789",
    "123-45-<sub>6789</sub>",
    "123&#45;4&#x35;-6789",
    "123-4\u200b5-<wbr>6789",
    "123-45&shy;-6789",
    "Project&nbsp;<em>Falcon</em>",
    "Project\n   Falcon",
    "Project<br>Falcon",
    "</p><blockquote><p>the plan for Project<br>Falcon</p></blockquote><p>",
    '<a href="/people/123%2D45-6789">a person</a>',
    '<a href="/people/123&#45;45-6789">a person</a>',
  ])("loses %j in both modes", async (html) => {
    const { fetch } = await redacting({ "/": inProse(html) });
    for (const mode of ["readability", "raw"]) expectGone(await fetch(PAGE, { mode }));
  });

  test("loses a match however inline elements cut it up", async () => {
    const routes = {};
    const { fetch } = await withRules([RULE], { routes: { "/": (...exchange) => send(routes.page)(...exchange) } });
    const tags = fc.constantFrom("", "", "b", "em", "code", "span", "u", "mark", "kbd", 'a href="/x"');
    const pieces = fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), tags), { minLength: 2, maxLength: 16 });
    const property = fc.asyncProperty(
      fc.constantFrom(SSN, "Project Falcon", "sk_live_qzjxqzjx"),
      pieces,
      async (match, cuts) => {
        let [html, rest] = ["", match];
        for (const [length, tag] of cuts) {
          const piece = rest.slice(0, length);
          html += tag && piece ? `<${tag}>${piece}</${tag.split(" ")[0]}>` : piece;
          rest = rest.slice(length);
        }
        routes.page = inProse(html + rest);
        for (const mode of ["readability", "raw"])
          expect((await fetch(PAGE, { mode })).data.content).toMatch(/names (<[^>]*>|[*`[])*\[GONE\][^ ]* and little/);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 150 });
  });

  test.each([
    ["Markdown", send("Case 123\\-**45**\\-6789.", { "content-type": "text/markdown" })],
    ["a titled link", send('[Project](/p "the plan") Falcon', { "content-type": "text/markdown" })],
    ["underscore emphasis", send("_Project_ __Falcon__", { "content-type": "text/markdown" })],
    ["a footnote", send("Project[^1] Falcon", { "content-type": "text/markdown" })],
    ["a footnote after emphasis", send("**Project**[^1] Falcon", { "content-type": "text/markdown" })],
    ["JSON", send('{"id":"123\\u002d45-6789","name":"Project\\nFalcon"}', { "content-type": "application/json" })],
    ["a JSON key", json({ [SSN]: 1 })],
    ["an error page", plain(`No record of ${SSN}`, {}, 404)],
    ["the address that it redirects to", redirect(`/people/${SSN}`)],
    [
      "a feed",
      send(`<rss version="2.0"><channel><title>News</title><item><title>${SSN}</title></item></channel></rss>`, {
        "content-type": "application/rss+xml",
      }),
    ],
  ])("loses a match in %s", async (_name, route) => {
    expectGone(await (await redacting({ "/": route })).fetch(PAGE));
  });

  test("loses it from its metadata, and from the session's sources", async () => {
    const head = `<meta name="author" content="Project Falcon"><meta property="og:site_name" content="Desk ${SSN}"></head>`;
    const { fetch, session } = await redacting({ "/": article(`Case ${SSN}`).replace("</head>", head) });
    const result = await fetch(PAGE);
    expect(result.data).toMatchObject({ title: "Case [GONE]", site: "Desk [GONE]", author: "[GONE]" });
    expectGone(result);
    expect(await session.sources()).toMatchObject([{ title: "Case [GONE]" }]);
  });

  test.each([SSN, "sk_live_abcdefgh", "4111 1111 1111 1111"])(
    "shows no part of %s where a title is cut",
    async (text) => {
      for (let kept = 1; kept < text.length; kept++) {
        const lead = `${"water ".repeat(50).slice(0, 297 - kept)}s`;
        const page = `<title>${lead} ${text} and more</title><p>Drip lines.</p>`;
        const { data } = await (await redacting({ "/": page })).fetch(PAGE);
        expect(data.title).toBe(`${lead}…`);
      }
    },
  );

  test("loses it from search results, even where a snippet is cut short", async () => {
    const hits = [
      { title: "Project <b>Falcon</b>", url: `${PAGE}${SSN}`, snippet: `${"x ".repeat(496)}${SSN} and more` },
    ];
    expectGone(await (await redacting({}, { hits })).search("plans"), /123-|Falcon/);
  });

  test("that has no match is untouched", async () => {
    const text = "1123-45-6789, **Project** _Falco_ &amp; <b>%41</b>\n";
    expect((await (await redacting({ "/": plain(text) })).fetch(PAGE)).data.content).toBe(text);
  });

  test("loses overlapping matches of several rules whole", async () => {
    const rules = ["abcd", "cdef", "z*"].map((pattern) => postRule("REDACT", [{ content_matches: pattern }]));
    expect((await (await withRules(rules, { routes: { "/": plain("😀 abcdef.") } })).fetch(PAGE)).data.content).toBe(
      "😀 [REDACTED].",
    );
  });
});

describe("a long document", () => {
  const sections = Array.from(
    { length: 30 },
    (_, n) =>
      `<h2 id="s${n}">Zone ${n} of Project Falcon</h2><p>${`The valve of grower ${SSN} opens at dawn. `.repeat(8)}</p>`,
  );
  const routes = { "/": article("Zones", sections.join("")) };

  test("is redacted before it is cut into parts and outlined", async () => {
    const { fetch } = await redacting(routes);
    const whole = (await fetch(PAGE)).data.content;
    let part = await fetch(PAGE, { max_chars: 4000 });
    expect(part.data.outline.at(-1).title).toMatch(/of \[GONE\]$/);
    expectGone(part);
    let joined = part.data.content;
    while (part.data.nextStart) {
      part = await fetch(PAGE, { start: part.data.nextStart, max_chars: 1500 });
      joined += part.data.content;
    }
    expect(joined).toBe(whole);
    expect(whole).not.toMatch(/123|Falcon/);
  });

  test("gives nothing away to find", async () => {
    const { fetch } = await redacting(routes);
    expectGone(await fetch(PAGE, { find: "valve" }));
    for (const find of [SSN, "Falcon"]) expect((await fetch(PAGE, { find })).data.passages).toEqual([]);
  });

  test("keeps its fragments in place", async () => {
    expect((await (await redacting(routes)).fetch(`${PAGE}#s20`)).data.content).toMatch(/^## Zone 20 of \[GONE\]/);
  });
});

describe("a hostile page", () => {
  test("cannot make a pattern backtrack", async () => {
    const { fetch } = await withRules([postRule("REDACT", [{ content_matches: "(a+)+b" }])], {
      routes: { "/": plain(`b${"a".repeat(100_000)}`) },
    });
    expect(await outcome(fetch(PAGE))).toBe("ok");
  });

  test("is withheld when finding every match would take quadratic time", async () => {
    const { fetch } = await withRules([postRule("REDACT", [{ content_matches: "key(.*;)?" }])], {
      routes: { "/": plain("key ".repeat(40_000)) },
    });
    expect((await fetch(PAGE)).error).toMatchObject({ code: "timeout", message: expect.stringContaining("withheld") });
  });
});

describe("what is sent", () => {
  const outgoing = preRule("REDACT", CONDITIONS, { id: "out", redaction_pattern: "X" });

  test("loses a match from a query, a path and a query string", async () => {
    const { fetch, search, queries, requested } = await withRules([outgoing]);
    expect((await search(`who is ${SSN}`)).text).toContain('"who is X"');
    await fetch(`${PAGE}a/123%2D45-6789/b?keep=a+b#${SSN}`);
    await fetch(`${PAGE}?q=Project+Falcon&n=1`);
    expect([...queries, ...requested()]).toEqual(["who is X", `${PAGE}a/X/b?keep=a+b`, `${PAGE}?q=X&n=1`]);
  });

  test.each([
    ["in the host", outgoing, `https://${SSN}.site.test/`],
    ["across its parts", { ...outgoing, conditions: [{ content_matches: "b\\?c|falcon" }] }, `${PAGE}falcon/b?c`],
  ])("is refused when the match lies %s", async (_name, rule, url) => {
    const { fetch, expectNothingSent } = await withRules([rule]);
    expect(await outcome(fetch(url))).toBe("out");
    expectNothingSent();
  });

  test("is judged again once redacted", async () => {
    const rules = [{ ...outgoing, redaction_pattern: "" }, preRule("BLOCK", [{ url: "/admin" }], { id: "admin" })];
    const { fetch, expectNothingSent } = await withRules(rules);
    expect(await outcome(fetch(`${PAGE}adProject%20Falconmin`))).toBe("admin");
    expectNothingSent();
  });
});
