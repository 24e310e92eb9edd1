import { describe, expect, test } from "vitest";
import { loadPage } from "../../../src/extract/html/load.ts";
import { isLocal } from "../../../src/extract/select/claims.ts";
import { textOfBlock } from "../../../src/extract/select/outline.ts";
import { surveyOf } from "../../../src/extract/select/survey.ts";
import { expectContent, FRAMES, links, PROSE, paragraphs, read } from "./pages.js";

const TITLE = "North quay to close for six weeks";
const NEWS = {
  url: "https://example.org/news/2024/02/north-quay-to-close",
  head: '<meta property="og:type" content="article">',
};
const comment = (name, text) =>
  `<li class="comment"><div class="comment-author"><a href="/users/${name}">${name}</a></div><div class="comment-body"><p>${text}</p></div></li>`;
const COMMENTS = `<section id="comments"><h2>3 comments</h2><ol>
  ${comment("gull", "I said ten years ago that those piles were going, and nobody at the authority wanted to hear a word of it.")}
  ${comment("skipper", "The fish dock is far too small for the ferry, as anybody who has tried to turn a boat in there will tell you.")}
  ${comment("marina", "Good news about the parking, at least. Perhaps they will forget to start charging again in the summer.")}</ol></section>`;

/** What stands before, amid and after the text, and the words of it that must stay out. */
const FURNITURE = {
  "a marked byline": {
    before: '<p class="byline">By <a rel="author" href="/a/1">Ada Quill</a> <time>3 February 2024</time></p>',
    out: ["Ada Quill", "February"],
  },
  "a bare byline and date": {
    before: "<p>By Ada Quill</p><p>Published 3 February 2024, 09:15</p>",
    out: ["Ada Quill", "February"],
  },
  "a teaser line": {
    amid: '<p><strong>Read more:</strong> <a href="/news/lifeboat">Lifeboat crew honoured for night rescue off the point</a></p>',
    out: ["Lifeboat"],
  },
  "a teaser box": {
    amid: '<aside class="related"><h3>Related</h3><a href="/news/lifeboat">Lifeboat crew honoured</a><p>Five volunteers have been given medals for a rescue in the worst storm of the decade.</p></aside>',
    out: ["Lifeboat", "medals", "Related"],
  },
  "an advertisement's label": { amid: '<div class="ad-slot"><span>Advertisement</span></div>', out: ["Advertisement"] },
  "a newsletter prompt": {
    amid: '<div class="newsletter-signup"><p>Get the morning briefing in your inbox every weekday, free of charge.</p><form><input><button>Sign up</button></form></div>',
    out: ["briefing", "Sign up"],
  },
  "a share prompt": {
    after: `<div class="share"><p>Share this story with your friends</p>${links("Facebook", "Email")}</div>`,
    out: ["Share this", "Facebook"],
  },
  "more stories": {
    after: `<h2>More stories</h2>${links("Lifeboat crew honoured for night rescue", "School roof mended at last", "Market moves to Fridays")}`,
    out: ["More stories", "Lifeboat"],
  },
  "a byline set as a small heading": { before: "<h6>By Ada Quill</h6>", out: ["Ada Quill"] },
  "a pull quote": {
    amid: '<div class="pullquote"><p>WE WOULD RATHER LOSE A MONTH OF TRADE THAN A QUAY</p></div>',
    out: ["WE WOULD"],
  },
  "a share button beside a subheading": {
    amid: "<header><h2>What changes</h2><button>Share</button></header>",
    out: ["Share"],
  },
  "a closing date": { after: "<p>Updated on 4 February 2024.</p>", out: ["Updated"] },
  "a label for what scripts would load": {
    after: "<p>More from the harbour desk:</p><div></div>",
    out: ["harbour desk"],
  },
  pingbacks: {
    after:
      '<ol class="commentlist"><li>Pingback from Harbour notes: […] the north quay will close for six weeks […]</li></ol>',
    out: ["Pingback"],
  },
  "an author's biography": {
    after:
      '<div class="author-bio"><p>Ada Quill has covered shipping and local government for the paper since she left college, and lives by the sea.</p></div>',
    out: ["left college"],
  },
  "reader comments": { after: COMMENTS, out: ["ten years ago", "skipper", "3 comments"] },
};

/** The same for a story whose markup does not say that it is one. Comments differ: such a page may be a thread. */
const UNMARKED_FURNITURE = {
  "a reading time": { before: "<div>4 min read</div>", out: ["min read"] },
  "a name and an age": {
    before: '<div><a href="/people/ada">Ada Quill</a></div><div>Updated 3 hours ago</div>',
    out: ["Ada Quill", "hours ago"],
  },
  "a video's title": {
    amid: '<div class="video-player"><video></video><div>Watch the divers at work under the quay</div></div>',
    out: ["divers at work"],
  },
  "a bare link to another story": {
    amid: '<p><a href="/a/1"><b>Lifeboat crew honoured for night rescue</b></a></p>',
    out: ["Lifeboat"],
  },
  "a list of other stories": {
    amid: links("Lifeboat crew honoured for night rescue", "School roof mended at long last"),
    out: ["Lifeboat"],
  },
  "other stories with summaries": {
    after: `<h2>You may also like</h2><div><h3><a href="/a/1">Lifeboat crew honoured for night rescue</a></h3>
      <p>Five volunteers have been given medals for a rescue in the worst storm of the decade.</p></div>`,
    out: ["also like", "Lifeboat", "medals"],
  },
  "an appeal to follow": {
    after: '<p>Follow Ada Quill on Twitter <a href="https://twitter.com/aq">@aq</a></p>',
    out: ["Twitter"],
  },
  "a copyright notice": {
    after: "<p>Copyright 2024 Coast Press. This material may not be published, broadcast or rewritten.</p>",
    out: ["Coast Press"],
  },
};

describe.each([
  ["news", NEWS],
  ["nothing", {}],
])("a story that claims to be %s", (_, options) => {
  const story = ({ before = "", amid = "", after = "" }) =>
    FRAMES.landmarks(
      `<article><h1>${TITLE}</h1>${before}${paragraphs(0, 3)}${amid}${paragraphs(3, 6)}${after}</article>`,
    );

  test.each(Object.entries(UNMARKED_FURNITURE))("leaves out %s", async (_, parts) => {
    expectContent(await read(TITLE, story(parts), options), PROSE, parts.out);
  });

  test("keeps a list of links that its text introduces", async () => {
    const reports = ["Survey of the north quay piles", "Plan for the spring ferry service"];
    const amid = `<p>The authority has published both of the reports on which it based its decision:</p>${links(...reports)}`;
    expectContent(await read(TITLE, story({ amid }), options), [...PROSE, ...reports]);
  });
});

describe.each(["landmarks", "classes"])("a news article framed by %s", (frame) => {
  test.each(Object.entries(FURNITURE))("leaves out %s", async (_, { before = "", amid = "", after = "", out }) => {
    const article = `<article><h1>${TITLE}</h1>${before}${paragraphs(0, 3)}${amid}${paragraphs(3, 6)}${after}</article>`;
    const reading = await read(`${TITLE} | Quayside`, FRAMES[frame](article), NEWS);
    expectContent(reading, PROSE, [TITLE, ...out]);
    expect(reading.title).toBe(TITLE);
  });

  test("keeps its subheadings, quotes, lists, tables and short paragraphs", async () => {
    const article = `<article><h1>${TITLE}</h1>${paragraphs(0, 2)}<p>Nobody was hurt.</p><h2>What changes</h2>
      <ul><li>No lorries</li><li>Later boats</li></ul>${paragraphs(2, 4)}<blockquote><p>It was only a matter of time.</p></blockquote>
      <table><tr><th>Boat</th><th>Leaves</th></tr><tr><td>First</td><td>06:40</td></tr></table>${paragraphs(4, 6)}</article>`;
    const kept = [...PROSE, "Nobody was hurt", "## What changes", "- No lorries", "> It was only", "06:40"];
    expectContent(await read(TITLE, FRAMES[frame](article), NEWS), kept);
  });

  test("keeps a pull quote that says something new", async () => {
    const quote =
      '<blockquote class="pullquote"><p>My grandfather drove those piles, and he said they would see us all out.</p></blockquote>';
    const article = `<article><h1>${TITLE}</h1>${paragraphs(0, 3)}${quote}${paragraphs(3, 6)}</article>`;
    expectContent(await read(TITLE, FRAMES[frame](article), NEWS), [...PROSE, "My grandfather"]);
  });

  test("keeps the words of an appeal where they are the subject", async () => {
    const lines = ["ferry", "dock", "market", "lifeboat", "council"].map(
      (name) =>
        `The ${name} newsletter lost a third of its subscribers last year, and its editor blames the price of paper.`,
    );
    const article = `<article><h1>${TITLE}</h1>${paragraphs(0, 6)}<p>${lines.join("</p><p>")}</p>${paragraphs(0, 6)}</article>`;
    expectContent(await read(TITLE, FRAMES[frame](article), NEWS), lines);
  });

  test("keeps a text that advertisements split into parts", async () => {
    const part = (from) =>
      `<div class="row"><div class="text">${paragraphs(from, from + 2)}</div><div class="ad">Advertisement</div></div>`;
    const article = `<h1>${TITLE}</h1>${part(0)}${part(2)}${part(4)}`;
    expectContent(await read(TITLE, FRAMES[frame](article), NEWS), PROSE, ["Advertisement"]);
  });
});

test("Mozilla Readability picks the article from the sketch that it is given", () => {
  const html = FRAMES.classes(`<div class="story">${paragraphs(0, 6)}</div>${COMMENTS}`);
  const { blocks, picked } = surveyOf(loadPage(Buffer.from(html), { contentType: "text/html; charset=utf-8" }));
  expect(blocks.filter((_, i) => picked[i]).map(textOfBlock)).toEqual(PROSE);
});

test("a refrain is kept each time it comes", async () => {
  const refrain = "Haul away for the north quay, boys, and we shall all be home and dry before the tide has turned.";
  const verses = PROSE.map((verse) => `<p>${verse}</p><p>${refrain}</p>`).join("");
  const { content } = await read(TITLE, FRAMES.landmarks(`<article><h1>${TITLE}</h1>${verses}</article>`), NEWS);
  expect(content.split(refrain)).toHaveLength(PROSE.length + 1);
});

describe("cards that link to other pages", () => {
  const names = ["Anchor", "Bell", "Compass", "Dolphin", "Ensign"];
  const cards = names.map(
    (name, i) =>
      `<div class="pick"><h3><a href="/pubs/${i}">The ${name} on the old harbour front</a></h3><p>${name} regulars say so too. ${PROSE[i]}</p></div>`,
  );
  const regulars = names.map((name) => `${name} regulars`);
  const opening = `<h1>${TITLE}</h1><div>${paragraphs(0, 2)}</div>`;

  test("are dropped after an article", async () => {
    const page = FRAMES.landmarks(`<article>${opening}</article><div>${cards.join("")}</div>`);
    expectContent(await read(TITLE, page, NEWS), PROSE.slice(0, 2), regulars);
  });

  test("are kept within it", async () => {
    const page = FRAMES.landmarks(`<article>${opening}<div>${cards.join("")}</div></article>`);
    expectContent(await read(TITLE, page, NEWS), regulars);
  });
});

test.each([
  ["https://example.com/a", true],
  ["//www.example.com/a", true],
  ["https://EXAMPLE.com", true],
  ["/a", true],
  ["https://notexample.com/a", false],
  ["https://example.com.other.org/a", false],
  ["https://example.com@other.org/a", false],
  ["https://other.org/example.com", false],
])("whether %s is on example.com: %s", (href, expected) => {
  expect(isLocal(href, { host: "example.com" })).toBe(expected);
});
