// The smallest Office, OpenDocument and EPUB files, around the XML that a test gives.
import AdmZip from "adm-zip";

export function zip(entries) {
  const archive = new AdmZip({ noSort: true });
  for (const [name, content] of Object.entries(entries)) if (content !== undefined) archive.addFile(name, content);
  return archive.toBuffer();
}

const OOXML = "http://schemas.openxmlformats.org";
const R = `xmlns:r="${OOXML}/officeDocument/2006/relationships"`;
const W = `xmlns:w="${OOXML}/wordprocessingml/2006/main" ${R}`;
const S = `xmlns="${OOXML}/spreadsheetml/2006/main" ${R}`;
const P = `xmlns:p="${OOXML}/presentationml/2006/main" xmlns:a="${OOXML}/drawingml/2006/main" ${R}`;
const DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"';

/** Each is `[type, target]`, and their ids count from r0. */
function relationships(...list) {
  const written = list.map(([type, target], i) => {
    const mode = type === "hyperlink" ? ' TargetMode="External"' : "";
    return `<Relationship Id="r${i}" Type="${OOXML}/officeDocument/2006/relationships/${type}" Target="${target}"${mode}/>`;
  });
  return `<Relationships xmlns="${OOXML}/package/2006/relationships">${written.join("")}</Relationships>`;
}

const LINK = ["hyperlink", "http://docs.test/next"];
const packageOf = (main) => ({
  "_rels/.rels": relationships(["officeDocument", main]),
  "docProps/core.xml": `<coreProperties ${DC}><dc:title>Harbour</dc:title><dc:creator>Ann Lee</dc:creator><created>2021-03-04T10:00:00Z</created></coreProperties>`,
});

export const run = (text, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (runs, style) =>
  `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ""}${runs}</w:p>`;

export function docxEntries(body, { styles = "", ...others } = {}) {
  const heading = '<w:style w:type="paragraph" w:styleId="H1"><w:name w:val="heading 1"/></w:style>';
  const parts = Object.entries({ styles: heading + styles, ...others });
  return {
    ...packageOf("word/document.xml"),
    "word/document.xml": `<w:document ${W}><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relationships(LINK, ...parts.map(([name]) => [name, `${name}.xml`])),
    ...Object.fromEntries(parts.map(([name, xml]) => [`word/${name}.xml`, `<w:${name} ${W}>${xml}</w:${name}>`])),
  };
}

export const docx = (body, parts) => zip(docxEntries(body, parts));

export const cell = (value, attributes = "") =>
  typeof value === "number"
    ? `<c ${attributes}><v>${value}</v></c>`
    : `<c t="inlineStr" ${attributes}><is><t>${value}</t></is></c>`;
export const row = (values, attributes = "") =>
  `<row ${attributes}>${values.map((value) => cell(value)).join("")}</row>`;

/** Style N has the Nth of `formats`: a pattern, or the number of a built-in one. */
export function xlsx(sheets, { formats = [0], strings = [], settings = "" } = {}) {
  const listed = sheets.map(
    ({ name, state = "visible" }, i) => `<sheet name="${name}" state="${state}" sheetId="${i + 1}" r:id="r${i}"/>`,
  );
  const idOf = (format, i) => (typeof format === "number" ? format : 164 + i);
  const patterns = formats.map((format, i) =>
    typeof format === "number" ? "" : `<numFmt numFmtId="${164 + i}" formatCode='${format}'/>`,
  );
  const styles = formats.map((format, i) => `<xf numFmtId="${idOf(format, i)}"/>`);
  const parts = sheets.flatMap(({ rows, before = "", after = "", notes = "" }, i) => [
    [`xl/sheet${i}.xml`, `<worksheet ${S}>${before}<sheetData>${rows}</sheetData>${after}</worksheet>`],
    [`xl/_rels/sheet${i}.xml.rels`, relationships(LINK, ["comments", `notes${i}.xml`])],
    [`xl/notes${i}.xml`, `<comments ${S}><commentList>${notes}</commentList></comments>`],
  ]);
  return zip({
    ...packageOf("xl/workbook.xml"),
    "xl/workbook.xml": `<workbook ${S}>${settings}<sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(...sheets.map((_, i) => ["worksheet", `sheet${i}.xml`])),
    "xl/styles.xml": `<styleSheet ${S}><numFmts>${patterns.join("")}</numFmts><cellXfs>${styles.join("")}</cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": `<sst ${S}>${strings.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`,
    ...Object.fromEntries(parts),
  });
}

export const shape = (text, { type, hidden = 0 } = {}) =>
  `<p:sp><p:nvSpPr><p:cNvPr id="2" name="" hidden="${hidden}"/><p:nvPr>${type ? `<p:ph type="${type}"/>` : ""}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;

export function pptx(slides) {
  const tree = (shapes) => `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`;
  const parts = slides.flatMap(({ shapes, show = 1, notes = "" }, i) => [
    [`ppt/slide${i}.xml`, `<p:sld ${P} show="${show}">${tree(shapes)}</p:sld>`],
    [`ppt/_rels/slide${i}.xml.rels`, relationships(["notesSlide", `notes${i}.xml`])],
    [`ppt/notes${i}.xml`, `<p:notes ${P}>${tree(notes)}</p:notes>`],
  ]);
  const listed = slides.map((_, i) => `<p:sldId id="${256 + i}" r:id="r${i}"/>`);
  return zip({
    ...packageOf("ppt/presentation.xml"),
    "ppt/presentation.xml": `<p:presentation ${P}><p:sldIdLst>${listed.join("")}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relationships(...slides.map((_, i) => ["slide", `slide${i}.xml`])),
    ...Object.fromEntries(parts),
  });
}

const ODF = Object.entries({ office: 0, style: 0, text: 0, table: 0, draw: "drawing", presentation: 0, meta: 0 })
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name || prefix}:1.0"`)
  .concat(DC, 'xmlns:xlink="http://www.w3.org/1999/xlink"')
  .join(" ");

/** `kind` is "text", "spreadsheet" or "presentation". */
export const odf = (kind, body, { styles = "", ...entries } = {}) =>
  zip({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    "content.xml": `<office:document-content ${ODF}><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
    "meta.xml": `<office:document-meta ${ODF}><office:meta><dc:title>Harbour</dc:title><dc:creator>An Editor</dc:creator><meta:initial-creator>Ann Lee</meta:initial-creator><meta:creation-date>2021-03-04T10:00:00</meta:creation-date></office:meta></office:document-meta>`,
    ...entries,
  });

export const odfRow = (values, attributes = "") =>
  `<table:table-row ${attributes}>${values.map((value) => `<table:table-cell><text:p>${value}</text:p></table:table-cell>`).join("")}</table:table-row>`;
export const odfFrame = (text, role = "outline", attributes = "") =>
  `<draw:frame presentation:class="${role}" ${attributes}><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>`;

/** `contents` has the title that the table of contents gives each chapter, if any. */
export function epub(chapters, { css = "", contents = [], ...entries } = {}) {
  const page = (body) =>
    `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title>Harbour</title><link href="../book.css" rel="stylesheet"/></head><body>${body}</body></html>`;
  const items = chapters.map(
    (_, i) => `<item id="c${i}" href="text/part%20${i}.xhtml" media-type="application/xhtml+xml"/>`,
  );
  const links = contents.map((title, i) => (title ? `<li><a href="text/part%20${i}.xhtml#top">${title}</a></li>` : ""));
  return zip({
    mimetype: "application/epub+zip",
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/book.opf"/></rootfiles></container>',
    "book/book.opf": `<package><metadata ${DC}><dc:title>Harbour</dc:title><dc:creator>Ann Lee</dc:creator><dc:date>2021-03-04</dc:date></metadata><manifest><item id="nav" href="nav.xhtml" properties="nav"/>${items.join("")}</manifest><spine>${chapters.map((_, i) => `<itemref idref="c${i}"/>`).join("")}</spine></package>`,
    "book/nav.xhtml": page(`<nav><ol>${links.join("")}</ol></nav>`),
    "book/book.css": css,
    ...Object.fromEntries(chapters.map((body, i) => [`book/text/part ${i}.xhtml`, page(body)])),
    ...entries,
  });
}
