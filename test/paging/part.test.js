import fc from "fast-check";
import { expect, test } from "vitest";
import { readPart } from "../../src/paging/part.ts";
import { anyDocument, markdown, repeat, SEEDED, verbatim } from "./documents.js";

function allParts(doc, maxChars, from = 0) {
  const parts = [readPart(doc, from, maxChars)];
  while (parts.at(-1).end < doc.content.length) parts.push(readPart(doc, parts.at(-1).end, maxChars));
  return parts;
}
const shown = ({ lead, text, tail }) => lead + text + tail;

test("parts add up to the whole, within the limit, and are numbered in order", () => {
  fc.assert(
    fc.property(anyDocument, fc.integer({ min: 2, max: 200 }), (doc, maxChars) => {
      const parts = allParts(doc, maxChars);
      expect(parts.map(({ text }) => text).join("")).toBe(doc.content);
      expect(parts.filter((part) => shown(part).length > maxChars || !part.text.isWellFormed())).toEqual([]);
      expect(parts.map(({ index, count }) => [index, count])).toEqual(parts.map((_, at) => [at + 1, parts.length]));
    }),
    SEEDED,
  );
});

test("any offset can start a part, and only the last part is the last", () => {
  fc.assert(
    fc.property(anyDocument, fc.nat(), fc.integer({ min: 2, max: 200 }), (doc, offset, maxChars) => {
      fc.pre(doc.content.length > 0);
      const start = offset % doc.content.length;
      const part = readPart(doc, start, maxChars);
      expect([start, start - 1]).toContain(part.start);
      expect(part.end).toBeGreaterThan(start);
      expect(part.text).toBe(doc.content.slice(part.start, part.end));
      expect(shown(part).length).toBeLessThanOrEqual(maxChars);
      expect(part.index === part.count).toBe(part.end === doc.content.length);
    }),
    SEEDED,
  );
});

test("no limit gives everything, and a limit of one still advances", () => {
  expect(readPart(markdown("a\n\nb"), 0, Infinity)).toMatchObject({ text: "a\n\nb", index: 1, count: 1 });
  expect(readPart(markdown("a\n\nb"), 3, Infinity)).toMatchObject({ text: "b", index: 2, count: 2 });
  expect(readPart(markdown(""), 0, 10)).toMatchObject({ text: "", end: 0, index: 1, count: 1 });
  expect(allParts(verbatim("a😀b"), 1).map(({ text }) => text)).toEqual(["a", "😀", "b"]);
});

test.each(["👩‍👩‍👧", "🇩🇪", "e\u0301", "कि"])("a run of %s is cut between graphemes", (grapheme) => {
  for (const maxChars of [21, 301]) {
    for (const { text } of allParts(verbatim(grapheme.repeat(400)), maxChars)) {
      expect(text.replaceAll(grapheme, "")).toBe("");
    }
  }
});

test("a block that fits in a part is never split, and keeps its heading", () => {
  const doc = markdown(repeat(30, (n) => `## Section ${n}\n\n${"Some words here. ".repeat(3 + (n % 17))}End.`, "\n\n"));
  for (const { text } of allParts(doc, 400)) expect(text.trim()).toMatch(/^## Section.*End\.$/s);
});

test("a paragraph longer than a part is cut after a sentence", () => {
  for (const { text } of allParts(markdown("One short sentence. ".repeat(50)), 150)) expect(text).toMatch(/\. $/);
});

test("a split table repeats its header and keeps its rows whole", () => {
  const parts = allParts(
    markdown(`Intro\n\n| Name | Size |\n| --- | --- |\n${repeat(80, (n) => `| r${n} | ${n} |`)}\n`),
    200,
  );
  expect(parts.length).toBeGreaterThan(4);
  for (const part of parts) {
    expect(shown(part)).toMatch(/^(Intro\n\n)?\| Name \| Size \|\n\| --- \| --- \|\n(\| r\d+ \| \d+ \|\n)+$/);
  }
});

test("split code is closed and reopened with its own fence", () => {
  const parts = allParts(markdown(`\`\`\`\`md\n${repeat(40, (n) => `# line ${n}\n\n\`\`\``)}\n\`\`\`\`\n`), 120);
  expect(parts.length).toBeGreaterThan(4);
  for (const part of parts) expect(shown(part)).toMatch(/^````md\n.*\n````\n?$/s);
});

test("code in a list item is reopened at its indent", () => {
  const [first, second] = allParts(markdown(`1. \`\`\`sh\n${repeat(40, (n) => `   echo ${n}`)}\n   \`\`\``), 120);
  expect([first.tail, second.lead]).toEqual(["   ```", "   ```sh\n"]);
});

test("verbatim text gets no lead or tail and is cut between lines", () => {
  for (const part of allParts(verbatim(`\`\`\`\n${repeat(60, (n) => `line ${n}`)}\n`), 50)) {
    expect(part).toMatchObject({ lead: "", tail: "", text: expect.stringMatching(/\n$/) });
  }
});

test("a document whose content was replaced is measured anew", () => {
  const doc = markdown("aaaa\n\nbbbb\n\ncccc");
  readPart(doc, 0, 8);
  doc.content = "a\n\nbbbbbbb";
  expect(readPart(doc, 0, 8).text).toBe("a\n\n");
});
