import { afterEach, expect, test, vi } from "vitest";
import { profileOf } from "../../src/runtime/config.ts";
import { serve, setup } from "../support/world.js";

afterEach(() => vi.unstubAllEnvs());

const [ALL, OWN, SOCKS] = ["http://all.test:3128", "http://own.test:3128", "socks5h://me:rain7barrel@all.test:1080"];

function profileWith(variables, proxy) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  return profileOf({ web: { fetch: { proxy, enabled: true } } });
}

test.each([
  [{ ALL_PROXY: ALL }, undefined, [ALL, ALL]],
  [{ all_proxy: "HTTPS://all.test", ALL_PROXY: OWN }, undefined, ["HTTPS://all.test", "HTTPS://all.test"]],
  [{ ALL_PROXY: "all.test:3128" }, undefined, ["all.test:3128", "all.test:3128"]],
  [{ ALL_PROXY: ALL, HTTPS_PROXY: OWN }, undefined, [ALL, OWN]],
  [{ ALL_PROXY: ALL }, OWN, [OWN, OWN]],
  [{ ALL_PROXY: SOCKS }, OWN, [OWN, OWN]],
  [{ ALL_PROXY: SOCKS, HTTP_PROXY: OWN, HTTPS_PROXY: OWN }, undefined, [OWN, OWN]],
])("with %j and the key %s, http and https go through %j", async (variables, configured, expected) => {
  const { fetch, warnings } = await profileWith(variables, configured);
  expect([fetch.proxy.http, fetch.proxy.https, ...warnings]).toEqual(expected);
});

test.each([
  [{ ALL_PROXY: SOCKS }, undefined, "so http and https requests go out directly"],
  [{ ALL_PROXY: "not a URL" }, undefined, "so http and https requests go out directly"],
  [{ ALL_PROXY: SOCKS, HTTPS_PROXY: OWN }, OWN, "so http requests go out directly"],
])("%j is ignored with a warning that holds no password", async (variables, https, words) => {
  const { fetch, warnings } = await profileWith(variables);
  expect([fetch.proxy.http, fetch.proxy.https]).toEqual([undefined, https]);
  expect(warnings).toEqual([{ message: expect.stringContaining(words) }]);
  expect(warnings[0].message).not.toContain("rain7barrel");
});

test("a fetch goes to ALL_PROXY, less the hosts in NO_PROXY", async () => {
  const proxy = await serve(() => {});
  proxy.server.on("connect", (_request, client) => client.on("error", () => {}).end("HTTP/1.1 403 No\r\n\r\n"));
  vi.stubEnv("ALL_PROXY", proxy.origin);
  vi.stubEnv("NO_PROXY", "docs.test");
  const { session, requests } = await setup({ routes: { "*": "<p>Drip lines</p>" } });
  expect((await session.fetch({ url: "http://site.test/" })).error.message).toContain("The proxy refused a tunnel");
  expect((await session.fetch({ url: "http://docs.test/" })).ok).toBe(true);
  expect(requests.map(({ url }) => url)).toEqual(["http://docs.test/"]);
});
