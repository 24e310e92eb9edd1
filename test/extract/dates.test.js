import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";

const TITLE = "Refitting a wooden cutter";
const ARTICLE = `<h1>${TITLE}</h1>${"<p>Give the planks a week under wet sacking, and check each seam.</p>".repeat(20)}`;
const DAY = "2024-05-02";
const meta = (name, content) => `<meta property="${name}" content="${content}">`;
const inLanguage = (tag, line) => `<html lang="${tag}">${ARTICLE}<p>${line}</p>`;

const dateOf = async (html, path = "/refit") =>
  (await extract(html, { url: `https://example.org${path}`, contentType: "text/html" })).date;

test.each([
  ["a line under the article", `${ARTICLE}<p>Veröffentlicht: 02.05.24 15:19</p>`],
  ["pieces", `${ARTICLE}<p><b>2</b><i>May</i><i>2024</i></p>`],
  [
    "a box of facts",
    `<main>${ARTICLE}<aside><dl><dt>Received<dd>1 March 2024<dt>Published<dd>2 May 2024</dl></aside></main>`,
  ],
  [
    "a press release's opening",
    `<h1>${TITLE}</h1><p>Kiel, 2. Mai 2024 – ${"Die Werft baut wieder Kutter. ".repeat(9)}</p>`,
  ],
  [
    "a line that names the title",
    `${ARTICLE}<aside><p>${TITLE} was posted on May 2, 2024 and is filed under Boats.</p></aside>`,
  ],
  ["an abbreviation's title", `${ARTICLE}<p>Posted <abbr title="${DAY}T09:00">last week</abbr></p>`],
  ["a line after an update's", `${ARTICLE}<p>Last updated 9 June 2025</p><p>Posted 2 May 2024</p>`],
  ["an uncommon meta tag", meta("og:release_date", DAY) + ARTICLE],
  ["broken JSON-LD", `<script type="application/ld+json">{"datePublished": "${DAY}",,}</script>${ARTICLE}`],
  ["the address", ARTICLE, "/news/20240502/refit.html"],
  ["the month of the address", `${ARTICLE}<p>9 June 2024</p><p>2 May 2024</p>`, "/2024/05/refit"],
  [
    "a thread's first post",
    `<h1>${TITLE}</h1>${[2, 3, 4].map((day) => `<p>Joined 01.03.19</p><p>0${day}.05.24</p>`).join("")}`,
    "/forum/thread-88",
  ],
  [
    "the address, where it is a day behind UTC",
    meta("article:published_time", "2024-05-03T01:30:00Z") + ARTICLE,
    "/2024/05/02/refit",
  ],
])("the date is read from %s", async (_, html, path) => expect(await dateOf(html, path)).toBe(DAY));

test.each([
  ["", "2 мая 2024"],
  ["pl", "2 maja 2024"],
  ["el", "2 Μαΐου 2024"],
  ["fi", "2. toukokuuta 2024"],
  ["ko", "2024년 5월 2일"],
  ["en-GB", "02/05/2024"],
])("in language '%s', %s is read", async (tag, line) => expect(await dateOf(inLanguage(tag, line))).toBe(DAY));

test.each([
  ["a sentence", `${ARTICLE}<p>The yard launched her again on 2 May 2024 after a long winter.</p>`],
  ["a comment", `${ARTICLE}<div class="comment"><p>2 May 2024</p></div>`],
  ["a list's entries", `${ARTICLE}<ul><li>2 May 2024<li>3 May 2024<li>4 May 2024</ul>`],
  ["a teaser", `${ARTICLE}<div class="related"><p>Posted 2 May 2024</p></div>`],
  ["a citation", `${ARTICLE}<p>Retrieved 2 May 2024</p>`],
  ["a span of days", `${ARTICLE}<p>1–2 May 2024</p>`],
  ["a version", `${ARTICLE}<p>3.2.10</p>`],
  ["the site's footer", `${ARTICLE}<footer>Last updated 2 May 2024</footer>`],
  ["digits in an unknown order", inLanguage("en-US", "02/05/2024")],
  ["hidden text", `${ARTICLE}<p hidden>Posted 2 May 2024</p>`],
  ["a product", `${meta("og:type", "product")}${ARTICLE}<p>2 May 2024</p>`],
  ["a front page", `${ARTICLE}<p>2 May 2024</p>`, "/"],
  ["an archive's own stamp", ARTICLE, "/web/20240502/https://example.com/refit"],
])("no date is read from %s", async (_, html, path) => expect(await dateOf(html, path)).toBeUndefined());
