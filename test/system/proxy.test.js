import { describe, expect, test } from "vitest";
import { command } from "../support/cli.js";
import { serveDns } from "../support/dns.js";
import { PUBLIC_ADDRESS } from "../support/world.js";
import { startSite, startTinyproxy } from "./network.js";

const PAGE = "The pump is on.";

async function fetchWith(url, fetch, env) {
  const { stdout } = await command({ config: { web: { fetch } }, env }).run("fetch", url, "--json");
  return JSON.parse(stdout);
}

describe("tinyproxy", () => {
  test.each([
    ["https", 443],
    ["http", 80],
  ])("carries %s to the checked address, and the site sees its own name", async (scheme, port) => {
    const [{ trust, requests }, proxy] = [await startSite(), await startTinyproxy()];
    const url = `${scheme}://www.example.org/`;
    expect((await fetchWith(url, { proxy: proxy.address }, trust)).data.content).toBe(PAGE);
    expect(proxy.asked()).toEqual([`CONNECT ${PUBLIC_ADDRESS}:${port}`]);
    expect(requests).toMatchObject([{ url }]);
  });

  test("is taken from the environment, less NO_PROXY", async () => {
    const [{ trust }, proxy] = [await startSite(), await startTinyproxy()];
    const address = `http://${proxy.address}`;
    const env = { ...trust, HTTPS_PROXY: address, http_proxy: address, NO_PROXY: "docs.example.org" };
    expect((await fetchWith("https://docs.example.org/", {}, env)).ok).toBe(true);
    expect(proxy.asked()).toEqual([]);
    for (const scheme of ["https", "http"]) await fetchWith(`${scheme}://www.example.org/`, {}, env);
    expect(proxy.asked()).toEqual([`CONNECT ${PUBLIC_ADDRESS}:443`, `CONNECT ${PUBLIC_ADDRESS}:80`]);
  });

  test("is never asked for a private address", async () => {
    const [{ trust }, proxy] = [await startSite(), await startTinyproxy()];
    const { error } = await fetchWith("https://www.example.org/in", { proxy: proxy.address }, trust);
    expect(error.code).toBe("address_blocked");
    expect(proxy.asked()).toEqual([`CONNECT ${PUBLIC_ADDRESS}:443`]);
  });

  test("takes the right login, and a wrong one is explained but not shown", async () => {
    const [{ trust }, proxy] = [await startSite(), await startTinyproxy("BasicAuth gardener rain7barrel")];
    const withLogin = (login) =>
      fetchWith("https://www.example.org/", { proxy: `http://${login}${proxy.address}` }, trust);
    expect((await withLogin("gardener:rain7barrel@")).data.content).toBe(PAGE);
    for (const login of ["gardener:dry7barrel@", ""]) {
      const result = await withLogin(login);
      expect(result.error.message).toContain("user name and password");
      expect(JSON.stringify(result)).not.toContain("7barrel");
    }
  });

  test("that allows only port 443, or is not running, is not gone round", async () => {
    const [{ requests }, proxy] = [await startSite(), await startTinyproxy("ConnectPort 443")];
    const failureWith = async (address) =>
      (await fetchWith("http://www.example.org/", { proxy: address })).error.message;
    expect(await failureWith(proxy.address)).toContain("refused a tunnel to port 80");
    expect(await failureWith("127.0.0.1:18889")).toContain("The proxy could not be reached");
    expect(requests).toEqual([]);
  });
});

test("dns_servers gets past a resolver that hands out stand-in addresses, as the refusal suggests", async () => {
  const { trust } = await startSite();
  const system = await serveDns({ "garden.example.org": ["198.18.0.5"] }, 53);
  const truthful = await serveDns({ "garden.example.org": [PUBLIC_ADDRESS] });
  const url = "https://garden.example.org/";
  expect((await fetchWith(url, {}, trust)).error).toMatchObject({
    code: "address_blocked",
    message: expect.stringContaining("web.fetch.dns_servers"),
  });
  system.asked.length = 0;
  expect((await fetchWith(url, { dns_servers: [truthful.address] }, trust)).data.content).toBe(PAGE);
  expect(system.asked).toEqual([]);
});

test("NODE_EXTRA_CA_CERTS adds an authority, and the name is still checked", async () => {
  const { trust } = await startSite();
  expect((await fetchWith("https://www.example.org/", {})).error.message).toContain("NODE_EXTRA_CA_CERTS");
  expect((await fetchWith("https://www.example.org/", {}, trust)).data.content).toBe(PAGE);
  expect((await fetchWith("https://news.example.org/", {}, trust)).error.message).toContain("ALTNAME_INVALID");
});
