import fc from "fast-check";
import { expect, test } from "vitest";
import { structureOf } from "../../src/extract/structure.ts";
import { readPart } from "../../src/paging/part.ts";
import { anyDocument, markdown, repeat, SEEDED, verbatim } from "./documents.js";

const never = new AbortController().signal;
const partOf = (doc, start, maxChars, signal = never) => readPart(structureOf(doc), start, maxChars, signal);

async function allParts(doc, maxChars, from = 0) {
  const parts = [await partOf(doc, from, maxChars)];
  while (parts.at(-1).end < doc.content.length) parts.push(await partOf(doc, parts.at(-1).end, maxChars));
  return parts;
}
const shown = ({ lead, text, tail }) => lead + text + tail;

test("parts add up to the whole, within the limit, and are numbered in order", async () => {
  await fc.assert(
    fc.asyncProperty(anyDocument, fc.integer({ min: 2, max: 200 }), async (doc, maxChars) => {
      const parts = await allParts(doc, maxChars);
      expect(parts.map(({ text }) => text).join("")).toBe(doc.content);
      expect(parts.filter((part) => shown(part).length > maxChars || !part.text.isWellFormed())).toEqual([]);
      expect(parts.map(({ index, count }) => [index, count])).toEqual(parts.map((_, at) => [at + 1, parts.length]));
    }),
    SEEDED,
  );
});

test("any offset can start a part, and only the last part is the last", async () => {
  await fc.assert(
    fc.asyncProperty(anyDocument, fc.nat(), fc.integer({ min: 2, max: 200 }), async (doc, offset, maxChars) => {
      fc.pre(doc.content.length > 0);
      const start = offset % doc.content.length;
      const part = await partOf(doc, start, maxChars);
      expect([start, start - 1]).toContain(part.start);
      expect(part.end).toBeGreaterThan(start);
      expect(part.text).toBe(doc.content.slice(part.start, part.end));
      expect(shown(part).length).toBeLessThanOrEqual(maxChars);
      expect(part.index === part.count).toBe(part.end === doc.content.length);
    }),
    SEEDED,
  );
});

test("no limit gives everything, and a limit of one still advances", async () => {
  expect(await partOf(markdown("a\n\nb"), 0, Infinity)).toMatchObject({ text: "a\n\nb", index: 1, count: 1 });
  expect(await partOf(markdown("a\n\nb"), 3, Infinity)).toMatchObject({ text: "b", index: 2, count: 2 });
  expect(await partOf(markdown(""), 0, 10)).toMatchObject({ text: "", end: 0, index: 1, count: 1 });
  expect((await allParts(verbatim("a😀b"), 1)).map(({ text }) => text)).toEqual(["a", "😀", "b"]);
});

test.each(["👩‍👩‍👧", "🇩🇪", "e\u0301", "कि"])("a run of %s is cut between graphemes", async (grapheme) => {
  for (const maxChars of [21, 301]) {
    for (const { text } of await allParts(verbatim(grapheme.repeat(400)), maxChars)) {
      expect(text.replaceAll(grapheme, "")).toBe("");
    }
  }
});

test("a block that fits in a part is never split, and keeps its heading", async () => {
  const doc = markdown(repeat(30, (n) => `## Section ${n}\n\n${"Some words here. ".repeat(3 + (n % 17))}End.`, "\n\n"));
  for (const { text } of await allParts(doc, 400)) expect(text.trim()).toMatch(/^## Section.*End\.$/s);
});

test("a paragraph longer than a part is cut after a sentence", async () => {
  for (const { text } of await allParts(markdown("One short sentence. ".repeat(50)), 150)) expect(text).toMatch(/\. $/);
});

test("a split table repeats its header and keeps its rows whole", async () => {
  const parts = await allParts(
    markdown(`Intro\n\n| Name | Size |\n| --- | --- |\n${repeat(80, (n) => `| r${n} | ${n} |`)}\n`),
    200,
  );
  expect(parts.length).toBeGreaterThan(4);
  for (const part of parts) {
    expect(shown(part)).toMatch(/^(Intro\n\n)?\| Name \| Size \|\n\| --- \| --- \|\n(\| r\d+ \| \d+ \|\n)+$/);
  }
});

test("split code is closed and reopened with its own fence", async () => {
  const parts = await allParts(markdown(`\`\`\`\`md\n${repeat(40, (n) => `# line ${n}\n\n\`\`\``)}\n\`\`\`\`\n`), 120);
  expect(parts.length).toBeGreaterThan(4);
  for (const part of parts) expect(shown(part)).toMatch(/^````md\n.*\n````\n?$/s);
});

test("code in a list item is reopened at its indent", async () => {
  const [first, second] = await allParts(markdown(`1. \`\`\`sh\n${repeat(40, (n) => `   echo ${n}`)}\n   \`\`\``), 120);
  expect([first.tail, second.lead]).toEqual(["   ```", "   ```sh\n"]);
});

test("verbatim text gets no lead or tail and is cut between lines", async () => {
  for (const part of await allParts(verbatim(`\`\`\`\n${repeat(60, (n) => `line ${n}`)}\n`), 50)) {
    expect(part).toMatchObject({ lead: "", tail: "", text: expect.stringMatching(/\n$/) });
  }
});

test("a document whose content was replaced is measured anew", async () => {
  const doc = markdown("aaaa\n\nbbbb\n\ncccc");
  await partOf(doc, 0, 8);
  doc.content = "a\n\nbbbbbbb";
  expect((await partOf(doc, 0, 8)).text).toBe("a\n\n");
});
