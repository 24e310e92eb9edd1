import { expect, test } from "vitest";
import { outcome, setupPolicy } from "../../support/policy.js";
import { article, plain, send } from "../../support/servers.js";

const PAGE = "https://site.test/";
const NEXT = "https://site.test/next";

test.each([
  ["0; url=/next", article("Old"), NEXT],
  ["3;URL='https://site.test/next'", article("Old"), NEXT],
  ["0, next", "", NEXT],
  ["20; url=/next", "<p>We have moved.", NEXT],
  ["20; url=/next", article("Old"), PAGE],
  ["5", article("Old"), PAGE],
  ["0; url=/#top", article("Old"), PAGE],
  ["0; url=mailto:a@site.test", article("Old"), PAGE],
])("the header Refresh: %s is treated as the meta tag is", async (refresh, body, ending) => {
  const tagged = `<meta http-equiv="refresh" content="${refresh}">${body}`;
  for (const route of [send(body, { refresh }), send(tagged)]) {
    const { fetch } = await setupPolicy({ routes: { "/": route } });
    expect((await fetch(PAGE)).data.url).toBe(ending);
  }
});

test("it is followed from a text too, and its target is judged like any hop", async () => {
  const routes = { "site.test/": plain("Moved", { refresh: "0; url=https://other.test/" }) };
  const { fetch, requested } = await setupPolicy({
    routes,
    config: { web: { domains: { denylist: ["other.test"] } } },
  });
  expect([await outcome(fetch(PAGE)), requested()]).toEqual(["web.domains.denylist", [PAGE]]);
});

test("its target may be raw UTF-8, as a Location may", async () => {
  const raw = (request) => request.socket.end("HTTP/1.1 200 OK\r\nRefresh: 0; url=/café\r\nContent-Length: 0\r\n\r\n");
  const { fetch } = await setupPolicy({ routes: { "/": raw } });
  expect((await fetch(PAGE)).data.url).toBe(`${PAGE}caf%C3%A9`);
});
