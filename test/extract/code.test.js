import { expect, test } from "vitest";
import { markdownOf } from "./pages.js";

const LINES = ["if dry:", "    water(2)", "", "done()"];
const CODE = LINES.join("\n");
const each = (wrap, separator = "") => LINES.map((line, i) => wrap(line, i + 1)).join(separator);
const numbers = (separator) => each((_, n) => n, separator);
const spaced = (line) => line.replaceAll("  ", "&nbsp; ");

test.each(
  Object.entries({
    plain: `<pre><code class="language-python">${CODE}\n</code></pre>`,
    "CRLF line ends": `<pre class="lang-python">\r\n${LINES.join("\r\n")}\r\n</pre>`,
    "line breaks as br": `<pre><code class="hljs python">${LINES.join("<br>")}</code></pre>`,
    "Pygments table": `<div class="highlight-python notranslate"><div class="highlight"><table class="highlighttable"><tr><td class="linenos"><div class="linenodiv"><pre>${numbers("\n")}</pre></div></td><td class="code"><div><pre><span></span>${CODE}\n</pre></div></td></tr></table></div></div>`,
    "Pygments inline numbers": `<div class="highlight-python"><div class="highlight"><pre>${each((line, n) => `<span class="linenos">${n}</span>${line}\n`)}</pre></div></div>`,
    "MkDocs Material": `<div class="language-python highlight"><pre><span></span><button class="md-clipboard" title="Copy"></button><code>${each((line, n) => `<span id="__span-0-${n}"><a id="__codelineno-0-${n}" href="#__codelineno-0-${n}"></a>${line}\n</span>`)}</code></pre></div>`,
    Rouge: `<div class="language-python highlighter-rouge"><div class="highlight"><pre class="highlight"><code><table class="rouge-table"><tbody><tr><td class="rouge-gutter gl"><pre class="lineno">${numbers("\n")}\n</pre></td><td class="rouge-code"><pre>${CODE}\n</pre></td></tr></tbody></table></code></pre></div></div>`,
    "Chroma table": `<div class="highlight"><div class="chroma"><table class="lntable"><tr><td class="lntd"><pre class="chroma"><code>${each((_, n) => `<span class="lnt">${n}\n</span>`)}</code></pre></td>\n<td class="lntd"><pre class="chroma"><code class="language-python" data-lang="python">${each((line) => `<span class="line"><span class="cl">${line}\n</span></span>`)}</code></pre></td></tr></table></div></div>`,
    "Chroma with inline styles": `<pre><code data-lang="python">${each((line, n) => `<span style="display:flex;"><span style="white-space:pre;user-select:none">${n}</span><span>${line}\n</span></span>`)}</code></pre>`,
    Hexo: `<figure class="highlight python"><table><tr><td class="gutter"><pre>${each((_, n) => `<span class="line">${n}</span><br>`)}</pre></td><td class="code"><pre>${each((line) => `<span class="line">${line}</span><br>`)}</pre></td></tr></table></figure>`,
    Docusaurus: `<div class="language-python codeBlockContainer"><pre class="prism-code language-python"><code>${each((line) => `<span class="token-line"><span class="token plain">${line}</span><br></span>`)}</code></pre><div class="buttonGroup"><button aria-label="Copy code">Copy</button></div></div>`,
    "prism-react-renderer": `<pre class="prism-code language-python">${each((line, n) => `<div class="token-line"><span class="line-number">${n}</span><span>${line || "\n"}</span></div>`)}</pre>`,
    "Prism toolbar": `<div class="code-toolbar"><pre class="line-numbers language-python"><code>${CODE}<span aria-hidden="true" class="line-numbers-rows"><span></span></span></code></pre><div class="toolbar"><div class="toolbar-item"><span>Python</span></div><div class="toolbar-item"><button>Copy</button></div></div></div>`,
    VitePress: `<div class="language-python line-numbers-mode"><button title="Copy Code" class="copy"></button><span class="lang">python</span><pre class="shiki"><code>${each((line) => `<span class="line"><span>${line}</span></span>`, "\n")}</code></pre><div class="line-numbers-wrapper" aria-hidden="true">${each((_, n) => `<span class="line-number">${n}</span><br>`)}</div></div>`,
    "Shiki without newlines": `<pre data-language="python"><code>${each((line) => `<span class="line">${line}</span>`)}</code></pre>`,
    "rehype-pretty-code": `<pre data-language="python"><code style="display:grid">${each((line) => `<span data-line="">${line}</span>`)}</code></pre>`,
    "Expressive Code": `<figure class="frame"><pre data-language="python"><code>${each((line, n) => `<div class="ec-line"><div class="gutter"><div class="ln">${n}</div></div><div class="code">${line || "\n"}</div></div>`)}</code></pre><div class="copy"><button title="Copy"><div></div></button></div></figure>`,
    "highlight.js numbers": `<pre><code class="hljs language-python"><table class="hljs-ln">${each((line, n) => `<tr><td class="hljs-ln-line hljs-ln-numbers" data-line-number="${n}"><div class="hljs-ln-n"></div></td><td class="hljs-ln-line hljs-ln-code">${line}</td></tr>`)}</table></code></pre>`,
    "GitHub README": `<div class="highlight highlight-source-python"><pre>${CODE}</pre></div>`,
    Gist: `<div class="blob-wrapper data type-python"><table class="highlight">${each((line, n) => `<tr>\n<td class="blob-num" data-line-number="${n}"></td>\n<td class="blob-code blob-code-inner">${line || "\n"}</td>\n</tr>`)}</table></div>`,
    SyntaxHighlighter: `<div class="syntaxhighlighter python"><table><tr><td class="gutter">${each((_, n) => `<div class="line number${n}">${n}</div>`)}</td><td class="code"><div class="container">${each((line, n) => `<div class="line number${n}"><code class="python plain">${spaced(line) || "&nbsp;"}</code></div>`)}</div></td></tr></table></div>`,
    "SyntaxHighlighter source": `<pre class="brush: python; title: ; notranslate">${CODE}</pre>`,
    Crayon: `<div class="crayon-syntax" data-lang="python"><div class="crayon-plain-wrap"><textarea class="crayon-plain">${CODE}</textarea></div><div class="crayon-main"><table class="crayon-table"><tr><td class="crayon-nums"><div>${each((_, n) => `<div class="crayon-num">${n}</div>`)}</div></td><td class="crayon-code"><div class="crayon-pre">${each((line) => `<div class="crayon-line">${spaced(line) || "&nbsp;"}</div>`)}</div></td></tr></table></div></div>`,
    Prettify: `<pre class="prettyprint lang-python linenums"><ol class="linenums">${each((line) => `<li>${line}</li>`)}</ol></pre>`,
    GeSHi: `<div class="python geshi" style="font-family:monospace;"><ol>${each((line) => `<li class="li1"><div class="de1">${spaced(line) || "&nbsp;"}</div></li>`, "\n")}</ol></div>`,
    Pandoc: `<div class="sourceCode"><pre class="sourceCode python"><code class="sourceCode python">${each((line, n) => `<span id="cb1-${n}"><a href="#cb1-${n}" aria-hidden="true"></a>${line}</span>`, "\n")}</code></pre></div>`,
    MediaWiki: `<div class="mw-highlight mw-highlight-lang-python"><pre><span></span>${CODE}\n</pre></div>`,
    MDN: `<div class="code-example"><div class="example-header"><span class="language-name">python</span></div><pre class="brush: python notranslate"><code>${CODE}</code></pre></div>`,
    Confluence: `<pre class="syntaxhighlighter-pre" data-syntaxhighlighter-params="brush: python; gutter: false">${CODE}</pre>`,
    Enlighter: `<pre class="EnlighterJSRAW" data-enlighter-language="python">${CODE}</pre>`,
    XenForo: `<div class="bbCodeBlock bbCodeBlock--code"><div class="bbCodeBlock-title">Python:</div><div class="bbCodeBlock-content"><pre class="bbCodeCode" data-lang="python"><code>${CODE}</code></pre></div></div>`,
    "CodeMirror 5": `<div class="CodeMirror" data-lang="python"><div class="CodeMirror-measure"><pre>xxxxxxxxxx</pre></div><div class="CodeMirror-code">${each((line, n) => `<div><div class="CodeMirror-gutter-wrapper"><div class="CodeMirror-linenumber">${n}</div></div><pre class="CodeMirror-line">${line || "\u200b"}</pre></div>`)}</div></div>`,
    "CodeMirror 6": `<div class="cm-editor"><div class="cm-gutters" aria-hidden="true">${each((_, n) => `<div>${n}</div>`)}</div><div class="cm-content" data-language="python">${each((line) => `<div class="cm-line">${line || "<br>"}</div>`)}</div></div>`,
    "a chat's code box": `<pre><div class="rounded"><div class="flex items-center"><span>python</span><button>Copy code</button></div><div class="p-4"><code class="hljs language-python">${CODE}</code></div></div></pre>`,
    "numbers beside a pre": `<div><pre class="line-numbers">${numbers("\n")}</pre>\n<pre class="language-python">${CODE}</pre></div>`,
    "unnamed numbers in a table": `<table><tr><td><pre>${numbers("\n")}</pre></td><td><pre lang="python">${CODE}</pre></td></tr></table>`,
    "a row for each line": `<table class="language-python">${each((line, n) => `<tr><td class="line-number">${n}</td><td><code>${line}</code></td></tr>`)}</table>`,
    "a pre for each line": `<div class="language-python">${each((line) => `<pre class="line">${line}</pre>`, "\n")}</div>`,
    "code without a pre": `<div><code class="language-python">${each(spaced, "<br>\n")}</code></div>`,
    "a styled div": `<div class="language-python" style="white-space:pre;font-family:Consolas">${each((line) => (line ? `<div>${line}</div>` : "<br>"))}</div>`,
    "hidden lines": `<pre><code class="language-python"><span hidden>import os\n</span>${CODE}</code></pre>`,
    "links on names": `<pre class="language-python">${CODE.replace("water", '<a href="/water">water</a>')}</pre>`,
  }),
)("code from %s", (_, html) => {
  expect(markdownOf(html).replace(/^ +$/gm, "")).toBe(`\`\`\`python\n${CODE}\n\`\`\``);
});

test.each([
  ["<pre>a\n```\nb</pre>", "````\na\n```\nb\n````"],
  ["<pre>\ta &lt;b&gt; *c*</pre>", "```\n\ta <b> *c*\n```"],
  ['<pre>x = <span class="hljs-number">1</span> + <span class="num">2</span></pre>', "```\nx = 1 + 2\n```"],
  ['<pre><span class="line">1</span>\n<span class="line">2</span></pre>', "```\n1\n2\n```"],
  ['<pre class="language-c++">int x;</pre>', "```c++\nint x;\n```"],
  ['<pre class="language-none">x</pre>', "```\nx\n```"],
  ['<pre data-lang="a`b">x</pre>', "```\nx\n```"],
  ["<ol><li>Run:<pre>a\n\n b</pre></li></ol>", "1. Run:\n\n   ```\n   a\n\n    b\n   ```"],
  ["<blockquote><pre>a\nb</pre></blockquote>", "> ```\n> a\n> b\n> ```"],
  ['<div><div class="title">pump.py</div><pre>x</pre></div>', "pump.py\n\n```\nx\n```"],
  ['<dl><dt class="sig"><span>os.</span><span>Entry</span><span>(</span><em>n</em>)</dt></dl>', "**`os.Entry(n)`**"],
  ["<p>Use <code>a`b</code>.</p>", "Use `` a`b ``."],
  ['<p>See <code><a href="/v">Vec</a>&lt;<a href="/t">T</a>&gt;</code>.</p>', "See `Vec<T>`."],
  ['<p>See <code><a href="/v">Vec</a></code>.</p>', "See [`Vec`](https://example.org/v)."],
  [
    '<p><a href="/v"><code><span class="pre">a</span> <span class="pre">b</span></code></a></p>',
    "[`a b`](https://example.org/v)",
  ],
  ["<p>Use <code>f(<var>x</var>, <b>y</b>)</code>.</p>", "Use `f(x, y)`."],
  ["<p>Use <code>a<wbr>_b</code> or <code>c\nd</code>.</p>", "Use `a_b` or `c d`."],
  ["<p>Press <kbd>Ctrl</kbd>+<kbd>C</kbd>.</p>", "Press `Ctrl`+`C`."],
  ["<p><code>one</code><code>two</code></p>", "`onetwo`"],
  ["<p><code>one</code> <code>two</code></p>", "`one` `two`"],
])("%s", (html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});
