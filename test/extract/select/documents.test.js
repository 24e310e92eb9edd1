import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { expectContent, FRAMES, links, PROSE, paragraphs, read } from "./pages.js";

const section = (id, heading, body) => `<section id="${id}"><h2>${heading}</h2>${body}</section>`;

/** What follows the heading, and the parts of it that must be kept. */
const PAGES = {
  "one sentence": ["<p>Back at noon.</p>", ["Back at noon."]],
  "opening hours": [
    "<p>Call 555 0100.</p><h2>Hours</h2><ul><li>Monday 9–5</li><li>Sunday closed</li></ul><address>1 North Quay</address>",
    ["555 0100", "## Hours", "Monday", "Sunday closed", "1 North Quay"],
  ],
  "only links": [
    `<h2>Engines</h2>${links("Outboards", "Diesels", "Electric")}<h2>Sails</h2>${links("Reefing", "Mending")}`,
    ["## Engines", "[Outboards]", "[Electric]", "## Sails", "[Mending]"],
  ],
  "an index of links after prose": [
    `${paragraphs(0, 3)}<div class="toctree-wrapper">${links("Mooring", "Anchoring", "Towing", "Launching")}</div>`,
    [PROSE[0], "[Mooring]", "[Launching]"],
  ],
  "links with descriptions": [
    `<dl>${["tide", "wind", "swell"].map((name) => `<dt><a href="/${name}">${name}</a></dt><dd>Reads the ${name} gauge</dd>`).join("")}</dl>`,
    ["[tide]", "Reads the wind gauge", "[swell]"],
  ],
  "commands between short lines": [
    "<p>Install:</p><pre>npm i tides</pre><p>Run:</p><pre>tides now</pre><p>Done.</p>",
    ["Install:", "npm i tides", "Run:", "tides now", "Done."],
  ],
  "notes and warnings": [
    `${paragraphs(0, 2)}<aside class="warning"><strong>Warning</strong><p>This erases the log.</p></aside>${paragraphs(2, 3)}
     <div class="admonition note"><p class="admonition-title">Note</p><p>Needs version 2.</p></div><aside><p>Never moor to the crane, whatever the tide is doing.</p></aside>
     ${paragraphs(3, 4)}<div role="alert" class="alert">Back up first.</div>`,
    ["Warning", "erases the log", "Note", "Needs version 2", "Never moor", "Back up first"],
  ],
  "sections named like clutter": [
    ["Comments", "Sharing", "Cookies", "Sidebar", "Related records", "Footer"]
      .map((name, i) => section(name.toLowerCase().replace(" ", "-"), name, paragraphs(i, i + 1)))
      .join(""),
    [...PROSE, "## Comments", "## Sharing", "## Cookies", "## Sidebar", "## Related records", "## Footer"],
  ],
  "one section named like clutter": [
    `${paragraphs(0, 4)}${section("comments", "Comments", "<p>A line that starts with a hash is ignored.</p>")}`,
    ["## Comments", "starts with a hash"],
  ],
  "headings beside edit links": [
    ["History", "Trade"]
      .map(
        (name, i) =>
          `<div class="heading"><h2>${name}</h2><span>[<a href="/edit">edit</a>]</span></div>${paragraphs(2 * i, 2 * i + 2)}`,
      )
      .join(""),
    ["## History", "## Trade", PROSE[3]],
  ],
  "an API reference": [
    `${paragraphs(0, 1)}${["open", "close"]
      .map(
        (name) => `<dl class="function"><dt id="${name}"><code>${name}(port)</code></dt><dd><p>Will ${name} a port.</p>
      <dl><dt>Returns</dt><dd><p><a href="/types">Handle</a></p></dd></dl></dd></dl>`,
      )
      .join("")}`,
    ["open(port)", "Will open a port", "Returns", "[Handle]", "close(port)"],
  ],
  "a table of links": [
    `${paragraphs(0, 1)}<table><tr><th>File</th><th>Size</th></tr>${[1, 2, 3].map((n) => `<tr><td><a href="/v${n}.zip">tides-${n}.zip</a></td><td>${n} MB</td></tr>`).join("")}</table>`,
    ["tides-1.zip", "3 MB"],
  ],
  "questions and answers": [
    ["Dogs", "Bikes", "Prams"]
      .map((name) => `<details><summary>${name} aboard?</summary><p>${name} go free.</p></details>`)
      .join(""),
    ["Dogs aboard?", "Bikes go free", "Prams aboard?"],
  ],
  "plans with prices": [
    `<div class="plans">${[
      ["Day", 4],
      ["Week", 15],
      ["Year", 300],
    ]
      .map(
        ([name, price]) =>
          `<div class="plan"><h2>${name}</h2><div class="price">$${price}</div><ul><li>${price} crossings</li><li>Free bikes</li></ul></div>`,
      )
      .join("")}</div>`,
    ["Day", "$4", "$15", "$300", "300 crossings"],
  ],
  "a product": [
    `<div class="product"><div class="price">$49.00</div><button>Add to cart</button><div class="description">${paragraphs(0, 2)}</div><table><tr><th>Weight</th><td>2 kg</td></tr></table></div>`,
    ["$49.00", PROSE[1], "2 kg"],
  ],
};

describe.each(Object.keys(FRAMES))("a page framed by %s", (frame) => {
  test.each(Object.entries(PAGES))("keeps %s", async (_, [body, kept]) => {
    expectContent(await read("Harbour handbook", FRAMES[frame](`<h1>Harbour handbook</h1>${body}`)), kept);
  });
});

test("a table, list or code block is kept whole or not at all", async () => {
  const cell = fc.constantFrom(
    "Yes",
    '<a href="/x">Share</a>',
    "© 2024",
    '<span class="ad">Sign in</span>',
    ...PROSE.slice(0, 2),
    `<p>${PROSE[2]}</p><p>Reply</p>`,
  );
  const shapes = [
    (cells) => `<ul>${cells.map((text) => `<li>${text}</li>`).join("")}</ul>`,
    (cells) => `<ol>${cells.map((text) => `<li>${text}</li>`).join("")}</ol>`,
    (cells) =>
      `<table><tr><th>Name</th><th>Note</th></tr>${cells.map((text) => `<tr><td>Row</td><td>${text}</td></tr>`).join("")}</table>`,
    (cells) => `<pre>${cells.join("\n")}</pre>`,
  ];
  const page = fc.tuple(
    fc.array(cell, { minLength: 2, maxLength: 8 }),
    fc.constantFrom(...shapes),
    fc.constantFrom(...Object.values(FRAMES)),
    fc.nat(6),
  );
  const property = fc.asyncProperty(page, async ([cells, shape, frame, at]) => {
    const marked = cells.map((text, i) => text.replace(/^(<[^>]+>)?/, `$1item${i} `));
    const { content } = await read(
      "Quay",
      frame(`<h1>Quay</h1>${paragraphs(0, at)}${shape(marked)}${paragraphs(at, 6)}`),
      NEWS_OR_NOT[at % 2],
    );
    expect([0, cells.length], content).toContain(content.match(/item\d/g)?.length ?? 0);
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

const NEWS_OR_NOT = [{ url: "https://example.org/news/2024/02/quay" }, {}];

test("a page of more blocks than are judged one by one loses none", async () => {
  const lines = Array.from(
    { length: 30_000 },
    (_, i) => `<p>Entry ${i} of the log says that the tide came in again.</p>`,
  );
  const { content } = await read("Log", FRAMES.landmarks(`<h1>Log</h1>${lines.join("")}`));
  expect(content.match(/Entry \d+/g)).toHaveLength(lines.length);
}, 60_000);

test("a manual keeps the version in which each entry was added", async () => {
  const entry = (text, i) =>
    `<h3><code>tide.at${i}()</code></h3><div class="api_metadata"><span>Added in: v${i}.1.0</span></div><p>${text}</p>`;
  const page = FRAMES.landmarks(`<h1>Tides</h1>${paragraphs(0, 1)}${PROSE.map(entry).join("")}`);
  const versions = PROSE.map((_, i) => `Added in: v${i}.1.0`);
  expectContent(await read("Tides", page, { url: "https://example.org/api/tides.html" }), versions);
});

test("a generated manual keeps its numbered heading and its contents, and loses its row of Previous and Next", async () => {
  const pager = `<div class="foot"><table><tr><td><a accesskey="p" href="a.html">Prev</a></td><td><a accesskey="n" href="c.html">Next</a></td></tr>
    <tr><td>Mooring in a swell</td><td>Towing astern</td></tr></table></div>`;
  const page = `<div><h2>3.1 Anchoring</h2>${paragraphs(0, 1)}${links("Scope", "Holding")}</div>${pager}`;
  const reading = await read("Anchoring", page, { head: '<meta name="generator" content="makeinfo">' });
  expectContent(reading, ["3.1 Anchoring", PROSE[0], "[Holding]"], ["Towing astern"]);
});
