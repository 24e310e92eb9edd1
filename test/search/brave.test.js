import { describe, expect, test } from "vitest";
import { stopClock } from "../support/clock.js";
import { BRAVE_KEY, braveError, braveStandIn } from "../support/providers.js";
import { braveResults, json, redirect, send } from "../support/servers.js";
import { serve } from "../support/world.js";
import { searchingAt } from "./searching.js";

const brave = (handler = braveStandIn(), options = {}) => searchingAt("brave", handler, options);
const together = (session, count) =>
  Promise.all(Array.from({ length: count }, (_, n) => session.search({ query: `question ${n}` })));

describe("the request", () => {
  test("is a GET with the key in its header", async () => {
    const { session, requests, sent } = await brave();
    await session.search({ query: "drip" });
    expect(requests).toMatchObject([
      { method: "GET", headers: { "x-subscription-token": BRAVE_KEY, accept: "application/json" } },
    ]);
    expect(sent()).toEqual([
      { q: "drip", count: "5", safesearch: "moderate", text_decorations: "false", result_filter: "web" },
    ]);
  });

  test("carries freshness, safe search, country and language in Brave's words", async () => {
    const { session, sent } = await brave(undefined, {
      search: { safe_search: "strict", country: "jp", language: "ja" },
    });
    for (const freshness of ["day", "week", "month", "year"]) await session.search({ query: "q", freshness });
    expect(sent().map(({ freshness }) => freshness)).toEqual(["pd", "pw", "pm", "py"]);
    expect(sent()[0]).toMatchObject({ safesearch: "strict", country: "JP", search_lang: "jp" });
  });

  test.each([
    ["/", "/res/v1/web/search"],
    ["/res/v1", "/res/v1/web/search"],
    ["/res/v1/web/search/", "/res/v1/web/search"],
    ["/brave", "/brave/res/v1/web/search"],
  ])("to an endpoint at %s goes to %s", async (base, path) => {
    const { session, requests } = await brave(undefined, { search: (origin) => ({ endpoint: origin + base }) });
    await session.search({ query: "q" });
    expect(new URL(requests[0].url).pathname).toBe(path);
  });

  test("may have 400 characters and 50 words, and a longer one is not sent", async () => {
    const { session, requests } = await brave();
    for (const query of ["🌱".repeat(400), "a ".repeat(50)]) expect((await session.search({ query })).ok).toBe(true);
    for (const query of ["a".repeat(401), "a ".repeat(51)]) {
      expect((await session.search({ query })).text).toMatch(
        /^Error \(invalid_arguments\).*400 characters and 50 words/,
      );
    }
    expect(requests).toHaveLength(2);
  });
});

describe("the answer", () => {
  const spent = { "x-ratelimit-limit": "1, 2000", "x-ratelimit-remaining": "1, 0", "x-ratelimit-reset": "1, 99999" };
  const cutOff = (_request, response) => {
    response.writeHead(200, { "content-length": 500 }).write('{"type":"search","web":', () => response.destroy());
  };

  test.each([
    ["a bad key", braveError(422, "SUBSCRIPTION_TOKEN_INVALID"), "search_failed", false, "web.search.api_key"],
    ["a bad parameter", braveError(422, "VALIDATION"), "search_failed", false, "HTTP 422 (VALIDATION: The request"],
    [
      "a plan without the feature",
      braveError(400, "OPTION_NOT_IN_PLAN"),
      "search_failed",
      false,
      "plan does not cover",
    ],
    ["a spend cap", braveError(402, "USAGE_LIMIT_EXCEEDED"), "search_failed", false, "spend cap"],
    ["a spent quota", braveError(429, "QUOTA_LIMITED"), "rate_limited", false, "monthly quota"],
    [
      "a quota spent by its headers",
      braveError(429, "RATE_LIMITED", { headers: spent }),
      "rate_limited",
      false,
      "monthly quota",
    ],
    ["an outage", send("<h1>Bad gateway</h1>", {}, 502), "search_failed", true, "HTTP 502. Try again"],
    ["a web page", send("<h1>Sign in</h1>"), "search_failed", false, "not a Brave search result"],
    ["an error under status 200", braveError(200, "INTERNAL"), "search_failed", false, "not a Brave search result"],
    ["half a body", cutOff, "search_failed", true, "broke off"],
  ])("of %s is explained, and not asked for again", async (_name, handler, code, retryable, words) => {
    const { session, requests } = await brave(handler);
    const { error } = await session.search({ query: "q" });
    expect(error).toEqual({ code, retryable, message: expect.stringContaining(words) });
    expect(requests).toHaveLength(1);
  });

  test("with a null web member means no results", async () => {
    const { session } = await brave(json({ type: "search", query: { original: "q" }, web: null }));
    expect((await session.search({ query: "q" })).data.results).toEqual([]);
  });

  test("that uses the month's last request is still an answer", async () => {
    const { session } = await brave(json(braveResults([{ title: "A", url: "https://site.test/" }]), spent));
    expect((await session.search({ query: "q" })).data.results).toHaveLength(1);
  });

  test("that redirects takes the key nowhere", async () => {
    const arrived = [];
    const elsewhere = await serve((request, response) => response.end(String(arrived.push(request.url))));
    const { session } = await brave(redirect(elsewhere.origin, {}, 307));
    expect((await session.search({ query: "q" })).text).toContain("a redirect, which is not followed");
    expect(arrived).toEqual([]);
  });

  test.each([
    ["an error", braveError(422, "VALIDATION", { detail: `${"x".repeat(175)} ${BRAVE_KEY}` })],
    ["a hit", braveStandIn({ hits: [{ title: BRAVE_KEY, url: "https://site.test/", snippet: BRAVE_KEY }] })],
  ])("cannot show the key in %s", async (_name, handler) => {
    const { session, audit } = await brave(handler);
    const seen = JSON.stringify([await session.search({ query: "q" }), await audit()]);
    expect(seen).toContain("[SECRET]");
    expect(seen).not.toContain(BRAVE_KEY.slice(0, 8));
  });
});

describe("pacing", () => {
  test("ten parallel searches on a one-a-second key all succeed within the default deadline", async () => {
    const [statuses, pass] = [[], stopClock()];
    const { session } = await brave(braveStandIn({ perSecond: 1, statuses }));
    const searches = Array.from({ length: 10 }, (_, n) => session.search({ query: `question ${n}` }));
    for (const search of searches) {
      expect((await search).error).toBeUndefined();
      await pass(1100);
    }
    expect(statuses).toEqual(Array(10).fill(200));
  });

  test("a faster key is used at its speed", async () => {
    const { session } = await brave(braveStandIn({ perSecond: 50 }));
    // At one a second, these would pass the deadline.
    expect((await together(session, 45)).every(({ ok }) => ok)).toBe(true);
  });

  test.each([
    ["a rate_limit above the key's", { perSecond: 1 }, { rate_limit: 100 }],
    ["a gateway that drops the headers", { perSecond: 1, tellsLimits: false }, {}],
  ])("%s costs only retries", async (_name, standIn, search) => {
    const statuses = [];
    const { session } = await brave(braveStandIn({ ...standIn, statuses }), { search });
    await session.search({ query: "first" });
    expect((await together(session, 2)).every(({ ok }) => ok)).toBe(true);
    expect(statuses.filter((status) => status === 200)).toHaveLength(3);
  });

  test("rate_limit holds a faster key back", async () => {
    const { session } = await brave(undefined, { search: { rate_limit: 5 } });
    const started = performance.now();
    await together(session, 4);
    expect(performance.now() - started).toBeGreaterThan(600);
  });

  test("a key that is always over its limit ends in rate_limited", async () => {
    const headers = { "x-ratelimit-limit": "50, 0", "x-ratelimit-remaining": "0, 0", "x-ratelimit-reset": "0.01, 9" };
    const { session, requests } = await brave(braveError(429, "RATE_LIMITED", { headers }));
    expect((await session.search({ query: "q" })).error).toMatchObject({ code: "rate_limited", retryable: true });
    expect(requests).toHaveLength(10);
  });

  test("a search cancelled in the queue is never sent", async () => {
    const { session, sent } = await brave(undefined, { search: { rate_limit: 0.01 } });
    await session.search({ query: "first" });
    expect((await session.search({ query: "second" }, { signal: AbortSignal.timeout(100) })).error.code).toBe(
      "cancelled",
    );
    expect(sent().map(({ q }) => q)).toEqual(["first"]);
  });
});
