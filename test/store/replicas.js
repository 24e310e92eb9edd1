import { expect, test } from "vitest";
import { article, plain } from "../support/servers.js";
import { setup } from "../support/world.js";
import { times } from "./records.js";

const log = (word) => Array.from({ length: 3000 }, (_, index) => `Line ${index} of the ${word} log.`).join("\n");

/** What two replicas on one store must share. Each has a network of its own, to the same pages. */
export function replicaContract(newLocation) {
  async function replicas(routes, { web, policy } = {}) {
    const config = { web: { store: await newLocation(), ...web }, policy };
    return times(2, async () => {
      const replica = await setup({ routes, config });
      return { ...replica, session: await replica.web.createSession({ id: "shared" }) };
    });
  }

  test("taint gained on one blocks a write-down on the other, and both show the whole audit", async () => {
    const classifications = [{ pattern: "wiki.test", classification: "CONFIDENTIAL" }];
    const [a, b] = await replicas({ "/": article("Drip lines") }, { web: { domains: { classifications } } });
    const read = await a.session.fetch({ url: "https://wiki.test/" });
    const refused = await b.session.fetch({ url: "https://blog.test/" });
    expect(refused).toMatchObject({ taint: "CONFIDENTIAL", error: { code: "write_down_blocked" } });
    expect(b.lookups).toEqual([]);
    expect(await b.session.sources()).toMatchObject([{ url: "https://wiki.test/", title: "Drip lines" }]);
    for (const { audit } of [a, b])
      expect((await audit()).map(({ callId }) => callId)).toEqual([read.callId, refused.callId]);
  });

  test("a URL met on one is known on the other, to that session alone", async () => {
    const routes = {
      "*": article("Drip", '<p>See the <a href="/pumps">pumps</a> that we have tried over the years.</p>'),
    };
    const [a, b] = await replicas(routes, { web: { fetch: { known_urls_only: true } } });
    const pumps = { url: "https://site.test/pumps" };
    expect((await b.session.fetch(pumps)).ok).toBe(false);
    await b.session.vouch("https://site.test/");
    expect((await a.session.fetch({ url: "https://site.test/" })).ok).toBe(true);
    expect((await b.session.fetch(pumps)).ok).toBe(true);
    expect((await (await b.web.createSession()).fetch(pumps)).ok).toBe(false);
  });

  test("a rate limit counts the calls of both", async () => {
    const rules = [{ id: "slow", hook: "PRE_TOOL_CALL", rate_limit: "5/hour" }];
    const both = await replicas({ "/": plain("Drip") }, { policy: { rules } });
    const results = await times(30, (index) => both[index % 2].session.fetch({ url: "http://site.test/" }));
    expect(results.filter(({ error }) => error?.code === "rate_limited")).toHaveLength(25);
    expect(both.flatMap(({ requests }) => requests)).toHaveLength(5);
  });

  test("paging where the snapshot is missing fetches again, and says if the page has changed", async () => {
    const url = "http://site.test/";
    const routes = { "/": plain(log("watering")) };
    const [a, b] = await replicas(routes);
    const { nextStart: start } = (await a.session.fetch({ url })).data;
    const fromSnapshot = await a.session.fetch({ url, start });
    const same = await b.session.fetch({ url, start });
    expect([a.requests.length, b.requests.length]).toEqual([1, 1]);
    expect(same.data.content).toBe(fromSnapshot.data.content);
    expect(same.text).not.toMatch(/has changed/);

    // The snapshot that `b` holds is not of what the session saw last.
    routes["/"] = plain(log("feeding"));
    await a.session.fetch({ url });
    routes["/"] = plain(log("pruning"));
    const changed = await b.session.fetch({ url, start });
    expect(changed.text).toMatch(/has changed/);
    expect(changed.data.content).toContain("pruning");
  });

  test("NUL and lone surrogates in pages and arguments fail no call's record", async () => {
    const [a, b] = await replicas({ "*": article("Nul\0&#0;&#xd800;title") });
    const calls = [
      ["web_fetch", { url: "http://site.test/a\0b\ud800", find: "drip\0\udc00" }],
      ["web_fetch", { url: "http://site.test/" }],
      ["web_search", { query: "\0\ud800" }],
      ["web\0\ud800", '{"\0'],
    ];
    for (const [tool, args] of calls) expect((await a.session.call(tool, args)).error?.code).not.toBe("store_failed");
    await a.session.raiseTaint("INTERNAL", "read\0\ud800");
    expect(await b.audit()).toHaveLength(5);
    expect((await b.session.taint()).level).toBe("INTERNAL");
  });
}
