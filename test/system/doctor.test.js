import { expect, test } from "vitest";
import { command } from "../support/cli.js";
import { serveDns } from "../support/dns.js";
import { PUBLIC_ADDRESS } from "../support/world.js";
import { startSite, startTinyproxy } from "./network.js";

const passed = (detail) => ({ status: "ok", detail: expect.stringContaining(detail) });
const failed = (remedy) => ({ status: "failed", remedy: expect.stringContaining(remedy) });

async function examine(web, env) {
  const { status, stdout, stderr } = await command({ config: web && { web }, env }).run("doctor", "--json");
  expect(stdout + stderr).not.toContain("7barrel");
  return { status, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check])) };
}

test("with no config it resolves a name and connects, but sends no request", async () => {
  const { trust, requests } = await startSite();
  expect(await examine(undefined, trust)).toMatchObject({
    status: 0,
    config: passed("defaults"),
    dns: passed("www.example.org"),
    proxy: passed("with no proxy"),
  });
  expect(requests).toEqual([]);
});

test("no way out suggests a proxy, and an unknown authority suggests NODE_EXTRA_CA_CERTS", async () => {
  expect(await examine({})).toMatchObject({ status: 1, proxy: failed("web.fetch.proxy") });
  await startSite();
  expect(await examine({})).toMatchObject({ status: 1, proxy: failed("NODE_EXTRA_CA_CERTS") });
});

test("it tries only a host that the domain lists allow, and sees through stand-in addresses", async () => {
  const { trust } = await startSite();
  await serveDns({ "garden.example.org": ["198.18.0.5"] }, 53);
  const [truthful, empty] = [await serveDns({ "garden.example.org": [PUBLIC_ADDRESS] }), await serveDns({})];
  const askingAt = ({ address }) => ({ fetch: { dns_servers: [address] } });
  const domains = { allowlist: ["*.garden.example.org"] };
  expect(await examine({ domains }, trust)).toMatchObject({ dns: failed("stand-in"), proxy: { status: "skipped" } });
  expect(await examine({ domains, ...askingAt(empty) }, trust)).toMatchObject({ dns: failed("Check the servers") });
  expect(await examine({ domains, ...askingAt(truthful) }, trust)).toMatchObject({ status: 0, dns: passed("garden") });
  expect(await examine({ domains: { denylist: ["*"] } })).toMatchObject({ status: 0, dns: { status: "skipped" } });
});

test("a proxy's login and ports are checked", async () => {
  const { trust } = await startSite();
  const { address } = await startTinyproxy("BasicAuth gardener rain7barrel", "ConnectPort 443");
  const proxy = (password) => `http://gardener:${password}@${address}`;
  expect(await examine({}, { ...trust, HTTPS_PROXY: proxy("rain7barrel") })).toMatchObject({
    proxy: passed(`through http://${address}`),
  });
  expect(await examine({ fetch: { proxy: proxy("rain7barrel") } }, trust)).toMatchObject({
    status: 0,
    proxy: { status: "warning", detail: expect.stringContaining("port 80") },
  });
  expect(await examine({ fetch: { proxy: proxy("dry7barrel") } }, trust)).toMatchObject({ proxy: failed("login") });
  expect(await examine({}, { HTTPS_PROXY: `socks5://me:rain7barrel@${address}` })).toMatchObject({
    proxy: failed("HTTPS_PROXY"),
  });
});

test("a real browser is started, and a database that is down is named without its password", async () => {
  const store = "postgres://gardener:rain7barrel@127.0.0.1:15433/web";
  expect(await examine({ store, fetch: { browser: "auto" } })).toMatchObject({
    store: failed("web.store"),
    browser: passed("version"),
  });
});
