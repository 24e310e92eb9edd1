import { describe, expect, test } from "vitest";
import { expectContent, FRAMES, read } from "./pages.js";

const TITLE = "Outboard stalls when warm";
const POSTS = [
  [
    "gull",
    "My outboard starts on the first pull, but stalls after ten minutes and will not go again until it has cooled. I have changed the plug and the fuel. What else is worth trying?",
  ],
  ["skipper", "Open the vent on the tank cap. With it shut, the pump pulls a vacuum and starves the engine."],
  ["marina_7", "Same here"],
  ["old-salt", "If that fails, suspect the coil, since a cracked one often works only while it is cold."],
  ["gull", "It was the vent. Thanks!"],
];
const each = (post) => POSTS.map(([name, text], i) => post(name, text, i)).join("");

const TEMPLATES = {
  "articles with a side column": each(
    (
      name,
      text,
    ) => `<article class="message"><div class="message-user"><h4><a href="/members/${name}.1/">${name}</a></h4>
    <dl><dt>Joined</dt><dd>2019</dd></dl></div><div class="message-main"><div class="message-body">${text}</div><a href="/reply">Quote</a></div></article>`,
  ),
  "cells with a letter for an avatar": each(
    (name, text) => `<article class="message"><div class="message-cell message-cell--user">
    <div class="avatar"><a href="/members/${name}.1/">${name[0]}</a></div><h4><a href="/members/${name}.1/">${name}</a></h4></div>
    <div class="message-cell message-cell--main"><div class="text">${text}</div></div></article>`,
  ),
  "rows of a table": `<table>${each((name, text) => `<tr><td class="poster"><b>${name}</b></td><td class="postbody">${text}</td></tr>`)}</table>`,
  "comments under a question": each(
    (name, text, i) =>
      `<div class="${i ? "comment" : "question"}"><div class="meta"><a href="/u/${name}">${name}</a> 2 days ago</div><div class="body"><p>${text}</p></div></div>`,
  ),
  "answers signed below": each(
    (name, text, i) =>
      `<div class="${i ? "answer" : "question"}"><div class="prose"><p>${text}</p></div><div class="user-details"><a href="/users/1/${name}">${name}</a></div></div>`,
  ),
  "items of a list": `<ol>${each((name, text) => `<li class="post"><header><span class="author">${name}</span> <time>3 May 2024</time></header><div><p>${text}</p></div></li>`)}</ol>`,
  "posts with unmarked names": each(
    (name, text) => `<div class="post"><div><strong>${name}</strong> wrote:</div><div><p>${text}</p></div></div>`,
  ),
  "nested replies": POSTS.reduceRight(
    (inner, [name, text]) =>
      `<div class="comment"><div class="head"><a href="/user?id=${name}">${name}</a></div><div class="text"><p>${text}</p></div><div class="children">${inner}</div></div>`,
    "",
  ),
};

describe.each(["https://forum.example.org/t/outboard-stalls/81", "https://example.org/p/81"])(
  "a thread at %s",
  (url) => {
    test.each(Object.entries(TEMPLATES))("made of %s keeps each post with its author", async (template, posts) => {
      const reading = await read(TITLE, FRAMES.landmarks(`<h1>${TITLE}</h1>${posts}`), { url, format: "text" });
      const inOrder = POSTS.flatMap((post) => (template.includes("below") ? post.toReversed() : post));
      expectContent(reading, inOrder);
      const pattern = inOrder.map((text) => text.replace(/[.?]/g, "\\$&")).join("[^]*");
      expect(reading.content).toMatch(new RegExp(pattern));
    });
  },
);

test("a discussion of a link keeps every paragraph of every comment, though it claims to be an article", async () => {
  const comments = each(
    (name, text, i) =>
      `<li class="comment"><div class="byline"><a href="/~${name}">${name}</a> 1 year ago</div><div class="comment_text"><p>${text}</p><p>Edit ${i}: typo</p></div></li>`,
  );
  const page = `<h1><a href="https://boats.example/stalls">${TITLE}</a></h1><ol class="comments">${comments}</ol>`;
  const head = '<meta property="og:type" content="article">';
  const reading = await read(TITLE, FRAMES.landmarks(page), { head, format: "text" });
  expectContent(reading, [...POSTS.flat(), ...POSTS.map((_, i) => `Edit ${i}`)]);
});

test("a poster's profile is reduced to the name", async () => {
  const posts = each(
    (name, text) => `<div class="post"><dl class="postprofile"><dt><a href="/users/${name}">${name}</a></dt>
    <dd>Harbour pilot</dd><dd>Posts: 65</dd></dl><div class="postbody"><div class="content">${text}</div></div></div>`,
  );
  const options = { url: "https://forum.example.org/t/outboard-stalls/81", format: "text" };
  const reading = await read(TITLE, FRAMES.landmarks(`<h1>${TITLE}</h1>${posts}`), options);
  expectContent(reading, POSTS.flat(), ["Harbour pilot", "Posts: 65"]);
});
