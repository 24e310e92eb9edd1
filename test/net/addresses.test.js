import { BlockList } from "node:net";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { reservedFor } from "../../src/net/addresses.ts";
import { plain, redirect } from "../support/servers.js";
import { PUBLIC_ADDRESS, setup } from "../support/world.js";

// No address in this file is ever dialled: each goes to the pure check, or to a network that only records it.

const blocks = (text) => text.trim().split(/\s+/);

/** IANA's special-purpose rows that are not globally reachable, multicast, site-local and Azure's wire server. */
const REFUSED = blocks(`
  0.0.0.0/8 0.0.0.0/32 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.0.0/29
  192.0.0.8/32 192.0.0.170/32 192.0.0.171/32 192.0.2.0/24 192.88.99.0/24 192.88.99.2/32 192.168.0.0/16 198.18.0.0/15
  198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4 255.255.255.255/32 168.63.129.16/32
  ::/128 ::1/128 ::/96 ::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b:1::/48 100::/64 100:0:0:1::/64 2001::/23 2001::/32
  2001:2::/48 2001:10::/28 2001:db8::/32 3fff::/20 5f00::/16 fc00::/7 fe80::/10 fec0::/10 ff00::/8`);
/** The rows that are globally reachable. None has a refused row inside it. */
const REACHABLE = blocks(`
  192.0.0.9/32 192.0.0.10/32 192.31.196.0/24 192.52.193.0/24 192.175.48.0/24
  2001:1::1/128 2001:1::2/128 2001:1::3/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28 2620:4f:8000::/48`);

const familyOf = (address) => (address.includes(":") ? "ipv6" : "ipv4");

function toNumber(address) {
  if (familyOf(address) === "ipv4") return address.split(".").reduce((sum, byte) => sum * 256n + BigInt(byte), 0n);
  const [head, tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

const ipv4 = (number) => [24n, 16n, 8n, 0n].map((shift) => (number >> shift) & 255n).join(".");
const ipv6 = (number) => number.toString(16).padStart(32, "0").match(/.{4}/g).join(":");

/** A block's first and last address, and those just outside it. */
function edgesOf(block) {
  const [base, length] = block.split("/");
  const [bits, write] = familyOf(base) === "ipv4" ? [32n, ipv4] : [128n, ipv6];
  const first = toNumber(base);
  const last = first + (1n << (bits - BigInt(length))) - 1n;
  const outside = [first - 1n, last + 1n].filter((number) => number >= 0n && number < 1n << bits);
  return { inside: [first, last].map(write), outside: outside.map(write) };
}

/** Node's own matcher, as a second opinion. It would match IPv4 against mapped blocks, so each family has a list. */
function matcherFor(list) {
  const lists = { ipv4: new BlockList(), ipv6: new BlockList() };
  for (const [base, length] of list.map((block) => block.split("/"))) {
    lists[familyOf(base)].addSubnet(base, Number(length), familyOf(base));
  }
  return (address) => lists[familyOf(address)].check(address, familyOf(address));
}

const [inRefused, inReachable, isUnicast] = [REFUSED, REACHABLE, ["0.0.0.0/0", "2000::/3"]].map(matcherFor);
const shouldRefuse = (address) => !isUnicast(address) || (inRefused(address) && !inReachable(address));
const isRefused = (address) => reservedFor(address) !== undefined;

describe("the table", () => {
  test.each(REFUSED)("refuses both edges of %s, and judges its neighbours by their own rows", (block) => {
    const { inside, outside } = edgesOf(block);
    expect(inside.map(isRefused)).toEqual([true, true]);
    expect(outside.map(isRefused)).toEqual(outside.map(shouldRefuse));
  });

  test.each(REACHABLE)("allows both edges of %s, and judges its neighbours by their own rows", (block) => {
    const { inside, outside } = edgesOf(block);
    expect(inside.map(isRefused)).toEqual([false, false]);
    expect(outside.map(isRefused)).toEqual(outside.map(shouldRefuse));
  });

  test("allows IPv6 only from the global unicast block", () => {
    const { inside, outside } = edgesOf("2000::/3");
    expect([...inside, ...outside].map(isRefused)).toEqual([false, false, true, true]);
  });

  test("agrees with the registry on random addresses", () => {
    const within = (first, bits) => fc.bigInt(first, first + (1n << bits) - 1n);
    const addresses = fc.oneof(
      within(0n, 32n).map(ipv4),
      within(toNumber("192.0.0.0"), 10n).map(ipv4),
      within(toNumber("2001::"), 104n).map(ipv6),
    );
    fc.assert(
      fc.property(addresses, (address) => isRefused(address) === shouldRefuse(address)),
      { seed: 1, numRuns: 3000 },
    );
  });

  test.each(["", "example.org", "1.2.3", "256.1.1.1", "2600::1%eth0", "010.0.0.1"])("refuses %j", (answer) => {
    expect(isRefused(answer)).toBe(true);
  });
});

describe("IPv4 inside IPv6", () => {
  const carried = (prefix, shift) => (address) => ipv6(toNumber(prefix) | (toNumber(address) << shift));
  const edges = [...REFUSED, ...REACHABLE]
    .filter((block) => familyOf(block) === "ipv4")
    .flatMap((block) => Object.values(edgesOf(block)).flat());

  test.each([
    ["NAT64", carried("64:ff9b::", 0n)],
    ["6to4", carried("2002::1", 80n)],
  ])("by %s is judged as the address inside", (_name, wrap) => {
    expect(edges.filter((address) => isRefused(wrap(address)))).toEqual(edges.filter(shouldRefuse));
  });

  test.each([
    ["mapped", (address) => `::ffff:${address}`],
    ["compatible", (address) => `::${address}`],
    ["translated", carried("::ffff:0:0:0", 0n)],
    ["local NAT64", carried("64:ff9b:1::", 0n)],
    ["Teredo", carried("2001::", 64n)],
  ])("in the %s form is always refused", (_name, wrap) => {
    expect(edges.filter((address) => !isRefused(wrap(address)))).toEqual([]);
  });
});

const SPELLINGS = blocks(`
  127.0.0.1 127.0.0.1. 127.1 127.0.1 2130706433 0x7f000001 0X7F.1 0x7f.0.0.0x1 017700000001 0177.0.0.01 0 0x0 000.0.0.0
  %31%32%37.0.0.1 １２７.０.０.１ 127。0。0。1 ①②⑦.0.0.1 127.0.0.1:8080 10.1 3232235777 169.254.43518
  [::] [::1] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::FFFF:7F00:1] [::127.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::] [FD00::1]
  localhost LOCALHOST localhost. app.localhost ｌｏｃａｌｈｏｓｔ`);
const BLOCKED = { code: "address_blocked", rule: "private-addresses", retryable: false };

describe("a fetch", () => {
  test("refuses every spelling of a literal, with no lookup and no connection", async () => {
    const { session, lookups, dials } = await setup();
    for (const host of SPELLINGS) {
      expect((await session.fetch({ url: `http://${host}/` })).error, host).toMatchObject(BLOCKED);
    }
    expect([lookups, dials]).toEqual([[], []]);
  });

  test("refuses every spelling in a redirect", async () => {
    const routes = {};
    const { session, dials } = await setup({ routes });
    for (const host of SPELLINGS) {
      routes["/"] = redirect(Buffer.from(`//${host}/`).toString("latin1"));
      expect((await session.fetch({ url: "http://site.test/" })).error, host).toMatchObject(BLOCKED);
    }
    expect(new Set(dials)).toEqual(new Set([`${PUBLIC_ADDRESS}:80`]));
  });

  test.each([301, 302, 303, 307, 308])("checks the name that a %i leads to, and audits its address", async (status) => {
    const { session, dials, audit } = await setup({
      routes: { "/": redirect("/next", {}, status), "/next": redirect("http://wiki.test:81/", {}, status) },
      dns: { "wiki.test": ["10.1.2.3"] },
    });
    const { error, text } = await session.fetch({ url: "http://site.test/" });
    expect(error).toMatchObject(BLOCKED);
    expect(text).not.toContain("10.1.2.3");
    expect(new Set(dials)).toEqual(new Set([`${PUBLIC_ADDRESS}:80`]));
    expect((await audit())[0].hops[2]).toMatchObject({ addresses: ["10.1.2.3"], refusedBy: "private-addresses" });
  });

  test.each(["file:///notes.txt", "ftp://site.test/", "data:text/plain,a", "http://user:word@site.test/"])(
    "neither starts at %s nor follows a redirect there",
    async (url) => {
      const { session, requests } = await setup({ routes: { "/": redirect(url) } });
      expect((await session.fetch({ url })).error.code).toBe("invalid_arguments");
      expect((await session.fetch({ url: "http://site.test/" })).error.rule).toBe("web-urls-only");
      expect(requests).toHaveLength(1);
    },
  );

  test.each([
    [[PUBLIC_ADDRESS, "192.168.0.1"]],
    [["192.168.0.1", PUBLIC_ADDRESS]],
    [[PUBLIC_ADDRESS, "fd00::1"]],
    [[PUBLIC_ADDRESS, "::ffff:10.0.0.1"]],
  ])("refuses the mixed answer %j whole", async (answer) => {
    const { session, dials } = await setup({ dns: { "site.test": answer } });
    expect((await session.fetch({ url: "http://site.test/" })).error).toMatchObject(BLOCKED);
    expect(dials).toEqual([]);
  });

  test.each(["http", "https"])("over %s dials the answer it checked, though the name then changes", async (scheme) => {
    const answers = [[PUBLIC_ADDRESS]];
    const { session, dials, requests } = await setup({
      routes: { "/": redirect("/again"), "/again": plain("ok") },
      dns: { "site.test": () => Promise.resolve(answers.shift() ?? ["127.0.0.1"]) },
    });
    expect((await session.fetch({ url: `${scheme}://site.test/` })).error).toMatchObject(BLOCKED);
    expect(dials).toEqual([`${PUBLIC_ADDRESS}:${scheme === "http" ? 80 : 443}`]);
    expect(requests.map(({ url }) => url)).toEqual([`${scheme}://site.test/`]);
  });

  test("does not reuse a connection to an address that the name no longer has", async () => {
    const dns = {};
    const { session, dials } = await setup({ routes: { "/": plain("ok") }, dns });
    await session.fetch({ url: "https://site.test/" });
    dns["site.test"] = ["44.128.0.2"];
    await session.fetch({ url: "https://site.test/" });
    expect(dials).toEqual([`${PUBLIC_ADDRESS}:443`, "44.128.0.2:443"]);
  });

  test("verifies TLS against the URL's host, though another host at that address has passed", async () => {
    const { session, requests } = await setup({
      routes: { "/": (req, res) => plain(req.socket.servername)(req, res) },
    });
    expect((await session.fetch({ url: "https://site.test./" })).data.content).toBe("site.test");
    for (const host of ["uncertified.test", PUBLIC_ADDRESS]) {
      expect((await session.fetch({ url: `https://${host}/` })).error).toMatchObject({
        code: "network_error",
        retryable: false,
        message: expect.stringContaining("ERR_TLS_CERT_ALTNAME_INVALID"),
      });
    }
    expect(requests).toHaveLength(1);
  });

  test.each([
    [["198.18.0.7"], true],
    [["fc00::7", "198.18.0.7"], true],
    [["10.0.0.7"], false],
  ])("refused for %j mentions dns_servers: %s", async (answer, isMentioned) => {
    const { session } = await setup({ dns: { "site.test": answer } });
    const { error } = await session.fetch({ url: "http://site.test/" });
    expect(error).toMatchObject(BLOCKED);
    expect(error.message.includes("web.fetch.dns_servers")).toBe(isMentioned);
  });
});
