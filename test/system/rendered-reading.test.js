import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { makePdf } from "../extract/make-pdf.js";
import { article, json, plain, redirect, send } from "../support/servers.js";
import { app, setupRendering, wrappedChromium } from "./browser-support.js";

const late = (delayMs, handler) => (request, response) => sleep(delayMs).then(() => handler(request, response));
const shell = (script) => `<!doctype html><title>Shop</title><div id="root">Loading…</div><script>${script}</script>`;
const FILL = `fetch("/data").then((answer) => answer.text()).then((html) => { root.innerHTML = html })`;
const DATA = article("Pumps", '<p>See the <a href="valves">valves</a> that we have tried over the years.</p>');

describe("a rendered page", () => {
  test("has the text that a plain fetch says is missing", async () => {
    const { render, session } = await setupRendering({
      routes: {
        "/shop/":
          '<!doctype html><div id="root"></div><noscript>Enable JavaScript</noscript><script src="/app.js"></script>',
        "/app.js": send(gzipSync(FILL), { "content-type": "text/javascript", "content-encoding": "gzip" }),
        "/data": late(1500, send(DATA)),
      },
    });
    expect((await session.fetch({ url: "https://site.test/shop/" })).text).toContain('Try mode "rendered"');
    const { data } = await render("https://site.test/shop/");
    expect(data).toMatchObject({ title: "Pumps", warnings: [] });
    expect(data.content).toContain("[valves](https://site.test/shop/valves)");
  });

  test("that needs no script reads as it does in a plain fetch", async () => {
    const html = `<h2>Sizes &amp; "rates"</h2><table><tr><th>Pipe<th>Flow<tr><td>16 mm<td>2 &lt; 4 l/h</table>
<pre><code class="language-sh">\npump --on\n  pump --off</code></pre><ul><li>One<br>line<li>Två</ul><p>H<sub>2</sub>O <img src="a.png" alt="A tank"></p>`;
    const { render, session } = await setupRendering({ routes: { "/": article("Drip lines", html) } });
    expect((await render("https://site.test/")).data).toEqual(
      (await session.fetch({ url: "https://site.test/" })).data,
    );
  });

  test("holds its open shadow roots and its frames, in order, and nothing hidden", async () => {
    const sentence = (name) => `<p>The ${name} part tells how often the filter should be rinsed in summer.</p>`;
    const { render } = await setupRendering({
      routes: {
        "/": app(
          `document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML = '<style>p { display: block }</style>${sentence("first")}<slot></slot>';
          Array.prototype[Symbol.iterator] = JSON.stringify = window.getComputedStyle = () => { throw new Error("broken") };`,
          `<link rel="stylesheet" href="/a.css"><x-card>${sentence("second")}<div slot="none">${sentence("unslotted")}</div></x-card>
<iframe src="/same"></iframe><iframe src="https://other.test/in/frame"></iframe><iframe srcdoc="${sentence("sixth")}"></iframe>
<iframe src="/unseen" class="a"></iframe><div class="a">${sentence("undisplayed")}</div><div class="b">${sentence("offscreen")}</div>
<div class="c">${sentence("transparent")}</div><form><input name="attributes"><input name="childNodes"><input name="localName"></form>`,
        ),
        "/a.css": send(".a { display: none } .b { position: absolute; left: -9999px } .c { opacity: 0 }", {
          "content-type": "text/css",
        }),
        "/same": sentence("third"),
        "/in/frame": `${sentence('<a href="more">fourth</a>')}<iframe src="https://docs.test/nested"></iframe>`,
        "/nested": sentence("fifth"),
        "/unseen": sentence("unseen"),
      },
    });
    const { content } = (await render("https://site.test/")).data;
    expect([...content.matchAll(/The (\S+) part/g)].map(([, name]) => name)).toEqual([
      "first",
      "second",
      "third",
      "[fourth](https://other.test/in/more)",
      "fifth",
      "sixth",
    ]);
  });

  test("has the cookies of its redirects and scripts, and the next call has none", async () => {
    const { render } = await setupRendering({
      routes: {
        "/start": redirect("/", { "set-cookie": ["a=1; HttpOnly", "b=2"] }),
        "/": app(
          `await attempt("before", "/cookies"); say("Stored " + localStorage.n); document.cookie = "c=3"; localStorage.n = 1; await attempt("after", "/cookies")`,
        ),
        "/cookies": (request, response) => plain(request.headers.cookie ?? "none")(request, response),
      },
    });
    expect((await render("https://site.test/start")).text).toMatch(/before gave a=1; b=2\n.*after gave a=1; b=2; c=3/s);
    expect((await render("https://site.test/")).text).toMatch(/before gave none.*Stored undefined/s);
  });

  test("is read in its own encoding, whatever its type is called", async () => {
    const body = Buffer.from(app(`say("Crème" + " brûlée")`), "latin1");
    const headers = { "content-type": "text/plain; charset=iso-8859-1", "content-disposition": "attachment" };
    const { render } = await setupRendering({ routes: { "/": send(body, headers) } });
    expect((await render("https://site.test/")).text).toContain("Crème brûlée");
  });

  test("says so when it is nested too deep to be read whole", async () => {
    const nest = `let box = document.querySelector("#said");
      for (let n = 0; n < 450; n++) box = box.appendChild(document.createElement("div"));
      box.textContent = "The innermost reply."`;
    const { render } = await setupRendering({ routes: { "/": app(nest) } });
    const { data } = await render("https://site.test/");
    expect(data.warnings).toEqual([{ code: "truncated", message: expect.stringContaining("nested") }]);
  });

  test("is cut, with a warning, when its scripts make it larger than max_bytes", async () => {
    const { render } = await setupRendering({
      fetch: { max_bytes: 50_000 },
      routes: { "/": app(`for (let n = 0; n < 5000; n++) say("Reading " + n + " of the meter was normal.")`) },
    });
    const { data } = await render("https://site.test/");
    expect(data.warnings).toEqual([{ code: "truncated", message: expect.stringContaining("max_bytes") }]);
    expect(data.totalChars).toBeLessThan(50_000);
  });
});

describe("waiting", () => {
  test("outlasts a timer on a page that says it is loading", async () => {
    const { render } = await setupRendering({
      routes: { "/": shell(`setTimeout(() => ${FILL}, 1500)`), "/data": DATA },
    });
    expect((await render("https://site.test/")).text).toContain("valves");
  });

  test("ends for a page that never falls quiet, and says so", async () => {
    const { render } = await setupRendering({
      routes: { "/": app(`fetch("/never"); say("Ready.")`), "/never": () => {} },
    });
    expect((await render("https://site.test/")).text).toMatch(/still loading.*Ready/s);
  });

  test("ends before the deadline, and does not pass off a shell as the page", async () => {
    const { render } = await setupRendering({
      fetch: { timeout: 40_000 },
      routes: { "/": shell(FILL), "/data": () => {} },
    });
    const { data } = await render("https://site.test/");
    expect(data.warnings.map(({ code }) => code)).toEqual(["truncated", "needs_javascript"]);
    expect(data.warnings[1].message).toContain("Even after its JavaScript ran");
  });
});

describe("a page that moves on", () => {
  const routes = {
    "/go": (request, response, url) => send(shell(`location = "${url.searchParams.get("to")}"`))(request, response),
    "/refresh": '<meta http-equiv="refresh" content="0; url=https://other.test/hop">',
    "/hop": redirect("/article"),
    "/article": app(`say("Arrived.")`),
    "/data.json": json({ flow: 4 }),
    "/gone": plain("No such pump", {}, 404),
    "/setup.zip": send("PK\x03\x04\0\0\0", { "content-type": "application/zip" }),
    "/again": shell("location.reload()"),
  };

  test.each([
    [
      "/go?to=https://other.test/hop",
      { data: { url: "https://other.test/article", content: expect.stringContaining("Arrived.") } },
    ],
    ["/refresh", { data: { url: "https://other.test/article" } }],
    ["/go?to=/data.json", { data: { url: "https://site.test/data.json", content: '{"flow":4}' } }],
    ["/go?to=/gone", { error: { code: "http_error", message: expect.stringMatching(/HTTP 404.*No such pump/s) } }],
    ["/go?to=/setup.zip", { text: expect.stringContaining("stopped by unsupported_content") }],
    ["/again", { error: { code: "too_many_redirects" } }],
  ])("is followed from %s", async (path, expected) => {
    const { render } = await setupRendering({ routes });
    expect(await render(`https://site.test${path}`)).toMatchObject(expected);
  });
});

test("what is not HTML is read with no browser", async () => {
  const chromium = wrappedChromium();
  const { render } = await setupRendering({
    fetch: { browser: chromium.path },
    routes: { "/a.json": json({ flow: 4 }), "/a.pdf": send(makePdf([["Pump manual"]])) },
  });
  expect((await render("https://site.test/a.json")).data.content).toBe('{"flow":4}');
  expect((await render("https://site.test/a.pdf")).data.content).toContain("Pump manual");
  expect((await render("https://site.test/missing")).error.code).toBe("http_error");
  expect(chromium.started()).toEqual([]);
});
