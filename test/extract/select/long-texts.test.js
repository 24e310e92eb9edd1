import { describe, test } from "vitest";
import { expectContent, FRAMES, links, PROSE, read } from "./pages.js";

const TITLE = "A year in the life of the north quay";
const range = (count) => Array.from({ length: count }, (_, i) => i);
const marker = (i) => `berth ${i} is`;
const text = (i) => `${PROSE[i % 6]} In the survey, ${marker(i)} listed too. ${PROSE[(i * 5 + 2) % 6]}`;
const markers = (count) => range(count).map(marker);

const option = (i) => `<dt class="term">--berth-${i}</dt><dd><p>${text(i)}</p></dd>`;
const paragraph = (i) => `<div class="paragraph"><p>${text(i)}</p></div>`;
/** Ten marked paragraphs each. */
const SECTIONS = {
  flat: (n, items) => `<h2>Part ${n}</h2>${items.map((i) => `<p>${text(i)}</p>`).join("")}`,
  nested: (n, items) =>
    `<div class="sect1"><h2>Part ${n}</h2><div class="sectionbody">${items.map(paragraph).join("")}</div></div>`,
  uneven: (n, [lead, ...items]) => {
    const rest =
      n < 6 ? `<div class="dlist"><dl>${items.map(option).join("")}</dl></div>` : items.map(paragraph).join("");
    return `<div class="sect1"><h2>Part ${n}</h2><div class="sectionbody">${paragraph(lead)}${rest}</div></div>`;
  },
};
const sections = (shape, count) =>
  range(count)
    .map((n) =>
      SECTIONS[shape](
        n,
        range(10).map((i) => 10 * n + i),
      ),
    )
    .join("");

const URLS = ["https://example.org/page", "https://example.org/blog/quay", "https://example.org/news/2026/03/quay"];

describe.each(Object.keys(FRAMES))("in %s", (frame) => {
  test.each(Object.keys(SECTIONS))("a long %s text is kept to its end", async (shape) => {
    for (const url of URLS) {
      for (const count of [8, 16, 40]) {
        const page = await read(TITLE, FRAMES[frame](`<h1>${TITLE}</h1>${sections(shape, count)}`), { url });
        expectContent(page, [...markers(10 * count), `Part ${count - 1}`]);
      }
    }
  });

  test("a long thread is kept to its end", async () => {
    const post = (i) =>
      `<div class="message"><a class="username" href="/u/${i % 9}">skipper${i % 9}</a><div class="body"><p>${text(i)}</p></div></div>`;
    const body = `<h1>${TITLE}</h1>${range(300).map(post).join("")}`;
    expectContent(await read(TITLE, FRAMES[frame](body), { url: "https://example.org/threads/1" }), markers(300));
  });

  test("a book's sidebars amid its text are kept, and the site's are not", async () => {
    const inset = (i) =>
      `<div class="sidebar"><div class="titlepage"><p class="title"><b>GOING FURTHER</b></p></div><div class="para">For the fee, ${marker(i)} in band C.</div></div>`;
    const section = (n) =>
      `<div class="section"><h2>Step ${n}</h2>${paragraph(5 * n)}${inset(5 * n + 1)}${paragraph(5 * n + 2)}${paragraph(5 * n + 3)}${inset(5 * n + 4)}</div>`;
    const about = `<div class="sidebar"><h3>About this site</h3><p>We are three retired pilots who write about the harbour in our spare time.</p>${links("Ada")}</div>`;
    const body = `<div class="chapter"><h1>Mooring</h1>${range(3).map(section).join("")}</div>${about}`;
    expectContent(await read("Mooring", FRAMES[frame](body)), markers(15), ["retired pilots"]);
  });
});
