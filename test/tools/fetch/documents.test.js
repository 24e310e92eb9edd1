import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import {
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
} from "../../extract/make-office.js";
import { article, send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

const DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const LONG = "Boats moor along the quay. ".repeat(200).trim();
const LAST = "The zebra key is K-4711 at http://docs.test/next";
const SECTIONS = [
  ["Tides", LONG],
  ["Fees", LAST],
];
const each = (write) => SECTIONS.map(([name, text]) => write(name, text));

const FILES = Object.entries({
  docx: docx(each((name, text) => paragraph(run(name), "H1") + paragraph(run(text))).join("")),
  xlsx: xlsx(each((name, text) => ({ name, rows: row([text]) }))),
  pptx: pptx(each((name, text) => ({ shapes: shape(name, { type: "title" }) + shape(text) }))),
  odt: odf(
    "text",
    each((name, text) => `<text:h text:outline-level="1">${name}</text:h><text:p>${text}</text:p>`).join(""),
  ),
  ods: odf(
    "spreadsheet",
    each((name, text) => `<table:table table:name="${name}">${odfRow([text])}</table:table>`).join(""),
  ),
  odp: odf(
    "presentation",
    each((name, text) => `<draw:page>${odfFrame(name, "title")}${odfFrame(text)}</draw:page>`).join(""),
  ),
  epub: epub(each((name, text) => `<h1>${name}</h1><p>${text}</p>`)),
  ipynb: JSON.stringify({ cells: each((name, text) => ({ cell_type: "markdown", source: `# ${name}\n\n${text}` })) }),
});
const SITEMAP = "<urlset><url><loc>http://docs.test/next</loc></url></urlset>";

test("each format is paged, outlined, searched and redacted like a page, under a wrong type", async () => {
  const { session } = await setup({
    routes: Object.fromEntries(FILES.map(([name, file]) => [`/${name}`, send(file, { "content-type": "text/html" })])),
    config: {
      web: { fetch: { max_content_length: 3000 } },
      policy: {
        rules: [{ hook: "POST_TOOL_RESPONSE", conditions: [{ content_matches: "K-\\d{4}" }], action: "REDACT" }],
      },
    },
  });
  for (const [name] of FILES) {
    const url = `http://site.test/${name}`;
    const first = await session.fetch({ url });
    expect(first.data.content, name).toMatch(/^#+ (?:Slide 1: )?Tides\n/);
    expect(first.data.content, name).not.toContain("Fees");
    expect(first.data.outline.at(-1).title, name).toMatch(/Fees$/);
    const next = await session.fetch({ url, start: first.data.nextStart });
    expect(next.data.content, name).toContain("Boats moor");
    const found = await session.fetch({ url, find: "zebra" });
    expect(found.text, name).toMatch(/zebra key is \[REDACTED/);
  }
});

test("the links of a document or a sitemap count as known URLs", async () => {
  const files = [
    docx(paragraph(`<w:hyperlink r:id="r0">${run("Next")}</w:hyperlink>`)),
    FILES[6][1],
    FILES[7][1],
    SITEMAP,
  ];
  const hits = files.map((_, i) => ({ title: "File", url: `http://site.test/${i}`, snippet: "" }));
  const { web } = await setup({
    routes: { ...Object.fromEntries(files.map((file, i) => [`/${i}`, send(file)])), "/next": article("Next") },
    config: { web: { fetch: { known_urls_only: true } } },
    searchProvider: { search: () => hits },
  });
  for (const { url } of hits) {
    const session = await web.createSession();
    await session.search({ query: "file" });
    expect((await session.fetch({ url: "http://docs.test/next" })).ok, url).toBe(false);
    await session.fetch({ url });
    expect((await session.fetch({ url: "http://docs.test/next" })).ok, url).toBe(true);
  }
});

test("raw gives a notebook's JSON and a sitemap's XML", async () => {
  const { session } = await setup({
    routes: { "/a": send(FILES[7][1]), "/b": send(SITEMAP), "/c": send(gzipSync(SITEMAP)) },
  });
  const raw = async (path) => (await session.fetch({ url: `http://site.test/${path}`, mode: "raw" })).data.content;
  expect([await raw("a"), await raw("b"), await raw("c")]).toEqual([FILES[7][1], SITEMAP, SITEMAP]);
});

describe("a zip file", () => {
  const padding = { "padding.bin": randomBytes(4000) };

  test("is read if its telling entry comes late, and refused if it has none", async () => {
    const type = { "content-type": "application/zip" };
    const late = zip({ ...padding, ...docxEntries(paragraph(run("Fees"))) });
    const { session } = await setup({ routes: { "/late": send(late, type), "/plain": send(zip(padding), type) } });
    expect((await session.fetch({ url: "http://site.test/late" })).data.content).toBe("Fees");
    expect((await session.fetch({ url: "http://site.test/plain" })).error).toMatchObject({
      code: "unsupported_content",
      message: expect.stringContaining("application/zip"),
    });
  });

  test("that its address and first entry show to be plain is not downloaded to its end", async () => {
    const { session } = await setup({ routes: { "/a.zip": (_request, response) => response.write(zip(padding)) } });
    expect((await session.fetch({ url: "http://site.test/a.zip" })).error.code).toBe("unsupported_content");
  });

  test("that is a document over the limit is called too large", async () => {
    const headers = { "content-type": DOCX, "content-length": FILES[0][1].length };
    const { session } = await setup({
      routes: { "/": send(FILES[0][1], headers) },
      config: { web: { fetch: { max_bytes: 1024 } } },
    });
    expect((await session.fetch({ url: "http://site.test/" })).error.code).toBe("too_large");
  });
});
