import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import { readDocument } from "../../src/extract/read.ts";

test.each([
  ["application/json", '{"id": 9007199254740993,  "html": "<b>&amp; *x*</b>"}\n'],
  ["text/csv", 'a,b\r\n"1, 2",é\r\n'],
  ["application/xml", '<?xml version="1.0"?>\n<a>  <b/> &amp; </a>'],
  ["text/x-python", "# comment\ndef f():\n\treturn '<p>'\n\n\n"],
  ["text/markdown", "Title\n=====\n\n<details>\n* item  \n"],
  ["text/plain", ""],
])("%s comes back untouched", async (contentType, body) => {
  for (const format of ["markdown", "text"]) {
    expect((await extract(Buffer.from(body), { contentType, format })).content).toBe(body);
  }
});

test("text is decoded by its header, declaration or byte order mark", async () => {
  const read = async (bytes, contentType) => (await extract(bytes, { contentType })).content;
  expect(await read(Buffer.from("\x80 5", "latin1"), "text/plain; charset=windows-1252")).toBe("€ 5");
  expect(await read(Buffer.from("\ufeffé,ü", "utf16le"), "text/csv")).toBe("é,ü");
  expect(await read(Buffer.from("no mark", "utf16le"), "text/plain")).toBe("no mark");
  expect(await read(Buffer.from('<?xml version="1.0" encoding="koi8-r"?><a>\xc4\xc1</a>', "latin1"))).toContain("да");
  expect(await read("é", "text/plain; charset=shift_jis")).toBe("é");
});

test("Markdown has a title, and its relative links count as links", async () => {
  const body = Buffer.from("# The *guide*\n\n[Next](next.md), [mail](mailto:a@a.test), https://b.test/x.");
  const reading = await readDocument(body, { url: "https://a.test/docs/index.md" });
  expect(reading).toMatchObject({ title: "The guide", syntax: "markdown" });
  expect(reading.links).toEqual(["https://b.test/x", "https://a.test/docs/next.md"]);
});

test("links in JSON are found despite its escapes", async () => {
  const { links } = await readDocument(Buffer.from('{"next":"https:\\/\\/a.test\\/?a=1\\u0026b=2"}'), {});
  expect(links).toEqual(["https://a.test/?a=1&b=2"]);
});

test("a binary is refused with its type and size", async () => {
  await expect(extract(Buffer.from("PK\x03\x04\0\0\0\0"))).rejects.toMatchObject({
    code: "unsupported_content",
    message: expect.stringContaining("application/zip, 8 bytes"),
  });
});

test("extract gives only the public fields", async () => {
  expect(await extract("words", { url: new URL("https://a.test/"), contentType: null })).toStrictEqual({
    title: "",
    content: "words",
    warnings: [],
  });
});

test.each([
  [[undefined], "Uint8Array or a string"],
  [["x", "https://a.test/"], "options must be an object"],
  [["x", { url: "/page" }], "absolute URL"],
  [["x", { contentType: 1 }], "contentType must be a string"],
  [["x", { format: "html" }], '"markdown" or "text"'],
  [["x", { content_type: "text/html" }], 'unknown option "content_type"'],
])("extract(%j) is refused", async (args, problem) => {
  await expect(extract(...args)).rejects.toMatchObject({
    code: "invalid_arguments",
    message: expect.stringContaining(problem),
  });
});
