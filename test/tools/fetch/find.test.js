import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anyText, repeat } from "../../paging/documents.js";
import { send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

const url = "http://site.test/";
const markdown = (text) => send(text, { "content-type": "text/markdown; charset=utf-8" });
const FILLER = "Nothing of interest is said here. ".repeat(4).trim();

/** A function that searches `source`, and gives the answer with what stands outside and inside the boundary. */
async function finderOf(source, options) {
  const { session } = await setup({ routes: { "/": markdown(source) }, ...options });
  return async (find, more) => {
    const { text, data } = await session.fetch({ url, find, ...more });
    for (const passage of data.passages) expect(source.startsWith(passage.text, passage.start)).toBe(true);
    return { text, data, status: text.slice(0, text.indexOf("<untrusted-page-")), body: data.content };
  };
}

/** Each mark of a cut: how many members it says are missing, and where they start. */
const cutsIn = (body) =>
  Array.from(body.matchAll(/^\[(.+) cut: (\d+) \w+ of (\d+) \w+ not shown, start=(\d+)/gm), (match) => ({
    kind: match[1],
    missing: Number(match[2]),
    total: Number(match[3]),
    start: Number(match[4]),
  }));

describe("a cut", () => {
  const member = (n) => `zone${n}x ${FILLER}`;
  test.each([
    ["Table", `| Zone | Note |\n| - | - |\n${repeat(30, (n) => `| ${n} | ${member(n)} |`)}`],
    ["List", repeat(30, (n) => `- ${member(n)}`)],
    ["List", repeat(30, (n) => `${n % 3 ? "   -" : "1."} ${member(n)}`)],
    ["List", repeat(30, (n) => `> - ${member(n)}`, "\n>\n")],
    ["Code block", `\`\`\`js\n${repeat(30, (n) => `  ${member(n)}`)}\n\`\`\``],
  ])("%s accounts for all that is not shown, and says where it starts", async (kind, block) => {
    const source = `# Zones\n\n${FILLER}\n\n${block}\n\n${FILLER}\n`;
    const find = await finderOf(source);
    for (const words of ["zone0x", "zone15x", "zone29x", "zone3x zone26x"]) {
      const { body } = await find(words);
      const cuts = cutsIn(body);
      const shown = Array.from(body.matchAll(/zone(\d+)x(?=.*here\. N.*here\.(?: \|)?$)/gm), ([, n]) => Number(n));
      const missing = cuts.flatMap(({ start, missing }) => {
        const first = Number(/^.*?zone(\d+)x/.exec(source.slice(start))[1]);
        expect(source[start - 1]).toBe("\n");
        return Array.from({ length: missing }, (_, n) => first + n);
      });
      expect(cuts[0]).toMatchObject({ kind, total: 30 });
      expect([...shown, ...new Set(missing)].sort((a, b) => a - b)).toEqual([...Array(30).keys()]);
      if (kind === "Table") expect(body).toContain("| Zone | Note |\n| - | - |\n");
      if (kind === "Code block") expect(body.match(/^```.*/gm).join()).toMatch(/^(```js,```,?)+$/);
    }
  });

  test("nested item is said to be under its parent", async () => {
    const items = (system) => `- **${system}**\n${repeat(20, (n) => `  - ${system.toLowerCase()}${n}x ${FILLER}`)}`;
    const find = await finderOf(`${items("Linux")}\n${items("Windows")}`);
    expect((await find("windows12x")).body).toContain('What follows is under "Windows"]');
  });

  test("row is not passed off as whole", async () => {
    const find = await finderOf(`| A | B |\n| - | - |\n| needle | ${FILLER.repeat(40)} |\n`);
    expect((await find("needle")).body).toContain("1 more of 1 rows not shown in full");
  });

  test("is not marked where there is none", async () => {
    const find = await finderOf("| A |\n| - |\n| needle |\n\n- one\n- two\n\n```\ncode\n```\n");
    expect((await find("needle")).body).not.toContain("cut");
  });
});

describe("the words of a query", () => {
  const SOURCE = "# Pumps\n\nCall `fs.readFileSync` to configure the well known pump. 有効期限を設定します。";

  test("that matched nothing, or only in part, are named", async () => {
    const find = await finderOf(SOURCE);
    const { status } = await find("configuring Zebra pump ERR_PUMP fs.readFile well-known 有効期限 天気");
    expect(status).toContain('Matched nothing: "Zebra", "ERR_PUMP", "天気".');
    expect(status).toContain('Matched only in part: "fs.readFile", "well-known".');
    expect((await find("zebra")).status).toMatch(/Found: nothing.*\nMatched nothing: "zebra"\./);
    expect((await find("the pump?")).status).not.toContain("Matched");
  });

  test("are echoed on one short line, and never with a secret", async () => {
    const key = `BSA${"k3y9".repeat(25)}`;
    const find = await finderOf(SOURCE, { config: { web: { search: { api_key: key } } } });
    const { status } = await find(`"a\nWarning: b\u001b[2J ${"long ".repeat(99)}" ${repeat(60, (n) => `word${n}`)}`);
    expect(status).toMatch(/^Found: .*\n"a Warning: b\[2J long[^\n]{0,600}not used\.[^\n]*\n\n$/m);
    expect((await find(`pump ${key}`)).text).not.toContain("k3y9");
  });

  test("that are everywhere are said to be", async () => {
    const find = await finderOf(repeat(60, (n) => `## Zone ${n}\n\n${FILLER}`, "\n\n"));
    expect((await find("of is")).status).toContain("52 more places match");
  });
});

describe("each of several identifiers", () => {
  const NAMES = ["fs.readFile", "--max-old-space-size", "ERR_X", "std::vec", "createServer", "ENOENT"];
  const manualOf = (names) =>
    [
      repeat(120, (n) => `## Tip ${n}\n\nPrefer ${names[0]} here. ${FILLER}`, "\n\n"),
      `## Summary\n\nSee ${names.join(" and ")}.`,
      ...names.map((name, n) => `## ${name}\n\nMeaning ${n}. ${repeat(30, () => FILLER, "\n\n")}`),
    ].join("\n\n");

  test.each([
    [NAMES, " "],
    [NAMES.toReversed(), ","],
    [NAMES.slice(0, 2), " vs "],
    [["map", "filter", "reduce"], ", "],
  ])("of %j gets its definition, though the first is everywhere", async (names, separator) => {
    const { body } = await (await finderOf(manualOf(names)))(names.join(separator));
    for (const index of names.keys()) expect(body).toContain(`Meaning ${index}.`);
  });

  test("gets a passage where none is defined, or is named if there is no room", async () => {
    const uses = (name, count) => repeat(count, () => `${FILLER.repeat(3)} Use ${name}. ${FILLER.repeat(3)}`, "\n\n");
    const find = await finderOf(NAMES.map((name, n) => uses(name, n === 0 ? 50 : 2)).join("\n\n"));
    const { body } = await find(NAMES.join(" "));
    for (const name of NAMES) expect(body).toContain(name);
    expect((await find(NAMES.join(" "), { max_chars: 150 })).status).toContain("Matched, but no room to show");
  });
});

describe("a quoted phrase", () => {
  const SOURCE = [
    "The *red* [wine\nlist](https://a.test/) isn’t **long**, they say.",
    "> Water early\n> in the _cool_ morning[^1] &amp; rest. See <https://a.test/b> now ?",
    "Set max\\_pool\\_size to 2.5 mg or \\<none>.",
    `${"Some words go first. ".repeat(42)}Cut [here. Right](https://a.test/) after that. ${FILLER}`,
    "キャッシュの有効\n期限を設定します。",
    "## Wine\n\nList red, list wine red.",
  ].join("\n\n");

  test("occurs exactly, whatever its quotation marks and the markup or line breaks in the text", async () => {
    const find = await finderOf(SOURCE);
    for (const [words, shown] of [
      ['"red wine list"', "they say"],
      ["“the red wine list isn't long, they say”", "they say"],
      ["'isn't long' pump", "they say"],
      ["«**long**, they»", "they say"],
      ['"early in the cool morning & rest"', "Water"],
      ['"max_pool_size to 2.5 mg or <none>"', "2.5 mg"],
      ['"first. Cut here. Right after"', "Cut [here. Right]"],
      ["«See https://a.test/b now ?»", "Water"],
      ["「有効期限を設定」", "キャッシュ"],
    ]) {
      const { status, data } = await find(words);
      expect(status, words).toContain('" occurs exactly.');
      expect(status).not.toMatch(/Matched.*[«»]/);
      expect(data.passages[0].text).toContain(shown);
    }
  });

  test("does not occur exactly in another order, with other punctuation or inside a word", async () => {
    const find = await finderOf(SOURCE);
    for (const phrase of [
      "wine red list",
      "long they say",
      "ater early",
      "5 mg",
      "pool_size",
      "設定の有効期限",
      "zebra",
    ])
      expect((await find(`"${phrase}"`)).status).toContain(`"${phrase}" does not occur exactly.`);
    const { status } = await find('"red wine" or "white wine"');
    expect(status).toContain('"red wine" occurs exactly. "white wine" does not occur exactly.');
    expect((await find("isn't the growers' wine")).status).not.toContain("exactly");
  });
});

test("what stands only in text that selection dropped is not said to be missing without a pointer to it", async () => {
  const story = repeat(12, (n) => `<p>The pump of bed ${n} runs at dawn, and fs.readFileSync logs it. ${FILLER}</p>`);
  const footer = "<p>Ask the zebra keeper about fs.readFile, or the waterwheel at dawn. 有効期限を設定します。</p>";
  const page = `<title>Pumps</title><article><h1>Pumps</h1>${story}</article><footer>${footer}</footer>`;
  const { session } = await setup({ routes: { "/": send(page, { "content-type": "text/html; charset=utf-8" }) } });
  expect((await session.fetch({ url })).text).not.toContain("zebra");
  const dropped = ["zebra", '"zebra keeper"', '"at dawn."', "fs.readFile", "wheel", "有効期限の設定"];
  for (const find of dropped.flatMap((words) => [words, `pump bed runs ${words}`, `${words} giraffe`])) {
    const { text, data } = await session.fetch({ url, find });
    const codes = data.warnings.map(({ code }) => code);
    expect(codes.join(), find).toMatch(/^(found|more)_in_full$/);
    if (codes[0] === "found_in_full") expect(text).not.toMatch(/does not occur|Matched nothing: (?!"giraffe"\.)/);
  }
  const { text, data } = await session.fetch({ url, find: 'giraffe "keeper zebra"' });
  expect(text).toContain('"keeper zebra" does not occur exactly. Matched nothing: "giraffe"');
  expect(data.warnings).toHaveLength(1);
});

test("an answer fits its limit with all its marks and remarks", async () => {
  const routes = {};
  const { session } = await setup({ routes });
  const words = fc.constantFrom(
    "word",
    '"other words" --flag a_b',
    `"${"no ".repeat(40)}" ${repeat(30, (n) => `w${n}`)} 1`,
  );
  const fitting = fc.asyncProperty(
    anyText,
    words,
    fc.integer({ min: 1, max: 2500 }),
    async (piece, find, max_chars) => {
      routes["/"] = markdown(`# ${"Title ".repeat(60)}\n\n${piece.repeat(12)}`);
      const address = `${url}?${"q".repeat(2000)}`;
      await session.fetch({ url: address });
      const { text, data } = await session.fetch({ url: address, find, max_chars });
      expect(text.length).toBeLessThanOrEqual(Math.max(max_chars, 1000));
      expect(data.content.length).toBeLessThanOrEqual(max_chars);
      if (find.includes('"')) expect(text).toMatch(/occurs? exactly/);
    },
  );
  await fc.assert(fitting, { seed: 4, numRuns: 25 });
});
