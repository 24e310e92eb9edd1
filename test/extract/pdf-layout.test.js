import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import { makePdf } from "./make-pdf.js";

const at = (x, y, text, font = "Text", size = 10) => `BT /${font} ${size} Tf ${x} ${y} Td (${text}) Tj ET`;
const line = (x1, y1, x2, y2) => `${x1} ${y1} m ${x2} ${y2} l S`;
const read = async (pages, options) => (await extract(makePdf(pages, options))).content;
const readPage = async (parts, options) => (await read([parts.join("\n")], options)).replace("[Page 1]\n\n", "");
const cellsAt = (top, rows, step = 16) =>
  rows.flatMap((row, y) =>
    row.flatMap((text, x) => (text ? at(72 + 100 * x, top - step * y, text, y ? "Text" : "Bold") : [])),
  );
const tableOf = ([head, ...body]) =>
  [head, head.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

describe("a table", () => {
  test("keeps each value in its column, ruled or not, in any order of drawing", async () => {
    const value = fc.integer({ min: 1, max: 9999 }).map(String);
    const values = fc.array(fc.option(value, { nil: "", freq: 3 }), { minLength: 3, maxLength: 3 });
    const body = fc.array(
      values.filter((row) => row.some(Boolean)),
      { minLength: 3, maxLength: 7 },
    );
    const check = async (given, isRuled, random) => {
      const rows = [["Part", "North", "South", "West"], ...given.map((row, y) => [`Valve ${"ABCDEFG"[y]}`, ...row])];
      const bottom = 712 - 16 * rows.length;
      const rules = [
        ...[0, 1, 2, 3, 4].map((x) => line(68 + 100 * x, 712, 68 + 100 * x, bottom)),
        ...[...rows, []].map((_, y) => line(68, 712 - 16 * y, 468, 712 - 16 * y)),
      ];
      const cells = cellsAt(700, rows);
      const shuffled = random(fc.shuffledSubarray, cells, { minLength: cells.length });
      expect(await readPage([...shuffled, ...(isRuled ? rules : [])])).toBe(tableOf(rows));
    };
    await fc.assert(fc.asyncProperty(body, fc.boolean(), fc.gen(), check), {
      seed: 1,
      numRuns: Number(process.env.FUZZ_RUNS ?? 40),
    });
  });

  const METHODS = [
    ["Method", "Beds", "Notes"],
    ["Drip", "Yes", "Slopes too"],
    ["Spray", "", "Lawns only"],
    ["Flood", "No", ""],
  ];

  test("keeps its head apart when only the other rows have rules", async () => {
    const rules = [1, 2, 3].map((y) => line(68, 696 - 16 * y, 368, 696 - 16 * y));
    expect(await readPage([...cellsAt(700, METHODS), ...rules])).toBe(tableOf(METHODS));
  });

  test("ends where the next begins, and may have one row or end in a bare label", async () => {
    const staff = [
      ["Name", "Role", "City"],
      ["Ada", "Engineer", "London"],
    ];
    const methods = [...METHODS, ["Mist", "", ""]];
    expect(await readPage([...cellsAt(700, staff), ...cellsAt(655, methods)])).toBe(
      `${tableOf(staff)}\n\n${tableOf(methods)}`,
    );
  });

  test("may have cells that are only a space apart", async () => {
    const rows = [1, 2, 3].flatMap((n) => [
      at(72, 700 - 14 * n, `Part ${n}`),
      at(103, 700 - 14 * n, `${n}.50`),
      at(200, 700 - 14 * n, "7"),
    ]);
    const prose = at(72, 740, "The prices that are given in the list below do not hold the tax.");
    expect(await readPage([prose, ...rows])).toContain("| Part 2 | 2.50 | 7 |");
  });
});

test("three columns of prose, drawn row by row, are read one after the other", async () => {
  const columns = ["First", "Second", "Third"].map((name) => [
    `${name} the valve opens when`,
    "the soil is dry and then closes",
    "again after twenty minutes so",
    "that no water is ever wasted.",
  ]);
  const parts = [0, 1, 2, 3].flatMap((y) => columns.map((lines, x) => at(60 + 170 * x, 700 - 12 * y, lines[y])));
  expect(await readPage(parts)).toBe(columns.map((lines) => lines.join(" ")).join("\n\n"));
});

test("columns whose lines begin with names are no table", async () => {
  const column = [
    "We went to see the valve that was made by",
    "Smith and Sons, who have their works in",
    "London and have sold their pumps to",
    "France and Spain for many years now.",
  ];
  const parts = column.flatMap((text, y) => [at(72, 700 - 12 * y, text), at(320, 700 - 12 * y, text)]);
  expect(await readPage(parts)).not.toMatch(/\||by +We/);
});

test("a table on a page that is turned keeps its cells", async () => {
  const rows = [
    ["Zone", "Jan", "Feb"],
    ["North", "", "3"],
    ["South", "5", ""],
  ];
  expect(await readPage(["0 1 -1 0 612 0 cm", ...cellsAt(500, rows)], { page: "/Rotate 90" })).toBe(tableOf(rows));
});

test("vertical lines are read from the right", async () => {
  const lines = [
    at(485, 700, "\x82\xc5\x82\xb7\x82\xaa", "Japanese"),
    at(500, 700, "\x93\xfa\x96\x7b\x8c\xea", "Japanese"),
  ];
  const pdf = makePdf([lines.join("\n")])
    .toString("latin1")
    .replace("RKSJ-H", "RKSJ-V");
  expect((await extract(Buffer.from(pdf, "latin1"))).content).toMatch(/日本語\s*ですが/);
});

test.each([
  ["a space that only kerns", "BT /Text 10 Tf -2.8 Tw 72 700 Td (inv oked) Tj ET", "invoked"],
  [
    "letter spacing that stands for spaces",
    "BT /Text 10 Tf 72 700 Td (i) Tj 2.8 Tc (sak) Tj 0 Tc 20.4 0 Td (ey) Tj ET",
    "is a key",
  ],
  [
    "spaced-out capitals",
    "BT /Text 10 Tf 72 700 Td [(P)-250(R)-250(I)-250(C)-250(E)-250(S)-800(O)-250(F)] TJ ET",
    "PRICES OF",
  ],
  [
    "a word of one letter in a tight line",
    "BT /Text 10 Tf 72 700 Td [(this)-190(a)-190(b)-190(word)] TJ ET",
    "this a b word",
  ],
  ["an accent that is drawn over its letter", "BT /Text 10 Tf 72 700 Td [(caf)-110(\\302)440(e)] TJ ET", "café"],
  ["a caret that stands before a letter", at(72, 700, "match \\303start"), "match ^start"],
  [
    "a note's number after a full stop",
    "BT /Text 10 Tf 72 700 Td (Add 5.) Tj /Text 7 Tf 29 4 Td (1) Tj ET",
    "Add 5.^1",
  ],
])("words survive %s", async (_, stream, expected) => {
  expect(await readPage([stream])).toBe(expected);
});

test("a watermark stays out of the lines that it crosses, and is no title", async () => {
  const lines = [0, 1, 2, 3].map((y) => at(72, 500 - 30 * y, "Water reaches the roots slowly through narrow tubes."));
  const { title, content } = await extract(
    makePdf([[...lines, "BT /Text 60 Tf .7 .7 -.7 .7 100 400 Tm (DRAFT) Tj ET"].join("\n")]),
  );
  expect(content.match(/Water reaches the roots slowly through narrow tubes\./g)).toHaveLength(4);
  expect(content).toMatch(/\n\nDRAFT$/);
  expect(title).toBe("");
});

test("the term of a definition does not end the definition before it", async () => {
  const text = [
    "The time for which the valve stays open on a dry",
    "day, counted in minutes from the moment it opens.",
  ];
  const entry = (term) => [{ text: term, font: "Bold" }, ...text.map((each) => ({ text: each, x: 108 }))];
  expect(await read([[...entry("OPEN"), ...entry("SHUT")]])).toContain("it opens.\n\nSHUT\n\nThe time");
});

test("running headers and page numbers go, even right above the text", async () => {
  const bodies = ["Pumps lift water.", "Valves stop it.", "Filters clean it."];
  const pages = bodies.map((body, n) =>
    [at(30, 770, "Garden Club manual", "Text", 8), at(30, 758, body), at(300, 40, n + 1)].join("\n"),
  );
  expect(await read(pages)).toBe(bodies.map((body, n) => `[Page ${n + 1}]\n\n${body}`).join("\n\n"));
});

test("bookmarks make headings of lines in plain type", async () => {
  const extra = [
    "<< /First 7 0 R /Last 7 0 R >>",
    "<< /Title (Pumps) /Parent 6 0 R /First 8 0 R /Last 8 0 R /Dest [4 0 R /Fit] >>",
    // It names itself as the next, as in a damaged file.
    "<< /Title (Priming) /Parent 7 0 R /Next 8 0 R /Dest [4 0 R /Fit] >>",
  ];
  expect(
    await read([["Pumps", "They lift water.", "1.1 Priming", "Fill it first."]], { catalog: "/Outlines 6 0 R", extra }),
  ).toBe("[Page 1]\n\n# Pumps\n\nThey lift water.\n\n## 1.1 Priming\n\nFill it first.");
});

test("a chart leaves its caption and labels, and not the numbers of its axis", async () => {
  const scale = [0, 1, 2, 3].map((n) => at(85, 500 + 40 * n, 10 * n));
  const plot = [line(100, 500, 100, 630), line(100, 500, 400, 500), "100 510 m 200 600 l 400 560 l S"];
  expect(await readPage([...scale, ...plot, at(300, 600, "Rainfall"), at(100, 470, "Figure 2: Rain by month")])).toBe(
    "[Text in figure: Rainfall]\n\nFigure 2: Rain by month",
  );
});

test("a form's values stand beside their labels, but for passwords and hidden fields", async () => {
  const fields = [
    ["Name", "/FT /Tx /V (Ada)"],
    ["Zone", "/FT /Ch /Ff 131072 /Opt [[(n) (North)] [(s) (South)]] /V (s)"],
    ["Paid", "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >>"],
    ["Sent", "/FT /Btn /V /Off /AS /Off"],
    ["Secret", "/FT /Tx /Ff 8192 /V (hunter2)"],
    ["Token", "/FT /Tx /F 2 /V (unseen)"],
  ];
  const widgets = `[${fields.map((_, n) => `${6 + n} 0 R`).join(" ")}]`;
  const extra = fields.map(
    ([name, keys], n) => `<< /Subtype /Widget /T (${name}) /Rect [130 ${696 - 20 * n} 230 ${710 - 20 * n}] ${keys} >>`,
  );
  const labels = fields.map(([name], n) => at(72, 700 - 20 * n, name));
  const content = await readPage(labels, {
    page: `/Annots ${widgets}`,
    catalog: `/AcroForm << /Fields ${widgets} >>`,
    extra,
  });
  expect(content).toMatch(/Name\W+Ada\W+Zone\W+South\W+Paid\W+\[x\]\W+Sent\W+\[ \]\W+Secret\W+Token\W*$/);
});

test("any mix of words and rules is read, with no control characters", async () => {
  const x = fc.integer({ min: 0, max: 5 }).map((n) => 50 + 60 * n);
  const y = fc.integer({ min: 0, max: 11 }).map((n) => 700 - 12 * n);
  const text = fc.constantFrom(
    "12",
    "$",
    ". . . . . 4",
    "Figure 1",
    "x-",
    "http://a.test/",
    "words go on and",
    " ",
    "\\001",
  );
  const word = fc.tuple(x, y, text, fc.constantFrom("Text", "Code", "Bold"), fc.constantFrom(10, 10, 7, 22, 0, -5));
  const rule = fc.tuple(x, y, fc.constantFrom(0, 60, 300), fc.constantFrom(0, 12, 100));
  const part = fc.oneof(
    { arbitrary: word.map((each) => at(...each)), weight: 4 },
    rule.map((box) => `${box.join(" ")} re S`),
  );
  const check = async (parts) => expect(await readPage(parts)).not.toMatch(/(?!\n)\p{Cc}|NaN|undefined/u);
  await fc.assert(
    fc.asyncProperty(fc.array(part, { maxLength: 60, size: "max" }), async (parts) => void (await check(parts))),
    { seed: 1, numRuns: 40 },
  );
});
