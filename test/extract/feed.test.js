import { expect, test } from "vitest";
import { readDocument } from "../../src/extract/read.ts";

const read = (xml, options) => readDocument(Buffer.from(xml), { url: "https://a.test/feed", ...options });

const RSS = `<?xml version="1.0"?>
<rss version="2.0"><channel>
  <image><title>Logo</title></image>
  <title>Garden &amp; shed</title><language>en</language><description>Notes</description>
  <atom:link rel="self" href="https://a.test/feed"/>
  <item>
    <title>Using &lt;pipe&gt; [part 1]</title><link>/pipes?a=1&amp;b=2</link>
    <pubDate>Tue, 05 Mar 2024 23:30:00 -0800</pubDate><dc:creator><![CDATA[Garden Club]]></dc:creator>
    <description><![CDATA[<p>First &amp; <b>best</b>.</p><script>run()</script><p hidden>unseen</p><p># Second</p><h1>More</h1><ul><li><a href="/x">Link</a></ul>]]></description>
    <enclosure url="https://a.test/1.mp3"/>
  </item>
  <item><guid>https://a.test/2</guid><description>&lt;p&gt;Caf&eacute;\u{e0041}&lt;/p&gt;</description></item>
</channel></rss>`;

test("RSS is a list of entries", async () => {
  const feed = await read(RSS);
  expect(feed).toMatchObject({ title: "Garden & shed", language: "en" });
  expect(feed.content.split("\n\n")).toEqual([
    "Notes",
    "## [Using \\<pipe> \\[part 1\\]](https://a.test/pipes?a=1&b=2)",
    "2024-03-05 · Garden Club · https://a.test/1.mp3",
    "First & **best**.",
    "\\# Second",
    "### More",
    "- [Link](https://a.test/x)",
    "## [Untitled](https://a.test/2)",
    "Café",
  ]);
  expect(feed.links).toEqual(expect.arrayContaining(["https://a.test/pipes?a=1&b=2", "https://a.test/1.mp3"]));
});

test("Atom, with a base, XHTML content and a source feed", async () => {
  const feed = await read(`<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://b.test/blog/"><title>Log</title>
    <entry><source><title>Elsewhere</title></source><title type="html">A &lt;i&gt;post&lt;/i&gt;</title>
    <link rel="edit" href="edit"/><link href="post"/><updated>2024-01-02T03:04:05Z</updated>
    <author><uri>https://b.test/</uri><name>Shed Team</name><email>a@b.test</email></author>
    <content type="xhtml"><div><p>One &lt;b&gt;</p><p>Two</p></div></content></entry></feed>`);
  expect(feed.content).toBe("## [A post](https://b.test/blog/post)\n\n2024-01-02 · Shed Team\n\nOne \\<b>\n\nTwo");
});

test("RDF, as text", async () => {
  const xml = `<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>Old</title></channel>
    <item><title>One</title><link>https://a.test/1</link><dc:date>2003-12-13</dc:date></item></rdf:RDF>`;
  expect(await read(xml, { format: "text" })).toMatchObject({
    title: "Old",
    content: "One\n\n2003-12-13 · https://a.test/1",
  });
});

test("only web addresses become links, and declared entities are not expanded", async () => {
  const xml = `<!DOCTYPE rss [<!ENTITY big "expanded">]><rss><item><title>&big;</title><link>javascript:run()</link></item></rss>`;
  expect((await read(xml, { contentType: "application/rss+xml" })).content).toBe("## &big;");
});

test("a feed is untouched when raw, without entries, or nested absurdly deep", async () => {
  expect((await read(RSS, { raw: true })).content).toBe(RSS);
  for (const xml of ["<rss><channel><title>Empty</title></channel></rss>", `<rss><item>${"<a>".repeat(1000)}`]) {
    expect((await read(xml)).content).toBe(xml);
  }
});

const atom = (inside, attributes = "") =>
  read(`<feed xmlns="http://www.w3.org/2005/Atom" ${attributes}><title>Yard</title>${inside}</feed>`, {
    url: "https://example.org/feed",
    contentType: "application/atom+xml",
  });

test.each([
  ['<link rel="next" href="?page=2&amp;n=5"/>', "https://example.org/feed?page=2&n=5"],
  ['<link rel="prev-archive" href="2024.xml"/>', "https://example.org/2024.xml"],
  ['<link rel="next" href="feed#top"/>', undefined],
  ['<link rel="next" href="ftp://example.org/2"/>', undefined],
  ['<entry><link rel="next" href="/2"/></entry>', undefined],
])("the next page of a feed with %s", async (link, expected) => {
  expect((await atom(`${link}<entry><title>Crane</title></entry>`)).nextPage).toBe(expected);
});

test.each([
  [
    '<content type="xhtml"><h:div><h:p>One<h:br/>a &lt;b&gt;</h:p><h:p>Two</h:p></h:div></content>',
    /One.*\na \\?<b\\?>\n\nTwo/,
  ],
  ["<content><div><p>One</p><p>Two</p></div></content>", /One\n\nTwo/],
  [
    '<content type="xhtml" xml:base="a/"><p xml:base="b/"><a href="c">C</a></p><a href="d">D</a></content>',
    /org\/a\/b\/c\).*org\/a\/d\)/s,
  ],
  ['<link xml:base="/x/" href="y"/><summary type="html">&lt;a href="z">Z&lt;/a></summary>', /org\/x\/y\).*org\/z\)/s],
  ['<content type="audio/mpeg" xml:base="/media/" src="1.mp3"/>', /example\.org\/media\/1\.mp3/],
])("an entry with %s", async (inside, expected) => {
  const { content } = await atom(
    `<entry><title>Crane</title>${inside}</entry>`,
    'xmlns:h="http://www.w3.org/1999/xhtml"',
  );
  expect(content).toMatch(expected);
});

test("a full reading has an entry's text in place of its summary", async () => {
  const xml = "<feed><entry><title>Crane</title><summary>Short</summary><content>All of it</content></entry></feed>";
  expect((await read(xml)).content).toMatch(/Short$/);
  expect((await read(xml, { full: true })).content).toMatch(/All of it$/);
});
