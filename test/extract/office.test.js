import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import {
  cell,
  docx,
  docxEntries,
  epub,
  odf,
  odfFrame,
  odfRow,
  paragraph,
  pptx,
  row,
  run,
  shape,
  xlsx,
  zip,
} from "./make-office.js";

const contentOf = async (bytes, format) => (await extract(bytes, { format })).content;
const lines = (...list) => list.join("\n");

describe("Word", () => {
  const note = (id, text) => `<w:footnote w:id="${id}">${paragraph(run(text))}</w:footnote>`;
  const cite = (id, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:footnoteReference w:id="${id}"/></w:r>`;
  const tableRow = (texts, properties = "") =>
    `<w:tr><w:trPr>${properties}</w:trPr>${texts.map((text) => `<w:tc>${paragraph(run(text))}</w:tc>`).join("")}</w:tr>`;

  test("has headings, lists, tables, links, notes, comments and exponents", async () => {
    const item = (text) =>
      `<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>${run(text)}</w:p>`;
    const file = docx(
      paragraph(run("Fees"), "H1") +
        paragraph(
          `${run("Pay 10")}${run("6", '<w:vertAlign w:val="superscript"/>')}${run(" or ")}<w:hyperlink r:id="r0">${run("ask")}</w:hyperlink>${cite(7)}`,
        ) +
        paragraph(`${run("# No *heading*")}<w:r><w:commentReference w:id="3"/></w:r>`) +
        item("Moor") +
        item("Pay") +
        `<w:tbl>${tableRow(["Size", "Fee"], "<w:tblHeader/>")}${tableRow(["", "640"])}</w:tbl>`,
      {
        numbering:
          '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        footnotes: note(7, "By post."),
        comments: `<w:comment w:id="3" w:author="Bob">${paragraph(run("Is it?"))}</w:comment>`,
      },
    );
    expect(await contentOf(file)).toBe(
      lines(
        "# Fees\n",
        "Pay 10^6 or [ask](http://docs.test/next)[^1]\n",
        "\\# No \\*heading\\*[^comment-1]\n",
        "3. Moor\n4. Pay\n",
        "| Size | Fee |\n| --- | --- |\n|  | 640 |\n",
        "[^1]: By post.\n",
        "[^comment-1]: Bob: Is it?",
      ),
    );
    expect(await contentOf(file, "text")).toBe(
      "Fees\n\nPay 10^6 or ask[1]\n\n# No *heading*\n\nMoor\nPay\n\nSize\tFee\n\t640\n\nBy post.\n\nIs it?",
    );
  });

  test("leaves out what is deleted or hidden, however it came to be", async () => {
    const styles =
      '<w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:styleId="Secret"><w:basedOn w:val="Base"/></w:style>';
    const entries = docxEntries(
      paragraph(
        `<w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:moveFrom>${run("gone")}</w:moveFrom><w:ins>${run("One")}</w:ins>`,
      ) +
        paragraph(run("gone", "<w:vanish/>") + run("gone", '<w:rStyle w:val="Secret"/>') + cite(1, "<w:vanish/>")) +
        paragraph(run("Two") + cite(2)) +
        paragraph(run("gone") + run("Three", '<w:vanish w:val="0"/>'), "Secret") +
        `<w:tbl>${tableRow(["gone", "gone"], "<w:del/>")}</w:tbl>`,
      { styles, footnotes: note(1, "gone") + note(2, "Four").replace("</w:p>", `${run("gone", "<w:vanish/>")}</w:p>`) },
    );
    const expected = "One\n\nTwo[^1]\n\nThree\n\n[^1]: Four";
    expect(await contentOf(zip(entries))).toBe(expected);
    const renamed = Object.entries(entries).map(([name, xml]) => [name, xml.replace(/\bw(?=[:=])/g, "other")]);
    expect(await contentOf(zip(Object.fromEntries(renamed)))).toBe(expected);
  });

  test("keeps rows in content controls, words under a pronunciation, and a form's answers", async () => {
    const control = (xml) => `<w:sdt><w:sdtPr/><w:sdtContent>${xml}</w:sdtContent></w:sdt>`;
    const field = (data, properties = "") =>
      `<w:r><w:rPr>${properties}</w:rPr><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;
    const list = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>';
    const cells = tableRow(["Rope", "3"]).replace(/<w:tc>.*?<\/w:tc>/, control);
    const file = docx(
      `<w:tbl>${tableRow(["Item", "Count"], "<w:tblHeader/>")}${control(control(cells))}</w:tbl>` +
        paragraph(
          `<w:r><w:ruby><w:rt>${run("かん")}</w:rt><w:rubyBase>${run("漢")}</w:rubyBase></w:ruby></w:r>${run("字")}`,
        ) +
        paragraph(
          field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') +
            field('<w:checkBox><w:default w:val="0"/></w:checkBox>') +
            field(list) +
            field(list, "<w:vanish/>"),
        ),
    );
    expect(await contentOf(file)).toBe("| Item | Count |\n| --- | --- |\n| Rope | 3 |\n\n漢字\n\n☒☐Yes");
  });

  test("says when its text is in an embedded file", async () => {
    const { warnings } = await extract(docx(`${paragraph(run("Fees"))}<w:altChunk r:id="r9"/>`));
    expect(warnings).toMatchObject([{ code: "truncated" }]);
  });

  test("with no text says so", async () => {
    expect((await extract(docx(paragraph("")))).warnings).toMatchObject([{ code: "no_text" }]);
  });
});

test.each([
  [
    "docx",
    docx(
      paragraph(
        `${run("5")}<w:r><w:noBreakHyphen/><w:t xml:space="preserve">10 </w:t><w:sym w:font="Symbol" w:char="F06D"/></w:r>${run("g ")}` +
          `${run("\xb3 a", '<w:rFonts w:ascii="Symbol"/>')}<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>`,
      ),
    ),
  ],
  [
    "pptx",
    pptx([
      {
        shapes: shape(
          '5-10 </a:t></a:r><a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>\uf06dg </a:t></a:r>' +
            '<a:r><a:rPr><a:latin typeface="Symbol"/><a:sym typeface="Symbol"/></a:rPr><a:t>\xb3 a</a:t></a:r>' +
            '<a:r><a:rPr><a:sym typeface="Wingdings"/></a:rPr><a:t>\uf0fc',
        ),
      },
    ]),
  ],
  [
    "odt",
    odf(
      "text",
      '<text:p>5-10 <text:span text:style-name="Symbol1">\uf06d</text:span>g <text:span text:style-name="Symbol1">\xb3 a</text:span><text:span text:style-name="Wingdings">\uf0fc</text:span></text:p>',
      {
        styles: ["Symbol1", "Wingdings"]
          .map(
            (font) =>
              `<style:style style:family="text" style:name="${font}"><style:text-properties style:font-name="${font}"/></style:style>`,
          )
          .join(""),
      },
    ),
  ],
])("the signs of symbol fonts read as they are drawn, in %s", async (_format, file) => {
  expect(await contentOf(file)).toContain("5-10 μg ≥ α✓");
});

describe("Excel", () => {
  test("shows a formula whose result was not saved, and no other", async () => {
    const formulas = ["<c><f>A2+1</f><v/></c>", '<c t="str"><f>T(1)</f><v/></c>', "<c><f>1+2</f><v>3</v></c>"];
    const rows = `${row(["a", "b", "c"])}<row>${formulas.join("")}</row>`;
    expect(await contentOf(xlsx([{ name: "Fees", rows }]))).toContain("| =A2+1 |  | 3 |");
  });

  test("shows numbers and dates by their formats", async () => {
    const shown = [
      ["0.0%", 0.256, "25.6%"],
      ['"$"#,##0.00', 1234.5, "$1,234.50"],
      [7, 5, "$5.00"],
      ["00000", 42, "00042"],
      ["d mmm yyyy", 45356, "5 Mar 2024"],
      ["[$-407]mmmm yyyy", 45356, "März 2024"],
      ["h:mm AM/PM", 0.75, "6:00 PM"],
      ["[h]:mm", 1.5, "36:00"],
      [14, 45356, "2024-03-05"],
    ];
    const rows = shown.map(([, value], i) => `<row>${cell(value, `s="${i}"`)}</row>`).join("");
    const file = xlsx([{ name: "Fees", rows }], { formats: shown.map(([format]) => format) });
    expect((await contentOf(file, "text")).split("\n\n")).toEqual(["Fees", ...shown.map(([, , text]) => text)]);
    const fromMac = xlsx([{ name: "Fees", rows: row([0]) }], { formats: [14], settings: '<workbookPr date1904="1"/>' });
    expect(await contentOf(fromMac)).toBe("## Fees\n\n1904-01-01");
  });

  test("heads each sheet, with links and notes, and without hidden sheets, rows or columns", async () => {
    const file = xlsx([
      { name: "gone", state: "veryHidden", rows: row(["gone"]) },
      { name: "Empty", rows: "" },
      {
        name: "Fees",
        before: '<cols><col min="2" max="2" hidden="1"/></cols>',
        rows:
          row(["Size", "gone", "Fee"]) +
          row(["gone"], 'hidden="1"') +
          row(["gone"], 'ht="0"') +
          row(["Small"]) +
          row(["Large", "gone", 640]),
        after: '<hyperlinks><hyperlink ref="A4" r:id="r0"/></hyperlinks>',
        notes:
          '<comment ref="C5"><text><t>A year</t></text></comment><comment ref="B5"><text><t>gone</t></text></comment>',
      },
    ]);
    expect(await contentOf(file)).toBe(
      lines(
        "## Fees\n",
        "| Size | Fee |",
        "| --- | --- |",
        "| [Small](http://docs.test/next) |  |",
        "| Large | 640[^comment-1] |\n",
        "[^comment-1]: A year",
      ),
    );
  });

  test("parts a sheet's title and tables, however far apart, and keeps merged cells in place", async () => {
    const rows = [
      row(["Price list"]),
      row(["Quay", "Size", "Fee"], 'r="3"'),
      row(["North", "S", 1]),
      `<row>${cell("L", 'r="B5"')}${cell(2)}</row>`,
      row(["South", "S", 3], 'r="7"'),
      `<row r="1048575">${cell("Day")}${cell("Tide", 'r="XFD1048575"')}</row><row>${cell("Mon")}${cell(4, 'r="XFD1048576"')}</row>`,
    ];
    const after = '<mergeCells><mergeCell ref="A1:C1"/><mergeCell ref="A4:A5"/></mergeCells>';
    expect(await contentOf(xlsx([{ name: "Fees", rows: rows.join(""), after }]))).toBe(
      lines(
        "## Fees\n\nPrice list\n",
        "| Quay | Size | Fee |\n| --- | --- | --- |\n| North | S | 1 |\n| North | L | 2 |\n| South | S | 3 |\n",
        "| Day | Tide |\n| --- | --- |\n| Mon | 4 |",
      ),
    );
  });

  test("says when a sheet is cut", async () => {
    const rows = row(["Kept"]).repeat(200) + row(Array(1000).fill("Cut"));
    const { content, warnings } = await extract(xlsx([{ name: "Wide", rows }]));
    expect(content).toBe(`## Wide${"\n\nKept".repeat(200)}`);
    expect(warnings).toMatchObject([{ code: "truncated", message: expect.stringContaining("200000 cells") }]);
  });
});

test("a sheet gives every value that is seen, in order, and no other", async () => {
  const grid = fc.array(fc.record({ isHidden: fc.boolean(), filled: fc.array(fc.boolean(), { maxLength: 4 }) }), {
    maxLength: 8,
  });
  await fc.assert(
    fc.asyncProperty(grid, fc.nat(3), async (rows, hiddenColumn) => {
      const values = rows.map(({ filled }, y) =>
        filled.map((isFilled, x) => (isFilled ? `${x % 2 ? "v" : ""}${y + 1}${x}` : "")),
      );
      const seen = values.flatMap((texts, y) =>
        texts.filter((text, x) => text && !rows[y].isHidden && x !== hiddenColumn),
      );
      const before = `<cols><col min="${hiddenColumn + 1}" max="${hiddenColumn + 1}" hidden="1"/></cols>`;
      const columns = [0, 1, 2, 3].map(
        (x) => `<table:table-column table:visibility="${x === hiddenColumn ? "collapse" : "visible"}"/>`,
      );
      const odfRows = values.map((texts, y) => odfRow(texts, rows[y].isHidden ? 'table:visibility="filter"' : ""));
      for (const file of [
        xlsx([
          { name: "Fees", before, rows: values.map((texts, y) => row(texts, `hidden="${rows[y].isHidden}"`)).join("") },
        ]),
        odf("spreadsheet", `<table:table table:name="Fees">${columns.join("")}${odfRows.join("")}</table:table>`),
      ]) {
        expect((await contentOf(file)).match(/v?\d+/g) ?? []).toEqual(seen);
      }
    }),
    { seed: 13, numRuns: 8 },
  );
});

test.each([
  [
    "pptx",
    pptx([
      {
        shapes: shape("Moor early") + shape("Fees", { type: "title" }) + shape("gone", { hidden: 1 }),
        notes: shape("Smile"),
      },
      { shapes: shape("gone"), show: 0, notes: shape("gone") },
      { shapes: shape("Questions?") },
    ]),
  ],
  [
    "odp",
    odf(
      "presentation",
      `<draw:page>${odfFrame("Moor early")}${odfFrame("Fees", "title")}${odfFrame("gone", "outline", 'draw:display="none"')}<presentation:notes>${odfFrame("Smile", "notes")}${odfFrame("gone", "page-number")}</presentation:notes></draw:page>
       <draw:page draw:style-name="Off">${odfFrame("gone")}</draw:page><draw:page>${odfFrame("Questions?")}</draw:page>`,
      {
        styles:
          '<style:style style:name="Off" style:family="drawing-page"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>',
      },
    ),
  ],
])("each shown slide of a %s file has a heading and its notes", async (_format, file) => {
  expect(await extract(file)).toMatchObject({
    title: "Harbour",
    author: "Ann Lee",
    date: "2021-03-04",
    content: "## Slide 1: Fees\n\nMoor early\n\n> Speaker notes:\n>\n> Smile\n\n## Slide 3\n\nQuestions?",
  });
  expect(await contentOf(file, "text")).toBe("Fees\n\nMoor early\n\nSmile\n\nQuestions?");
});

describe("OpenDocument", () => {
  const style = (name, family, properties, more = "") =>
    `<style:style style:name="${name}" style:family="${family}" ${more}>${properties}</style:style>`;

  test("text leaves out what is deleted or hidden, and keeps comments out of sentences", async () => {
    const hidden = '<style:text-properties text:display="none"/>';
    const styles =
      style("Base", "text", hidden) +
      style("Secret", "text", "", 'style:parent-style-name="Base"') +
      style("Aside", "paragraph", hidden) +
      style("Low", "text", '<style:text-properties style:text-position="sub 58%"/>');
    const body = `<text:tracked-changes><text:changed-region><text:deletion><text:p>gone</text:p></text:deletion></text:changed-region></text:tracked-changes>
      <text:p text:style-name="Title">Fees</text:p><text:p text:style-name="Aside">gone</text:p>
      <text:p>H<text:span text:style-name="Low">2</text:span>O<text:span text:style-name="Secret">gone</text:span><office:annotation><dc:creator>Bob</dc:creator><dc:date>2020-01-01</dc:date><text:p>Is it?</text:p></office:annotation> is free<text:hidden-text text:is-hidden="true">gone</text:hidden-text>.</text:p>
      <text:p><text:hidden-paragraph text:is-hidden="true"/>gone</text:p><text:section text:display="none"><text:p>gone</text:p></text:section>
      <text:p><draw:custom-shape><text:p>Sign</text:p></draw:custom-shape>Here</text:p>`;
    expect(await contentOf(odf("text", body, { styles }))).toBe(
      "# Fees\n\nH₂O[^comment-1] is free.\n\nHere\n\nSign\n\n[^comment-1]: Bob: Is it?",
    );
  });

  test("sheets pass over hidden sheets and a million empty rows", async () => {
    const empty =
      '<table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="1024"/></table:table-row>';
    const repeated =
      '<table:table-row><table:table-cell table:number-columns-repeated="3"><text:p>7</text:p></table:table-cell></table:table-row>';
    const body = `<table:table table:name="gone" table:style-name="Off">${odfRow(["gone"])}</table:table>
      <table:table table:name="Empty"/>
      <table:table table:name="Fees"><table:table-column/><table:table-column table:visibility="collapse"/>${odfRow(["Size", "gone", "Fee"])}${empty}${repeated}${empty}</table:table>`;
    const styles = style("Off", "table", '<style:table-properties table:display="false"/>');
    expect(await contentOf(odf("spreadsheet", body, { styles }))).toBe(
      "## Fees\n\n| Size | Fee |\n| --- | --- |\n| 7 | 7 |",
    );
  });
});

describe("EPUB", () => {
  test("heads each chapter, and keeps the notes of chapters apart", async () => {
    const noted = (text) => `<p>${text}<sup><a href="#n">1</a></sup></p><aside id="n">Of ${text}.</aside>`;
    const chapters = [
      `<h1>Tides</h1>${noted("Ebb")}`,
      noted("Fees"),
      '<p>More, as <a href="part%200.xhtml">before</a>.</p>',
    ];
    expect(await extract(epub(chapters, { contents: ["One", "Two"] }), { url: "https://a.test/b.epub" })).toEqual({
      title: "Harbour",
      author: "Ann Lee",
      date: "2021-03-04",
      content: "# Tides\n\nEbb[^1]\n\n[^1]: Of Ebb.\n\n# Two\n\nFees[^1-2]\n\n[^1-2]: Of Fees.\n\nMore, as before.",
      warnings: [],
    });
    expect(await contentOf(epub(["<p>Ebb</p>"]))).toBe("# Chapter 1\n\nEbb");
    expect(await contentOf(epub(["<p>Ebb</p>"]), "text")).toBe("Ebb");
  });

  test("leaves out hidden text", async () => {
    const described = JSON.stringify({ "@type": "Article", articleBody: "This is gone. ".repeat(30) });
    const chapter = `<h1>Tides</h1><p>Ebb<span class="a">gone</span></p><p hidden="">gone</p><p style="display:none">gone</p>
      <p class="b">gone</p><p id="c">gone</p><div class="d"><p>gone</p></div><script type="application/ld+json">${described}</script>
      <article hidden="">${"<p>This long article is gone, though a page might show it once its script has run.</p>".repeat(9)}</article>`;
    const css =
      '@charset "utf-8"; @import url("more.css"); span.a { display: none } #c { visibility: hidden } .d p { display: none }';
    expect(await contentOf(epub([chapter], { css, "book/more.css": ".b { font-size: 0 }" }))).toBe("# Tides\n\nEbb");
  });

  test("says when a chapter is missing, and reads a book whose fonts are scrambled", async () => {
    const file = epub(["<h1>Tides</h1>", ""], {
      "book/text/part 1.xhtml": undefined,
      "META-INF/encryption.xml": '<encryption><CipherReference URI="book/a.otf"/></encryption>',
    });
    expect(await extract(file)).toMatchObject({ content: "# Tides", warnings: [{ code: "truncated" }] });
  });
});

describe("a file that cannot be read", () => {
  const sound = docxEntries(paragraph(run("Fees ".repeat(200))));
  const withMain = (xml) => zip({ ...sound, "word/document.xml": xml });
  /** Changes the main part's record in the zip file's directory. */
  const patched = (change) => {
    const file = zip(sound);
    change(file.subarray(file.lastIndexOf("word/document.xml") - 46));
    return file;
  };
  const ole = (stream) =>
    Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.alloc(2000), Buffer.from(stream, "utf16le")]);
  const sheet = (rows) => odf("spreadsheet", `<table:table>${rows}</table:table>`);
  const shared = `<row>${'<c t="s"><v>0</v></c>'.repeat(600)}</row>`;

  test.each([
    ["swells", patched((record) => record.writeUInt32LE(2 ** 30, 24)), "too_large", /limit of 100 MB/],
    ["lies about its size", patched((record) => record.writeUInt32LE(20, 24)), "too_large", /than it declares/],
    ["repeats a row", sheet(odfRow(["a", "b"], 'table:number-rows-repeated="1000000"')), "too_large", /200000 cells/],
    [
      "repeats a text",
      xlsx([{ name: "A", rows: shared }], { strings: ["a".repeat(100_000)] }),
      "too_large",
      /repeats text/,
    ],
    ["nests without end", withMain("<a>".repeat(5000)), "too_large", /nested/],
    ["has a password", ole("EncryptedPackage"), "unsupported_content", /encrypted.*password/],
    ["is a zip with a password", patched((record) => record.writeUInt16LE(1, 8)), "unsupported_content", /encrypted/],
    [
      "is OpenDocument with a password",
      odf("text", "", { "META-INF/manifest.xml": "<m><e><m:encryption-data/></e></m>" }),
      "unsupported_content",
      /encrypted/,
    ],
    [
      "has DRM",
      epub(["x"], { "META-INF/encryption.xml": '<e><CipherReference URI="book/text/part%200.xhtml"/></e>' }),
      "unsupported_content",
      /DRM/,
    ],
    ["is of the older kind", ole("WordDocument"), "unsupported_content", /97-2003.*\.docx/],
    ["is cut off", zip(sound).subarray(0, 700), "unsupported_content", /damaged or incomplete/],
    ["has XML that is cut off", withMain(sound["word/document.xml"].slice(0, 600)), "unsupported_content", /damaged/],
    ["has a broken stream", patched((record) => record.writeUInt32LE(5, 20)), "unsupported_content", /damaged/],
    ["lacks its main part", withMain(undefined), "unsupported_content", /damaged/],
    ["has no body", withMain("<document/>"), "unsupported_content", /damaged/],
    [
      "is a plain zip",
      zip({ "content.xml": "<a>", "b.txt": "b" }),
      "unsupported_content",
      /binary file \(application\/zip/,
    ],
  ])("says that it %s, and the next one is read", async (_cause, file, code, message) => {
    await expect(extract(file)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    expect(await contentOf(zip(sound))).toMatch(/^Fees/);
  });
});
