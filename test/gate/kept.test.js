import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readKept } from "../../src/store/kept.ts";
import { postRule, withRules } from "../support/policy.js";
import { article, PNG, plain, send } from "../support/servers.js";
import { scratchFolder } from "../support/world.js";

const PAGE = "https://site.test/";
const TEXT = Array.from({ length: 400 }, (_, index) => `Drip line ${index} has the code 4711-pump.`).join("\n");
const sha256 = (data) => createHash("sha256").update(data).digest("hex");

async function keeping({ audit = { keep_pages: true }, ...options } = {}) {
  const world = await withRules([postRule("REDACT", [{ content_matches: "4711-pump" }])], {
    routes: { "*": plain(TEXT) },
    ...options,
    config: { web: { store: join(scratchFolder(), "web.db"), audit, fetch: { images: true } } },
  });
  async function kept() {
    const texts = [];
    for await (const [, text] of readKept(world.store.ledger, await world.store.audit({ limit: 99 }))) texts.push(text);
    return texts;
  }
  const hashes = async () => (await world.audit()).map(({ pages }) => pages?.map(({ contentHash }) => contentHash));
  return { ...world, kept, hashes };
}

test("a page has one content hash in any session, part, search within it, or company", async () => {
  const { fetch, search, web, hashes } = await keeping();
  const { nextStart: start } = (await fetch(PAGE, { max_chars: 1000 })).data;
  await fetch(PAGE, { start });
  await fetch(PAGE, { find: "line 7" });
  await (await web.createSession()).fetch({ url: PAGE });
  await search("drip", { read: 1 });
  await fetch(PAGE, { more_urls: ["https://blog.test/"] });
  const hash = sha256(TEXT);
  expect(await hashes()).toEqual([...Array(5).fill([hash]), [hash, hash]]);
});

test("the hash follows the content and not the markup around it, and an image's is of its bytes", async () => {
  const routes = {
    "/a": article("Drip", "<script>nonce = 1</script>"),
    "/b": article("Drip", "<script>nonce = 2</script>"),
    "/c": article("Drip", "<p>The pump was changed in March, after the frost had split its case.</p>"),
    "/d": send(PNG, { "content-type": "image/png" }),
    "/e": plain("", {}, 404),
  };
  const { fetch, hashes } = await keeping({ routes });
  for (const name of "abcde") await fetch(PAGE + name);
  const [a, b, c, image, error] = await hashes();
  expect(b).toEqual(a);
  expect(c).not.toEqual(a);
  expect([image, error]).toEqual([[sha256(PNG)], undefined]);
});

test("keep_pages keeps the redacted text exactly as it was given", async () => {
  const { fetch, kept, audit } = await keeping();
  const results = [await fetch(PAGE, { max_chars: 1000 }), await fetch(PAGE, { more_urls: ["https://blog.test/"] })];
  expect(await kept()).toEqual(results.map(({ text }) => text));
  for (const text of await kept()) expect(text).toMatch(/^(?!.*4711).*Drip line 1 /s);
  expect(JSON.stringify(await audit())).not.toContain("Drip line");
});

test("search results are never kept, though the pages that a search reads are", async () => {
  const hits = ["docs", "blog", "news"].map((name) => ({
    url: `https://${name}.test/`,
    title: "Provider's title",
    snippet: "Provider's snippet",
  }));
  const routes = { "*": plain(TEXT), "blog.test/": plain("", {}, 404) };
  const { search, kept } = await keeping({ hits, routes });
  await search("drip");
  expect((await search("drip", { read: 2 })).text).toContain("Provider's snippet");
  const [ofSearch, ofReading] = await kept();
  expect(ofSearch).toBeUndefined();
  expect(ofReading).toContain("Drip line");
  expect(ofReading).not.toMatch(/Provider|news\.test|4711/);
});

test("nothing is kept unasked", async () => {
  const { fetch, kept } = await keeping({ audit: {} });
  await fetch(PAGE);
  expect(await kept()).toEqual([undefined]);
});
