// Parts from which the selection tests build their pages.
import { expect } from "vitest";
import { extract } from "../../../src/extract/index.ts";

export const PROSE = [
  "The harbour authority will close the north quay for six weeks from March, after divers found that the oldest piles had rotted through.",
  "Ferries will use the fish dock in the meantime, which adds about ten minutes to each crossing and leaves no room for lorries.",
  "Engineers first noticed the damage in the autumn, when a crane that had stood level for thirty years began to lean towards the water.",
  "“We would rather lose a month of trade than a quay,” the harbour master said, adding that the work had already been paid for.",
  "Traders on the front are less calm, since most of their spring custom walks straight off the boats and past their doors.",
  "A free bus will run between the dock and the square every quarter of an hour, and the council has waived parking fees until May.",
];

export const paragraphs = (from, to) =>
  PROSE.slice(from, to)
    .map((text) => `<p>${text}</p>`)
    .join("");
export const links = (...names) =>
  `<ul>${names.map((name) => `<li><a href="/to/${encodeURIComponent(name)}">${name}</a></li>`).join("")}</ul>`;

/** Three ways in which sites wrap a page. */
export const FRAMES = {
  landmarks: (main) => `<header><a href="/">Quayside</a><nav>${links("Guides", "Our prices", "Sign in")}</nav></header>
    <main>${main}</main><footer>${links("About us", "Careers")}<p>Quayside Ltd. All rights reserved.</p></footer>`,
  classes: (main) => `<div id="top"><div class="menu">${links("Guides", "Our prices", "Sign in")}</div></div>
    <div class="wrap"><div id="content">${main}</div><div class="sidebar"><h3>Archives</h3>${links("May", "June")}</div></div>
    <div class="footer">Quayside Ltd. All rights reserved.</div>`,
  bare: (main) => main,
};

export async function read(title, body, { url = "https://example.org/page", head = "", format } = {}) {
  const html = `<!doctype html><html><head><title>${title}</title>${head}</head><body>${body}</body></html>`;
  return extract(Buffer.from(html), { url, contentType: "text/html; charset=utf-8", format });
}

/** Also checks that nothing of the frame is left. */
export function expectContent({ content }, kept, dropped = []) {
  expect(
    kept.filter((text) => !content.includes(text)),
    content,
  ).toEqual([]);
  const unwanted = [...dropped, "Our prices", "All rights reserved", "Archives"];
  expect(
    unwanted.filter((text) => content.includes(text)),
    content,
  ).toEqual([]);
}
