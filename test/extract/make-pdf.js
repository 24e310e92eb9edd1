/**
 * A PDF whose pages are lists of lines, set from the top: a string, or { text, size, font, x, gap }.
 * A page given as a string is its content stream. `extra` objects are numbered from `4 + 2 * pages.length`.
 */
export function makePdf(
  pages,
  { info = "", trailer = "", page = "", catalog = "", stream: streamKeys = "", extra = [] } = {},
) {
  const fonts = [
    "/Text << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    "/Bold << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>",
    "/Code << /Type /Font /Subtype /Type1 /BaseFont /Courier >>",
    "/Japanese << /Type /Font /Subtype /Type0 /BaseFont /Ryumin /Encoding /90ms-RKSJ-H /DescendantFonts [<< /Type /Font",
    "/Subtype /CIDFontType0 /BaseFont /Ryumin /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>",
    "/FontDescriptor << /Type /FontDescriptor /FontName /Ryumin /Flags 6 >> >>] >>",
  ].join(" ");
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}] >>`,
    `<< ${info} >>`,
    ...pages.flatMap((lines, index) => {
      const stream = typeof lines === "string" ? lines : contentStream(lines);
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << ${fonts} >> >> /Contents ${5 + 2 * index} 0 R ${page} >>`,
        `<< /Length ${stream.length} ${streamKeys} >>\nstream\n${stream}\nendstream`,
      ];
    }),
    ...extra,
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, "latin1");
}

function contentStream(lines) {
  let y = 760;
  return lines
    .map((line) => {
      const { text, size = 10, font = "Text", x = 72, gap = 0 } = typeof line === "string" ? { text: line } : line;
      y -= size * 1.2 + gap;
      return `BT /${font} ${size} Tf ${x} ${y} Td (${text.replace(/[()\\]/g, "\\$&")}) Tj ET`;
    })
    .join("\n");
}
