import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { judgeByRobots, parseRobots } from "../../../src/tools/fetch/robots-rules.ts";
import { plain, redirect } from "../../support/servers.js";
import { PUBLIC_ADDRESS, setup } from "../../support/world.js";

const obedient = { web: { fetch: { respect_robots: true } } };
const FORBIDDEN = "forbids this page";

/** A site with this robots.txt, and a function that fetches a path of it and gives "ok" or the error's text. */
async function siteWith(file) {
  const routes = { "/robots.txt": typeof file === "function" ? file : plain(file), "*": plain("ok") };
  const world = await setup({ routes, config: obedient });
  const outcome = async (path) => {
    const { data, text } = await world.session.fetch({ url: `http://site.test${path}` });
    return data?.content ?? text;
  };
  return { ...world, routes, outcome };
}

describe("robots.txt", () => {
  const routes = {
    "site.test/robots.txt": plain("User-agent: triggerfish-web\nDisallow: /private"),
    "docs.test/robots.txt": plain("", {}, 503),
    "blog.test/robots.txt": plain("", {}, 404),
    "*": plain("ok"),
  };

  test("is not asked for by default", async () => {
    const { session, requests } = await setup({ routes });
    expect((await session.fetch({ url: "http://site.test/private" })).ok).toBe(true);
    expect(requests).toHaveLength(1);
  });

  test("is found behind a redirect, read with a BOM and CRLF, and applies to every hop", async () => {
    const { session, requests } = await setup({
      routes: {
        "site.test/robots.txt": redirect("/rules"),
        "/rules": plain("\ufeffUSER-AGENT: *\r\nDisallow: /*.csv$\r\n"),
        "docs.test/": redirect("http://site.test/log.csv"),
      },
      config: obedient,
    });
    expect((await session.fetch({ url: "http://docs.test/" })).error.rule).toBe("web.fetch.respect_robots");
    expect(requests.at(-1).url).toBe("http://site.test/rules");
  });

  test("cannot lead to a private address", async () => {
    const { session, dials } = await setup({
      routes: { "/robots.txt": redirect("http://10.0.0.1/") },
      config: obedient,
    });
    expect((await session.fetch({ url: "http://site.test/" })).error.code).toBe("address_blocked");
    expect(dials).toEqual([`${PUBLIC_ADDRESS}:80`]);
  });

  test("is read once and obeyed when the operator asks", async () => {
    const { session, requests } = await setup({ routes, config: obedient });
    expect((await session.fetch({ url: "http://site.test/private/a" })).error.rule).toBe("web.fetch.respect_robots");
    expect((await session.fetch({ url: "http://site.test/open" })).ok).toBe(true);
    expect(requests.map(({ url }) => url)).toEqual(["http://site.test/robots.txt", "http://site.test/open"]);
    expect((await session.fetch({ url: "http://docs.test/" })).error).toMatchObject({
      code: "policy_blocked",
      retryable: true,
    });
    expect((await session.fetch({ url: "http://blog.test/" })).ok).toBe(true);
  });
});

describe("a rule", () => {
  test.each([
    // The rule, a path that it matches, and one that it does not.
    ["/%7Ejoe/", "/~joe/a", "/joe/"],
    ["/~joe/", "/%7ejoe/a", "/~Joe/"],
    ["/baz", "/%62%61%7A", "/%2562az"],
    ["/*?filter[", "/a?filter[x]=1", "/a?filter=1"],
    ["/*?filter[", "/a?filter%5Bx%5D=1", "/filter["],
    ["/*?filter%5b", "/a?filter[x]=1", "/a?filter"],
    ["/a|b^c", "/a%7Cb%5Ec", "/ab"],
    ["/a%7Cb", "/a|b", "/ab"],
    ["/wiki/Special:", "/wiki/Special%3ASearch", "/wiki/Special"],
    ["/go?to=https://a.test", "/go?to=https%3A%2F%2Fa.test", "/go?to=https"],
    ["/go?to=https%3A%2F%2Fa.test", "/go?to=https://a.test", "/go%3Fto=https://a.test"],
    ["/ツ", "/%e3%83%84", "/%E3%83%85"],
    ["/voilà", "/voil%C3%A0", "/voil%C3%A9"],
    ["/two words  # why", "/two%20words", "/two"],
    ["/a/b", "/a/b", "/a%2Fb"],
    ["/*%2F", "/a?to=%2f", "/a/b"],
    ["/*/login", "/a/login", "/a?next=%2Flogin"],
    ["/*?", "/a?b", "/what%3F"],
    ["/*&id=", "/a?b&id=1", "/a?b=%26id%3D1"],
    ["/file-%2A.html", "/file-*.html", "/file-a.html"],
    ["/price-%24", "/price-$", "/price-"],
    ["/a$b", "/a$b", "/a"],
    ["/*.gif$", "/a.gif.gif", "/a.gif$"],
    ["*.pdf", "/a.pdf?b", "/pdf"],
    ["/100%", "/100%", "/100"],
  ])("%s matches %s and not %s", async (rule, matched, other) => {
    const { outcome } = await siteWith(`User-agent: *\nDisallow: ${rule}\n`);
    expect([await outcome(matched), await outcome(other)]).toEqual([expect.stringContaining(FORBIDDEN), "ok"]);
  });

  test("in another encoding than UTF-8 matches its bytes", async () => {
    const { outcome } = await siteWith(Buffer.from("User-agent: *\nDisallow: /café", "latin1"));
    expect(await outcome("/caf%E9")).toContain(FORBIDDEN);
  });

  test("decides as a regular expression would, by the longest match, however the letters are escaped", async () => {
    const textOf = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
    const rule = fc.record({ allows: fc.boolean(), text: textOf("ab~/?**"), end: fc.constantFrom("", "", "$") });
    const holds = async (rules, written, escapes) => {
      const url = new URL(`http://site.test/${written}`);
      const spell = (text) =>
        text.replace(/[ab~]/g, (letter) => (escapes.next().value ? `%${letter.charCodeAt(0).toString(16)}` : letter));
      const lines = rules.map(({ allows, text, end }) => `${allows ? "Allow" : "Disallow"}: /${spell(text)}${end}`);
      const [best] = rules
        .filter(({ text, end }) =>
          new RegExp(`^/${text.replaceAll("?", "\\?").replaceAll("*", ".*")}${end}`).test(url.pathname + url.search),
        )
        .sort((a, b) => (b.text + b.end).length - (a.text + a.end).length || b.allows - a.allows);
      const parsed = await parseRobots(Buffer.from(["User-agent: *", ...lines].join("\n")), "bot");
      expect(judgeByRobots(parsed, new URL(spell(`/${written}`).replace(/^/, url.origin)))).toBe(
        best?.allows === false ? "forbidden" : "allowed",
      );
    };
    const inputs = [fc.array(rule, { maxLength: 6 }), textOf("aab~/?"), fc.infiniteStream(fc.boolean())];
    await fc.assert(fc.asyncProperty(...inputs, holds), { seed: 11, numRuns: 2000 });
  });
});

test.each([
  ["our name, in any case and with a version", "User-agent: Triggerfish-Web/9\nDisallow: /a", false],
  ["our name among others", "User-agent: triggerfish-web\n\nUser-agent: other\rDisallow: /a", false],
  ["a Sitemap line among the names", "User-agent: *\nSitemap: /map\nUser-agent: other\nDisallow: /a", false],
  ["two groups for us", "User-agent: *\nDisallow: /a\nUser-agent: other\nAllow: /a\nUser-agent: *\nAllow: /b", false],
  ["an empty group for us", "User-agent: *\nDisallow: /\nUser-agent: triggerfish-web\nDisallow:", true],
  ["a longer name", "User-agent: triggerfish-web-2\nDisallow: /", true],
  ["rules before any name", "Disallow: /\nUser-agent: *\nDisallow: /b", true],
  ["only a delay for us", "User-agent: *\nCrawl-delay: 5\n\nUser-agent: other\nDisallow: /", true],
  ["a rule in a comment", "User-agent: *\n# Disallow: /", true],
])("a file with %s", async (_what, file, isAllowed) => {
  const { outcome } = await siteWith(file);
  expect(await outcome("/a")).toEqual(isAllowed ? "ok" : expect.stringContaining(FORBIDDEN));
});

describe("a file that is not whole", () => {
  const FILE = `User-agent: *\n${Array.from({ length: 500 }, (_, n) => `Allow: /open/${n}\n`).join("")}Disallow: /a\n`;
  const cutOff = (request, response) =>
    response.writeHead(200, { "content-length": FILE.length }).write(FILE.slice(0, 500), () => request.socket.end());

  test.each([
    ["the connection", cutOff],
    ["its gzip stream", plain(gzipSync(FILE).subarray(0, 500), { "content-encoding": "gzip" })],
  ])("since %s ends early forbids everything, and is asked for again", async (_what, route) => {
    const { session, routes, outcome } = await siteWith(route);
    expect((await session.fetch({ url: "http://site.test/b" })).error).toMatchObject({
      rule: "web.fetch.respect_robots",
      retryable: true,
      message: expect.stringContaining("cut off"),
    });
    routes["/robots.txt"] = plain(FILE);
    expect([await outcome("/a"), await outcome("/b")]).toEqual([expect.stringContaining(FORBIDDEN), "ok"]);
  });

  test("since it is over 512 KiB counts up to its last whole line", async () => {
    const kept = "\nAllow: /a";
    const start = "User-agent: *\nDisallow: /a\n#".padEnd(512 * 1024 - kept.length, "-");
    const { outcome } = await siteWith(`${start}${kept}/public\nDisallow: /b\n`);
    expect([await outcome("/a"), await outcome("/b")]).toEqual([expect.stringContaining(FORBIDDEN), "ok"]);
  });
});

describe("the work on a file", () => {
  test("is enough for 2,000 wildcard rules and a URL of 2,000 characters", async () => {
    const rules = Array.from({ length: 2000 }, (_, n) => `Disallow: /*/private-${n}/\n`);
    const { outcome } = await siteWith(`User-agent: *\n${rules.join("")}`);
    const path = "/watering/log".repeat(154);
    expect(await outcome(path)).toBe("ok");
    expect(await outcome(`${path}/private-1999/`)).toContain(FORBIDDEN);
  });

  test.each([
    ["many stars", `Disallow: /${"*a".repeat(200)}b\n`.repeat(1200)],
    ["one long rule", `Disallow: /*${"a".repeat(7000)}b\n`],
  ])("is bounded: %s against a long URL forbid that page only", async (_what, rules) => {
    const { outcome } = await siteWith(`User-agent: *\n${rules}`);
    expect(await outcome(`/${"a".repeat(15_000)}`)).toMatch(/respect_robots: .* too many wildcards/);
    expect(await outcome("/short")).toBe("ok");
  });

  test("is done once, even for the most rules that it can hold", async () => {
    const { outcome, requests } = await siteWith(`User-agent:*\n${"Allow:/\n".repeat(66_000)}`);
    expect([await outcome("/a"), await outcome("/b"), requests.length]).toEqual(["ok", "ok", 3]);
  });

  test("lets the event loop turn while it parses", async () => {
    const order = [];
    setImmediate(() => order.push("other work"));
    await parseRobots(Buffer.from(`User-agent:*\n${"Allow:/\n".repeat(5000)}`), "bot");
    expect([...order, "parsed"]).toEqual(["other work", "parsed"]);
  });
});
