import fc from "fast-check";
import { expect, test } from "vitest";
import { checkCitations, findUrls } from "../src/citations.js";

test.each([
  ["See https://a.test/x.", ["https://a.test/x"]],
  ["(see https://a.test/x), or **https://a.test/y**!", ["https://a.test/x", "https://a.test/y"]],
  ['[one](https://a.test/x "title") <https://a.test/y.>', ["https://a.test/x", "https://a.test/y."]],
  ["[https://a.test/x](https://a.test/y)", ["https://a.test/x", "https://a.test/y"]],
  ["[w](https://a.test/Go_(game)) (https://a.test/C_(x)).", ["https://a.test/Go_(game)", "https://a.test/C_(x)"]],
  ["https://a.test/?f[0]=1&g[]=2 http://[2001:db8::1]/x", ["https://a.test/?f[0]=1&g[]=2", "http://[2001:db8::1]/x"]],
  ["https://a.test/x[1] https://a.test/y.[^2]", ["https://a.test/x", "https://a.test/y"]],
  ["https://a.test/x,https://a.test/y,z", ["https://a.test/x", "https://a.test/y,z"]],
  ["https://old.test/2020/https://a.test/x", ["https://old.test/2020/https://a.test/x"]],
  [
    "'https://a.test/x' `https://a.test/y` https://a.test/it's",
    ["https://a.test/x", "https://a.test/y", "https://a.test/it's"],
  ],
  ["詳細はhttps://a.test/東京。次に（https://a.test/y）", ["https://a.test/東京", "https://a.test/y"]],
  ["<https://a.test/x|label> HTTPS://A.TEST", ["https://a.test/x", "HTTPS://A.TEST"]],
  ["https:// or http://. or ftp://a.test/", []],
])("finds the URLs in %s", (text, urls) => {
  expect(findUrls(text).map(({ url }) => url)).toEqual(urls);
});

test("found URLs are slices of the text, in order", () => {
  const piece = fc.constantFrom(
    "https://",
    "a.test",
    "/",
    "(",
    ")",
    "[",
    "]",
    "](",
    " ",
    ".",
    ",",
    "<",
    ">",
    "\\",
    "é",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      const text = pieces.join("");
      let previousEnd = 0;
      for (const { url, start, end } of findUrls(text)) {
        expect([url, start >= previousEnd]).toEqual([text.slice(start, end), true]);
        previousEnd = end;
      }
    }),
    { seed: 6, numRuns: 500 },
  );
});

test("sorts an answer's URLs, as written and once each", () => {
  const answer =
    "[A](https://a.test/read#part), https://a.test/hit. Also https://a.test/made-up and https://a.test/hit!";
  const known = { read: new Set(["https://a.test/read"]), searched: ["https://a.test/hit", "https://a.test/read"] };
  expect(checkCitations(answer, known)).toEqual({
    read: ["https://a.test/read#part"],
    searchOnly: ["https://a.test/hit"],
    unknown: ["https://a.test/made-up"],
  });
});

test.each([
  ["https://A.test:443/docs/", "https://a.test/docs"],
  ["https://a.test/café_(x)", "https://a.test/caf%C3%A9_%28x%29"],
  ["https://a.test/a\\_b?x=1&amp;y=2", "https://a.test/a_b?x=1&y=2"],
  ["https://a.test/Acme_Inc.", "https://a.test/Acme_Inc."],
  ["https://bücher.test", "https://xn--bcher-kva.test/"],
])("%s is the page %s", (cited, read) => {
  expect(checkCitations(`See ${cited} for more`, { read: [read], searched: [] }).read).toEqual([cited]);
});

test.each([
  "https://a.test/docs/page?x=secret",
  "https://a.test/docs",
  "https://a.test/Docs/page",
  "https://a.test/docs%2Fpage",
  "https://a.test.evil.test/docs/page",
  "https://secret@a.test/docs/page",
  "http://a.test/docs/page",
])("%s is another address than the one read", (cited) => {
  expect(checkCitations(cited, { read: ["https://a.test/docs/page"], searched: [] }).unknown).toEqual([cited]);
});
