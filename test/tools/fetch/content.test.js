import { describe, expect, test } from "vitest";
import { makePdf } from "../../extract/make-pdf.js";
import { article, send } from "../../support/servers.js";
import { setup } from "../../support/world.js";

async function fetchBody(body, contentType, { status = 200, config, ...parameters } = {}) {
  const route = (_request, response) =>
    response.writeHead(status, contentType ? { "content-type": contentType } : {}).end(body);
  const { session } = await setup({ routes: { "/": route }, config });
  return session.fetch({ url: "http://site.test/", ...parameters });
}

test.each([
  ["text/markdown", "# Pumps\r\n\r\n* one  \r\n<b>two</b>\r\n"],
  ["application/json", '{ "a":  "<b>&amp;</b>",\n"n": 12345678901234567890 }'],
  ["text/html", '{"error":"<b>none</b>"}'],
  ["text/csv", 'zone,"a, b"\r\n1,2\r\n'],
  ["application/xml", '<?xml version="1.0"?>\n<zones><p id="1"/></zones>'],
  ["application/octet-stream", "def main():\n\treturn '<p>'\n"],
  [undefined, "Größe: 12 ℓ"],
])("a text sent as %s is untouched", async (contentType, body) => {
  expect((await fetchBody(body, contentType)).data).toMatchObject({ content: body, warnings: [] });
});

describe.each([undefined, "application/octet-stream", "text/plain"])("sent as %s", (contentType) => {
  test.each([
    ["a page", article("Pumps"), "Drip lines deliver"],
    ["a PDF", makePdf([["One."], ["Two."]], { info: "/Title (Pumps)" }), "[Page 1]\n\nOne.\n\n[Page 2]\n\nTwo."],
    [
      "a feed",
      '<feed><title>Pumps</title><entry><title>New</title><link href="/new"/></entry></feed>',
      "## [New](http://site.test/new)",
    ],
  ])("%s is read as what it is", async (_what, body, content) => {
    const { data } = await fetchBody(body, contentType);
    expect(data.title).toBe("Pumps");
    expect(data.content).toContain(content);
  });
});

test("a binary sent as a page is refused with its real type, and the download is stopped", async () => {
  let closed;
  const unfinished = (_request, response) => {
    closed = new Promise((resolve) => response.on("close", resolve));
    response.writeHead(200, { "content-type": "text/html" }).write(Buffer.from("PK\x03\x04".padEnd(2000, "\0")));
  };
  const { session } = await setup({ routes: { "/": unfinished } });
  expect((await session.fetch({ url: "http://site.test/" })).error).toMatchObject({
    code: "unsupported_content",
    message: expect.stringContaining("application/zip, size unknown"),
  });
  await closed;
});

test("a PDF without text says so, with one next step", async () => {
  const { text } = await fetchBody(makePdf(["0 0 9 9 re f"]), "application/pdf");
  expect(text).toMatch(/Warning: This PDF has no text layer/);
  expect(text.match(/Look for a text version/g)).toHaveLength(1);
});

test("a PDF's links count as known URLs", async () => {
  const link = "/Annots [<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (http://docs.test/next) >> >>]";
  const { session } = await setup({
    routes: { "/": send(makePdf([["See here."]], { page: link })), "/next": article("Next") },
    config: { web: { fetch: { known_urls_only: true } } },
    searchProvider: { search: () => [{ title: "Log", url: "http://site.test/", snippet: "" }] },
  });
  await session.search({ query: "log" });
  expect((await session.fetch({ url: "http://docs.test/next" })).ok).toBe(false);
  await session.fetch({ url: "http://site.test/" });
  expect((await session.fetch({ url: "http://docs.test/next" })).ok).toBe(true);
});

test("a PDF that was cut off is not passed off as whole", async () => {
  const pdf = makePdf([["One."], ["Two."]]);
  const { session } = await setup({
    routes: { "/": send(pdf.subarray(0, 600), { "content-length": pdf.length, connection: "close" }) },
  });
  expect((await session.fetch({ url: "http://site.test/" })).text).toMatch(/incomplete/);
});

test.each([200, 204])("an empty answer with status %i is called empty", async (status) => {
  expect((await fetchBody("", undefined, { status })).text).toContain("Whole document: 0 characters.");
});

describe("a wall", () => {
  const page = (title, body) => `<!doctype html><html><head><title>${title}</title></head><body>${body}</body></html>`;
  const SHELL = page("App", '<div id="root">Loading…</div><script src="/app.js"></script>');
  const BOT = page("Just a moment...", "<p>Verify you are human by completing the action below.</p>");

  test.each([
    ["needs_javascript", SHELL, /JavaScript.*Try mode "raw".*web.fetch.browser/],
    ["bot_wall", BOT, /check for bots.*Use another source/],
    ["login_wall", page("Sign in", '<form><p>Sign in to continue</p><input type="password"></form>'), /sign in.*tell/],
    [
      "consent_wall",
      page("Before you continue", "<p>We use cookies and data to deliver our services.</p><button>Accept all</button>"),
      /consent.*not the page's content/,
    ],
  ])("is named as %s above the content, with the next step", async (code, body, message) => {
    for (const parameters of [{}, { find: "pump" }]) {
      const { data, text } = await fetchBody(body, "text/html", parameters);
      expect(data.warnings).toEqual([{ code, message: expect.stringMatching(message) }]);
      expect(text.split("<untrusted-page-")[0]).toContain(`Warning: ${data.warnings[0].message}`);
    }
  });

  test("of JavaScript points to rendered where there is a browser", async () => {
    const { text } = await fetchBody(SHELL, "text/html", { config: { web: { fetch: { browser: "auto" } } } });
    expect(text).toContain('Try mode "rendered"');
  });

  test("in raw mode never suggests raw", async () => {
    expect((await fetchBody(SHELL, "text/html", { mode: "raw" })).text).not.toContain('mode "raw"');
  });

  test.each([403, 503])("behind status %i is named in the error", async (status) => {
    const { error, text } = await fetchBody(BOT, "text/html", { status });
    expect(error).toMatchObject({ code: "http_error", retryable: false });
    expect(text).toMatch(new RegExp(`HTTP ${status}.*\nWarning: .*check for bots`));
    expect(text).not.toContain("Try again later");
  });
});
