import { describe, expect, onTestFinished, test, vi } from "vitest";
import { proxyFor } from "../../src/net/proxy.ts";
import { braveResults, json, plain, redirect } from "../support/servers.js";
import { PUBLIC_ADDRESS, recordingNetwork, serve, setup } from "../support/world.js";

/**
 * A stand-in proxy that notes what it is asked for, and leads every tunnel to the test's own site.
 * test/system/proxy.test.js uses a real one.
 */
async function behindProxy({ routes = { "/": plain("ok") }, dns, status = 200, configure }) {
  const site = await recordingNetwork(routes);
  const proxy = await serve(plain("Only tunnels", {}, 405));
  const tunnels = [];
  proxy.server.on("connect", async ({ url, headers }, client) => {
    tunnels.push({ to: url, headers });
    client.on("error", () => {});
    if (status !== 200) return client.end(`HTTP/1.1 ${status} Refused\r\n\r\n`);
    const upstream = await site.network.dial("", Number(url.split(":").at(-1)), new AbortController().signal);
    client.write("HTTP/1.1 200 Connected\r\n\r\n");
    client.pipe(upstream.on("error", () => client.destroy())).pipe(client);
  });
  onTestFinished(() => vi.unstubAllEnvs());
  const web = configure ? configure(proxy) : { fetch: { proxy: proxy.origin } };
  const world = await setup({ routes, dns, config: { web } });
  return { ...world, tunnels, proxied: site.requests };
}

describe("through a proxy", () => {
  test.each([
    ["https://site.test/", [PUBLIC_ADDRESS], `${PUBLIC_ADDRESS}:443`],
    ["http://site.test/", [PUBLIC_ADDRESS], `${PUBLIC_ADDRESS}:80`],
    ["http://site.test:8080/", ["2600::1"], "[2600::1]:8080"],
  ])("%s is asked for by the address that was checked", async (url, answer, to) => {
    const { session, tunnels, proxied, dials } = await behindProxy({ dns: { "site.test": answer } });
    expect((await session.fetch({ url })).data.content).toBe("ok");
    expect(tunnels).toMatchObject([{ to }]);
    expect(JSON.stringify(tunnels)).not.toContain("site.test");
    expect(proxied).toMatchObject([{ url }]);
    expect(dials).toEqual([]);
  });

  test("a private address is never asked for, at first or after a redirect", async () => {
    const { session, tunnels } = await behindProxy({
      routes: { "/": redirect("http://wiki.test/") },
      dns: { "wiki.test": ["10.0.0.1"] },
    });
    expect((await session.fetch({ url: "http://wiki.test/" })).error.code).toBe("address_blocked");
    expect((await session.fetch({ url: "http://site.test/" })).error.code).toBe("address_blocked");
    expect(tunnels.map(({ to }) => to)).toEqual([`${PUBLIC_ADDRESS}:80`]);
  });

  test("TLS is still verified against the name", async () => {
    const { session, proxied } = await behindProxy({});
    expect((await session.fetch({ url: "https://uncertified.test/" })).error.message).toContain("certificate");
    expect(proxied).toEqual([]);
  });

  test("the login goes to the proxy alone", async () => {
    const { session, tunnels, proxied } = await behindProxy({
      configure: ({ port }) => ({ fetch: { proxy: `http://gardener:p%40ss%3Aw0rd@127.0.0.1:${port}` } }),
    });
    await session.fetch({ url: "http://site.test/" });
    expect(tunnels[0].headers["proxy-authorization"]).toBe(`Basic ${btoa("gardener:p@ss:w0rd")}`);
    expect(proxied[0].headers).not.toHaveProperty("proxy-authorization");
  });

  test.each([
    [407, /user name and password/, false],
    [403, /may not allow CONNECT/, false],
    [502, /site may be down/, true],
  ])("a refusal with %i is explained, and not gone round", async (status, message, retryable) => {
    const { session, dials } = await behindProxy({ status });
    const { error } = await session.fetch({ url: "https://site.test/" });
    expect(error).toMatchObject({ code: "network_error", retryable, message: expect.stringMatching(message) });
    expect(dials).toEqual([]);
  });

  test("that hangs up is named as the cause", async () => {
    const proxy = await serve(plain(""));
    proxy.server.on("connect", (_request, client) => client.destroy());
    const { session, dials } = await setup({ config: { web: { fetch: { proxy: proxy.origin } } } });
    expect((await session.fetch({ url: "https://site.test/" })).error.message).toMatch(/^The proxy /);
    expect(dials).toEqual([]);
  });

  test("a name that does not resolve here says who must resolve it", async () => {
    const { session, tunnels } = await behindProxy({ dns: { "site.test": [] } });
    expect((await session.fetch({ url: "https://site.test/" })).error).toMatchObject({
      code: "dns_failed",
      message: expect.stringContaining("web.fetch.dns_servers"),
    });
    expect(tunnels).toEqual([]);
  });

  test("the search endpoint is asked for by name", async () => {
    const { session, tunnels } = await behindProxy({
      routes: { "*": json(braveResults([])) },
      configure: ({ origin }) => ({
        fetch: { proxy: origin },
        search: { api_key: "a-key-for-tests", endpoint: "https://news.test" },
      }),
    });
    expect((await session.search({ query: "pumps" })).ok).toBe(true);
    expect(tunnels).toMatchObject([{ to: "news.test:443" }]);
  });

  test.each([
    ["HTTPS_PROXY", "NO_PROXY", 443],
    ["https_proxy", "no_proxy", 443],
    ["HTTP_PROXY", "NO_PROXY", 80],
  ])("%s serves its own scheme, less the hosts in %s", async (name, exceptions, port) => {
    const { session, tunnels, dials } = await behindProxy({
      configure: (proxy) => {
        vi.stubEnv(name, `127.0.0.1:${proxy.port}`);
        vi.stubEnv(exceptions, "other.test, docs.test");
        return {};
      },
    });
    for (const url of ["http://site.test", "https://site.test", "http://docs.test", "https://docs.test"]) {
      expect((await session.fetch({ url })).data.content).toBe("ok");
    }
    expect(tunnels.map(({ to }) => to)).toEqual([`${PUBLIC_ADDRESS}:${port}`]);
    expect(dials).toHaveLength(3);
  });

  test("a SOCKS proxy in the environment is an error, not a direct connection", async () => {
    const { session, dials } = await behindProxy({
      configure: ({ port }) => {
        vi.stubEnv("HTTPS_PROXY", `socks5://127.0.0.1:${port}`);
        return {};
      },
    });
    expect((await session.fetch({ url: "https://site.test/" })).error.message).toContain("HTTPS_PROXY");
    expect(dials).toEqual([]);
  });
});

test.each([
  ["*", "https://a.test/", true],
  ["a.test", "https://A.test./", true],
  ["A.TEST", "https://b.a.test/", true],
  [".a.test", "https://a.test/", true],
  ["*.a.test", "https://b.a.test/", true],
  ["a.test", "https://nota.test/", false],
  ["a.test:443", "https://a.test/", true],
  ["a.test:8443", "https://a.test/", false],
  ["fd00::1", "https://[fd00::1]/", true],
  ["10.0.0.0/8", "https://10.2.3.4:8888/", true],
  ["10.0.0.0/8", "https://11.0.0.0/", false],
  ["10.0.0.0/8", "https://[fd00::1]/", false],
  ["fd00::/8", "https://[fd00::1]/", true],
  ["10.0.0.0/99", "https://10.0.0.0/", false],
])("NO_PROXY=%s exempts %s: %s", (entry, url, isExempt) => {
  expect(proxyFor(new URL(url), { https: "proxy.test:3128", bypass: [entry] })?.href).toBe(
    isExempt ? undefined : "http://proxy.test:3128/",
  );
});
