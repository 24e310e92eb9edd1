import { describe, expect, test } from "vitest";
import { HITS, outcome, postRule, preRule, setupPolicy } from "../support/policy.js";
import { article, json, plain, redirect, send } from "../support/servers.js";
import { serve, setup } from "../support/world.js";

const PAGE = "https://site.test/";

describe("known_urls_only", () => {
  const knownOnly = ({ rules, ...options } = {}) =>
    setupPolicy({
      config: { web: { fetch: { known_urls_only: true } }, policy: { rules, mode: rules ? "enforce" : "report" } },
      ...options,
    });
  const UNKNOWN = "web.fetch.known_urls_only";

  test("refuses a URL that the session has not met, whatever rules say", async () => {
    const { fetch, expectNothingSent } = await knownOnly({ rules: [preRule("ALLOW")] });
    for (const more of [{}, { start: 1 }, { find: "drip" }]) expect(await outcome(fetch(PAGE, more))).toBe(UNKNOWN);
    expectNothingSent();
  });

  test.each(["/un(even", "/wiki?titles=A|B", "/q?path=a\\b"])(
    "takes the link %s as the page shows it",
    async (href) => {
      const page = article("Pumps", `<p>The makers say more in <a href="${href}">their notes</a> on the pump.</p>`);
      const { fetch, session } = await knownOnly({ routes: { "/": page } });
      await session.vouch(PAGE);
      const [, shown] = /\[their notes\]\((\S+)\)/.exec((await fetch(PAGE)).data.content);
      expect(await outcome(fetch(shown))).toBe("ok");
    },
  );

  test("takes a search hit, with any fragment but no other change", async () => {
    const { fetch, search, web, requested } = await knownOnly();
    const { url } = HITS[0];
    await search("drip");
    for (const changed of [
      `${url}?pay=9`,
      `${url}/9`,
      `${url}?`,
      url.replace("drip", "DRIP"),
      url.replace("//", "//9."),
      url.replace("https", "http"),
    ])
      expect(await outcome(fetch(changed)), changed).toBe(UNKNOWN);
    expect(await outcome((await web.createSession()).fetch({ url }))).toBe(UNKNOWN);
    expect(await outcome(fetch(`${url}#pay=9`))).toBe("ok");
    expect(requested()).toEqual([url]);
  });

  test.each([
    [
      "HTML",
      article(
        "Links",
        '<p>Most of the growers that we asked like <a href="//blog.test/a?b=1&amp;c=2">this blog</a>.</p>',
      ),
      "readability",
    ],
    ["raw HTML", '<a href="//blog.test/a?b=1&amp;c=2">blog</a>', "raw"],
    ["text", plain("See https://blog.test/a?b=1&c=2."), "readability"],
    [
      "Markdown",
      send("See [the blog](https://blog.test/a?b=1&c=2).", { "content-type": "text/markdown" }),
      "readability",
    ],
    ["JSON", json({ next: "https://blog.test/a?b=1&c=2" }), "readability"],
    ["a redirect", redirect("https://blog.test/a?b=1&c=2"), "readability"],
  ])("takes what the host vouches for, and the links in %s", async (_name, route, mode) => {
    const { fetch, session } = await knownOnly({ routes: { "site.test/": route } });
    await session.vouch(PAGE);
    expect(await outcome(fetch(PAGE, { mode }))).toBe("ok");
    expect(await outcome(fetch("https://blog.test/a?b=1&c=2"))).toBe("ok");
  });

  test("learns nothing from a response that was withheld, or from the model's own words", async () => {
    const rules = [postRule("BLOCK", [{ domain: "site.test" }])];
    const { fetch, search, session } = await knownOnly({ rules, routes: { "/": plain("https://blog.test/a") } });
    await session.vouch([PAGE]);
    await fetch(PAGE);
    await search("https://blog.test/a");
    expect(await outcome(fetch("https://blog.test/a"))).toBe(UNKNOWN);
  });

  test("never excuses a write-down", async () => {
    const { fetch, session, expectNothingSent } = await knownOnly();
    await session.vouch(PAGE);
    await session.raiseTaint("INTERNAL", "read notes");
    expect(await outcome(fetch(PAGE))).toBe("no-write-down");
    expectNothingSent();
  });
});

describe("a configured secret", () => {
  const KEY = "BSAq7_Zk2+Xw9/Lm4-Tp8?Rv3>n";
  const withKey = (options) =>
    setupPolicy({ config: { web: { search: { api_key: KEY } }, policy: { mode: "report" } }, ...options });
  const each = (spell) => [...KEY].map((character) => spell(character.charCodeAt(0).toString(16))).join("");
  const base64 = (text, alphabet = "base64") => Buffer.from(text).toString(alphabet);
  const SHOWN_FORMS = [
    ["as it is", KEY],
    ["in upper case", KEY.toUpperCase()],
    ["URL-encoded", encodeURIComponent(KEY)],
    ["wholly percent-encoded", each((hex) => `%${hex}`)],
    ["as entities", each((hex) => `&#x${hex};`)],
    ["as JSON escapes", each((hex) => `\\u00${hex}`)],
    ["in hex", each((hex) => hex)],
    ...["", "k", "k="].map((lead) => [`in Base64 after "${lead}"`, base64(`${lead}${KEY}&more`)]),
    ["in URL-safe Base64", base64(KEY, "base64url")],
    ["in Base32", "IJJUC4JXL5NGWMRLLB3TSL2MNU2C2VDQHA7VE5RTHZXA===="],
    ["reversed", [...KEY].reverse().join("")],
    ["in ROT13", "OFNd7_Mx2+Kj9/Yz4-Gc8?Ei3>a"],
  ];
  const SENT_FORMS = [
    ...SHOWN_FORMS,
    ["encoded twice", encodeURIComponent(each((hex) => `%${hex}`))],
    ["spaced out", [...KEY].join(" ")],
    ["in hex with colons", each((hex) => `${hex.toUpperCase()}:`)],
    ["in full-width letters", each((hex) => String.fromCharCode(Number.parseInt(hex, 16) + 0xfee0))],
  ];

  test.each(SENT_FORMS)("does not leave %s, nor reach the result or the audit", async (_name, form) => {
    const { fetch, search, audit, expectNothingSent } = await withKey();
    const results = [
      await search(`what is ${form}`),
      await fetch(`${PAGE}?q=${encodeURIComponent(form)}`),
      await fetch(`${PAGE}${form}`),
    ];
    expect(results.map(({ error }) => error?.rule)).toEqual(Array(3).fill("no-secrets-out"));
    expectNothingSent();
    const records = await audit();
    for (const { arguments: args, hops } of records)
      for (const text of [...Object.values(args), ...hops.map(({ url }) => url)]) expect(text).toContain("[SECRET]");
    expect(JSON.stringify([results, records])).not.toContain(form.slice(6, 16));
  });

  test("does not leave in a host name or by a redirect", async () => {
    const routes = { "/": redirect(`https://blog.test/?k=${encodeURIComponent(KEY)}`) };
    const { fetch, lookups } = await withKey({ routes });
    expect(await outcome(fetch(`https://${each((hex) => hex).replace(/.{20}/g, "$&.")}.site.test/`))).toBe(
      "no-secrets-out",
    );
    expect(await outcome(fetch(PAGE))).toBe("no-secrets-out");
    expect(lookups).toEqual(["site.test"]);
  });

  test.each(SHOWN_FORMS)("is not shown %s in a page, an error page or a search hit", async (_name, form) => {
    const routes = { "/": plain(`Your key: ${form}.`), "/denied": plain(`Bad key ${form}`, {}, 401) };
    const { fetch, search } = await withKey({ routes, hits: [{ ...HITS[0], snippet: form }] });
    for (const result of [await fetch(PAGE), await fetch(`${PAGE}denied`), await search("keys")]) {
      expect(result.text).toContain("[SECRET]");
      expect(JSON.stringify(result)).not.toContain(form.slice(6, 16));
    }
  });

  test("stays out of messages from the provider, hooks and the host, and out of malformed calls' records", async () => {
    const api = await serve(
      json({ type: "ErrorResponse", error: { code: "VALIDATION", detail: `Bad token ${KEY}` } }, {}, 422),
    );
    const hooks = { PRE_TOOL_CALL: ({ url }) => url && { action: "BLOCK", reason: KEY } };
    const { session, audit } = await setup({
      hooks,
      config: { web: { search: { api_key: KEY, endpoint: api.origin } } },
    });
    const results = [
      await session.search({ query: "drip" }),
      await session.fetch({ url: PAGE, find: KEY }),
      await session.call(KEY, { [KEY]: [{ deep: KEY }] }),
      await session.call("web_fetch", { [KEY]: 1 }),
      await session.raiseTaint("INTERNAL", `read ${KEY}`),
    ];
    expect(results[0].error.code).toBe("search_failed");
    expect(JSON.stringify([results, await audit()])).not.toContain("Zk2");
  });

  const header = (name, value) => ({ domains: { headers: [{ pattern: "wiki.test", headers: { [name]: value } }] } });
  const TOKEN = "t0k3n8Zq41xYw7";

  test.each([
    header("Authorization", `Bearer ${TOKEN}`),
    header("Authorization", `Basic ${base64(`ada:${TOKEN}`)}`),
    header("Cookie", `theme=dark; sid=${TOKEN}`),
    header("X-Wiki", TOKEN),
    { ask: { api_key: TOKEN } },
    { ask: { endpoint: `https://ada:${TOKEN}@model.test/v1` } },
    { server: { tokens: [{ name: "ada", token: TOKEN }] } },
    { fetch: { proxy: `http://ada:${TOKEN}@127.0.0.1:9` } },
  ])("may come from %j", async (web) => {
    const { search } = await setupPolicy({ config: { web } });
    expect(await outcome(search(`about ${TOKEN}`))).toBe("no-secrets-out");
    expect(await outcome(search("about the bearer of a dark theme, ada"))).toBe("ok");
  });

  test.each([header("Accept-Language", "en-GB, en"), header("X-Tenant", "acmecorp"), { ask: { api_key: "ollama" } }])(
    "is not made of the ordinary words in %j",
    async (web) => {
      const text = "acmecorp runs ollama in en-GB, en";
      const { fetch } = await setupPolicy({ config: { web }, routes: { "*": plain(text) } });
      expect((await fetch(`${PAGE}${text}`)).data.content).toBe(text);
    },
  );
});
