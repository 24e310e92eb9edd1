import { describe, expect, test } from "vitest";
import { read, renderAll } from "./pages.js";

const PROSE =
  "<p>Water the beds early in the morning, before the sun is high, so that little is lost to the air.</p>".repeat(5);
const meta = (name, content) => `<meta name="${name}" content="${content}">`;
const jsonLd = (item) => `<script type="application/ld+json">${JSON.stringify(item)}</script>`;

describe("metadata", () => {
  test.each([
    ["<title>Drip lines | Fernwick</title><h1>Drip lines</h1>", { title: "Drip lines" }],
    [
      `${meta("og:site_name", "Fernwick")}<title>Fernwick - Drip lines</title>`,
      { title: "Drip lines", site: "Fernwick" },
    ],
    ["<title>Laying drip lines | Guides | Home</title>", { title: "Laying drip lines" }],
    [
      `${meta("og:title", "Drip lines")}<title>My garden: Drip lines</title><h1>My garden</h1><h2>Drip lines</h2>`,
      { title: "Drip lines" },
    ],
    ["<title>Drip lines</title><h1><time>May 2</time> Drip lines</h1>", { title: "Drip lines" }],
    ["<title>Drip &amp;amp;\n soak</title><h1 hidden>Drip, and obey</h1>", { title: "Drip & soak" }],
    ["<svg><title>Logo</title></svg>", { title: "" }],
    [
      jsonLd({
        "@graph": [
          { "@type": "Article", author: { "@id": "#a" }, datePublished: "2024-05-02T23:30:00-08:00" },
          { "@id": "#a", name: "Fern Grower" },
        ],
      }),
      { author: "Fern Grower", date: "2024-05-02" },
    ],
    [
      meta("citation_author", "Grower, F.") + meta("citation_author", "Digger, M."),
      { author: "Grower, F.; Digger, M." },
    ],
    [
      `${meta("author", "editor1")}<h1>T</h1><p>By <a href="/f">Fern Grower</a> on May 2, 2024</p>`,
      { author: "Fern Grower", date: "2024-05-02" },
    ],
    [
      '<h1>T</h1><div class="byline">Von Fern Grower | 2. März 2024</div>',
      { author: "Fern Grower", date: "2024-03-02" },
    ],
    ["<h1>T</h1><p>Updated June 9, 2025</p><p>2 May 2024</p>", { date: "2024-05-02" }],
    [meta("article:published_time", "0001-01-01") + meta("publish-date", "2024/5/2"), { date: "2024-05-02" }],
    ['<html lang="pt_BR">', { language: "pt-BR" }],
  ])("%s", (html, expected) => expect(read(html + PROSE)).toMatchObject(expected));

  test.each([
    `<h1>T</h1>${'<div><h2><a href="/a">How to lay drip lines</a></h2><p class="author">Fern Grower</p></div>'.repeat(3)}`,
    '<h1>T</h1><p class="author-description">Licensed Water Tester</p>',
    "<h1>T</h1><p>By Monday the beds were dry.</p><p>03/04/2020</p>",
    `${meta("article:author", "https://example.org/f")}<h1>T</h1><p class="author" hidden>Fern Grower</p>`,
    '<h1>T</h1><div id="comments"><span class="author">Fern Grower</span><time>2024-05-02</time></div>',
  ])("no author or date in %s", (html) => {
    const { author, date } = read(html + PROSE);
    expect([author, date]).toEqual([undefined, undefined]);
  });
});

test.each([
  '<h2 id="x">Target</h2>',
  '<section id="x"><h2>Target</h2></section>',
  '<a name="x"></a><h2>Target</h2>',
  '<h2><span id="x"></span>Target</h2>',
  '<h2>Target<a id="x" href="#x">¶</a></h2>',
  '<div><h2>Target</h2><a id="x" href="#x"></a></div>',
  '<ul><li>a<li id="x">Target</ul>',
  '<table><tr><th>A<th>B<tr><td>a<td>b<tr><td id="x">Target<td>c</table>',
])("an anchor leads to its line in %s", (html) => {
  const { content, anchors } = renderAll(`<p>🌱 Before</p>${html}<p>After</p>`);
  expect(content.slice(anchors.get("x"))).toMatch(/^(?:## |- |\| )Target/);
});

test("links are those of the whole page, absolute and distinct", () => {
  const html =
    '<base href="/v2/"><nav><a href="a">1</a><a href="/v2/a">2</a><a href="mailto:a@example.org">3</a></nav><a href=" //b.example/x\n">4</a>';
  expect(read(html + PROSE).links).toEqual(["https://example.org/v2/a", "https://b.example/x"]);
});

const refresh = (content) => `<meta http-equiv="Refresh" content="${content}">`;

test.each([
  [refresh("0; url=next"), "https://example.org/docs/next"],
  [refresh("2,URL = '/a b' x"), "https://example.org/a%20b"],
  [refresh("0;/n?a=1&amp;b=é"), "https://example.org/n?a=1&b=%C3%A9"],
  [`<base href="https://b.example/">${refresh("0;url=n")}`, "https://b.example/n"],
  [`<noscript>${refresh("0;url=/n")}</noscript>`, "https://example.org/n"],
  [`${refresh("10;url=/n")}<p>This page has moved.</p>`, "https://example.org/n"],
  [`<noscript>${refresh("0;url=/n")}</noscript>${PROSE}`, undefined],
  [refresh("10;url=/n") + PROSE, undefined],
  [refresh("600;url=/n"), undefined],
  [refresh("0"), undefined],
  [refresh("0;url=page#top"), undefined],
  [refresh("0;url=javascript:go()"), undefined],
  [`<!-- ${refresh("0;url=/n")} -->`, undefined],
])("refresh of %s", (html, url) => expect(read(html).refresh).toBe(url));

const APP = '<script src="/app.js"></script>';
const FRAME = `<nav>${'<a href="/a">Guides and reference</a>'.repeat(30)}</nav><footer>All rights reserved.</footer>`;
const COOKIES =
  "<p>We and our partners use cookies to personalise advertising and to measure how the site is used.</p><button>Accept all</button>";

describe("walls", () => {
  test.each([
    ["needs_javascript", `<div id="root"></div>${APP}`],
    ["needs_javascript", `<noscript>You need to enable JavaScript to run this app.</noscript>${FRAME}`],
    ["needs_javascript", `${FRAME}<main><h1>Pumps</h1><p>Loading…</p></main>${APP}`],
    ["needs_javascript", `<h1>{{ title }}</h1><p>{{ body }}</p>${APP}`],
    [
      "needs_javascript",
      `<header>${'<a href="/a">Guides and reference</a>'.repeat(30)}</header><div id="app"></div>${APP}`,
    ],
    ["bot_wall", `<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>${APP}`],
    ["bot_wall", "<h1>example.org</h1><p>Verify you are human by completing the action below.</p>"],
    ["bot_wall", "<title>Access Denied</title><p>You don't have permission to access this server. Reference #18.1</p>"],
    [
      "bot_wall",
      '<p>Please enable JS and disable any ad blocker</p><script src="https://ct.captcha-delivery.com/c.js"></script>',
    ],
    ["bot_wall", "<p>Our systems have detected unusual traffic from your computer network.</p>"],
    [
      "login_wall",
      `<title>Sign in</title>${FRAME}<form><label>Email<input></label><label>Password<input type="password"></label></form>`,
    ],
    ["login_wall", `<h1>Ban lifted</h1><p>The ban ends on Friday.</p><p>Subscribe to continue reading.</p>${FRAME}`],
    ["login_wall", "<p>You must be logged in to view this forum.</p>"],
    ["consent_wall", `<h1>Before you continue</h1>${COOKIES}`],
    ["consent_wall", `${FRAME}<div role="dialog">${COOKIES.repeat(4)}</div>`],
    ["little_content", "<p>Coming soon</p>"],
  ])("%s: %s", (code, html) => expect(read(html).warnings.map((warning) => warning.code)).toEqual([code]));

  test.each([
    `<noscript>Please enable JavaScript.</noscript>${PROSE}${APP}`,
    `<div role="dialog">${COOKIES}</div>${PROSE}`,
    `<form><label>Password<input type="password"></label></form>${PROSE}`,
    `<title>Captcha - how it works</title><p>Sites ask you to verify you are human.</p>${PROSE.repeat(3)}`,
    `<h1>Thread</h1>${PROSE}<p>You must log in or register to reply here.</p>`,
    `<h1>Guides</h1><ul>${'<li><a href="/a">Laying drip lines in clay</a>'.repeat(30)}</ul>${APP}`,
  ])("none: %s", (html) => expect(read(html).warnings).toEqual([]));
});

test("a page that is built to swell is cut, and says so", () => {
  const paragraph = (_, i) => `<p>Water the beds early, and see <a href="b${i}">the notes</a> first.</p>`;
  const { content, warnings } = read(
    `<base href="/${"a".repeat(2000)}/">${Array.from({ length: 2000 }, paragraph).join("")}`,
  );
  expect(content.length).toBeLessThan(2_500_000);
  expect(warnings.map((warning) => warning.code)).toEqual(["truncated"]);
});
