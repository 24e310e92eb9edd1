import { describe, expect, test } from "vitest";
import { outcome, setupPolicy } from "../support/policy.js";
import { redirect } from "../support/servers.js";

const withDomains = (domains, options) => setupPolicy({ config: { web: { domains } }, ...options });

test.each([
  [
    "example.com",
    ["example.com", "EXAMPLE.com", "example.com.", "example.com:8080", "example。com", "ex%61mple.com"],
    ["www.example.com", "badexample.com", "example.com.evil.test"],
  ],
  ["*.example.com", ["example.com", "a.example.com", "a.b.example.com."], ["badexample.com", "example.com.evil.test"]],
  ["Example.COM.", ["example.com"], ["example.org"]],
  ["example.com:443", ["example.com:80"], ["example.org"]],
  ["api-*.example.com", ["api-1.example.com"], ["api-.example.com", "api-1.b.example.com", "x.api-1.example.com"]],
  ["example.*", ["example.org"], ["example.co.uk", "www.example.org"]],
  ["*.cdn*.example", ["cdn1.example", "a.b.cdn22.example"], ["cdn.example"]],
  ["*.bücher.example", ["BÜCHER.example", "a.xn--bcher-kva.example", "bu\u0308cher.example"], ["bucher.example"]],
  ["xn--bcher-kva.example", ["bücher.example"], ["bucher.example"]],
  ["44.128.0.1", ["44.128.0.1", "0x2c.128.0.1", "746586113"], ["44.128.0.10"]],
  ["2606:4700:0::1", ["[2606:4700::0:1]"], ["[2606:4700::2]"]],
  ["*", ["intranet", "a.b.example", "44.128.0.1"], []],
])("the pattern %s takes %j and leaves %j", async (pattern, taken, left) => {
  const denying = await withDomains({ denylist: [pattern] });
  const allowing = await withDomains({ allowlist: [pattern] });
  for (const host of taken) expect(await outcome(denying.fetch(`http://${host}/`)), host).toBe("web.domains.denylist");
  for (const host of left) expect(await outcome(allowing.fetch(`http://${host}/`)), host).toBe("web.domains.allowlist");
  denying.expectNothingSent();
  allowing.expectNothingSent();
  for (const host of left) expect(await outcome(denying.fetch(`http://${host}/`)), host).toBe("ok");
  for (const host of taken) expect(await outcome(allowing.fetch(`http://${host}/`)), host).toBe("ok");
});

test("the denylist wins, and the refusal names its pattern", async () => {
  const { fetch } = await withDomains({ allowlist: ["*.test"], denylist: ["*.blog.test"] });
  const { error, text } = await fetch("https://blog.test/");
  expect(error).toMatchObject({ code: "domain_blocked", rule: "web.domains.denylist", retryable: false });
  expect(text).toContain('"*.blog.test"');
});

test.each([{ denylist: ["other.test"] }, { allowlist: ["site.test"] }])(
  "a redirect is stopped before its lookup by %j",
  async (domains) => {
    const { fetch, lookups } = await withDomains(domains, {
      routes: { "site.test/": redirect("https://OTHER.test./") },
    });
    expect((await fetch("https://site.test/")).error.code).toBe("domain_blocked");
    expect(lookups).toEqual(["site.test"]);
  },
);

test("search hits that could not be fetched are dropped", async () => {
  const hits = ["blog.test.", "elsewhere.example", "docs.test"].map((host) => ({
    title: host,
    url: `https://${host}/`,
    snippet: "",
  }));
  const { search } = await withDomains({ allowlist: ["*.test"], denylist: ["blog.test"] }, { hits });
  expect((await search("drip", { max_results: 1 })).data.results.map(({ url }) => url)).toEqual(["https://docs.test/"]);
});

describe("a domain's headers", () => {
  const TOKEN = "Bearer wk_7Hq2ZpL9xT4m";
  const entry = { pattern: "*.corp.test", headers: { Authorization: TOKEN } };
  const authorizations = (requests) => requests.map(({ headers }) => headers.authorization);

  test("go to matching hosts only", async () => {
    const { fetch, requests } = await withDomains({ headers: [entry] });
    for (const host of ["wiki.corp.test", "site.test", "WIKI.corp.test."]) await fetch(`https://${host}/`);
    expect(authorizations(requests)).toEqual([TOKEN, undefined, TOKEN]);
  });

  test.each([
    [false, undefined],
    [true, TOKEN],
  ])("over HTTP with allow_http: %s", async (allow_http, sent) => {
    const { fetch, requests } = await withDomains({ headers: [{ ...entry, allow_http }] });
    await fetch("http://wiki.corp.test/");
    expect(authorizations(requests)).toEqual([sent]);
  });

  test("follow no redirect to another host or down to HTTP", async () => {
    const routes = {
      "/1": redirect("https://site.test/2"),
      "/2": redirect("https://wiki.corp.test/3"),
      "/3": redirect("http://wiki.corp.test/4"),
    };
    const { fetch, requests } = await withDomains({ headers: [entry] }, { routes });
    await fetch("https://wiki.corp.test/1");
    expect(authorizations(requests)).toEqual([TOKEN, undefined, TOKEN, undefined]);
  });

  test("add up over entries, where the first to name a header wins", async () => {
    const first = { pattern: "wiki.corp.test", headers: { authorization: "Bearer first_93kd02la" } };
    const { fetch, requests } = await withDomains({
      headers: [first, { ...entry, headers: { ...entry.headers, "X-Api-Version": 2 } }],
    });
    await fetch("https://wiki.corp.test/");
    expect(requests[0].headers).toMatchObject({ authorization: first.headers.authorization, "x-api-version": "2" });
  });

  test("join the cookies that a redirect sets", async () => {
    const routes = { "/1": redirect("/2", { "set-cookie": "step=1" }) };
    const { fetch, requests } = await withDomains(
      { headers: [{ ...entry, headers: { Cookie: "sid=k29dj3820dks82" } }] },
      { routes },
    );
    await fetch("https://wiki.corp.test/1");
    expect(requests[1].headers.cookie).toBe("sid=k29dj3820dks82; step=1");
  });
});

test("an international name is still a URL once the parser is hot", async () => {
  const url = "https://bücher.example/";
  const { session, fetch, search } = await setupPolicy({ hits: Array(100_000).fill({ title: "Books", url }) });
  await session.vouch(Array(100_000).fill(url));
  for (const _ of [1, 2]) expect((await search("books")).data.results).toHaveLength(1);
  expect(await outcome(fetch("http://bücher.example/"))).toBe("ok");
});
