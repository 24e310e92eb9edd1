import fc from "fast-check";

export const markdown = (content, anchors = {}) => ({
  content,
  syntax: "markdown",
  anchors: new Map(Object.entries(anchors)),
});
export const verbatim = (content) => ({ content, syntax: "verbatim", anchors: new Map() });
export const repeat = (count, make, separator = "\n") =>
  Array.from({ length: count }, (_, index) => make(index)).join(separator);

const PIECES = [
  ...["\n", "\n\n", "\r\n", " ", "# ", "## ", "- ", "> ", "1. ", "===", "---", "[Page 1]\n\n"],
  ...["```", "\n```js\n", "\n```\n", "~~~", "\n| a | b |\n| - | - |\n", "| 1 | 2 |\n", "[a](b)", "\\", "*", "("],
  ...["word", "other words. ", "--flag", "😀", "👩‍👩‍👧", "🇩🇪🇫🇷", "e\u0301", "日本語", "x".repeat(70)],
];

/** Well-formed Unicode, and Markdown as broken as it comes. */
export const anyText = fc.array(fc.constantFrom(...PIECES), { maxLength: 80, size: "max" }).map((all) => all.join(""));
export const anyDocument = fc.tuple(anyText, fc.constantFrom(markdown, verbatim)).map(([text, make]) => make(text));
export const SEEDED = { seed: 4, numRuns: 400 };
