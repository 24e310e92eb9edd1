import fc from "fast-check";
import { expect, test } from "vitest";
import { fragmentSpan } from "../../src/paging/fragment.ts";
import { anyDocument, anyText, markdown, SEEDED, verbatim } from "./documents.js";

const fragmentStart = (doc, fragment) => fragmentSpan(doc, fragment)?.start;
const lineAt = (doc, fragment) => {
  const start = fragmentStart(doc, fragment);
  return start === undefined ? undefined : doc.content.slice(start).split("\n")[0];
};

test.each([
  ["plain", 1],
  ["#plain", 1],
  ["user-content-plain", 1],
  ["caf%C3%A9", 2],
  ["install", 3],
  ["100%", 4],
  ["plain:~:text=absent", 1],
  ["top", 0],
  ["missing", undefined],
  ["L1", undefined],
  ["", undefined],
])("anchor %j", (fragment, start) => {
  const doc = markdown("some content", { plain: 1, café: 2, "user-content-install": 3, "100%": 4 });
  expect(fragmentStart(doc, fragment)).toBe(start);
});

test.each([
  ["whats-new-in-v20", "## What's new in `v2.0`?"],
  ["usage", "## Usage"],
  ["usage-1", "### Usage"],
  ["user-content-usage", "## Usage"],
  ["Getting_Started", "## 2. Getting started"],
  ["%E8%A8%AD%E5%AE%9A", "## 設定"],
  ["custom", "## Named {#custom}"],
  ["old", '<a name="old"></a>'],
  ["comment", undefined],
  [":~:text=quick%20brown", "The **quick** [brown](https://a.test/) fox."],
  [":~:text=lazy-,fox", "A lazy fox."],
  [":~:text=absent&text=A%20lazy,fox", "A lazy fox."],
])("%s in served Markdown", (fragment, line) => {
  const doc = markdown(
    [
      "## What's new in `v2.0`?",
      "## Usage",
      "```\n# comment\n```",
      "### Usage",
      "## 2. Getting started",
      "## 設定",
      "## Named {#custom}",
      '<a name="old"></a>',
      "The **quick** [brown](https://a.test/) fox.",
      "A lazy fox.",
    ].join("\n\n"),
  );
  expect(lineAt(doc, fragment)).toBe(line);
});

test("pages of a PDF", () => {
  const doc = markdown("[Page 1]\n\none\n\n[Page 2]\n\ntwo");
  expect(["page=2", "zoom=50&page=1", "page=3"].map((name) => lineAt(doc, name))).toEqual([
    "[Page 2]",
    "[Page 1]",
    undefined,
  ]);
});

test("lines of source", () => {
  const doc = verbatim("one\ntwo\nthree\n");
  expect(["L1", "L2-L3", "L3C2", "L4", "L0"].map((name) => lineAt(doc, name))).toEqual([
    "one",
    "two",
    "three",
    undefined,
    undefined,
  ]);
});

test("ids in raw HTML", () => {
  const doc = verbatim('<meta name="a.b"><p data-id="a.b"> id="a.b" <i id="a.bc">\n<h2 class=x id="a.b">\n<p id=bare>');
  expect(["a.b", "bare", "axb"].map((name) => lineAt(doc, name))).toEqual([
    '<h2 class=x id="a.b">',
    "<p id=bare>",
    undefined,
  ]);
});

test("any fragment gives a stretch of the content, or none", () => {
  const anyFragment = fc.oneof(
    fc.string(),
    anyText,
    anyText.map((text) => `:~:text=${text.slice(0, 9)}`),
  );
  fc.assert(
    fc.property(anyDocument, anyFragment, (doc, fragment) => {
      const { start, end } = fragmentSpan(doc, fragment) ?? { start: 0, end: 1 };
      expect(start >= 0 && start < end && end <= Math.max(1, doc.content.length)).toBe(true);
    }),
    SEEDED,
  );
});
