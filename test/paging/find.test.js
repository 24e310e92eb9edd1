import fc from "fast-check";
import { expect, test } from "vitest";
import { findPassages } from "../../src/paging/find.ts";
import { anyDocument, anyText, markdown, repeat, SEEDED, verbatim } from "./documents.js";

const filler = (count) =>
  repeat(count, (n) => `## Topic ${n}\n\n${"Nothing of interest is said here. ".repeat(12)}`, "\n\n");
const among = (text) => markdown(`${filler(20)}\n\n${text}\n\n${filler(20)}`);
const best = (doc, words, maxChars = 20_000) => findPassages(doc, words, maxChars)[0];
const sizeOf = (passages) => passages.reduce((sum, { path, text }) => sum + path.join(" > ").length + text.length, 0);

test.each([
  ["a heading", "### `--max-old-space-size=SIZE` (in MiB)\n\nSets the limit."],
  ["a bold term", "**`-m SIZE`, `--max-old-space-size`**\n\nSets the limit."],
  ["a list item", "- `--max-old-space-size`: Sets the limit."],
  ["a table row", "| Flag | Use |\n| - | - |\n| `--max-old-space-size` | Sets the limit. |"],
])("an option defined by %s outranks its mentions, the contents and longer names", (_, definition) => {
  const doc = markdown(
    [
      "# Command line\n\n- [`--max-old-space-size`](#max)\n- [Other](#other)",
      repeat(20, (n) => `## Tip ${n}\n\nRaise --max-old-space-size, since --max-old-space-size is low.`, "\n\n"),
      "Allowed:\n\n- `--max-old-space-size`\n- `--other`",
      "### `--max-old-space-size-percentage`\n\nA share of memory.",
      filler(80),
      `## Memory\n\n${definition}`,
      filler(80),
    ].join("\n\n"),
  );
  for (const words of ["--max-old-space-size", "max-old-space-size", "what does --max-old-space-size do?"]) {
    const passages = findPassages(doc, words, 20_000);
    expect(passages[0].text).toContain("Sets the limit.");
    expect(passages[0].path.slice(0, 2)).toEqual(["Command line", "Memory"]);
    expect(sizeOf(passages)).toBeLessThan(5000);
  }
});

test.each([
  ["fs.readFile", "### fs.readFileSync(path)\n\nNo.\n\n### [fs](https://a.test/).readFile(path)\n\nYes."],
  ["readFile", "### fs.readFileSync(path)\n\nNo.\n\n### fs.readFile(path)\n\nYes."],
  ["max_pool_size", "## A\n\nThe max pool size. No.\n\n## B\n\nSet max\\_pool\\_size high. Yes."],
  ["__init__", "## A\n\nRun init first. No.\n\n## B\n\nCall `__init__` first. Yes."],
  ["C++", "## A\n\nWritten in C. No.\n\n## B\n\nWritten in C++. Yes."],
  ["??=", "## A\n\nUse `??` here. No.\n\n## B\n\nUse `??=` here. Yes."],
  ["CAFE strasse", "## A\n\nDas Café an der Straße. Yes."],
  ["résumé", "## A\n\nSend a resume. Yes."],
  ["configuring proxies", "## A\n\nConfigure a proxy. Yes."],
  ["настройка", "## A\n\nОткройте НАСТРОЙКИ. Yes."],
  ["有効期限の設定", "## A\n\n設定を開く。No.\n\n## B\n\nキャッシュの有効期限を設定します。Yes."],
  ["超时", "## A\n\n请求的超时时间为三十秒。Yes."],
  ["API", "## A\n\nこのＡＰＩを使う。Yes."],
  ["รหัสผ่าน", "## A\n\nกรุณาเปลี่ยนรหัสผ่านของคุณ Yes."],
  ["비밀번호", "## A\n\n비밀번호를 변경하세요. Yes."],
  ["example.org/kit", "## A\n\nGet [the files](https://example.org/kit). Yes."],
  ["red wine", "## A\n\nWine can be red. No.\n\n## B\n\nSome red wine. Yes."],
  ["windows proxy", "## Linux\n\nSet a proxy. No.\n\n## Windows\n\nSet a proxy. Yes."],
])("finds %s", (words, text) => {
  const passage = best(among(text), words);
  expect(passage.text).toContain("Yes.");
  expect(passage.text).not.toContain("No.");
});

test("a row deep in a table comes with the header", () => {
  const doc = markdown(`| Part | Price |\n| - | - |\n${repeat(2000, (n) => `| part${n}x | ${n} |`)}`);
  const [header, rows] = findPassages(doc, "part1500x", 20_000);
  expect(header.text).toBe("| Part | Price |\n| - | - |");
  expect(rows.text).toContain("| part1500x | 1500 |");
});

test("minified data and source are searched too", () => {
  const records = Array.from({ length: 3000 }, (_, n) => ({ id: n, name: `item_${n}` }));
  const passages = findPassages(verbatim(JSON.stringify(records)), "item_2345", 20_000);
  expect(passages[0].text).toContain('"name":"item_2345"');
  expect(sizeOf(passages)).toBeLessThan(2000);

  const source = `${repeat(300, (n) => `parse_line(${n})`)}\n\ndef parse_line(n):\n    return n\n`;
  expect(best(verbatim(source), "parse_line").text).toContain("def parse_line(n):\n    return n");
});

test("a passage of a paged document names its page", () => {
  const doc = markdown(`[Page 1]\n\n${filler(3)}\n\n[Page 2]\n\n## Fees\n\nA late fee applies.`);
  expect(best(doc, "late fee").path).toEqual(["Fees", "Page 2"]);
});

test("a small limit still gives the words asked for", () => {
  const doc = among(`## A\n\n${"Some words. ".repeat(40)}The needle is here. ${"More words. ".repeat(20)}`);
  expect(best(doc, "needle", 60).text).toContain("needle");
});

test.each(["zebra", "", "  "])("%j finds nothing", (words) => {
  expect(findPassages(among("text"), words, 20_000)).toEqual([]);
});

test("passages are slices that never overlap or exceed the limit", () => {
  const anyWords = fc.oneof(anyText, fc.string(), fc.constant("word"));
  fc.assert(
    fc.property(anyDocument, anyWords, fc.nat(600), (doc, words, maxChars) => {
      const passages = findPassages(doc, words, maxChars).toSorted((a, b) => a.start - b.start);
      expect(sizeOf(passages)).toBeLessThanOrEqual(maxChars);
      let previousEnd = 0;
      for (const { start, text } of passages) {
        expect(start).toBeGreaterThanOrEqual(previousEnd);
        previousEnd = start + text.length;
        expect(text).toBe(doc.content.slice(start, previousEnd));
        expect(text.isWellFormed()).toBe(true);
      }
    }),
    SEEDED,
  );
});
