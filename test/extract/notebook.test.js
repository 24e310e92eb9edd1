import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";

const BASE64 = "iVBORw0KGgo9bFlIkpYt5Hfa".repeat(50);
const notebook = (...cells) => JSON.stringify({ metadata: { kernelspec: { language: "python" } }, nbformat: 4, cells });
const code = (source, ...outputs) => ({ cell_type: "code", source, outputs });
const markdown = (...source) => ({ cell_type: "markdown", source });
const stream = (text) => ({ output_type: "stream", name: "stdout", text });
const result = (data) => ({ output_type: "execute_result", data });

test("a notebook gives its cells and results, and as text has no markup or labels", async () => {
  const file = notebook(
    markdown("# Tide fit\n", "See [the **data**](https://a.test/d)."),
    code(
      ["fit()\n", "plot()"],
      stream("10%\r50%"),
      stream(["\r100%\n", "done\n"]),
      result({ "image/png": BASE64, "text/plain": "<Figure>" }),
    ),
  );
  expect(await extract(file)).toEqual({
    title: "Tide fit",
    content:
      "# Tide fit\nSee [the **data**](https://a.test/d).\n\n```python\nfit()\nplot()\n```\n\n```output\n100%\ndone\n```\n\n[Picture]",
    warnings: [],
  });
  expect((await extract(file, { format: "text" })).content).toBe(
    "Tide fit\nSee the data.\n\nfit()\nplot()\n\n100%\ndone",
  );
});

test.each([
  [
    "an error, without escapes",
    code("", {
      output_type: "error",
      ename: "KeyError",
      evalue: "1",
      traceback: ["\x1b[0;31mTraceback\x1b[0m", "\x1b[31mKeyError\x1b[0m: 1"],
    }),
    "```error\nTraceback\nKeyError: 1\n```",
  ],
  [
    "an error with no trace",
    code("", { output_type: "error", ename: "KeyError", evalue: "1" }),
    "```error\nKeyError: 1\n```",
  ],
  [
    "printed text before its HTML",
    code("", result({ "text/plain": "a  1", "text/html": "<b>a</b>" })),
    "```output\na  1\n```",
  ],
  [
    "HTML with no printed form",
    code("", result({ "text/plain": "<HTML object>", "text/html": "<b>a</b><script>b</script>" })),
    "**a**",
  ],
  ["printed fences", code("", stream("```\n# a")), "````output\n```\n# a\n````"],
  ["printed base64", code("", stream(`b'${BASE64}'`)), "```output\nb'…'\n```"],
  ["a long printed sequence", code("", stream("ACGT".repeat(300))), `\`\`\`output\n${"ACGT".repeat(300)}\n\`\`\``],
  [
    "embedded pictures",
    markdown(`![Map](data:image/png;base64,${BASE64}) <img src="attachment:a.png">`),
    "[Picture: Map] [Picture]",
  ],
  ["comments, except in code", markdown("a<!-- gone -->`<!--b-->`\n~~~\n<!--c-->"), "a`<!--b-->`\n~~~\n<!--c-->\n~~~"],
  [
    "fields of the wrong type",
    { cell_type: "code", source: [7, "a"], outputs: [null, 3, { data: 1 }] },
    "```python\na\n```",
  ],
])("%s", async (_what, cell, content) => {
  expect((await extract(notebook(cell))).content).toBe(content);
});

test("version 3 is read too", async () => {
  const cells = [
    { cell_type: "heading", level: 2, source: "Fit" },
    { cell_type: "code", input: ["1+1"], outputs: [{ output_type: "pyout", text: ["2"] }] },
  ];
  expect((await extract(JSON.stringify({ nbformat: 3, worksheets: [{ cells }] }), { format: "text" })).content).toBe(
    "Fit\n\n1+1\n\n2",
  );
});

test("other JSON stays as it is, and a notebook that is cut off is called damaged", async () => {
  expect((await extract('{"cells": [1, 2]}')).content).toBe('{"cells": [1, 2]}');
  await expect(extract(notebook(code("a")).slice(0, -9))).rejects.toMatchObject({
    code: "unsupported_content",
    message: expect.stringMatching(/notebook is damaged/),
  });
});
