import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { makePdf } from "../../extract/make-pdf.js";
import { anyText, repeat } from "../../paging/documents.js";
import { article, json, plain, redirect, send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

const url = "http://site.test/";
const limited = (chars) => ({ web: { fetch: { max_content_length: chars } } });
const markdown = (text) => send(text, { "content-type": "text/markdown; charset=utf-8" });

const option = (index) =>
  `<h2 id="opt-${index}"><code>--valve-${index}</code></h2>${repeat(
    4,
    (step) => `<p>Opens zone ${index} at step ${step} 🌱, once the tank has filled and the pump has run for a minute. It
closes again when the soil is wet enough, or when the timer ends, whichever of the two comes first on that day.</p>`,
  )}`;
const MANUAL = article("Valves", repeat(90, option));
const TABLE = `| Zone | Litres |\n| - | - |\n${repeat(600, (index) => `| ${index} | ${index * 7} |`)}`;
const CODE = `\`\`\`js\n${repeat(600, (index) => `open(${index});`)}\n\`\`\``;
const PDF = makePdf(
  Array.from({ length: 12 }, (_, page) =>
    repeat(40, (line) => `Reading ${line} of the day${page + 1} log.`).split("\n"),
  ),
  { info: "/Title (Watering log)" },
);
const FEED = `<rss><channel><title>Garden</title>${repeat(
  150,
  (index) => `<item><title>Week ${index}</title><link>/${index}</link><description>It rained.</description></item>`,
)}</channel></rss>`;

/** Every part, read as a model would: by the `start` that the text gives. */
async function readAll(session, parameters) {
  const parts = [];
  for (let start = 0; start >= 0; start = Number(/^Part .* again with start=(\d+)/m.exec(parts.at(-1).text)?.[1])) {
    parts.push(await session.fetch({ url, ...parameters, ...(start > 0 && { start }) }));
  }
  return parts;
}

describe("parts", () => {
  test.each([
    ["a page", MANUAL, "readability"],
    ["a raw page", MANUAL, "raw"],
    ["Markdown", markdown(`# Log\r\n\r\n${TABLE}\n\n${CODE}`), "readability"],
    ["minified JSON", json(Array(900).fill({ crop: "🌱🌱" })), "readability"],
    ["text without spaces", plain("灌漑👩‍🌾".repeat(2000)), "readability"],
    ["a PDF", send(PDF), "readability"],
    ["a feed", send(FEED), "readability"],
    ["a raw feed", send(FEED), "raw"],
  ])("of %s fit the limit, are counted, and add up from one download", async (_what, route, mode) => {
    const unlimited = await setup({ routes: { "/": route }, config: limited(1_000_000) });
    const whole = (await unlimited.session.fetch({ url, mode })).data.content;
    const { session, requests, lookups } = await setup({ routes: { "/": route }, config: limited(3000) });
    const parts = await readAll(session, { mode });
    expect(parts.length).toBeGreaterThan(2);
    expect(parts.map(({ data }) => data.content).join("")).toBe(whole);
    for (const [index, { text, data }] of parts.entries()) {
      expect(text.length).toBeLessThanOrEqual(3000);
      expect(text.isWellFormed()).toBe(true);
      expect(text).toContain(data.content);
      const end = data.nextStart ?? whole.length;
      expect(text).toContain(
        `Part ${index + 1} of ${parts.length}: characters ${data.start} to ${end} of ${whole.length}.`,
      );
    }
    expect([requests.length, lookups.length]).toEqual([1, 1]);
  });

  test.each([
    ["table", TABLE, /<untrusted-page-\w+>\n\| Zone \| Litres \|\n\| - \| - \|\n\| \d+ [^<]*\|\n<\/untrusted/],
    ["code block", CODE, /<untrusted-page-\w+>\n```js\nopen\([^`]*;\n```\n<\/untrusted/],
  ])("of a %s each stand by themselves", async (_what, source, shape) => {
    const { session } = await setup({ routes: { "/": markdown(source) }, config: limited(2000) });
    const parts = await readAll(session);
    expect(parts.length).toBeGreaterThan(3);
    for (const { text } of parts) expect(text).toMatch(shape);
  });

  test("fit any limit, whatever the title, URL, warnings and parameters", async () => {
    const routes = {};
    const { session } = await setup({ routes });
    const call = fc.record({
      path: fc.constantFrom("", "p".repeat(3000)),
      fragment: fc.constantFrom("", "#nowhere"),
      find: fc.constantFrom(undefined, "word", "absent"),
      max_chars: fc.integer({ min: 100, max: 4000 }),
    });
    const fits = async (text, { path, fragment, ...parameters }) => {
      routes["*"] = markdown(`# ${"Title ".repeat(60)}\n\n${text.repeat(12)}`);
      const { data, text: answer } = await session.fetch({ url: url + path + fragment, ...parameters });
      expect(answer.length).toBeLessThanOrEqual(Math.max(parameters.max_chars, 1000));
      expect(data.content.length).toBeLessThanOrEqual(parameters.max_chars);
      for (const { message } of data.warnings) expect(answer).toContain(message);
    };
    const asking = fc.asyncProperty(anyText, call, async (text, parameters) => {
      // A plain fetch first, so that the next one moves within this text and not an earlier one.
      await fits(text, { ...parameters, fragment: "", find: undefined });
      await fits(text, parameters);
    });
    await fc.assert(asking, { seed: 4, numRuns: 80 });
  });

  test("max_chars cannot raise the limit, and start cannot pass the end", async () => {
    const { session } = await setup({ routes: { "/": MANUAL } });
    const { text, data } = await session.fetch({ url, max_chars: 1_000_000 });
    expect(text.length).toBeLessThanOrEqual(20_000);
    expect(text.length).toBeGreaterThan(17_000);
    expect((await session.fetch({ url, start: data.totalChars })).error).toMatchObject({
      code: "invalid_arguments",
      message: expect.stringContaining(`${data.totalChars} characters`),
    });
  });
});

describe("in a 70,000-character reference", () => {
  test("only the first part has an outline, inside the boundary, and its starts lead to the sections", async () => {
    const { session } = await setup({ routes: { "/": MANUAL } });
    const [first, ...others] = await readAll(session);
    expect(first.data.totalChars).toBeGreaterThan(70_000);
    expect(first.text).toMatch(/<untrusted-page-\w+>\nOutline:\n/);
    expect(others.filter(({ text, data }) => data.outline || text.includes("Outline:"))).toEqual([]);
    const { title, start } = first.data.outline.at(-1);
    expect(start).toBeGreaterThan(0.9 * first.data.totalChars);
    expect(first.text).toContain(`- ${title} (start=${start})`);
    expect((await session.fetch({ url, start })).data.content).toMatch(new RegExp(`^## \`${title}\`\n`));
  });

  test("one option is one call and under 6,000 characters away", async () => {
    const { session } = await setup({ routes: { "/": MANUAL } });
    const { text, data } = await session.fetch({ url, find: "--valve-7" });
    const [best] = data.passages;
    expect(text.length).toBeLessThan(6000);
    expect(best.text).toMatch(/^## `--valve-7`\n\nOpens zone 7 at step 0[\s\S]*zone 7 at step 3/);
    expect(text).toContain(`--valve-7, start=${best.start}]\n${best.text}`);
    expect((await session.fetch({ url, start: best.start })).data.content.startsWith(best.text)).toBe(true);
  });

  test("words that are not there give the outline instead", async () => {
    const { session } = await setup({ routes: { "/": MANUAL } });
    const { text, data } = await session.fetch({ url, find: "xylophone" });
    expect(data).toMatchObject({ content: "", passages: [] });
    expect(text).toMatch(/Found: nothing[\s\S]*Outline:/);
  });

  test.each([
    ["#opt-60", "readability", "## `--valve-60`"],
    ["old#opt-60", "readability", "## `--valve-60`"],
    ["moved", "readability", "## `--valve-61`"],
    ["#opt-60", "raw", '<h2 id="opt-60">'],
  ])("/%s in %s mode starts at its section, and reads on from there", async (path, mode, opening) => {
    const { session, requests } = await setup({
      routes: { "/": MANUAL, "/old": redirect("/"), "/moved": redirect("/#opt-61") },
    });
    const { data } = await session.fetch({ url: url + path, mode });
    expect(data).toMatchObject({ url, warnings: [] });
    expect(data.content.slice(0, opening.length)).toBe(opening);
    const downloads = requests.length;
    expect((await session.fetch({ url: url + path, mode, start: data.nextStart })).data.start).toBe(data.nextStart);
    expect(requests).toHaveLength(downloads);
    expect(requests.filter((request) => request.url.includes("#"))).toEqual([]);
  });

  test("a fragment that names nothing says so", async () => {
    const { session } = await setup({ routes: { "/": MANUAL } });
    const { text, data } = await session.fetch({ url: `${url}#nowhere` });
    expect(data).toMatchObject({ start: 0, warnings: [{ code: "fragment_not_found" }] });
    expect(text).toContain("Warning: The URL's fragment");
  });
});

test("a PDF is found by its words and by #page", async () => {
  const { session } = await setup({ routes: { "/": send(PDF, { "content-type": "application/pdf" }) } });
  const { data } = await session.fetch({ url: `${url}#page=5` });
  expect(data).toMatchObject({ title: "Watering log", content: expect.stringMatching(/^\[Page 5\]/) });
  expect((await session.fetch({ url, find: "day9" })).data.passages[0].path).toEqual(["Page 9"]);
});

describe("the snapshot", () => {
  const edition = (name) => plain(repeat(4000, (index) => `Line ${index} of the ${name} edition.`));

  function laterBy(minutes) {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + minutes * 60_000 });
    onTestFinished(() => vi.useRealTimers());
  }

  test("serves start, find and fragments, while a plain fetch is fresh", async () => {
    const routes = { "/": edition("first") };
    const { session, requests } = await setup({ routes });
    await session.fetch({ url });
    routes["/"] = edition("second");
    for (const parameters of [{ start: 30_000 }, { find: "3999" }, { url: `${url}#L900` }]) {
      expect((await session.fetch({ url, ...parameters })).data.content).toContain("first edition");
    }
    expect(requests).toHaveLength(1);
    expect((await session.fetch({ url })).data.content).toContain("second edition");
    expect((await session.fetch({ url, start: 30_000 })).data.content).toContain("second edition");
    expect(requests).toHaveLength(2);
  });

  test("is kept for each mode", async () => {
    const { session, requests } = await setup({ routes: { "/": MANUAL } });
    for (const mode of ["readability", "raw", "readability", "raw"]) {
      expect((await session.fetch({ url, mode, start: 100 })).data.content.includes("<p>")).toBe(mode === "raw");
    }
    expect(requests).toHaveLength(2);
  });

  test("tells another session nothing", async () => {
    const routes = { "/": edition("first") };
    const { session, web, requests, audit } = await setup({ routes });
    await session.fetch({ url });
    routes["/"] = edition("second");
    const other = await web.createSession();
    const { data } = await other.fetch({ url, start: 30_000 });
    expect(data).toMatchObject({ content: expect.stringContaining("second edition"), warnings: [] });
    expect(requests).toHaveLength(2);
    expect((await audit({ session: other.id }))[0].hops[0].cached).toBeUndefined();
    expect((await session.fetch({ url, start: 30_000 })).data.content).toContain("first edition");
  });

  test.each([
    ["second", ["page_changed"]],
    ["first", []],
  ])("expires after 15 minutes; finding the %s edition then warns of %j", async (name, codes) => {
    const routes = { "/": edition("first") };
    const { session, requests } = await setup({ routes });
    await session.fetch({ url });
    routes["/"] = edition(name);
    laterBy(14);
    await session.fetch({ url, start: 10 });
    expect(requests).toHaveLength(1);
    laterBy(2);
    const { data } = await session.fetch({ url, start: 10 });
    expect(requests).toHaveLength(2);
    expect(data.warnings.map(({ code }) => code)).toEqual(codes);
    expect((await session.fetch({ url, start: 20 })).data.warnings).toEqual([]);
  });

  test("that was used least recently makes room for new ones", async () => {
    // docs/reading.md: 48 MB of snapshots, at four bytes a character. Two of these fit, and three do not.
    const { session, requests } = await setup({ routes: { "*": plain("x".repeat(5_000_000)) } });
    for (const path of "abacab") await session.fetch({ url: url + path, start: 10 });
    expect(requests.map((request) => request.url.at(-1)).join("")).toBe("abcb");
  });

  test("that came through a redirect takes its room once", async () => {
    const moving = (request, response) => redirect(`http://docs.test${request.url}`)(request, response);
    const routes = { "site.test/a": moving, "site.test/b": moving, "*": plain("x".repeat(5_000_000)) };
    const { session, requests } = await setup({ routes });
    for (const path of "abab") await session.fetch({ url: url + path, start: 10 });
    expect(requests).toHaveLength(4);
  });

  test("that is larger than the whole cache is still held, under both ends of its redirect", async () => {
    const routes = { "site.test/": redirect("http://docs.test/"), "docs.test/": plain("x".repeat(13_000_000)) };
    const { session, requests } = await setup({ routes });
    await session.fetch({ url });
    for (const end of [url, "http://docs.test/"]) expect((await session.fetch({ url: end, start: 10 })).ok).toBe(true);
    expect(requests).toHaveLength(2);
  });

  test("is still judged hop by hop, by both hooks, and audited", async () => {
    let refused;
    const hooks = {
      PRE_TOOL_CALL: (call) => (call.url === refused ? { action: "BLOCK", reason: "not now" } : undefined),
      POST_TOOL_RESPONSE: () => (refused === "response" ? { action: "BLOCK", reason: "not now" } : undefined),
    };
    const { session, requests, audit } = await setup({
      routes: { "site.test/": redirect("http://docs.test/"), "docs.test/": edition("first") },
      hooks,
    });
    await session.fetch({ url });
    for (refused of [url, "http://docs.test/", "response"]) {
      expect((await session.fetch({ url, find: "3999" })).error.code).toBe("policy_blocked");
    }
    refused = undefined;
    expect((await session.fetch({ url, find: "3999" })).ok).toBe(true);
    expect(requests).toHaveLength(2);
    const records = await audit();
    expect(records.map(({ verdict }) => verdict)).toEqual(["allowed", "blocked", "blocked", "blocked", "allowed"]);
    expect(records[4].hops).toMatchObject([{ cached: true }, { cached: true }]);
  });

  test("is not replaced by an error page", async () => {
    const routes = { "/": edition("first") };
    const { session } = await setup({ routes });
    await session.fetch({ url });
    routes["/"] = plain("Down for the night", {}, 503);
    expect((await session.fetch({ url })).error.code).toBe("http_error");
    expect((await session.fetch({ url, start: 10 })).data.content).toContain("first edition");
  });
});
