import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import { makePdf } from "./make-pdf.js";

const MANUAL = makePdf(
  [
    [
      { text: "Drip irrigation", size: 20 },
      { text: "Water reaches the roots slowly through a long net-", gap: 12 },
      "work of narrow tubes, and a valve that is called self-",
      "closing stops it at night, since the pressure is lower",
      "then.",
      { text: "The self-closing valve is set like this:", gap: 12 },
      { text: "if dry:", font: "Code", gap: 12 },
      { text: "open_valve()", font: "Code", x: 96 },
    ],
    ["# not a heading", { text: "[Page 9]", gap: 12 }, { text: "See https://a.test/more.", gap: 12 }],
  ],
  { info: "/Title (A watering manual) /Author (Garden Club) /CreationDate (D:20240305120000Z)" },
);

test("a PDF reads as paragraphs, headings and code under page markers", async () => {
  expect(await extract(MANUAL)).toEqual({
    title: "A watering manual",
    author: "Garden Club",
    date: "2024-03-05",
    warnings: [],
    content: [
      "[Page 1]",
      "# Drip irrigation",
      "Water reaches the roots slowly through a long network of narrow tubes, and a valve that is called self-closing stops it at night, since the pressure is lower then.",
      "The self-closing valve is set like this:",
      "```\nif dry:\n    open_valve()\n```",
      "[Page 2]",
      "\\# not a heading",
      " [Page 9]",
      "See https://a.test/more.",
    ].join("\n\n"),
  });
});

test("as text it has no Markdown", async () => {
  const { content } = await extract(MANUAL, { format: "text", contentType: "application/octet-stream" });
  expect(content).toContain("[Page 1]\n\nDrip irrigation\n\n");
  expect(content).not.toMatch(/```|\\#/);
});

test("rows of figures keep their lines, and a power is not glued to its base", async () => {
  const rows = await extract(makePdf([["2023 10.5 11.5", "2024 12.5 13.5"]]));
  expect(rows.content).toContain("2023 10.5 11.5\n2024 12.5 13.5");
  const power = await extract(makePdf(["BT /Text 10 Tf 72 700 Td (About 10) Tj /Text 7 Tf 41 4 Td (6) Tj ET"]));
  expect(power.content).toContain("About 10^6");
});

test("the largest heading stands in for a placeholder title", async () => {
  const pdf = makePdf([[{ text: "Annual report", size: 24 }, "The year went well for all of us."]], {
    info: "/Title (Microsoft Word - draft3.docx)",
  });
  expect((await extract(pdf)).title).toBe("Annual report");
});

test("smuggled characters are dropped", async () => {
  const title = Buffer.from("\ufeffPlan\u{e0041}\u{e0042}s", "utf16le").swap16().toString("hex");
  expect((await extract(makePdf([["Text"]], { info: `/Title <${title}>` }))).title).toBe("Plans");
});

test("a PDF of pictures says so", async () => {
  const picture = "0 0 100 100 re f";
  expect(await extract(makePdf([picture]))).toMatchObject({ content: "", warnings: [{ code: "no_text" }] });
  const { warnings } = await extract(makePdf([["Cover"], picture, picture]));
  expect(warnings[0].message).toContain("2 of this PDF's 3 pages");
});

test("a font may name a character map that the file does not hold", async () => {
  const { content, warnings } = await extract(makePdf([["Readable", { text: "\x93\xfa\x96\x7b", font: "Japanese" }]]));
  expect(content).toMatch(/Readable\s*日本/);
  expect(warnings).toEqual([]);
});

test("an encrypted or damaged PDF says so", async () => {
  const key = `<${"ab".repeat(32)}>`;
  const trailer = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >> /ID [<00> <00>]`;
  await expect(extract(makePdf([["Secret"]], { trailer }))).rejects.toMatchObject({
    code: "unsupported_content",
    message: expect.stringContaining("encrypted"),
  });
  await expect(extract(MANUAL.subarray(0, 60))).rejects.toThrow("damaged");
});

test("only pages that a picture covers are called a scan", async () => {
  const warningOf = async (stream) => (await extract(makePdf([stream]))).warnings[0].message;
  expect(await warningOf("612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI")).toContain("scan");
  expect(await warningOf("0 0 100 100 re f")).not.toContain("scan");
  expect(await warningOf("")).toContain("blank");
});

test("a page that is not marked as one is still read", async () => {
  const pdf = makePdf(["", ["Two."]])
    .toString("latin1")
    .replace("/Type /Page ", "/Type /Pane ");
  expect((await extract(Buffer.from(pdf, "latin1"))).content).toContain("[Page 2]\n\nTwo.");
});
