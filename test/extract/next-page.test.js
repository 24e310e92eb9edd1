import { describe, expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import { read } from "./pages.js";

const SITE = "https://example.org";
const PROSE = "<h1>Refitting a cutter</h1><p>Give the planks a week under wet sacking, and check each seam.</p>";
const ARTICLE = '<meta property="article:published_time" content="2024-05-02">';
const link = (href, text, more = "") => `<a href="${href}" ${more}>${text}</a>`;
const declared = (rel, href) => `<link rel="${rel}" href="${href}">`;
const relNext = (href) => `<link rel="next" href="${href}">`;

async function nextOf(path, html) {
  const { nextPage } = await extract(PROSE + html, { url: SITE + path, contentType: "text/html" });
  return nextPage?.replace(SITE, "");
}

describe("every page of five leads to the one after it, and the last to none", () => {
  const ADDRESSES = {
    query: (n) => (n > 1 ? `/list?sort=new&page=${n}` : "/list?sort=new"),
    "query from 0": (n) => (n > 1 ? `/list?page=${n - 1}` : "/list"),
    offset: (n) => (n > 1 ? `/viewtopic.php?t=88&start=${20 * (n - 1)}` : "/viewtopic.php?t=88"),
    path: (n) => (n > 1 ? `/threads/seams.88/page-${n}` : "/threads/seams.88/"),
    "bare number": (n) => (n > 1 ? `/features/refit/${n}/` : "/features/refit/"),
    "file name": (n) => (n > 1 ? `/a/20881_${n}.html` : "/a/20881.html"),
    "inner number": (n) => `/thread-88-${n}-1.html`,
    "dotted offset": (n) => `/index.php?topic=88.${15 * (n - 1)}`,
  };
  const PAGES = [1, 2, 3, 4, 5];
  const PAGERS = {
    "plain numbers": (at, to) =>
      `<div>Pages: ${PAGES.map((n) => (n === at ? `[${n}]` : link(to(n), n))).join(" ")}</div>`,
    "a list of links": (at, to) =>
      `<ul>${PAGES.map((n) => `<li class="${n === at ? "active" : ""}">${link(to(n), `<span>${n}</span>`)}`).join("")}
      <li class="${at === 5 ? "disabled" : ""}">${link(to(at + 1), "›")}<li>${link(to(5), "»")}</ul>`,
  };
  for (const [style, to] of Object.entries(ADDRESSES)) {
    test.each(Object.keys(PAGERS))(`${style}, with %s`, async (pager) => {
      const found = await Promise.all(PAGES.map((n) => nextOf(to(n), PAGERS[pager](n, to))));
      expect(found).toEqual([to(2), to(3), to(4), to(5), undefined]);
    });
  }
});

test.each([
  "Next ›",
  "Weiter",
  "Suivant",
  "Następna",
  "Далее",
  "Επόμενη",
  "下一页",
  "次へ",
  "다음",
  "»",
  '<img src="n.gif" alt="next">',
])("%s is followed, and the way back is not", async (label) => {
  const pager = link("?start=0", "«") + link("?start=40", label) + link("?start=200", "Last »");
  expect(await nextOf("/list?start=20", pager)).toBe("/list?start=40");
});

test.each([
  ["/features/refit/2/", relNext("/features/refit/3/"), "/features/refit/3/"],
  ["/blog/", link("/blog/page/2/", "Previous entries"), "/blog/page/2/"],
  ["/new?after=k9", link("?after=c4&n=31", "More"), "/new?after=c4&n=31"],
  ["/c/88", `<link rel="canonical" href="/c/pumps">${link("/c/pumps?page=2", "Show all")}`, "/c/pumps?page=2"],
  ["/topic/88-seams/", `<div id="comments">${link("page/2/#comments", "Next")}</div>`, "/topic/88-seams/page/2/"],
  ["/list?page=2", `<aside>${link("?page=9", "Next")}</aside>${link("?page=3", "3")}`, "/list?page=3"],
  [
    "/posts/991/",
    declared("canonical", "/threads/a.88/page-7") + relNext("/threads/a.88/page-8"),
    "/threads/a.88/page-8",
  ],
  [
    "/view.php?p=991",
    declared("canonical", "?t=88&start=20") + link("?t=88&start=40", "Next"),
    "/view.php?t=88&start=40",
  ],
  ["/topics/88", declared("prev", "/topics/88/4") + relNext("/topics/88/6"), "/topics/88/6"],
  ["/list/1-10/all", relNext("/list/11-20/all"), "/list/11-20/all"],
  ["/list", link("?start=200", "»") + link("?start=20", "›"), "/list?start=20"],
  ["/list", `<p>${link("/list", 1)} ${link("?page=2", 2)} of <b>3</b></p>`, "/list?page=2"],
  ["/wiki/Boats", link("/w/?title=Boats&pagefrom=Ketch", "next page"), "/w/?title=Boats&pagefrom=Ketch"],
])("%s goes on by %s", async (path, html, expected) => expect(await nextOf(path, html)).toBe(expected));

const teasers = link("/other", "How to varnish a mast before the season begins").repeat(6);

test.each([
  ["the next post", "/2024/05/seams/", relNext("/2024/05/varnish/")],
  ["a post of the same name", "/seams/", relNext("/seams-2/")],
  ["the next post by its number", "/?p=12", link("/?p=13", "Varnish", 'rel="next"')],
  ["the next product", "/product/88", link("/product/89", "Next")],
  ["the next thread", "/showthread.php?t=88", link("?t=89", "Next thread")],
  ["the next month", "/2024/05/", link("/2024/06/", "Next page")],
  ["the next day", "/2024/05/01/", `<p>1 ${link("/2024/05/02/", 2)}</p>`],
  ["the next chapter", "/manual/chapter-1.html", relNext("chapter-2.html") + link("chapter-2.html", "Next page")],
  ["the next section", "/howto/node12.html", link("node13.html", "Next", 'rel="next"')],
  [
    "another thread's pages",
    "/threads/seams.88/",
    `<p>${link("/threads/tar.9/", 1)} ${link("/threads/tar.9/page-2", 2)}</p>`,
  ],
  ["a numbered chapter", "/docs/12.html", link("13.html", "Next page")],
  ["a numbered section", "/pumps/3.1.html", link("3.2.html", "Next page")],
  [
    "a last page under the thread's own address",
    "/t/88?goto=last",
    `<p>${link("/t/88", 1)} ${link("/t/88?page=2", 2)} <b>3</b></p>`,
  ],
  [
    "a last page under a post's address",
    "/t/88?post=5",
    declared("canonical", "/t/88?page=7") + link("/t/88?page=2", 2),
  ],
  ["a carousel", "/seams", `<div class="carousel">${link("?page=2", "Next")}</div>`],
  ["a sidebar", "/seams", `<div id="sidebar">1 ${link("?page=2", 2)}</div>`],
  ["comments", "/seams", `<div class="comment-pager">1 ${link("?page=2", 2)}</div>`],
  ["comments, by their address", "/seams/", link("comment-page-2/", "Next")],
  ["teasers under an article", "/seams", `${ARTICLE}<div>${teasers}${link("?page=2", "Next")}</div>`],
  ["another site", "/list", relNext("https://example.com/list?page=2")],
  ["a password", "/list", relNext("https://a:b@example.org/list?page=2")],
  ["a script", "/list", link("javascript:go('?page=2')", "Next")],
  ["the page itself", "/list?page=2", relNext("?page=2#top")],
  ["an overlong address", "/list", relNext(`?page=2&x=${"a".repeat(2048)}`)],
])("no next page in %s", async (_, path, html) => expect(await nextOf(path, html)).toBeUndefined());

test.each([{ raw: true }, { full: true }])("a reading with %o has it too", (options) => {
  expect(read(PROSE + link("?page=2", "Next"), options).nextPage).toBe(`${SITE}/docs/page?page=2`);
});
