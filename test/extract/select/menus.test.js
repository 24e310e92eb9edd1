import { expect, test } from "vitest";
import { loadPage } from "../../../src/extract/html/load.ts";
import { textOf } from "../../../src/extract/html/tree.ts";
import { PAGE_URL, read } from "../pages.js";
import { paragraphs } from "./pages.js";

const LINKS = ["Boats", "Tides", "Harbours", "Charts", "Weather"]
  .map((name) => `<li><a href="/${name}">${name}</a></li>`)
  .join("")
  .repeat(4);
const TITLE = "<h1>Harbour notes</h1>";
const TEXT = paragraphs(0, 6).repeat(2);
const NAV = `<nav><ul>${LINKS}</ul></nav>`;

const isSkipped = (html) => !textOf(loadPage(Buffer.from(html), {}, { skipsMenus: true }).body).includes("Tides");

test.each([
  ["a nav element", `${TITLE}${TEXT}${NAV}`],
  ["a footer", `${TITLE}${TEXT}<footer><ul>${LINKS}</ul></footer>`],
  ["a list named as a menu, above the title", `<ul class="top-menu">${LINKS}</ul>${TITLE}${TEXT}`],
  ["a list named as a menu, after main", `<main>${TITLE}${TEXT}</main><ul id="menu">${LINKS}</ul>`],
])("%s is skipped before selection", (_, html) => {
  expect(isSkipped(html)).toBe(true);
});

test.each([
  ["a nav inside main", `<main>${TITLE}${NAV}${TEXT}</main>`],
  ["a nav left open around the title", `<nav><ul>${LINKS}</ul>${TITLE}</nav>${TEXT}`],
  ["a nav left open around the text", `${TITLE}${TEXT}<nav><ul>${LINKS}</ul>${TEXT}`],
  ["a chapter's menu under its title", `${TITLE}${TEXT}<ul class="menu">${LINKS}</ul>`],
  ["a short menu", `<nav><a href="/Tides">Tides</a></nav>${TITLE}${TEXT}`],
  ["a list with no mark", `<ul>${LINKS}</ul>${TITLE}${TEXT}`],
  ["the menu of a page with little else", `${NAV}${TITLE}`],
])("%s is left for selection to judge", (_, html) => {
  expect(isSkipped(html)).toBe(false);
});

test("a skipped menu still gives its links, and the full page has it", () => {
  const html = `${NAV}${TITLE}${TEXT}`;
  expect(read(html).content).not.toContain("Tides");
  expect(read(html).links).toContain("https://example.org/Tides");
  expect(read(html, { full: true }).content).toContain("Tides");
});

test("a pager in a skipped menu still gives the next page", () => {
  const pager = `<nav><ul>${LINKS}<li><a href="?page=2">Next page</a></li></ul></nav>`;
  const html = `${TITLE}${TEXT}${pager}`;
  expect(isSkipped(html)).toBe(true);
  expect(read(html).nextPage).toBe(`${PAGE_URL}?page=2`);
});

test("the day of the visit, above a skipped menu, is not taken for the page's date", () => {
  const html = `<div>Thursday, 16 February 2012</div><ul class="menu">${LINKS.repeat(2)}</ul>${TITLE}${TEXT}`;
  expect(isSkipped(html)).toBe(true);
  expect(read(html, { full: true }).date).toBeUndefined();
  expect(read(html).date).toBeUndefined();
});
