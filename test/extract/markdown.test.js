import { describe, expect, test } from "vitest";
import { markdownOf, renderAll } from "./pages.js";

const renders = (rows) => test.each(rows)("%s", (html, markdown) => expect(markdownOf(html)).toBe(markdown));
const at = (path) => `https://example.org${path}`;

describe("headings", () =>
  renders([
    ['<h2>Care<a class="headerlink" href="#care">¶</a></h2>', "## Care"],
    ['<h2 id="care"><a href="#care">Care</a></h2>', "## Care"],
    ['<h2 id="care"><a class="header" href="/docs/page#care">Care</a></h2>', "## Care"],
    ['<h2><a class="anchor" href="#care"><svg></svg></a>Care</h2>', "## Care"],
    ['<div><h2>Care</h2><a href="#care" aria-label="Permalink: Care"><svg></svg></a></div>', "## Care"],
    [
      '<div><h2>Care</h2><a href="#care"><span aria-hidden="true">#</span><span class="sr-only">Section titled Care</span></a></div>',
      "## Care",
    ],
    [
      '<h2><span class="mw-headline">Care</span><span class="mw-editsection">[<a href="?e">edit</a>]</span></h2>',
      "## Care",
    ],
    ['<div><h2>Care</h2><span>[<a href="?action=edit">edit</a>]</span></div>', "## Care"],
    ['<h2>Care <a href="/edit/3">Edit</a></h2>', "## Care"],
    ["<h2>Care<button>Copy link</button></h2>", "## Care"],
    ["<h3><button aria-expanded=false>Is it safe?</button></h3>", "### Is it safe?"],
    ["<h2>Drip<br>lines</h2>", "## Drip lines"],
    ["<h2><div>Drip</div><div><b>lines</b></div></h2>", "## Drip lines"],
    ["<h2>Issue #</h2><h2></h2>", "## Issue \\#"],
    ['<div role="heading"><p>a</p><p>b</p></div>', "a\n\nb"],
    ['<div role="heading" aria-level="3">Care</div>', "### Care"],
  ]));

describe("lists and quotes", () =>
  renders([
    ["<ul><li>a<ul><li>b<ol><li>c</ol></ul><li>d</ul>", "- a\n  - b\n    1. c\n- d"],
    ["<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>", "- a\n  - b\n- c"],
    ['<ol start="9"><li>a<li><p>b</p><p>c</p></ol>', "9. a\n10. b\n\n    c"],
    ["<ol reversed><li>a<li>b</ol>", "2. a\n1. b"],
    ['<ol type="a"><li>one<li>two</ol>', "- a. one\n- b. two"],
    ['<ol style="list-style-type: upper-roman" start="3"><li>one<li>two</ol>', "- III. one\n- IV. two"],
    ["<ul><li></li><li>a</li></ul>", "- a"],
    ["<ul><li>• a</li><li><span>•</span><span>b</span></li></ul>", "- a\n- b"],
    ['<ul><li><input type="checkbox" checked> a<li><input type="checkbox"> b</ul>', "- [x] a\n- [ ] b"],
    ["<dl><dt>Term<dd>Meaning</dl>", "**Term**\n\nMeaning"],
    ["<blockquote><p>a</p><blockquote>b</blockquote></blockquote>c", "> a\n>\n> > b\n\nc"],
    ["a<br>b<br><br>c<hr>d<hr>", "a  \nb\n\nc\n\n---\n\nd"],
  ]));

describe("words", () =>
  renders([
    ["<b>un</b><i>usual</i> H<span>e</span>llo", "**un**usual Hello"],
    ['<p><span class="dropcap">T</span><span>he pump</span></p>', "The pump"],
    ["<span>Price</span><span>$20</span>", "Price $20"],
    ["<span>Java</span>Script i<span>Phone</span>", "JavaScript iPhone"],
    ["<mark>Java</mark><span>Script</span> <b>Git</b><b>Hub</b>", "JavaScript **GitHub**"],
    ["<div>one</div><div>two</div>three", "one\n\ntwo\n\nthree"],
    ['<a href="/a">one</a><a href="/b">two</a>', `[one](${at("/a")}) [two](${at("/b")})`],
    ['<a href="/a">irri</a><a href="/a">gation</a>', `[irrigation](${at("/a")})`],
    ['<div style="display:flex"><span>one</span><span>two</span></div>', "one two"],
    [
      "<style>.t{display:inline-block;margin-right:4px}</style><span class=t>one</span><span class=t>two</span>",
      "one two",
    ],
    ['<span class="mr-2">one</span><span>two</span>', "one two"],
    ["<button>one</button><button>two</button>", "one two"],
    ["a<b> bold </b>word<em> </em>here", "a **bold** word here"],
    ["irri&shy;ga<wbr>tion<!-- x -->s", "irrigations"],
    ["<b>Note:</b>text", "**Note:** text"],
    ["<b>std::</b>vec", "std::vec"],
    ["水を\n与える", "水を与える"],
    ["<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"],
    ["<del>$30</del><ins>$20</ins>", "~~$30~~ $20"],
    [
      '<span class="a-offscreen">$19.99</span><span aria-hidden="true">$<span>19</span><span>99</span></span>',
      "$19.99",
    ],
    ['<span class="x1">Fresh beds</span><span aria-hidden="true">Fresh beds</span>', "Fresh beds"],
    ['<div style="white-space:pre-wrap">one\ntwo\n\nthree</div>', "one  \ntwo\n\nthree"],
    ['<i class="material-icons">home</i> Start \ue900', "Start"],
  ]));

describe("superscripts and subscripts", () =>
  renders([
    ["10<sup>6</sup> and 10<sup>−3</sup>", "10^6 and 10^−3"],
    ["2<sup>n+1</sup>, e<sup>x</sup>y", "2^(n+1), e^(x)y"],
    ["H<sub>2</sub>O, x<sub>i</sub>, 101<sub>2</sub>", "H₂O, x_i, 101₂"],
    ["1<sup>st</sup>, Acme<sup>®</sup>", "1st, Acme®"],
    ["1<sup>1</sup>/<sub>2</sub> cups", "1 1/2 cups"],
    ["$19<sup>99</sup>", "$19.99"],
    ["$19<sup>.99</sup>", "$19.99"],
    ['10<span style="vertical-align:super">6</span>', "10^6"],
    ['In 2019<sup><a href="/r">4</a></sup>', `In 2019 [4](${at("/r")})`],
  ]));

describe("literal text", () =>
  renders([
    ["List&lt;T&gt; if a &lt; b", "List\\<T> if a < b"],
    ["&lt;<span>script</span>&gt;", "\\<script>"],
    ["snake_case, 2 * 3, C:\\dir, AT&amp;T, a[0], ~5", "snake_case, 2 * 3, C:\\dir, AT&T, a[0], ~5"],
    ["*a* __init__ `b` &amp;amp;", "\\*a\\* \\_\\_init\\_\\_ \\`b\\` \\&amp;"],
    ["[a](b)", "[a\\](b)"],
    ["<p># a<p>1. b<p>- c<p>&gt; d<p>#e", "\\# a\n\n1\\. b\n\n\\- c\n\n\\> d\n\n#e"],
    ["a<br>===", "a  \n\\==="],
  ]));

describe("links and images", () =>
  renders([
    ['<a href="../a b?x=1&amp;y=2">t</a>', `[t](${at("/a%20b?x=1&y=2")})`],
    ['<base href="/v2/"><a href="a">t</a>', `[t](${at("/v2/a")})`],
    ['<base href="javascript:x"><a href="//cdn.example.net/a">t</a>', "[t](https://cdn.example.net/a)"],
    ['<a href="/w/A_(b)">t</a> <a href="/a)">u</a>', `[t](${at("/w/A_(b)")}) [u](${at("/a%29")})`],
    ['<a href="javascript:go()">a</a> <a href="data:text/html,x">b</a> <a href="#">c</a> <a>d</a>', "a b c d"],
    [`<a href="${at("/a")}">${at("/a")}</a>`, `<${at("/a")}>`],
    ['<a href="/a"><h3>Title</h3><p>Text</p></a>', `### [Title](${at("/a")})\n\nText`],
    ['<a href="/a"><div>Title</div><div>Text</div></a>', `[Title](${at("/a")})\n\nText`],
    ['<a href="/a"><div><img alt="A pump"></div><div>Title</div></a>', `A pump\n\n[Title](${at("/a")})`],
    ['<a href="/a"><img src="x.png" alt="Chart"></a>', `[Chart](${at("/a")})`],
    ['<a href="/a"><img src="x.png"></a>b', "b"],
    ['<p><img src="data:image/png;base64,AAAA" alt="A wet bed"></p>', "A wet bed"],
    ['<p>Nice<img alt="🙂" src="s.png"> <img alt="IMG_1.jpg"></p>', "Nice🙂"],
    ['<p><img alt="A bed"><noscript><img alt="A bed"></noscript></p>', "A bed"],
  ]));

describe("link targets", () =>
  renders([
    ['<a href="#care">a</a> <a href="/docs/page#care">b</a> <a href="page">c</a>', "a b c"],
    [
      '<a href="page?p=2">a</a> <a href="#/pumps">b</a>',
      `[a](${at("/docs/page?p=2")}) [b](${at("/docs/page#/pumps")})`,
    ],
    ['<base href="/"><a href="/">a</a> <a href="#top">b</a>', `[a](${at("/")}) b`],
    [
      `<p><a href="/a">a</a><p><a href="${at("/a")}">b</a> <code><a href="/a">c</a></code>`,
      `[a](${at("/a")})\n\nb \`c\``,
    ],
    ['<a href="/a#x">a</a>, <a href="/a#y">b</a>, <a href="/a">c</a>', `[a](${at("/a#x")}), [b](${at("/a#y")}), c`],
    ['<p><a href="/a"><img alt="A pump"></a><h3><a href="/a">Title</a></h3>', `A pump\n\n### [Title](${at("/a")})`],
    ['<p><a href="/a"><img></a><p><a href="/a"><img alt="Pump"></a>', `[Pump](${at("/a")})`],
    ['In 2019<sup><a href="#gone">4</a></sup>', "In 2019 [4]"],
  ]));

const TEX = '<semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></semantics>';

describe("maths", () =>
  renders([
    [
      `So <span class="katex"><span class="katex-mathml"><math>${TEX}</math></span><span class="katex-html" aria-hidden="true">x2</span></span>.`,
      "So $x^2$.",
    ],
    [`<span class="katex-display"><span class="katex"><math display="block">${TEX}</math></span></span>`, "$$x^2$$"],
    [
      'So <span class="katex"><span class="katex-html" aria-hidden="true"><span>x</span><span>+1</span></span></span>.',
      "So x+1.",
    ],
    [
      `So <span class="mwe-math-element"><span style="display: none;"><math>${TEX}</math></span><img alt="{\\displaystyle x^2}"></span>.`,
      "So $x^2$.",
    ],
    [
      'So <span class="MathJax_Preview">x2</span><span class="MathJax">x2</span><script type="math/tex">x^2</script>.',
      "So $x^2$.",
    ],
    ['<script type="math/tex; mode=display">x^2</script>', "$$x^2$$"],
    [
      'So <mjx-container class="MathJax"><mjx-math aria-hidden="true"></mjx-math><mjx-assistive-mml><math><msup><mi>x</mi><mn>2</mn></msup></math></mjx-assistive-mml></mjx-container>.',
      "So $x^{2}$.",
    ],
    ['So <img class="latex" alt="x^2" src="l.php">.', "So $x^2$."],
    ['So <img alt="x_1^2" src="https://latex.example.net/svg?x">, <img class="math" alt="a_b">.', "So $x_1^2$, $a_b$."],
    ['So <math alttext="x^{2}"><mi>x</mi></math>.', "So $x^{2}$."],
    [
      "<math><mfrac><mrow><mo>-</mo><mi>b</mi></mrow><msqrt><mn>2</mn><mi>a</mi></msqrt></mfrac></math>",
      "$\\frac{-b}{\\sqrt{2a}}$",
    ],
    [
      "<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><msub><mi>x</mi><mi>i</mi></msub></math>",
      "$∑_{i}^{n}x_{i}$",
    ],
    ["<mml:math><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac></mml:math>", "$\\frac{1}{2}$"],
    [
      "<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable></math>",
      "$\\begin{matrix}1 & 2\\end{matrix}$",
    ],
    ["So $a_1 * b_2 * \\{c\\}$ and \\(x_i^*\\).", "So $a_1 * b_2 * \\{c\\}$ and \\(x_i^*\\)."],
    ["So $a*b*c$ or $[0,1](x_i)$.", "So $a*b*c$ or $[0,1] (x_i)$."],
    ['<div class="math">\\[a_{1} \\\\\n b_{2}\\]</div>', "\\[a_{1} \\\\ b_{2}\\]"],
    ["<p>$$<br>a_{1} \\\\<br>b_{2}<br>$$</p>", "$$ a_{1} \\\\ b_{2} $$"],
    [
      "<p>\\begin{align} a_{1} &amp;= b \\\\ c_{2} \\end{align}</p>",
      "\\begin{align} a_{1} &= b \\\\ c_{2} \\end{align}",
    ],
    ["From $5 to *$10*", "From $5 to \\*$10\\*"],
    ['<section class="math"><p>Sums</p></section>', "Sums"],
  ]));

const NOTE = "Dry.[^1]\n\n[^1]: In May.";

describe("footnotes", () =>
  renders([
    [
      '<p>Dry.<sup><a href="#fn1" id="r1">1</a></sup></p><ol><li id="fn1"><p>In May. <a href="#r1">↩</a></p></li></ol>',
      NOTE,
    ],
    [
      '<p>Dry.<a href="#fn1" id="r1" role="doc-noteref"><sup>1</sup></a></p><section><hr><ol><li id="fn1">In May.<a href="#r1" class="footnote-back">↩︎</a></li></ol></section>',
      NOTE,
    ],
    [
      '<p>Dry.<sup id="r"><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup></p><ol><li id="cite_note-1"><span class="mw-cite-backlink"><a href="#r">^</a></span> In May.</li></ol>',
      NOTE,
    ],
    [
      '<p>Dry.<a class="footnote-reference" href="#f1" id="id1">[1]</a></p><aside class="footnote" id="f1"><span class="label">[<a href="#id1">1</a>]</span><p>In May.</p></aside>',
      NOTE,
    ],
    [
      '<p>Dry.<a href="#_ftn1" name="_ftnref1">[1]</a></p><p><a href="#_ftnref1" name="_ftn1">[1]</a> In May.</p>',
      NOTE,
    ],
    ['<p>Dry.<sup><a href="#n1">1</a></sup></p><div id="n1"><sup>1</sup><p>In May.</p></div>', NOTE],
    [
      '<p>Dry.<a class="footnote-anchor" id="a1" href="#footnote-1">1</a></p><div class="footnote"><a id="footnote-1" href="#a1">1</a><div><p>In May.</p></div></div>',
      NOTE,
    ],
    ['<p>Dry.<sup><a href="#fn1">1</a></sup></p><p id="fn1">1. In May.</p>', NOTE],
    [
      '<p>Dry.<label for="s1" class="sidenote-number"></label><input type="checkbox" id="s1"><span class="sidenote">In May.</span> Wet.</p>',
      "Dry. (In May.) Wet.",
    ],
  ]));

const table = (...rows) =>
  [rows[0], rows[0].map(() => "---"), ...rows.slice(1)].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const HEAD = "<tr><th>A<th>B";

describe("tables", () =>
  renders([
    [`<table><caption>Flow</caption>${HEAD}<tr><td>1<td>2</table>`, `Flow\n\n${table(["A", "B"], [1, 2])}`],
    ["<table><tr><td>a<td>1<tr><td>b<td>2</table>", table(["", ""], ["a", 1], ["b", 2])],
    ["<table><tr><th>a<td>1<tr><th>b<td>2</table>", table(["", ""], ["a", 1], ["b", 2])],
    ["<table><tr><td><b>A</b><td><b>B</b><tr><td>1<td>2</table>", table(["**A**", "**B**"], [1, 2])],
    [`<table>${HEAD}<tr><td rowspan=2>x<td>1<tr><td>2</table>`, table(["A", "B"], ["x", 1], ["x", 2])],
    [`<table>${HEAD}<tr><td>1<td rowspan=9>x<tr><td>2</table>`, table(["A", "B"], [1, "x"], [2, "x"])],
    [
      "<table><tr><th rowspan=2>M<th colspan=2>Flow<tr><th>min<th>max<tr><td>a<td colspan=2>3</table>",
      table(["M", "Flow / min", "Flow / max"], ["a", 3, 3]),
    ],
    [
      `<table>${HEAD}<tr><td colspan=99>Group<tr><td>1<td>2<td>3</table>`,
      table(["A", "B", ""], ["Group", "", ""], [1, 2, 3]),
    ],
    [`<table><tr><th colspan=2>Title${HEAD}<tr><td>1<td>2</table>`, `Title\n\n${table(["A", "B"], [1, 2])}`],
    [
      `<table><thead>${HEAD}<tfoot><tr><td>sum<td>2<tbody><tr><td>1<td>2</table>`,
      table(["A", "B"], [1, 2], ["sum", 2]),
    ],
    [`<table>${HEAD}<tr><td>a|b<td><code>c || d</code></table>`, table(["A", "B"], ["a\\|b", "`c \\|\\| d`"])],
    [
      `<table>${HEAD}<tr><td><p>a</p><p>b</p><td><ul><li>c<li><p>d</ul></table>`,
      table(["A", "B"], ["a<br>b", "- c<br>- d"]),
    ],
    [
      `<table>${HEAD}<tr><td><pre>a\nb</pre><td><ol><li>c<li>d</ol></table>`,
      table(["A", "B"], ["`a`<br>`b`", "1. c<br>2. d"]),
    ],
    [`<table>${HEAD}<tr><td>a<td><table><tr><td>b<td>c</table></table>`, table(["A", "B"], ["a", "b · c"])],
    [`<table>${HEAD}<tr><td><img alt="Yes"><td><svg><title>No</title></svg></table>`, table(["A", "B"], ["Yes", "No"])],
    [
      `<table>${HEAD}<tr><td><i class="fa fa-check"></i><td><svg class="lucide lucide-x"></svg></table>`,
      table(["A", "B"], ["✓", "✗"]),
    ],
    [
      `<table>${HEAD}<tr><td><svg><use href="#icon-check"/></svg><td><img src="/i/cross.svg"></table>`,
      table(["A", "B"], ["✓", "✗"]),
    ],
    [`<table>${HEAD}<tr><td class="yes"></td><td><span class="no"></span></table>`, table(["A", "B"], ["✓", "✗"])],
    [
      `<table>${HEAD}<tr><td><svg></svg><span class="sr-only">Included</span><td><i class="material-icons">close</i></table>`,
      table(["A", "B"], ["Included", "✗"]),
    ],
    [
      `<table>${HEAD}<tr><td><input type=checkbox checked><td><input type=checkbox></table>`,
      table(["A", "B"], ["☑", "☐"]),
    ],
    [
      `<table>${HEAD}<tr><td><span style="display:none">007</span>7<td>2<tr hidden><td>x<td>y</table>`,
      table(["A", "B"], [7, 2]),
    ],
    [
      '<div role="table"><div role="row"><span role="columnheader">A</span><span role="columnheader">B</span></div><div role="row"><span role="cell">1</span><span role="cell">2</span></div></div>',
      table(["A", "B"], [1, 2]),
    ],
    ["<table><tr><td><p>a</p><p>b</p></table>", "a\n\nb"],
    ['<table role="presentation"><tr><td>a<td>b<tr><td>c<td>d</table>', "a\n\nb\n\nc\n\nd"],
    [
      `<table><tr><td>Menu<td><h1>T</h1><table>${HEAD}<tr><td>1<td>2</table><tr><td>x<td>y</table>`,
      `Menu\n\n# T\n\n${table(["A", "B"], [1, 2])}\n\nx\n\ny`,
    ],
  ]));

test("plain text has no markup", () => {
  const html =
    '<h1>T</h1><ul><li><b>a*</b> <a href="/x">b</a></ul><table><tr><th>A<th>B<tr><td>1<td>2</table><pre> x</pre>';
  expect(renderAll(html, "text").content).toBe("T\n\na* b\n\nA\tB\n1\t2\n\n x");
});
