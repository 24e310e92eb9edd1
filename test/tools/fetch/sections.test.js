import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makePdf } from "../../extract/make-pdf.js";
import { repeat } from "../../paging/documents.js";
import { article, plain, send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

const url = "http://site.test/";
const markdown = (text) => send(text, { "content-type": "text/markdown; charset=utf-8" });
const PROSE = "The pump runs for a minute, and the valve closes again when the soil is wet enough.";
const p = (word) => `<p>${word} ${PROSE}</p>`;
/** The numbered markers that an answer holds. */
const marksIn = (text) => text.match(/M\d+/g)?.join(" ");

const MANUAL = article(
  "Valves",
  `<h2 id="setup">Setup</h2>${p("M1")}<h3 id="pipes">Pipes</h3>${p("M2")}<p id="aside">M3 ${PROSE}</p>${p("M4")}
  <h3>Tanks</h3>${p("M5")}
  <h2 id="short">-s</h2><h2>--slow</h2>${p("M6")}
  <h2>Terms</h2><dl id="glossary">
    <dt id="Valve">Valve</dt><dd>${p("M7")}<dl><dt id="Valve.open">open</dt><dd>${p("M8")}</dd></dl></dd>
    <dt id="mode">mode</dt><dt id="style">style</dt><dd>${p("M9")}<dl><dt>drip</dt><dd>${p("M10")}</dd></dl></dd>
    <dt id="state">state</dt><dd><p>One of these:</p><dl><dt id="is-wet">wet</dt><dd>M26</dd><dt id="is-dry">dry</dt><dd>M27</dd></dl></dd>
    <dt id="body">body</dt><dd>${p("M11")}</dd></dl>
  <h2>Steps</h2><ol id="steps"><li id="one">M12 ${PROSE}<ul><li id="inner">M13</li><li>M14</li></ul></li>
    <li id="two">${p("M15")}${p("M16")}</li><li>M17 ${PROSE}</li></ol>${p("M18")}
  <h2>Sizes</h2><table id="sizes"><tr><th>Size</th><th>Flow</th></tr><tr id="small"><td>M19</td><td>2</td></tr>
    <tr><td>M20</td><td>4</td></tr></table>${p("M21")}
  <h2>Replies</h2><div id="replies"><div id="post-7">${p("M22")}<h2>Update</h2>${p("M23")}</div><div id="post-12">${p("M24")}</div>
  <div id="post-13">${p("M25")}</div></div>`,
);

describe("a fragment's answer", () => {
  test("ends with what the fragment names, and gives the start of what follows", async () => {
    const { session } = await setup({ routes: { "/": MANUAL } });
    const whole = (await session.fetch({ url })).data.content;
    const expected = {
      setup: "M1 M2 M3 M4 M5",
      pipes: "M2 M3 M4",
      aside: "M3 M4",
      short: "M6",
      glossary: "M7 M8 M9 M10 M26 M27 M11",
      Valve: "M7 M8",
      "Valve.open": "M8",
      mode: "M9 M10",
      state: "M26 M27",
      body: "M11",
      steps: "M12 M13 M14 M15 M16 M17",
      one: "M12 M13 M14",
      inner: "M13",
      two: "M15 M16",
      sizes: "M19 M20",
      small: "M19",
      "post-7": "M22 M23",
      "post-12": "M24",
      ":~:text=M3%20the%20pump": "M3 M4",
      ":~:text=M3,M5": "M3 M4 M5",
    };
    const found = {};
    for (const fragment of Object.keys(expected)) {
      const { text, data } = await session.fetch({ url: `${url}#${fragment}` });
      found[fragment] = marksIn(text);
      expect(data.content).toBe(whole.slice(data.start, data.nextStart));
      expect(text).toMatch(new RegExp(`^Section: .* start=${data.nextStart}\\.$`, "m"));
    }
    expect(found).toEqual(expected);
    expect((await session.fetch({ url: `${url}#small` })).text).toMatch(/>\n\| Size \| Flow \|\n.*\n\| M19 /);
    expect(marksIn((await session.fetch({ url: `${url}#replies` })).text)).toBe("M22 M23 M24 M25");
    const last = await session.fetch({ url: `${url}#post-13` });
    expect([marksIn(last.text), last.data.nextStart]).toEqual(["M25", undefined]);
  });

  test("to a footnote is that note", async () => {
    const cite = (n) => `<sup><a href="#fn${n}" role="doc-noteref">${n}</a></sup>`;
    const notes = `<section role="doc-endnotes"><ol><li id="fn1">${p("M1")}${p("M2")}</li><li id="fn2">${p("M3")}</li></ol></section>`;
    const { session } = await setup({ routes: { "/": article("Notes", `${p(cite(1))}${p(cite(2))}${notes}`) } });
    expect(marksIn((await session.fetch({ url: `${url}#fn1` })).text)).toBe("M1 M2");
  });

  test.each([
    ["#top", "## One\n\nM1\n\n## Two\n\nM2", "M1 M2"],
    ["#one", "## One\n\nM1\n\n## Two\n\nM2", "M1"],
    ["#title", "# Title\n\nM1\n\n## Two\n\nM2", "M1 M2"],
    ["#old", 'M1\n\n<a name="old"></a>\n\n## One\n\nM2\n\n### Sub\n\nM3\n\n## Two\n\nM4', "M2 M3"],
    ["#one", "# Title\n\n## One\n\n```\n# M1\n```\n\nM2\n\n# Two\n\nM3", "M1 M2"],
  ])("to %s in served Markdown", async (fragment, source, marks) => {
    const { session } = await setup({ routes: { "/": markdown(source) } });
    expect(marksIn((await session.fetch({ url: url + fragment })).data.content)).toBe(marks);
  });

  test("is one page of a PDF, or a range of lines", async () => {
    const pdf = send(makePdf([["Rain on M1."], ["Sun on M2."], ["Frost on M3."]]));
    const { session } = await setup({ routes: { "/a.pdf": pdf, "/a.txt": plain(repeat(5, (n) => `M${n + 1}`)) } });
    const marks = [];
    for (const path of ["a.pdf#page=1", "a.pdf#page=2", "a.txt#L2-L3", "a.txt#L4"])
      marks.push(marksIn((await session.fetch({ url: url + path })).data.content));
    expect(marks).toEqual(["M1", "M2", "M2 M3", "M4 M5"]);
  });

  test("to a section longer than the room comes in parts that fit, and add up to the section", async () => {
    const section = `## Log\n\n${repeat(12, () => PROSE, "\n\n")}\n\n\`\`\`\n${repeat(150, (n) => `open(${n})`)}\n\`\`\`\n\n`;
    const { session } = await setup({ routes: { "/": markdown(`# Title\n\n${section}## Next\n\n${PROSE}`) } });
    const reading = fc.asyncProperty(fc.integer({ min: 300, max: 2500 }), async (max_chars) => {
      const parts = [];
      do parts.push(await session.fetch({ url: `${url}#log`, max_chars, start: parts.at(-1)?.data.nextStart }));
      while (parts.at(-1).text.includes("Part of a section"));
      expect(parts.length).toBeGreaterThan(1);
      expect(parts.map(({ data }) => data.content).join("")).toBe(section);
      for (const { text } of parts) expect(text.length).toBeLessThanOrEqual(Math.max(max_chars, 1000));
      const next = await session.fetch({ url: `${url}#log`, start: parts.at(-1).data.nextStart });
      expect(next.data.content).toMatch(/^## Next/);
    });
    await fc.assert(reading, { seed: 4, numRuns: 6 });
  });
});

describe("an outline", () => {
  const outlined = async (headings) => {
    const source = headings.map((heading) => `${heading}\n\n${PROSE.repeat(3)}`).join("\n\n");
    const { session } = await setup({ routes: { "/": markdown(`# Title\n\n${source}`) } });
    const { text, data } = await session.fetch({ url });
    return { text, titles: data.outline.map(({ title }) => title) };
  };
  const many = (count, make) => Array.from({ length: count }, (_, n) => make(n + 1)).flat();

  test.each([
    ["at their level", "##", "##"],
    ["above their level", "###", "##"],
  ])("that is thinned says so, and keeps numbered headings before others %s", async (_where, numbered, other) => {
    const { text, titles } = await outlined(
      many(20, (n) => [`${numbered} ${n}.1 Zone`, ...many(6, () => `${other} Example`)]),
    );
    expect(titles.filter((title) => title !== "Example")).toEqual(["Title", ...many(20, (n) => `${n}.1 Zone`)]);
    expect(text).toContain(`[Thinned: ${titles.length} of 141 sections shown.`);
  });

  test("does not give up its chapters for their numbered steps", async () => {
    const { titles } = await outlined(many(30, (n) => [`## Bed ${n}`, ...many(4, (step) => `### ${step}. Dig`)]));
    expect(titles).toEqual(expect.arrayContaining(many(30, (n) => `Bed ${n}`)));
  });

  test("that is whole has no such note", async () => {
    const { text, titles } = await outlined(many(10, (n) => `## Bed ${n}\n\n${PROSE.repeat(30)}`));
    expect(titles).toHaveLength(11);
    expect(text).not.toContain("Thinned");
  });
});
