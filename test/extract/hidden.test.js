import { describe, expect, test } from "vitest";
import { markdownOf } from "./pages.js";

const around = (html) => `<h1>Beds</h1><p>Water them early.</p>${html}<p>Mulch them late.</p>`;
const styled = (style) => `<div style="${style}">SECRET</div>`;
const ruled = (css) => `<style>${css}</style><div class="w"><p class="a b" id="c">SECRET</p></div>`;
const inTags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test.each([
  ...[
    "display:none",
    "DISPLAY : NONE !important; display:block",
    "display:/**/none",
    "visibility:hidden",
    "opacity:0",
    "opacity:0.01",
    "font-size:0",
    "font-size:1px",
    "font-size:0.01em",
    "font:0/0 a",
    "color:transparent",
    "color:rgba(0,0,0,0)",
    "color:#fff",
    "color:hsl(0,0%,100%)",
    "color:#123;background:#112233",
    "position:absolute;left:-9999px",
    "position:fixed;top:-100vh",
    "text-indent:-9999px",
    "height:0;overflow:hidden",
    "width:1px;height:1px;overflow:hidden",
    "position:absolute;clip:rect(0,0,0,0)",
    "clip-path:inset(100%)",
    "transform:scale(0)",
    "transform:translateX(-9999px)",
  ].map(styled),
  ...[
    ".a{display:none}",
    "#c{visibility:hidden}",
    ".x,.w > p.a.b{font-size:0}",
    "/* } */ @media screen{.w .a{display:none}}",
    "@layer base{.a{opacity:0}}",
    "#c{display:none} .a{display:block}",
    ".a{position:absolute} .b{left:-10000px}",
    ".a{color:white}",
    "body{background:#111} .a{color:#111}",
  ].map(ruled),
  "<p hidden>SECRET</p>",
  '<p class="d-none">SECRET</p>',
  '<p class="sr-only">SECRET</p>',
  '<p aria-hidden="true" style="display:none"><b>SECRET</b></p>',
  '<font color="white">SECRET</font>',
  "<!-- SECRET --><template><p>SECRET</p></template><script>SECRET</script>",
  '<input type="hidden" value="SECRET"><iframe>SECRET</iframe><dialog>SECRET</dialog>',
  '<svg><text>SECRET</text></svg><img hidden alt="SECRET"><img width="1" height="1" alt="SECRET">',
  '<div class="modal" hidden>SECRET</div>',
  "<div><template shadowrootmode=open></template>SECRET</div>",
  `<p>${inTags("SECRET")}\u200b\u200c\u200d\u2060\ufeff\u202e\ufe01\u{e0120}</p>`,
])("drops %s", (html) => {
  expect(markdownOf(around(html))).toBe("# Beds\n\nWater them early.\n\nMulch them late.");
});

test.each([
  ...[
    "opacity:0.6",
    "font-size:0.8em",
    "color:#fff;background:#000",
    "color:#fff;background:url(a.png)",
    "opacity:0;transform:translateY(20px)",
    "flex:1 0 0;width:1px;overflow:hidden",
    "color:transparent;-webkit-background-clip:text",
  ].map(styled),
  ...[
    "@media print{.a{display:none}}",
    ".other .a{display:none}",
    ".a::before{display:none}",
    ".a:empty{display:none}",
    ".a{display:none} .a.open{display:block}",
    ".a{display:none} @media(min-width:40em){.a{display:block}}",
    ".w{background:#000} .a{color:#fff}",
  ].map(ruled),
  '<div style="font-size:0"><span style="font-size:16px">SECRET</span></div>',
  '<link rel="stylesheet" href="a.css"><p style="color:#fff">SECRET</p>',
  '<p class="hidden md:block">SECRET</p>',
  '<p aria-hidden="true">SECRET</p>',
  '<p hidden="until-found">SECRET</p>',
  "<details><summary>More</summary>SECRET</details>",
  '<div role="tabpanel" hidden>SECRET</div>',
  '<button aria-controls="x">Open</button><p>Or not.</p><div id="x" hidden>SECRET</div>',
  '<h3><button aria-expanded="false">Open</button></h3><div hidden>SECRET</div>',
  '<div class="accordion-body" style="display:none">SECRET</div>',
  '<div data-state="closed" hidden>SECRET</div>',
  '<div><h3>Is it safe?</h3><div style="display:none">SECRET</div></div>',
  '<p>Start <span class="hidden">SECRET</span> <a href="#">Read more</a></p>',
  "<noscript><p>SECRET</p></noscript>",
])("keeps %s", (html) => {
  expect(markdownOf(around(html))).toContain("SECRET");
});

test("a heading that asks a question does not open what follows it", () => {
  expect(markdownOf(around('<h2>Why?</h2><div style="display:none">SECRET</div>'))).not.toContain("SECRET");
});

test("a page that is hidden whole until its script runs is kept", () => {
  expect(markdownOf(`<div style="opacity:0">${around("")}</div>`)).toContain("Water them early.");
});

test.each([
  "می\u200cخواهم",
  "क्\u200dष",
  "👩\u200d🌾 ❤\ufe0f 1\ufe0f\u20e3",
  "שלום\u200f (a)",
  `🏴${inTags("gbsct\x7f")}`,
])("keeps the invisible characters that %s needs", (text) => expect(markdownOf(`<p>${text}</p>`)).toBe(text));

describe("each tab's name goes with its panel", () => {
  test.each(
    Object.entries({
      ARIA: '<div role="tablist"><button role="tab" aria-controls="a">npm</button><button role="tab" aria-controls="b">yarn</button></div><div id="a" role="tabpanel">one</div><div id="b" role="tabpanel" hidden>two</div>',
      Docusaurus:
        '<div><ul role="tablist"><li role="tab">npm</li><li role="tab">yarn</li></ul><div><div role="tabpanel">one</div><div role="tabpanel" hidden>two</div></div></div>',
      Bootstrap:
        '<ul class="nav nav-tabs"><li><a href="#a">npm</a></li><li><a href="#b">yarn</a></li></ul><div><div class="tab-pane" id="a">one</div><div class="tab-pane" id="b">two</div></div>',
      MkDocs:
        '<div class="tabbed-set"><input type="radio"><div class="tabbed-labels"><label>npm</label><label>yarn</label></div><div><div class="tabbed-block">one</div><div class="tabbed-block">two</div></div></div>',
      "plain classes":
        '<div><div class="tabs"><button>npm</button><button>yarn</button></div><div class="tab-content">one</div><div class="tab-content" style="display:none">two</div></div>',
      VitePress:
        '<div class="vp-code-group"><div class="tabs"><input type="radio"><label>npm</label><input type="radio"><label>yarn</label></div><div class="blocks"><div>one</div><div>two</div></div></div>',
    }),
  )("%s", (_, html) => expect(markdownOf(html)).toBe("**npm**\n\none\n\n**yarn**\n\ntwo"));
});

const jsonLd = (item) => `<div id="app"></div><script type="application/ld+json">${JSON.stringify(item)}</script>`;
const STORY =
  "The reservoir is full again, and the ban on hoses ends on Friday in all of the eastern valleys, the board said.";

describe("content that a browser puts in place", () => {
  test.each([
    [
      'a<!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>c</p><div hidden id="S:0"><p>b</p></div>',
      "a\n\nb\n\nc",
    ],
    [
      '<!--$?--><template id="B:0"></template>Wait<!--/$--><div hidden id="S:0"><p>a</p><template id="P:1"></template></div><div hidden id="S:1"><p>b</p></div>',
      "a\n\nb",
    ],
    [
      '<x-card><template shadowrootmode="open"><h2><slot name="t">None</slot></h2><slot></slot></template><p>b</p><span slot="t">a</span></x-card>',
      "## a\n\nb",
    ],
    ["<noscript>Please enable JavaScript.</noscript><p>a</p>", "a"],
    [`<noscript><h1>Browser news</h1><p>${STORY}</p></noscript>`, `# Browser news\n\n${STORY}`],
    [
      jsonLd({ "@graph": [{ "@type": "NewsArticle", headline: "Ban", articleBody: `${STORY}\nMore.` }] }),
      `# Ban\n\n${STORY}\n\nMore.`,
    ],
    [jsonLd([{ "@type": "Article", articleBody: `<p>${STORY}</p><p hidden>x</p>` }]), STORY],
    [jsonLd({ "@type": "Article", articleBody: `&lt;p&gt;${STORY}&lt;/p&gt;` }), STORY],
    [
      jsonLd({
        "@type": "FAQPage",
        mainEntity: [{ "@type": "Question", name: "When?", acceptedAnswer: { text: STORY } }],
      }),
      `## When?\n\n${STORY}`,
    ],
    [
      jsonLd({ "@type": "Product", name: "Pump", description: STORY, offers: { price: 20, priceCurrency: "EUR" } }),
      `# Pump\n\n20 EUR\n\n${STORY}`,
    ],
    [
      '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head><body><p>a</p></body></html>',
      "a",
    ],
  ])("%s", (html, markdown) => expect(markdownOf(html)).toBe(markdown));
});
