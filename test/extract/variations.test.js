// The faults of test/cases again, as other generators and frameworks mark them up.
import { expect, test } from "vitest";
import { extract } from "../../src/extract/index.ts";
import { markdownOf, PAGE_URL } from "./pages.js";

test.each([
  [
    "an admonition",
    '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Updating erases every saved schedule, so export them first.</p></div>',
    "Warning\n\nUpdating erases every saved schedule, so export them first.",
  ],
  [
    "a bare aside",
    '<aside class="notice"><svg></svg><strong>Note</strong> Updating erases every saved schedule, so export them first.</aside>',
    "**Note** Updating erases every saved schedule, so export them first.",
  ],
  [
    "boxes that are custom elements",
    '<sl-alert variant="warning" open><strong>Careful</strong><br>Updating erases every saved schedule, so export them first.</sl-alert><x-callout>Second box.</x-callout><x-callout>Third box.</x-callout>',
    "**Careful**  \nUpdating erases every saved schedule, so export them first.\n\nSecond box.\n\nThird box.",
  ],
  [
    "a row for each numbered line",
    '<div class="codeblock"><div class="row"><span class="num">1</span><code>a = 1</code></div><div class="row"><span class="num">2</span><code>  b = 2</code></div></div>',
    "```\na = 1\n  b = 2\n```",
  ],
  [
    "numbers named no",
    '<pre><span class="no">1</span>a = 1\n<span class="no">2</span>  b = 2\n<span class="no">3</span>c</pre>',
    "```\na = 1\n  b = 2\nc\n```",
  ],
  [
    "numbers that are links",
    '<pre><a id="L1" href="#L1">1</a> a = 1\n<a id="L2" href="#L2">2</a>   b = 2\n<a href="#L3">3</a> c</pre>',
    "```\na = 1\n  b = 2\nc\n```",
  ],
  [
    "Doxygen",
    '<div class="fragment"><div class="line"><a id="l00001" name="l00001"></a><span class="lineno">    1</span>&#160;a = 1</div>\n<div class="line"><span class="lineno">    2</span>&#160;  b = 2</div></div>',
    "```\na = 1\n  b = 2\n```",
  ],
  [
    "a box named code",
    '<div class="code">zones:<br>&nbsp;&nbsp;north: 1<br>&nbsp;&nbsp;south: 2</div>',
    "```\nzones:\n  north: 1\n  south: 2\n```",
  ],
  [
    "a paragraph in a fixed font",
    '<p style="font-family:Courier New, monospace">zones:<br>&nbsp;&nbsp;north: 1<br>&nbsp;&nbsp;south: 2</p>',
    "```\nzones:\n  north: 1\n  south: 2\n```",
  ],
  [
    "a pre in each row",
    '<table class="code"><tr><td class="num">1</td><td class="src"><pre>a = 1</pre></td></tr><tr><td class="num">2</td><td class="src"><pre>  b = 2</pre></td></tr></table>',
    "```\na = 1\n  b = 2\n```",
  ],
  [
    "plain cells beside a gutter",
    '<div class="highlight"><table><tr><td class="ln">141</td><td>a = 1</td></tr><tr><td class="ln">142</td><td>  b = 2</td></tr></table></div>',
    "```\na = 1\n  b = 2\n```",
  ],
  [
    "Quill",
    '<div class="ql-code-block-container"><div class="ql-code-block" data-language="js">a = 1</div><div class="ql-code-block">  b = 2</div></div>',
    "```js\na = 1\n  b = 2\n```",
  ],
  [
    "a list of lines",
    '<div class="dp-highlighter"><div class="bar"><div class="tools"><a href="#">view plain</a></div></div><ol class="dp-py" start="1"><li class="alt"><span>a = 1&nbsp;</span></li><li><span>&nbsp;&nbsp;b = 2</span></li></ol></div>',
    "```\na = 1 \n  b = 2\n```",
  ],
  [
    "spans shown as blocks",
    '<pre><code><span class="block">a = 1</span><span class="block">  b = 2</span></code></pre><pre><code><span style="display:block">a = 1</span><span style="display:block">  b = 2</span></code></pre>',
    "```\na = 1\n  b = 2\n```\n\n```\na = 1\n  b = 2\n```",
  ],
  [
    "spans shown as a table",
    '<pre><code><span class="table-row"><span class="table-cell select-none">1</span><span class="table-cell">a = 1</span></span><span class="table-row"><span class="table-cell select-none">2</span><span class="table-cell">  b = 2</span></span></code></pre>',
    "```\na = 1\n  b = 2\n```",
  ],
  [
    "an edit link after a heading",
    '<div class="heading-wrapper"><h2 id="a">Soil types</h2><a class="edit" href="/edit?s=1">Edit this section</a></div><p>Sandy soil drains quickly, so water it often.</p>',
    "## Soil types\n\nSandy soil drains quickly, so water it often.",
  ],
  [
    "cards of spans",
    '<ul><li><a href="/d"><img src=a.png alt=""><strong>Drip lines</strong><p>Best for rows of vegetables.</p></a><li><a href="/m"><span class="title">Mist heads</span><span class="desc">for cuttings and seed trays</span></a></ul>',
    "- **[Drip lines](https://example.org/d)**\n\n  Best for rows of vegetables.\n- [Mist heads for cuttings and seed trays](https://example.org/m)",
  ],
  [
    "cards without headings",
    '<a href="/d"><article><time>May 2</time><div class="card-title">Drip lines</div><p>Best for rows of vegetables.</p></article></a><div class="card"><h3>Mist heads</h3><p>For cuttings.</p><a class="stretched-link" href="/m" aria-label="Mist heads"></a></div><a href="/t"><blockquote>Quote</blockquote><ul><li>x</ul></a>',
    "May 2\n\n[Drip lines](https://example.org/d)\n\nBest for rows of vegetables.\n\n### Mist heads\n\nFor cuttings.\n\n[Mist heads](https://example.org/m)\n\n> [Quote](https://example.org/t)\n\n- x",
  ],
  [
    "fonts, bars and content MathML",
    '<p>So <math><mrow><msubsup><mo>∫</mo><mn>0</mn><mi>π</mi></msubsup><mi>sin</mi><mo>&ApplyFunction;</mo><mi>x</mi><mo>&InvisibleTimes;</mo><mi mathvariant="bold">v</mi><msup><mrow><mo>(</mo><mi>a</mi><mo>+</mo><mi>b</mi><mo>)</mo></mrow><mn>2</mn></msup><menclose notation="top"><mi>z</mi></menclose></mrow></math> and <math><apply><divide/><ci>a</ci><apply><power/><ci>b</ci><cn>2</cn></apply></apply></math>.</p>',
    "So $∫_{0}^{π}\\sin x\\mathbf{v}{(a+b)}^{2}\\overline{z}$ and $\\frac{a}{b^{2}}$.",
  ],
  [
    "TeX in cells, headings and nested environments",
    "<ul><li>$$a_{1} \\, b^*$$ and \\( [0,1] \\)</li></ul><table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td>$|x_1|$<td>\\(\\|a\\|_2\\)<tr><td>Zones<td>2<td>8</table><h2>The $L_2$ and $L_\\infty$ norms</h2><p>\\begin{equation}\\begin{split} a_{1} \\\\ b_{2} \\end{split} \\, c_{3} \\\\ d_{4} \\end{equation}</p>",
    "- $$a_{1} \\, b^*$$ and \\( [0,1] \\)\n\n| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | $\\|x_1\\|$ | \\(\\Vert a\\Vert _2\\) |\n| Zones | 2 | 8 |\n\n## The $L_2$ and $L_\\infty$ norms\n\n\\begin{equation}\\begin{split} a_{1} \\\\ b_{2} \\end{split} \\, c_{3} \\\\ d_{4} \\end{equation}",
  ],
  [
    "stacked fractions",
    '<p>So <span class="frac"><span class="num">1</span><span class="sr-only">/</span><span class="den">2</span></span> and 3<span class="sfrac"><span class="sr-only">+</span><span class="tion"><span class="num">1</span><span class="sr-only">/</span><span class="den">4</span></span></span> and <span class="texhtml"><i>x</i><sup>2</sup></span>.</p>',
    "So 1/2 and 3+1/4 and *x*^2.",
  ],
  [
    "Glyphicons",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><span class="icon icon-minus"></span><td><span class="glyphicon glyphicon-ok"></span><tr><td>Zones<td>2<td>8</table>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | – | ✓ |\n| Zones | 2 | 8 |",
  ],
  [
    "an icon named by another element",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><svg aria-labelledby="n1"><title id="n1">Not included</title></svg><td><svg aria-labelledby="y"></svg><tr><td>Zones<td>2<td>8</table><span id="y" hidden>Included</span>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | Not included | Included |\n| Zones | 2 | 8 |",
  ],
  [
    "Material UI icons",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><svg data-testid="CloseIcon"></svg><td><svg data-testid="CheckCircleIcon"></svg><tr><td>Zones<td>2<td>8</table>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | ✗ | ✓ |\n| Zones | 2 | 8 |",
  ],
  [
    "icons named in attributes",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><ion-icon name="close-outline"></ion-icon><td><i data-feather="check"></i><tr><td>Zones<td>2<td>8</table>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | ✗ | ✓ |\n| Zones | 2 | 8 |",
  ],
  [
    "an icon with a footnote mark",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><span aria-hidden="true">—</span><span class="sr-only">Not included</span><td><svg aria-label="Included"></svg> <sup>1</sup><tr><td>Zones<td>2<td>8</table>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | — | Included ^1 |\n| Zones | 2 | 8 |",
  ],
  [
    "a hidden paragraph, and a file name",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><div class="sr-only"><p>No</p></div><svg></svg><td><img src="/a/greenCheck.png?v=2" alt=""><tr><td>Zones<td>2<td>8</table>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | No | ✓ |\n| Zones | 2 | 8 |",
  ],
  [
    "titles, descriptions and tooltips",
    '<table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><svg><g><title>No</title></g></svg><td><svg><desc>Yes</desc></svg><tr><td>Zones<td>2<td>8</table><table><thead><tr><th>Feature<th>Basic<th>Pro</thead><tbody><tr><td>Frost alarm<td><img src="x.svg" alt="No"><td><span data-tooltip="Yes" class="i"></span><tr><td>Zones<td>2<td>8</table>',
    "| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | No | Yes |\n| Zones | 2 | 8 |\n\n| Feature | Basic | Pro |\n| --- | --- | --- |\n| Frost alarm | No | Yes |\n| Zones | 2 | 8 |",
  ],
  [
    "missing features in a list",
    '<ul><li><svg aria-label="Included"></svg> Rain delay<li><svg aria-label="Not included"></svg> Frost alarm<li><i class="fa fa-times"></i> Support<li><span class="sr-only">Not included:</span> API</ul>',
    "- Rain delay\n- Not included Frost alarm\n- ✗ Support\n- Not included: API",
  ],
  [
    "examples in a table without a header",
    "<table><tr><td>mode<td><p>How</p><pre>a | b\nc</pre><tr><td>days<td><blockquote>weekdays</blockquote><tr><td>limit<td>a\\|b</table>",
    "|  |  |\n| --- | --- |\n| mode | How<br>`a \\| b`<br>`c` |\n| days | weekdays |\n| limit | a\\\\\\|b |",
  ],
  [
    "a header in a table of its own",
    '<div class="hdr"><table><thead><tr><th>A<th>B</thead></table></div><div class="body"><table><tbody><tr><td>1<td>2<tr><td>3<td>4</table></div>',
    "| A | B |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |",
  ],
  [
    "tabs paired by data-tab",
    '<div class="tabs"><button data-tab="l">Linux</button><button data-tab="w">Windows</button></div><div id="l" class="pane">Add yourself to the dialout group.</div><div id="w" class="pane" style="display:none">Restart so that the serial driver loads.</div>',
    "**Linux**\n\nAdd yourself to the dialout group.\n\n**Windows**\n\nRestart so that the serial driver loads.",
  ],
  [
    "an accordion opened by onclick",
    '<details><summary>Does it work offline?</summary>Yes, all but the forecast.</details><div class="faq-item"><h3>Two users</h3><div class="answer" style="display:none">Only one computer can hold the port.</div></div><div><div class="q" onclick="t(1)">Warranty</div><div id="a1" style="display:none">It runs for two years.</div></div>',
    "**Does it work offline?**\n\nYes, all but the forecast.\n\n### Two users\n\nOnly one computer can hold the port.\n\nWarranty\n\nIt runs for two years.",
  ],
  [
    "panels named in onclick",
    '<div class="os-switch"><button onclick="show(\'mac\')">macOS</button><button onclick="show(\'win\')">Windows</button></div><div id="mac">Drag the app to the folder.</div><div id="win" hidden>Run the installer twice.</div>',
    "macOS Windows\n\nDrag the app to the folder.\n\nRun the installer twice.",
  ],
  [
    "tabs that are custom elements",
    '<sl-tab-group><sl-tab slot="nav" panel="a">Linux</sl-tab><sl-tab slot="nav" panel="b">Windows</sl-tab><sl-tab-panel name="a">Use apt to install it.</sl-tab-panel><sl-tab-panel name="b" hidden>Use winget to install it.</sl-tab-panel></sl-tab-group>',
    "Linux Windows\n\nUse apt to install it.\n\nUse winget to install it.",
  ],
  [
    "nested streamed parts",
    '<!--$?--><template id="B:0"></template><p>Loading…</p><!--/$--><div hidden id="S:0"><h2>Pick</h2><p>The small pump is enough for most gardens.</p><!--$?--><template id="B:1"></template>Wait<!--/$--></div><script>$RC("B:0","S:0")</script><div hidden id="S:1"><p>Nested part arrives later.</p></div>',
    "## Pick\n\nThe small pump is enough for most gardens.\n\nNested part arrives later.",
  ],
  [
    "a streamed part without comments",
    '<template id="B:0"></template><div class="skeleton">Loading the comparison</div><div hidden id="S:0"><p>The small pump is enough for most gardens.</p></div><script>$RC("B:0","S:0")</script>',
    "The small pump is enough for most gardens.",
  ],
  [
    "a placeholder that is no template",
    '<div id="B:0">Loading the comparison</div><div hidden id="S:0"><p>The small pump is enough for most gardens.</p></div><script>$RC("B:0","S:0")</script>',
    "The small pump is enough for most gardens.",
  ],
  [
    "nested shadow roots",
    '<x-a><template shadowrootmode="closed"><style>p{display:none}</style><h2><slot name="t">Default</slot></h2><x-b><template shadowrootmode="open"><b>Tip:</b> <slot></slot></template><slot></slot></x-b><slot name="f">Fallback shown.</slot></template><span slot="t">Dry reading</span>Hold the round button.<i slot="none">Never shown</i></x-a>',
    "## Dry reading\n\n**Tip:** Hold the round button. Fallback shown.",
  ],
])("%s", (_, html, markdown) => expect(markdownOf(html)).toBe(markdown));

test.each([
  ["10<sup>6</sup>/ml, 3 m<sup>3</sup>/h", "10^6/ml, 3 m^3/h"],
  [
    "<b>Industry skill</b>Our team, its roadmap<b>Cons:</b> Git<b>Hub</b>",
    "**Industry skill** Our team, its roadmap **Cons:** Git**Hub**",
  ],
  ["<span>(38)</span><span>38 reviews</span>", "(38) 38 reviews"],
  ["<ul><li><ul><li>a<li>b</ul></ul>", "- a\n- b"],
  [
    '<div class="s"><h2>Ankle</h2>Low</div><div class="l"><h2>Ankle</h2>Low</div><div class="l"><h2>Ankle</h2>High</div>',
    "## Ankle\n\nLow\n\n## Ankle\n\nHigh",
  ],
  ['<div class="slick-slide slick-cloned">b</div><div>a</div><div>b</div>', "a\n\nb"],
  ['<a href="/u"><span role="img" aria-label="karma">K</span></a>', "[karma](https://example.org/u)"],
  ['<div class="fade-in" style="opacity:0">a</div><div style="opacity:0">b</div>', "a"],
  [
    '<div><h3>Safe? <span></span> <span></span> <span></span> </h3><div style="display:none">Yes.</div></div>',
    "### Safe?\n\nYes.",
  ],
  ['<noscript><iframe src="/t" /></noscript><p>a</p>', "a"],
  ['<dl><dt class="sig">Pump<a href="/s"><span class="viewcode-link">[source]</span></a></dt></dl>', "**`Pump`**"],
  ['<p><img alt="product-trust-badge"><img alt="X-ray"></p>', "X-ray"],
  ["10<sup>-</sup><sup>3</sup>", "10^-3"],
  ["x<sup>(i)</sup> in sales<sup>(1)</sup>", "x^(i) in sales(1)"],
  ['<style>.s{vertical-align:super}</style>10<span class="s">9</span>, 10<span class="sup">6</span>', "10^9, 10^6"],
  [
    '<span class="tag">red</span><span class="tag">green</span> <span class="c1">Wa</span><span class="c2">ter</span>',
    "red green Water",
  ],
  [
    '<pre><a href="../">../</a>\n<a href="a.gz">a.gz</a>   123\n</pre>',
    "[../](https://example.org/)  \n[a.gz](https://example.org/docs/a.gz) 123",
  ],
  ['<a href="/x"><i class="icon-x"></i></a>Follow', "Follow"],
])("%s", (html, markdown) => expect(markdownOf(html)).toBe(markdown));

const TANK =
  "The tank holds enough to water ninety trees through August, the council said on Monday. A slow leak often goes unnoticed until the spring.";
const CONSENT = `${"<p>We and our partners store cookies on your device, to count visits and to show you offers.</p>".repeat(4)}<button>Accept</button>`;
const shell = (item) => `<div id="root"></div><script type="application/ld+json">${JSON.stringify(item)}</script>`;

test.each([
  [
    "an article under mainEntityOfPage",
    shell({ "@type": "WebPage", mainEntityOfPage: { articleBody: ["First.", TANK] } }),
  ],
  ["an article with a text", shell({ "@type": "TechArticle", text: TANK })],
  [
    "a live blog",
    shell({ "@type": "LiveBlogPosting", liveBlogUpdate: [{ articleBody: "First." }, { articleBody: TANK }] }),
  ],
  [
    "a reply in JSON-LD",
    shell({ "@type": "DiscussionForumPosting", text: "How big?", comment: [{ author: { name: "bob" }, text: TANK }] }),
  ],
  ["JSON-LD under a consent banner", `<div class="cookie-banner">${CONSENT}</div>${shell({ articleBody: TANK })}`],
  [
    "an article under a nameless consent box",
    `<div style="position:fixed">${CONSENT}</div><h1>Tank</h1><p>${TANK}</p>`,
  ],
  ["noscript with a notice and content", `<noscript><p>Please enable JavaScript.</p><p>${TANK}</p></noscript>`],
  ["XHTML served as HTML", `<html xmlns="http://www.w3.org/1999/xhtml"><script src="a.js"/><p>${TANK}</p>`],
])("%s", async (_, html) => {
  const { content } = await extract(html, { url: PAGE_URL, contentType: "text/html" });
  expect(content).toContain(TANK);
  expect(content).not.toMatch(/cookies|JavaScript/);
});
