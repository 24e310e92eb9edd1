import fc from "fast-check";
import { expect, test } from "vitest";
import { outlineOf } from "../../src/paging/outline.ts";
import { anyDocument, markdown, repeat, SEEDED, verbatim } from "./documents.js";

const printed = (outline) =>
  outline.map(({ level, title, start }) => `${"  ".repeat(level - 1)}- ${title} (start=${start})\n`).join("");

test("lists headings as plain text with their offsets, and nothing from code or front matter", () => {
  const content =
    "---\ntitle: x\n---\n## The `a*b` [guide](https://a.test/x_(y)) ##\n\n```\n# comment\n```\n\n#### snake\\_case {#id}\n\nUnderlined\n---\n";
  expect(outlineOf(markdown(content), 1000)).toEqual([
    { level: 1, title: "The a*b guide", start: content.indexOf("## The") },
    { level: 2, title: "snake_case", start: content.indexOf("#### ") },
    { level: 1, title: "Underlined", start: content.indexOf("Underlined") },
  ]);
});

test("deeper levels go first", () => {
  const doc = markdown(repeat(10, (n) => `# Chapter ${n}\n\n${repeat(20, (m) => `## Part ${m}\n\ntext\n`)}`));
  expect(outlineOf(doc, 260).map(({ title }) => title)).toEqual(repeat(10, (n) => `Chapter ${n}`).split("\n"));
});

test("a level that does not fit is thinned over the whole document", () => {
  const doc = markdown(`# Title\n\n${repeat(1000, (n) => `## Option ${n}\n\nSome text.\n`)}`);
  const starts = [...outlineOf(doc, 600).map(({ start }) => start), doc.content.length];
  const gaps = starts.slice(1).map((start, index) => start - starts[index]);
  expect(Math.max(...gaps)).toBeLessThan(doc.content.length / 15);
});

test("pages are the sections of a paged document without headings", () => {
  expect(outlineOf(markdown("[Page 1]\n\none\n\n[Page 2]\n\ntwo"), 500)).toEqual([
    { level: 1, title: "Page 1", start: 0 },
    { level: 1, title: "Page 2", start: 15 },
  ]);
});

test("comments in source are not headings", () => {
  expect(outlineOf(verbatim("# one\nx = 1\n\n# two\n"), 500)).toEqual([]);
});

test("an outline always fits, in document order", () => {
  fc.assert(
    fc.property(anyDocument, fc.nat(200), (doc, maxChars) => {
      const outline = outlineOf(doc, maxChars);
      expect(printed(outline).length).toBeLessThanOrEqual(maxChars);
      expect(outline).toEqual(outline.toSorted((a, b) => a.start - b.start));
    }),
    SEEDED,
  );
});
