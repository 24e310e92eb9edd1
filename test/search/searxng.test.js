import fc from "fast-check";
import { expect, test } from "vitest";
import { behindLimiter, searxngStandIn } from "../support/providers.js";
import { json, redirect, send } from "../support/servers.js";
import { serve } from "../support/world.js";
import { searchingAt } from "./searching.js";

const searxng = (handler = searxngStandIn(), options = {}) => searchingAt("searxng", handler, options);

test("the request is in SearXNG's words, and has no key", async () => {
  const search = { safe_search: "strict", country: "BR", language: "pt", api_key: "left-over-brave-key" };
  const { session, requests, sent } = await searxng(undefined, { search });
  await session.search({ query: "drip", freshness: "month" });
  expect(sent()).toEqual([{ q: "drip", format: "json", safesearch: "2", time_range: "month", language: "pt-BR" }]);
  expect(JSON.stringify(requests)).not.toContain("left-over");
});

test.each([
  ["", "/search?q="],
  ["/search", "/search?q="],
  ["/searxng/", "/searxng/search?q="],
  ["/research", "/research/search?q="],
  ["/search?engines=wiki", "/search?engines=wiki&q="],
])("an endpoint at '%s' is asked at %s", async (base, start) => {
  const { session, requests, origin } = await searxng(undefined, { search: (at) => ({ endpoint: at + base }) });
  await session.search({ query: "q" });
  expect(requests[0].url).toContain(origin + start);
});

test.each([
  ["our user agent", {}],
  ["a browser's user agent", { user_agent: "Mozilla/5.0 Chrome/140.0" }],
])("with %s, the headers pass the limiter and choose no language", async (_name, fetch) => {
  const { session, requests } = await searxng(behindLimiter(searxngStandIn()), { web: { fetch } });
  expect((await session.search({ query: "q" })).data?.results).toHaveLength(2);
  expect(requests[0].headers["accept-language"]).toBe("*");
});

test("a login in the endpoint is sent as Basic authentication", async () => {
  const search = (origin) => ({ endpoint: origin.replace("//", "//me:p%40ss-word1@") });
  const { session, requests } = await searxng(undefined, { search });
  await session.search({ query: "q" });
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss-word1")}`);
});

test.each([
  ["css !important", 'css "!important"'],
  ["!!g secrets !!", '"!!g" secrets "!!"'],
  [":fr ?images <3 :has(a)", '":fr" "?images" "<3" ":has(a)"'],
  ['"color: red !important" !x', '"color: red important" "!x"'],
  ["hello! site:a.test a < b ? c : d", "hello! site:a.test a < b ? c : d"],
])("the query %s is sent as %s, and shown as written", async (query, expected) => {
  const { session, sent } = await searxng();
  expect((await session.search({ query })).data.query).toBe(query);
  expect(sent()[0].q).toBe(expected);
});

test("no query reaches SearXNG with a command in it", async () => {
  const { session, sent } = await searxng();
  const pieces = fc.array(fc.constantFrom(...'!!?:<"g3 \t\x1c\x85\u3000'), { maxLength: 12 });
  const holds = async (parts) => {
    await session.search({ query: `${parts.join("")} a` });
    expect(
      sent()
        .at(-1)
        .q.split(/[\s\p{Cc}]/u)
        .filter((word) => /^(?:!|[?:<].)/.test(word)),
    ).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(pieces, holds), { seed: 6, numRuns: 150 });
});

const unresponsive = [
  ["google", "Suspended: CAPTCHA"],
  ["bing", "timeout"],
];

test.each([
  ["JSON switched off", send("<h1>Forbidden</h1>", {}, 403), "search_failed", false, "add json to search.formats"],
  ["a login", send("", {}, 401), "search_failed", false, "user name and password"],
  ["the limiter", send("Too Many Requests", {}, 429), "rate_limited", true, "server.limiter"],
  ["a bad parameter", json({ error: "Invalid value" }, {}, 400), "search_failed", false, "HTTP 400 (Invalid value)"],
  ["a crash", json({ error: "search error" }, {}, 500), "search_failed", true, "HTTP 500 (search error)"],
  ["a web page", send("<h1>Welcome</h1>"), "search_failed", false, "not a SearXNG result"],
  ["a redirect", redirect("/elsewhere"), "search_failed", false, "a redirect, which is not followed"],
  [
    "engines that all failed",
    searxngStandIn({ hits: [], unresponsive }),
    "search_failed",
    true,
    "(google: Suspended: CAPTCHA; bing: timeout)",
  ],
])("%s is explained", async (_name, handler, code, retryable, words) => {
  const { session, requests } = await searxng(handler);
  expect((await session.search({ query: "q" })).error).toEqual({
    code,
    retryable,
    message: expect.stringContaining(words),
  });
  expect(requests).toHaveLength(1);
});

test("failed engines do not spoil the hits of the others", async () => {
  const { session } = await searxng(searxngStandIn({ unresponsive }));
  expect((await session.search({ query: "q" })).data.results).toHaveLength(2);
});

test("a server that hangs up is named as unreachable", async () => {
  const { origin } = await serve((request) => request.socket.destroy());
  const { session } = await searxng(undefined, { search: { endpoint: origin } });
  expect((await session.search({ query: "q" })).text).toMatch(
    /^Error \(search_failed\): The search provider could not be reached/,
  );
});

test("rate_limit paces it", async () => {
  const { session } = await searxng(undefined, { search: { rate_limit: 5 } });
  const started = performance.now();
  await Promise.all([1, 2, 3, 4].map((n) => session.search({ query: `q${n}` })));
  expect(performance.now() - started).toBeGreaterThan(590);
});
