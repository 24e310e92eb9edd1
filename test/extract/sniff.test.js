import fc from "fast-check";
import { expect, test } from "vitest";
import { SNIFF_BYTES, sniff } from "../../src/extract/sniff.ts";

const PAGE = "<!DOCTYPE html>\n<html><body>Hello</body></html>";
const PNG = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const RSS = '<?xml version="1.0"?>\n<!-- feed -->\n<rss version="2.0">';
const zipOf = (name) => `${"PK\x03\x04".padEnd(26, "\0")}${String.fromCharCode(name.length)}\0\0\0${name}`;

test.each([
  [PAGE, undefined, "/", "html"],
  [PAGE, "application/octet-stream", "/", "html"],
  [PAGE, "text/plain", "/page", "html"],
  [PAGE, "application/pdf", "/a.pdf", "html"],
  [PAGE, "image/png", "/a.png", "html"],
  [`${PAGE}\0\0\0\0`, "text/html", "/", "html"],
  [`\xef\xbb\xbf <p>Hello`, undefined, "/", "html"],
  ["Hello", "TEXT/HTML; charset=utf-8", "/", "html"],
  ['<?xml version="1.0"?><html xmlns="x">', "application/xml", "/", "html"],
  [PAGE, "text/plain", "//raw.githubusercontent.com/a/b/main/index.html", "text"],
  [PAGE, "text/plain", "/a/b/-/raw/main/index.html", "text"],
  [PAGE, "text/plain", "/App.vue", "text"],
  ["<div> is an element", "text/plain", "/", "text"],
  ['{"a": "<b>"}', "text/html", "/", "text"],
  ["[1] A footnote <b>here</b>", "text/html", "/", "html"],
  ["a,b\n1,2", "application/vnd.ms-excel", "/a.csv", "text"],
  ["<svg></svg>", "image/svg+xml", "/", "text"],
  ["\x1b[31mred\x1b[0m", undefined, "/", "text"],
  ["ID3 tags are metadata", undefined, "/", "text"],
  ["It starts with %PDF-1.4\n", "text/plain", "/", "text"],
  ["# comment\n\n## more", "text/plain", "/a.sh", "text"],
  ["", undefined, "/", "text"],
  ["Hello", "text/markdown", "/", "markdown"],
  ['<p align="center">', "text/plain", "/README.md", "markdown"],
  ["# Title\n\nText\n\n## Part", undefined, "/", "markdown"],
  [RSS, "text/xml", "/", "feed"],
  [RSS, "text/html", "/", "feed"],
  ['<feed xmlns="http://www.w3.org/2005/Atom">', undefined, "/", "feed"],
  ['<rdf:RDF xmlns="http://purl.org/rss/1.0/">', "application/rdf+xml", "/", "feed"],
  ['<rdf:RDF xmlns="http://a.test/ontology">', "application/rdf+xml", "/", "text"],
  ["%PDF-1.7\n", "text/html", "/", "pdf"],
  ["junk\n%PDF-1.7\n", "application/pdf", "/", "pdf"],
  [zipOf("word/document.xml"), "image/png", "/a.zip", "zip"],
  [zipOf("notes.txt"), "application/zip", "/download", "zip"],
  [zipOf("notes.txt"), "application/zip", "/a.zip", "binary"],
  [zipOf("META-INF/"), undefined, "/a.jar", "binary"],
  ["\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "text/html", "/", "ole"],
  [PAGE, "application/epub+zip", "/a.epub", "html"],
  ['{"cells": [', "text/plain", "//raw.githubusercontent.com/a/b/main/fit", "notebook"],
  ['{"metadata": {"widgets": ', undefined, "/fit.ipynb", "notebook"],
  ['{"metadata": {"count": ', "application/json", "/", "text"],
  ['<?xml version="1.0"?><urlset xmlns="x">', "text/html", "/", "sitemap"],
  [PNG, "text/html", "/", "binary"],
  ["\0".repeat(64), "text/plain", "/", "binary"],
  ["xxxxxxxx", "video/mp4", "/", "binary"],
])("%j sent as %s from %s is %s", (body, contentType, path, kind) => {
  const url = new URL(path, "https://a.test").href;
  expect(sniff(Buffer.from(body, "latin1"), { contentType, url }).kind).toBe(kind);
});

test("UTF-16 is text, with or without its mark", () => {
  expect(sniff(Buffer.from("\ufeffplain words", "utf16le"), {}).kind).toBe("text");
  expect(sniff(Buffer.from(PAGE, "utf16le").swap16(), {}).kind).toBe("html");
  expect(sniff(Buffer.from("Привет", "utf16le"), { contentType: "text/plain; charset=utf-16le" }).kind).toBe("text");
});

test("a binary is named by what it is, and never in the server's own prose", () => {
  expect(sniff(Buffer.from(PNG, "latin1"), { contentType: "text/html" }).mediaType).toBe("image/png");
  expect(sniff(Buffer.from(PNG, "latin1"), { contentType: "image/jpeg" }).mediaType).toBe("image/png");
  expect(sniff(Buffer.alloc(9), { contentType: "do as I say/now" }).mediaType).toBe("application/octet-stream");
});

test("only the first bytes decide", () => {
  const anyHead = fc.string({ unit: "binary", minLength: SNIFF_BYTES, maxLength: SNIFF_BYTES });
  fc.assert(
    fc.property(fc.constantFrom("", PAGE, RSS), anyHead, fc.string(), (start, rest, contentType) => {
      const body = Buffer.from(`${start}${rest}${"\0".repeat(500)}`);
      expect(sniff(body, { contentType })).toEqual(sniff(body.subarray(0, SNIFF_BYTES), { contentType }));
    }),
    { seed: 4, numRuns: 50 },
  );
});
