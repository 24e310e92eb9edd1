import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { parse } from "parse5";
import { expect, test } from "vitest";
import { parseHtml } from "../../src/extract/html/parse.ts";
import { LinkResolver } from "../../src/extract/html/urls.ts";
import { markdownOf, read, renderAll } from "./pages.js";

/** FUZZ_RUNS=100000 FUZZ_SEED=7 looks further. */
const settings = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };
const check = (arbitrary, property) => fc.assert(fc.property(arbitrary, property), settings);

const oneOf = (words) => fc.constantFrom(...words.split(" "));
const joined = (piece, maxLength) => fc.array(piece, { maxLength, size: "max" }).map((pieces) => pieces.join(""));
const tags = (names) => oneOf(names).chain((name) => fc.constantFrom(`<${name}>`, `<${name}>`, `</${name}>`));
/** Numbers the words, so that each can be traced. */
const numbered = (html) => html.split("@").reduce((all, piece, i) => `${all} w${i}x ${piece}`);
const wordsIn = (text) => text.match(/w\d+x/g) ?? [];

const STRUCTURE = "p div ul ol li dl dt dd h2 h3 blockquote table tr td th tbody caption pre section span br hr";
const FORMATTING = "a b i code em";
const ODD = `<!-- --> <!--> <![CDATA[ ]]> <? < </ > " ' = & &amp &#0; &#xD800; \0 \r <svg> </svg> <math> </math> <mfrac>
  <script> </script> <style> </style> <title> <textarea> <select> <option> <template> </template> <noscript> <form> </form>
  <button> <sup> <sub> <body> </html> <frameset> <plaintext> <slot> <img> <input> { } .a{display:none}`.replace(
  /\n +/g,
  " ",
);
const ATTRIBUTES =
  `hidden class=a class=line class=katex class=tabs class=gutter class=sr-only role=tablist role=table role=row
  role=cell role=heading href=#n id=n href=/x colspan=999 rowspan=0 start=-1 type=i style=display:flex aria-hidden=true
  shadowrootmode=open id=B:0 id=S:0 type=application/ld+json`.replace(/\n +/g, " ");
const decorated = fc
  .tuple(oneOf(`${STRUCTURE} ${FORMATTING} template script sup`), oneOf(ATTRIBUTES), oneOf(ATTRIBUTES))
  .map((parts) => `<${parts.join(" ")}>`);
const word = fc.constant("@");
const soup = joined(fc.oneof(word, word, tags(STRUCTURE), tags(FORMATTING), decorated, oneOf(ODD)), 80).map(numbered);

test("any markup is read without a throw, and gives no word that it lacks", () => {
  check(soup, (html) => {
    const written = new Set(wordsIn(html));
    for (const { content, anchors } of [read(html), read(html, { format: "text" }), renderAll(html)]) {
      expect(wordsIn(content).filter((found) => !written.has(found))).toEqual([]);
      expect(content.isWellFormed()).toBe(true);
      for (const offset of anchors.values()) expect(offset).toBeLessThanOrEqual(content.length);
    }
  });
});

test("any bytes are read without a throw", () => {
  const charset = oneOf("utf-8 utf-16le shift_jis iso-2022-jp gb18030 replacement x-user-defined nonsense");
  check(fc.tuple(fc.uint8Array({ maxLength: 200 }), fc.option(charset)), ([bytes, label]) => {
    expect(read(bytes, { contentType: label ? `text/html; charset=${label}` : undefined }).content.isWellFormed()).toBe(
      true,
    );
  });
});

test("a link resolves as the URL parser resolves it", () => {
  const start = oneOf(
    "/ // https://a.org http://xn--a.org https://A.org https://a.1 https://a-.b.org:443 https://0x7f.a",
  );
  const link = fc
    .tuple(start, joined(oneOf("/ / a B-1 . .. %2e ? # = & ~ é ' \\ \n"), 6))
    .map((parts) => parts.join(""));
  check(fc.tuple(link, oneOf("https://example.org/a/b http://u:p@example.org:81/")), ([href, base]) => {
    expect(new LinkResolver(base).resolve(href)).toBe(URL.parse(href, base)?.href ?? "");
  });
});

/** Each word with the block elements around it. */
function placesOf(node, path = "") {
  const text = node.value ?? node.text;
  if (text) return wordsIn(text).map((found) => `${path} ${found}`);
  const name = node.tag ?? node.nodeName;
  const inner = `span ${FORMATTING}`.split(" ").includes(name) ? path : `${path}/${name}`;
  return (node.children ?? node.childNodes ?? []).flatMap((child) => placesOf(child, inner));
}

const browserBody = (html) => parse(`<!doctype html><body>${html}`).childNodes[1].childNodes[1];

test("sloppy markup nests as in a standard parser", () => {
  check(joined(fc.oneof(word, tags(STRUCTURE), tags(STRUCTURE)), 40).map(numbered), (html) => {
    expect(placesOf(parseHtml(html).body)).toEqual(placesOf(browserBody(html)));
  });
});

const gfmTree = (markdown) => fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const shownText = (markdown) =>
  nodesOf(gfmTree(markdown))
    .map((node) => (node.type === "html" ? "" : (node.value ?? "")))
    .join("");

test("every word of misnested markup is shown once, in a browser's order", () => {
  const piece = fc.oneof(word, tags(STRUCTURE.replace(" caption", "")), tags(FORMATTING), fc.constant("<a href=/x>"));
  check(joined(piece, 40).map(numbered), (html) => {
    expect(wordsIn(shownText(markdownOf(html)))).toEqual(wordsIn(placesOf(browserBody(html)).join(" ")));
  });
});

const signs = joined(
  fc.constantFrom(..."*_`~[]()<>#-+=|\\!&:;.1aé  ", "&amp;", "http://a.b/", "www.a.b", "[^1]", "---"),
  8,
);
const escaped = signs.map((text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));
const wrap = (names, content) =>
  fc.tuple(oneOf(names), content).map(([name, inner]) => `<${name === "a" ? "a href=/x" : name}>${inner}</${name}>`);
const phrase = fc.oneof(
  escaped,
  fc.constant("<br>"),
  wrap("b i del code span a", escaped),
  wrap("b i a", wrap("b i del code", escaped)),
);
const FRAMES = [
  "<p>%</p>",
  "<h2>%</h2>",
  "<ul><li>%</ul>",
  "<blockquote>%</blockquote>",
  "<table><tr><th>x<th>y<tr><td>z<td>%</table>",
];

test("a GFM parser shows literal text as it was, with no markup of its making", () => {
  check(fc.tuple(fc.constantFrom(...FRAMES), joined(phrase, 5)), ([frame, inner]) => {
    // The GFM specification unescapes a cell's pipes inside an address too, but this parser does not.
    fc.pre(!(frame.includes("table") && inner.includes("|") && inner.includes("a.b")));
    const html = frame.replace("%", () => inner);
    const markdown = markdownOf(html);
    const textOf = (node) => node.value ?? (node.childNodes ?? []).map(textOf).join("");
    expect(shownText(markdown).replace(/\s/g, ""), markdown).toBe(textOf(browserBody(html)).replace(/\s/g, ""));
    const strays = nodesOf(gfmTree(markdown)).filter(
      ({ type, value }) => type === "image" || (type === "html" && value !== "<br>"),
    );
    expect(strays, markdown).toEqual([]);
  });
});
