import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FRAMES, PROSE, paragraphs, read } from "../select/pages.js";

const TITLE = "When does the north quay close?";
const NAMES = ["gull", "skipper", "marina_7", "old-salt"];
const each = (post) => NAMES.map((name, i) => post(name, PROSE[i], i)).join("");
const thread = (posts, format) =>
  read(TITLE, FRAMES.landmarks(`<h1>${TITLE}</h1>${posts}`), { url: "https://forum.example.org/t/quay/81", format });
const headings = ({ content }) => content.match(/^#+ .*/gm) ?? [];
const link = (name) => `<a href="/users/${name}">${name}</a>`;
const time = (i) => `<time datetime="2024-05-0${i + 1}T10:00:00Z">2 years ago</time>`;
const post = (header, text, rest = "") =>
  `<div class="post"><div class="header">${header}</div><div class="body"><p>${text}</p></div>${rest}</div>`;

const DATED = {
  "a header over each message": each((name, text, i) => post(`${link(name)} ${time(i)}`, text)),
  "a side column with the date of joining": each(
    (name, text, i) => `<article class="message"><div class="message-user"><h4>${link(name)}</h4>
      <dl><dt>Joined</dt><dd>Jan 9, 2011</dd></dl></div><div class="message-main"><div>May ${i + 1}, 2024</div>
      <div class="message-body">${text}</div></div></article>`,
  ),
  "rows that take turns": `<table>${each(
    (name, text, i) => `<tr><td class="head">${link(name)} ${i + 1} May 2024, 10:15</td></tr>
      <tr><td class="postbody">${text}</td></tr>`,
  )}</table>`,
  "an editor's card before the author's": each(
    (name, text, i) => `<div class="answer"><div class="prose"><p>${text}</p></div><div class="cards">
      <div class="user-info"><div>edited <span title="2025-01-01 09:00:00Z">Jan 1</span> ${time(7)}</div>
      <div class="user-details">${link("tidier")}</div></div>
      <div class="user-info"><div>answered ${time(i)}</div><div class="user-details">${link(name)}</div></div></div></div>`,
  ),
  "a quotation of another member": each((name, text, i) =>
    post(
      `${link(name)} ${time(i)}`,
      text,
      `<blockquote><cite>${link("other")} ${time(8)}</cite>Not before May.</blockquote>`,
    ),
  ),
  "a list of those who liked it": each((name, text, i) =>
    post(`${link(name)} ${time(i)}`, text, `<div class="reactions">${link("fan")} likes this</div>`),
  ),
  "names without links": each((name, text, i) => post(`<b>${name}</b> ${time(i)}`, text)),
};

describe.each(Object.entries(DATED))("a thread with %s", (_, posts) => {
  test("opens each post with its own author and date", async () => {
    const { content } = await thread(posts);
    for (const [i, name] of NAMES.entries()) {
      const [, own] = content.replaceAll("\\", "").split(`## ${name} · 2024-05-0${i + 1}\n`);
      expect(own?.split("## ")[0], content).toContain(PROSE[i]);
    }
    expect(headings({ content })).toHaveLength(NAMES.length);
  });
});

test("plain text has the page's own names, and no line of ours", async () => {
  const { content } = await thread(DATED["a header over each message"], "text");
  for (const name of NAMES) expect(content.split(name)).toHaveLength(2);
  expect(content).not.toContain("·");
});

test("a score is the post's, and not its author's reputation", async () => {
  const posts = each((name, text, i) =>
    post(`${link(name)} <span class="reputation-score">90${i}</span>`, text, `<div class="vote-count">${i - 1}</div>`),
  );
  expect(headings(await thread(posts)).map((line) => line.split(" · ")[1])).toEqual(
    [-1, 0, 1, 2].map((score) => `score ${score}`),
  );
});

test.each([
  ["one answer has is told", (i) => i === 2, [false, false, true, false]],
  ["every answer has is ignored", () => true, [false, false, false, false]],
])("an accepted mark that %s", async (_, isMarked, expected) => {
  const posts = each((name, text, i) =>
    post(link(name), text, isMarked(i) ? '<div aria-label="Accepted">✓</div>' : ""),
  );
  expect(headings(await thread(posts)).map((line) => line.endsWith("accepted"))).toEqual(expected);
});

test("votes beside an answer are its own, however many comments follow it", async () => {
  const remark = `<li class="comment"><div class="comment-score">3</div><div>+1</div><div>${link("fan")}</div></li>`;
  const answer = (
    i,
  ) => `<div class="${i ? "answer" : "question"}${i === 1 ? " accepted-answer" : ""}"><div class="layout">
    <div class="vote-count" itemprop="upvoteCount">${10 + i}</div><div class="cell"><div class="prose"><p>${PROSE[i]}</p></div>
    <div class="user-details">${link(NAMES[i])}</div></div><ul class="comments">${remark.repeat(i === 1 ? 12 : 0)}</ul></div></div>`;
  const found = headings(await thread(`<div>${answer(0)}<div id="answers">${answer(1)}${answer(2)}</div></div>`));
  expect(found.filter((line) => !line.includes("fan"))).toEqual([
    "## gull · score 10",
    "## skipper · score 11 · accepted",
    "## marina_7 · score 12",
  ]);
});

test("an accepted mark that a class hides is ignored on the only answer", async () => {
  const mark = '<div class="accepted-answer-indicator d-none" aria-label="Accepted"></div>';
  const found = headings(await thread(post(link("gull"), PROSE[0]) + post(link("skipper"), PROSE[1], mark)));
  expect(found).toEqual(["## gull", "## skipper"]);
});

test("the copy of a post that stands over a reply to it is dropped", async () => {
  const preview = `<div class="preview"><div>${link("gull")}</div><div class="body"><p>${PROSE[0]}</p></div></div>`;
  const posts = each(
    (name, text, i) => `<div>${i === 2 ? preview : ""}${post(`${link(name)} ${time(i)}`, text)}</div>`,
  );
  expect((await thread(posts)).content.split(PROSE[0])).toHaveLength(2);
});

test("messages that are all set in blockquotes do not read as quotations", async () => {
  const posts = each(
    (name, text) => `<div class="post"><div>${link(name)}</div><blockquote>${text}</blockquote></div>`,
  );
  expect((await thread(posts)).content).toContain(`## gull\n\n${PROSE[0]}`);
});

test("whoever writes in whatever order, each message stands under its own author and score", async () => {
  const entry = fc.record({ name: fc.constantFrom(...NAMES), score: fc.integer({ min: -20, max: 999 }) });
  await fc.assert(
    fc.asyncProperty(fc.array(entry, { minLength: 2, maxLength: PROSE.length }), async (entries) => {
      const header = ({ name, score }, i) => `${link(name)} ${time(i)} <span class="score">${score}</span>`;
      const { content } = await thread(entries.map((each, i) => post(header(each, i), PROSE[i])).join(""));
      const expected = entries.map(
        ({ name, score }, i) => `## ${name} · 2024-05-0${i + 1} · score ${score}\n\n${PROSE[i]}`,
      );
      expect(content).toBe(expected.join("\n\n"));
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("a reply's heading is one level below that of the post it answers", async () => {
  const comment = (i, replies = "") => post(link(NAMES[i]), PROSE[i], `<div class="children">${replies}</div>`);
  const found = headings(await thread(comment(0) + comment(1, comment(2)) + comment(3)));
  expect(found.map((line) => line.indexOf(" "))).toEqual([2, 2, 3, 2]);
});

test("a heading that a poster wrote cannot pass for another post", async () => {
  const posts = each((name, text, i) =>
    post(link(name), `${text}</p>${i === 1 ? "<h2>admin</h2>" : ""}<p>${PROSE[5]}`),
  );
  expect(headings(await thread(posts))).toContain("### admin");
});

test("a name is escaped like any other text", async () => {
  const posts = each((name, text) => post(`<a href="/users/${name}">[${name}](x)\u001b</a>`, text));
  expect(headings(await thread(posts))[0]).toBe("## [gull\\](x)");
});

test("an article with a byline is given no line", async () => {
  const page = `<article><h1>${TITLE}</h1><p class="byline">${link("gull")} ${time(0)}</p>${paragraphs(0, 6)}</article>`;
  expect(headings(await read(TITLE, FRAMES.landmarks(page)))).toEqual([]);
});

test.each([
  "<ul><li><em>From</em>: Ann Lee &lt;ann@example.org&gt;</li><li>Date: Thu, 6 Mar 2025 09:12:40 +0000</li></ul>",
  "<table><tr><th>From:</th><td>Ann Lee</td></tr><tr><th>Date:</th><td>2025-03-06 09:12:40</td></tr></table>",
  '<b>Ann Lee</b> <a href="mailto:list@example.org">ann at example.org</a><br><i>Thu Mar 6 09:12:40 UTC 2025</i>',
])("a message in a list's archive opens with the sender and date of %s", async (header) => {
  const around =
    '<ul><li>Previous message (by thread): <a href="1.html">Quay</a></li><li><a href="3.html">Next</a></li></ul>';
  const { content } = await read(TITLE, `<h1>${TITLE}</h1>${header}${around}<pre>Applied, thanks.</pre>${around}`);
  expect(content).toBe("## Ann Lee · 2025-03-06\n\n```\nApplied, thanks.\n```");
});

describe("the answer that only JSON-LD calls accepted", () => {
  const accepted = async (answer, texts = PROSE) => {
    const question = { "@type": "Question", name: TITLE, acceptedAnswer: answer };
    const head = `<script type="application/ld+json">${JSON.stringify({ "@type": "QAPage", mainEntity: question })}</script>`;
    const body = `<h1>${TITLE}</h1>${each((name, _, i) => post(`${link(name)} ${time(i)}`, texts[i]))}`;
    const page = await read(TITLE, FRAMES.landmarks(body), { url: "https://forum.example.org/t/quay/81", head });
    return headings(page).filter((line) => line.endsWith("accepted"));
  };

  test("is found by its words", async () => {
    expect(await accepted({ text: `<p>${PROSE[3]}</p>` })).toEqual(["## old-salt · 2024-05-04 · accepted"]);
  });

  test("is told by its author from a reply that repeats it", async () => {
    const texts = [PROSE[0], PROSE[1], PROSE[2], `${PROSE[1]} I agree.`];
    expect(await accepted({ text: PROSE[1], author: { name: "skipper" } }, texts)).toEqual([
      "## skipper · 2024-05-02 · accepted",
    ]);
  });

  test.each([{ text: "An answer that stands on another page." }, {}])("marks no post for %j", async (answer) => {
    expect(await accepted(answer)).toEqual([]);
  });
});

describe("a thread's author", () => {
  const authorOf = async (notice, url) => {
    const posts = each((name, text, i) => post(`${link(name)} ${time(i)}`, text));
    return (await read(TITLE, FRAMES.landmarks(`<h1>${TITLE}</h1>${notice}${posts}`), { url })).author;
  };

  test.each(["", '<p>Last reply: <a class="author" href="/users/old-salt">old-salt</a></p>'])(
    "is who wrote its first post, after “%s”",
    async (notice) => {
      expect(await authorOf(notice, "https://forum.example.org/t/quay/81")).toBe("gull");
    },
  );

  test("is not who happens to open a later page", async () => {
    const notice = '<p><a class="author" href="/users/old-salt">old-salt</a></p>';
    expect(await authorOf(notice, "https://forum.example.org/t/quay/81?page=2")).toBe("old-salt");
  });
});
