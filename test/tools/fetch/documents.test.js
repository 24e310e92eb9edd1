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

const padding = { "padding.bin": randomBytes(4000) };

// One test, since each new set of tools starts its own threads and compiles the Office library again.
test("every format is read under a wrong type, and treated like a page", async () => {
  const bodies = {
    ...Object.fromEntries(FILES),
    linked: zip({ ...padding, ...docxEntries(paragraph(`<w:hyperlink r:id="r0">${run("Next")}</w:hyperlink>`)) }),
    plain: zip(padding),
    sitemap: SITEMAP,
    gzipped: gzipSync(SITEMAP),
  };
  const routes = Object.entries(bodies).map(([name, body]) => [
    `/${name}`,
    send(body, { "content-type": "text/html" }),
  ]);
  let hit;
  const { web } = await setup({
    routes: { ...Object.fromEntries(routes), "/next": article("Next") },
    config: {
      web: { fetch: { max_content_length: 3000, known_urls_only: true } },
      policy: {
        rules: [{ hook: "POST_TOOL_RESPONSE", conditions: [{ content_matches: "K-\\d{4}" }], action: "REDACT" }],
      },
    },
    searchProvider: { search: () => [hit] },
  });
  const open = async (name) => {
    const session = await web.createSession();
    const url = `http://site.test/${name}`;
    hit = { title: name, url, snippet: "" };
    await session.search({ query: name });
    const knowsLink = async () => (await session.fetch({ url: "http://docs.test/next" })).ok;
    return { fetch: (parameters) => session.fetch({ url, ...parameters }), knowsLink };
  };

  for (const [name] of FILES) {
    const { fetch, knowsLink } = await open(name);
    expect(await knowsLink(), name).toBe(false);
    const { data } = await fetch();
    expect(data.content, name).toMatch(/^#+ (?:Slide 1: )?Tides\n/);
    expect(data.content, name).not.toContain("Fees");
    expect(data.outline.at(-1).title, name).toMatch(/Fees$/);
    expect((await fetch({ start: data.nextStart })).data.content, name).toContain("Boats moor");
    expect((await fetch({ find: "zebra" })).text, name).toMatch(/zebra key is \[REDACTED/);
    expect(await knowsLink(), name).toBe(true);
  }
  // The entry that tells what "linked" is comes after the bytes that are sniffed.
  for (const name of ["linked", "sitemap"]) {
    const { fetch, knowsLink } = await open(name);
    expect((await fetch()).data.content, name).toContain("http://docs.test/next");
    expect(await knowsLink(), name).toBe(true);
  }
  for (const [name, start] of [
    ["ipynb", '{"cells":'],
    ["sitemap", SITEMAP],
    ["gzipped", SITEMAP],
  ]) {
    expect((await (await open(name)).fetch({ mode: "raw" })).data.content, name).toContain(start);
  }
  expect((await (await open("plain")).fetch()).error).toMatchObject({
    code: "unsupported_content",
    message: expect.stringContaining("application/zip"),
  });
});

describe("a zip file", () => {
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
