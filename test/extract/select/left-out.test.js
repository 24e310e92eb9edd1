import { expect, test } from "vitest";
import { FRAMES, PROSE, paragraphs, read } from "./pages.js";

const TITLE = "North quay to close for six weeks";
const NEWS = {
  url: "https://example.org/news/2024/02/north-quay-to-close",
  head: '<meta property="og:type" content="article">',
};
const story = (after) => `<article><h1>${TITLE}</h1>${paragraphs(0, 6)}</article>${after}`;
const REMARKS = [
  "I said ten years ago that those piles were going, and nobody at the authority wanted to hear a word of it.",
  "Good news about the parking.",
];

test.each(Object.keys(FRAMES))("a story framed by %s lacks nothing", async (frame) => {
  expect((await read(TITLE, FRAMES[frame](story("")), NEWS)).leftOut).toBeUndefined();
});

test("comments are counted, short ones too, to within a few characters", async () => {
  const comment = (text, i) =>
    `<li class="comment"><div class="comment-author"><a href="/users/${i}">gull${i}</a></div><div class="comment-body"><p>${text}</p></div></li>`;
  const page = FRAMES.landmarks(story(`<section id="comments"><ol>${REMARKS.map(comment).join("")}</ol></section>`));
  const { content, leftOut } = await read(TITLE, page, NEWS);
  expect(content).not.toContain("ten years ago");
  expect(leftOut.map(({ kind }) => kind)).toEqual(["comments"]);
  expect(Math.abs(leftOut[0].chars - REMARKS.join("").length)).toBeLessThan(5);
});

test("a consent notice and a copy of the text are not told as left out", async () => {
  const notice = `<div class="cookie-consent" role="dialog"><p>${"We and our partners use cookies, as our privacy policy explains. ".repeat(9)}</p><button>Accept</button></div>`;
  const copy = `<div class="narrow-screen"><div>${PROSE.join("</div><div>")}</div></div>`;
  const { content, leftOut } = await read(TITLE, FRAMES.landmarks(story(copy)) + notice, NEWS);
  expect(content.split(PROSE[2])).toHaveLength(2);
  expect(leftOut).toBeUndefined();
});
