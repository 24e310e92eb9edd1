import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { article, plain, redirect, send } from "../support/servers.js";
import { app, forAnyOrigin, script, setupRendering } from "./browser-support.js";

describe("a page's requests", () => {
  test("are judged hop by hop before any lookup, from frames and workers too", async () => {
    const asked = [];
    const { render, lookups, hops } = await setupRendering({
      domains: { denylist: ["*.ads.test"] },
      hooks: { PRE_TOOL_CALL: ({ url }) => void asked.push(url) },
      routes: {
        "/": app(
          `await attempt("direct", "https://page.ads.test/"); await attempt("hops", "/one"); await attempt("fine", "/three");
          say((await new Promise((resolve) => { new Worker("/worker.js").onmessage = resolve })).data);`,
          '<iframe src="https://other.test/frame"></iframe>',
        ),
        "/one": redirect("/two"),
        "/two": redirect("https://hop.ads.test/"),
        "/three": redirect("https://docs.test/four"),
        "/four": forAnyOrigin("four"),
        "/frame": app(`await attempt("framed", "https://frame.ads.test/")`),
        "/worker.js": script(
          `fetch("https://worker.ads.test/").catch(() => fetch("/four")).then((answer) => answer.text()).then((text) => postMessage("worker gave " + text))`,
        ),
      },
    });
    const { text, data } = await render("https://site.test/");
    expect(text).toMatch(/direct failed.*hops failed.*fine gave four.*worker gave four/s);
    expect(data.warnings).toEqual([
      { code: "requests_refused", message: expect.stringContaining("4 by web.domains.denylist") },
    ]);
    expect(new Set(lookups)).toEqual(new Set(["site.test", "other.test", "docs.test"]));
    expect(asked).toEqual(
      expect.arrayContaining(["https://site.test/two", "https://docs.test/four", "https://other.test/frame"]),
    );
    const refused = (await hops()).filter(({ refusedBy }) => refusedBy).map(({ url }) => new URL(url).host);
    expect(refused.sort()).toEqual(["frame", "hop", "page", "worker"].map((name) => `${name}.ads.test`));
  });

  test("skip images, fonts and media, and download the page once", async () => {
    const html = `<img src="/a.png"><video src="/a.mp4" autoplay></video><link rel="stylesheet" href="/a.css">`;
    const css = "@font-face { font-family: a; src: url(/a.woff) } p { font-family: a; background: url(/b.png) }";
    const { render, sent, requests } = await setupRendering({
      routes: { "/": app("", html), "/a.css": send(css, { "content-type": "text/css" }) },
    });
    expect((await render("https://site.test/")).data.warnings).toEqual([]);
    expect(sent()).toEqual(["GET https://site.test/", "GET https://site.test/a.css"]);
    expect(requests[1].headers["user-agent"]).toMatch(/^triggerfish-web\//);
  });

  test("keep to the browser's rules on origins", async () => {
    const allowing = { "access-control-allow-origin": "*", "access-control-allow-headers": "content-type" };
    const { render } = await setupRendering({
      routes: {
        "/": app(`await attempt("closed", "https://other.test/closed");
          await attempt("query", "https://other.test/query", { method: "POST", headers: { "content-type": "application/json" }, body: '{"q":"é"}' });
          await attempt("blob", "/query", { method: "POST", body: new Blob(["pump"]) });`),
        "/closed": plain("not for other sites"),
        "/query": (request, response) => request.pipe(response.writeHead(200, allowing)),
      },
    });
    expect((await render("https://site.test/")).text).toMatch(/closed failed.*query gave \{"q":"é"\}.*blob gave pump/s);
  });

  test("are bounded in number, in bytes and in the audit log", async () => {
    const { render, requests, hops } = await setupRendering({
      fetch: { max_bytes: 100_000 },
      routes: {
        "/many": app(
          `await Promise.allSettled(Array.from({ length: 400 }, (_, n) => fetch("/n?" + n + "x".repeat(3000)))); say("Done.")`,
        ),
        "/heavy":
          app(`await attempt("huge", "/huge"); await attempt("upload", "/n", { method: "POST", body: "x".repeat(300000) });
          for (let n = 0; n < 9; n++) await fetch("/big").catch(() => {}); say("Done.")`),
        "/n": plain("n"),
        "/huge": plain("x".repeat(100_001)),
        "/big": plain("x".repeat(90_000)),
      },
    });
    expect((await render("https://site.test/many")).text).toMatch(/100 by page-limits.*Done/s);
    expect(requests.splice(0)).toHaveLength(301);
    expect(JSON.stringify(await hops()).length).toBeLessThan(250_000);
    expect((await render("https://site.test/heavy")).text).toMatch(/huge failed.*upload failed.*Done/s);
    expect(requests.map(({ url }) => new URL(url).pathname)).toEqual(["/heavy", "/huge", "/big", "/big", "/big"]);
  });

  test("count once for a rate limit and ask once for approval, however long the answer takes", async () => {
    const approve = vi.fn(() => sleep(9000, true));
    const { render } = await setupRendering({
      approve,
      policy: {
        rules: [
          { hook: "PRE_TOOL_CALL", conditions: [{ tool_name: "web_fetch" }], rate_limit: "1/hour" },
          { hook: "PRE_TOOL_CALL", conditions: [{ domain: "other.test" }], action: "REQUIRE_APPROVAL" },
        ],
      },
      routes: {
        "/": app(`await Promise.all([1, 2].map((n) => attempt("data", "https://other.test/data?" + n)))`),
        "/data": forAnyOrigin("pumps"),
      },
    });
    expect((await render("https://site.test/")).text.match(/data gave pumps/g)).toHaveLength(2);
    expect(approve).toHaveBeenCalledOnce();
    expect((await render("https://site.test/")).error.code).toBe("rate_limited");
  });

  test("do not get a site's text past a rule on that site", async () => {
    const { render } = await setupRendering({
      policy: { rules: [{ hook: "POST_TOOL_RESPONSE", conditions: [{ domain: "other.test" }], action: "BLOCK" }] },
      routes: { "/": app("", '<iframe src="https://other.test/frame"></iframe>'), "/frame": article("Framed") },
    });
    expect((await render("https://site.test/")).error.code).toBe("policy_blocked");
  });

  test("obey robots.txt for documents, when it is respected", async () => {
    const { render, sent } = await setupRendering({
      fetch: { respect_robots: true },
      routes: { "/": app(`location = "/closed"`), "/robots.txt": plain("User-agent: *\nDisallow: /closed") },
    });
    expect((await render("https://site.test/")).text).toContain("stopped by web.fetch.respect_robots");
    expect(sent()).not.toContain("GET https://site.test/closed");
  });
});
