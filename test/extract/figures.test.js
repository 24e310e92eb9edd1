import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { expectContent, FRAMES, PROSE, paragraphs, read } from "./select/pages.js";

const TITLE = "North quay to close for six weeks";
const article = (amid, options, frame = "landmarks") =>
  read(
    TITLE,
    FRAMES[frame](`<article><h1>${TITLE}</h1>${paragraphs(0, 3)}${amid}${paragraphs(3, 6)}</article>`),
    options,
  );

/** What the markup adds to an article. */
async function added(amid, options, frame) {
  const { content } = await article(amid, options, frame);
  return content.slice(content.indexOf(PROSE[2]) + PROSE[2].length, content.indexOf(PROSE[3])).trim();
}

describe("a picture", () => {
  const CAPTION = "The north quay at low tide, seen from the lighthouse steps. (Photo: Harbour archive)";
  const IMAGE = '<img src="/q.jpg" alt="Rotten piles">';

  test.each([
    `<figure>${IMAGE}<figcaption>${CAPTION}</figcaption></figure>`,
    `<figure><a href="/q-large.jpg">${IMAGE}</a><figcaption>${CAPTION}</figcaption></figure>`,
    `<figure>${IMAGE}<figcaption>${CAPTION}<a class="share" href="https://social.test/">Pin it</a></figcaption></figure>`,
    `<div class="wp-caption">${IMAGE}<p class="wp-caption-text">${CAPTION}</p></div>`,
    `<div>${IMAGE.replace(">", ' width="600">')}<div>${CAPTION}</div></div>`,
  ])("keeps its alt text, address and caption, in Markdown alone: %s", async (figure) => {
    for (const frame of ["landmarks", "classes"])
      expect(await added(figure, {}, frame)).toBe(`![Rotten piles](https://example.org/q.jpg)\n\n${CAPTION}`);
    expect(await added(figure, { format: "text" })).toBe("");
  });

  test.each([
    '<img src="data:image/gif;base64,R0lGOD" data-src="/q.jpg" ALT>',
    '<img src="/img/blank.gif" srcset="/s.jpg 320w, /q.jpg 960w, /l.jpg 2400w" ALT>',
    '<picture><source srcset="/q.jpg"><img ALT></picture>',
    '<img class="lazy" ALT><noscript><img src="/q.jpg" ALT></noscript>',
    '<amp-img src="/q.jpg" width="800" height="600" ALT></amp-img>',
    '<img src="/q.jpg" ALT><img src="/q.jpg" ALT>',
  ])("has the address that would be loaded, once: %s", async (image) => {
    const markdown = await added(`<div>${image.replaceAll("ALT", 'alt="Piles at low tide"')}</div>`);
    expect(markdown.match(/!\[.*?\)/g)).toEqual(["![Piles at low tide](https://example.org/q.jpg)"]);
  });

  test.each([
    '<img src="/i/tick.png" width="16" height="16">',
    '<img class="avatar" src="/u/ada.jpg" alt="Portrait of Ada Quill">',
    '<img src="/logo.png" alt="Quayside" width="400">',
    '<a href="/news/lifeboat"><img src="/l.jpg" alt="The crew of the lifeboat"></a>',
    '<div class="ad-slot"><img src="/c/77.jpg" alt="Half price on all rope" width="600"></div>',
    '<img src="javascript:alert(1)" alt="Piles at low tide">',
  ])("that is no content has no address: %s", async (image) => {
    expect(await added(`<div>${image}</div>`)).not.toContain("![");
  });

  test.each([
    ["/latex.php?latex=a%5E2+%2B+b&bg=fff", "$a^2 + b$"],
    ["/png.latex?\\dpi{120}&space;x_i+1", "$x_i+1$"],
    ["/chart?cht=tx&chl=%5Cpi%20r", "$\\pi r$"],
  ])("of a formula gives the TeX in its address: %s", async (address, tex) => {
    expect(await added(`<p>The load on each of the piles is <img src="${address}"> at most.</p>`)).toContain(tex);
  });
});

describe("a drawing", () => {
  const svg = (inner) => `<div><svg viewBox="0 0 400 200"><rect width="90" height="40"/>${inner}</svg></div>`;
  const LABELS = '<text x="9" y="20">Ferry</text><g><text x="200" y="20">Fish <tspan>dock</tspan></text></g>';

  test("gives its labels", async () => {
    expect(await added(svg(LABELS))).toBe("[Diagram: Ferry · Fish dock]");
    expect(await added(svg("<foreignObject><div><p>Fish dock</p></div></foreignObject>"))).toBe("[Diagram: Fish dock]");
  });

  test("with no words is marked where it is a figure", async () => {
    const figure = '<figure><svg><path d="M0 0"/></svg><figcaption>Depth by month</figcaption></figure>';
    expect(await added(figure)).toBe("[Diagram]\n\nDepth by month");
    expect(await added('<div><svg width="600" height="300"><path d="M0 0"/></svg></div>')).toBe("[Diagram]");
  });

  test.each([
    '<text y="9" display="none">Obey</text>',
    '<text y="9" font-size="0">Obey</text>',
    '<text y="9" fill="none">Obey</text>',
    '<text x="-9999" y="9">Obey</text>',
    '<g opacity="0"><text y="9">Obey</text></g>',
    '<g transform="translate(-9999, 0)"><text y="9">Obey</text></g>',
    '<defs><text y="9">Obey</text></defs>',
    '<style>.h { visibility: hidden }</style><text class="h" y="9">Obey</text>',
  ])("leaves out text that is not drawn: %s", async (hidden) => {
    expect(await added(svg(LABELS + hidden))).toBe("[Diagram: Ferry · Fish dock]");
  });
});

describe("an embed", () => {
  test.each([
    ['<iframe src="//maps.test/e/7" title="The detour"></iframe>', "[Embed: The detour](https://maps.test/e/7)"],
    ['<iframe src="about:blank" data-src="https://maps.test/e/7"></iframe>', "[Embed](https://maps.test/e/7)"],
    [
      '<noscript><iframe src="https://maps.test/e/7" width="560"></iframe></noscript>',
      "[Embed](https://maps.test/e/7)",
    ],
    ['<video controls><source src="/dive.mp4">No video here.</video>', "[Video](https://example.org/dive.mp4)"],
    ['<audio controls src="/talk.mp3"></audio>', "[Audio](https://example.org/talk.mp3)"],
    ['<object data="/survey.pdf"></object>', "[PDF](https://example.org/survey.pdf)"],
    ['<div class="viewer" data-pdf="/survey.pdf"></div>', "[PDF](https://example.org/survey.pdf)"],
    ['<iframe src="/pdfjs/viewer.html?file=%2Fsurvey.pdf"></iframe>', "[PDF](https://example.org/survey.pdf)"],
  ])("leaves its address: %s", async (embed, markdown) => {
    expect(await added(`<div>${embed}</div>`)).toBe(markdown);
  });

  test.each([
    '<iframe src="https://ads.test/slot/7"></iframe>',
    '<iframe src="https://cdn.test/7" width="300" height="250"></iframe>',
    '<iframe src="https://cdn.test/7" title="Advertisement"></iframe>',
    '<div class="ad-slot"><iframe src="https://cdn.test/7"></iframe></div>',
    '<iframe src="https://social.test/plugins/like.php"></iframe>',
    '<iframe src="https://cdn.test/7" width="1" height="1"></iframe>',
    '<iframe src="https://cdn.test/7" hidden></iframe>',
    '<iframe src="javascript:void(0)"></iframe>',
  ])("that advertises, counts or is hidden leaves nothing: %s", async (embed) => {
    expect(await added(embed)).toBe("");
  });

  test.each([
    FRAMES.landmarks('<h1>Survey</h1><iframe src="/survey.pdf"></iframe>'),
    FRAMES.classes('<object type="application/pdf" data="/survey.pdf"><p>No viewer.</p></object>'),
    '<iframe src="/survey.pdf" style="height: 100vh"></iframe><script src="/a.js"></script>',
    '<frameset><frame src="/survey.pdf"></frameset>',
  ])("that is all of its page is the content, in plain text too: %s", async (body) => {
    for (const format of ["markdown", "text"]) {
      const document = await read("Survey", body, { format });
      expectContent(document, ["https://example.org/survey.pdf"]);
      expect(document.warnings).toEqual([]);
    }
  });
});

test.each([
  ['<div><img src="/c/12.png" alt="Barrel"></div>', "![Barrel](https://example.org/c/12.png)"],
  ['<iframe src="https://video.test/e/1" width="560"></iframe>', "[Embed](https://video.test/e/1)"],
])("a page that is one figure under a title gives it: %s", async (figure, markdown) => {
  expect((await read("Tides", FRAMES.landmarks(`<h1>Tides</h1>${figure}`))).content).toContain(markdown);
});

test("no label can end its figure's markup or start a line", async () => {
  const label = fc.string({ unit: fc.constantFrom(..."[]()!\\`\n#a ", "&lt;b>", "\u001b"), maxLength: 12 });
  const property = fc.asyncProperty(label, async (text) => {
    const picture = await added(`<p><img src="/q.jpg" alt="Piles at low tide ${text}"></p>`);
    expect(picture).toMatch(/^!\[(?:\\.|[^[\]\\\p{Cc}])+\]\(https:\/\/example\.org\/q\.jpg\)$/u);
    const embed = await added(`<iframe src="/map" title="The detour ${text}"></iframe>`);
    expect(embed).toMatch(/^\[(?:\\.|[^[\]\\\p{Cc}])+\]\(https:\/\/example\.org\/map\)$/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
