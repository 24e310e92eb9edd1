import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";

const SITEMAP = `<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc> https://a.test/?a=1&amp;b=2 </loc><lastmod>2024-03-05T10:00:00Z</lastmod><image:image><image:loc>https://a.test/i.png</image:loc></image:image></url>
  <url><loc>javascript:alert(1)</loc></url>
  <url><loc><![CDATA[https://a.test/news]]></loc><news:news><news:title>Tides [rise]</news:title></news:news></url>
</urlset>`;

test.each([SITEMAP, gzipSync(SITEMAP)])("a sitemap is a list of links (%#)", async (body) => {
  expect(await extract(body)).toEqual({
    title: "Sitemap",
    content: "- <https://a.test/?a=1&b=2> 2024-03-05\n- [Tides \\[rise\\]](https://a.test/news)",
    warnings: [],
  });
});

test("so is an index of sitemaps", async () => {
  const index = "<sm:sitemapindex><sm:sitemap><sm:loc>https://a.test/1.xml</sm:loc></sm:sitemap></sm:sitemapindex>";
  expect(await extract(index, { format: "text" })).toMatchObject({
    title: "Sitemap index",
    content: "https://a.test/1.xml",
  });
});

test("one that is cut off says so, and gives no half of an address", async () => {
  expect(await extract("<urlset><url><loc>https://a.test/1</loc></url><url><loc>https://a.te")).toMatchObject({
    content: "- <https://a.test/1>",
    warnings: [{ code: "truncated" }],
  });
});

test("one without links stays as it is", async () => {
  expect((await extract("<urlset ></urlset>")).content).toBe("<urlset ></urlset>");
});

test("a gzip file is refused if it swells, is cut off or holds something else", async () => {
  const swelling = Buffer.concat([gzipSync("<urlset>"), ...Array(51).fill(gzipSync(Buffer.alloc(2 ** 20, " ")))]);
  await expect(extract(swelling)).rejects.toMatchObject({
    code: "too_large",
    message: expect.stringContaining("50 MB"),
  });
  await expect(extract(gzipSync(SITEMAP).subarray(0, -9))).rejects.toThrow(/damaged/);
  await expect(extract(gzipSync("<p>Hello</p>"))).rejects.toThrow(/application\/gzip/);
});
