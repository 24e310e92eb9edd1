import { expect, test } from "vitest";
import { systemNetwork } from "../../src/net/network.ts";
import { serveDns } from "../support/dns.js";
import { plain } from "../support/servers.js";
import { PUBLIC_ADDRESS, setup } from "../support/world.js";

/** Real lookups, at servers that the test starts. Connections are still only recorded. */
async function resolvingAt(zones, fetch = {}) {
  const servers = await Promise.all(zones.map((zone) => serveDns(zone)));
  const world = await setup({ routes: { "/": plain("ok") }, config: { web: { fetch } } });
  world.network.lookup = systemNetwork(servers.map(({ address }) => address)).lookup;
  return { ...world, fetch: () => world.session.fetch({ url: "http://site.test/" }) };
}

test.each([PUBLIC_ADDRESS, "2600::1"])("a name whose only record is %s is fetched there", async (address) => {
  const { fetch, dials } = await resolvingAt([{ "site.test": [address] }]);
  expect((await fetch()).data.content).toBe("ok");
  expect(dials).toEqual([`${address}:80`]);
});

test("both kinds of record are checked", async () => {
  const { fetch, dials } = await resolvingAt([{ "site.test": [PUBLIC_ADDRESS, "fd00::1"] }]);
  expect((await fetch()).error.code).toBe("address_blocked");
  expect(dials).toEqual([]);
});

test.each([
  [undefined, false],
  [[], false],
  ["fail", true],
])("the answer %j is dns_failed, retryable: %s", async (entry, retryable) => {
  const { fetch } = await resolvingAt([{ "site.test": entry }]);
  expect((await fetch()).error).toMatchObject({ code: "dns_failed", retryable });
});

test("the next server is asked when the first is silent", async () => {
  const { fetch } = await resolvingAt([{ "site.test": "silent" }, { "site.test": [PUBLIC_ADDRESS] }]);
  expect((await fetch()).data.content).toBe("ok");
});

test("a silent server meets the call's deadline", async () => {
  const { fetch } = await resolvingAt([{ "site.test": "silent" }], { timeout: 200 });
  expect((await fetch()).error.code).toBe("timeout");
});
