import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

declare const checked: unique symbol;

/** An address that may be dialled. Only this module makes one. */
export type Vetted = string & { readonly [checked]: true };

/**
 * From IANA's special-purpose registries (RFC 6890). A null name marks a globally reachable block inside a reserved
 * one. The most specific block wins.
 */
const BLOCKS: Record<string, string | null> = {
  "0.0.0.0/8": "this network", // RFC 791
  "10.0.0.0/8": "private network", // RFC 1918
  "100.64.0.0/10": "carrier-grade NAT", // RFC 6598
  "127.0.0.0/8": "loopback", // RFC 1122
  "168.63.129.16/32": "cloud platform service", // Azure's wire server, at a public address
  "169.254.0.0/16": "link-local", // RFC 3927; holds cloud metadata services
  "172.16.0.0/12": "private network",
  "192.0.0.0/24": "protocol assignments",
  "192.0.0.9/32": null, // RFC 7723
  "192.0.0.10/32": null, // RFC 8155
  "192.0.2.0/24": "documentation", // RFC 5737
  "192.88.99.0/24": "6to4 relay", // RFC 7526
  "192.168.0.0/16": "private network",
  "198.18.0.0/15": "benchmarking", // RFC 2544
  "198.51.100.0/24": "documentation",
  "203.0.113.0/24": "documentation",
  "224.0.0.0/4": "multicast", // RFC 5771
  "240.0.0.0/4": "reserved", // RFC 1112; holds the broadcast address
  // Only 2000::/3 is global unicast (RFC 4291), so the mapped, compatible and translated forms of IPv4, local NAT64,
  // discard, SRv6 and site-local blocks all fall under this row.
  "::/0": "reserved",
  "::1/128": "loopback",
  "64:ff9b::/96": null, // NAT64, RFC 6052: judged by the IPv4 address inside
  "2000::/3": null,
  "2001::/23": "protocol assignments", // RFC 2928; holds Teredo, benchmarking and ORCHID
  "2001:1::1/128": null,
  "2001:1::2/128": null,
  "2001:1::3/128": null,
  "2001:3::/32": null,
  "2001:4:112::/48": null,
  "2001:20::/28": null,
  "2001:30::/28": null,
  "2001:db8::/32": "documentation", // RFC 3849
  "3fff::/20": "documentation", // RFC 9637
  "fc00::/7": "private network", // RFC 4193
  "fe80::/10": "link-local",
  "ff00::/8": "multicast",
};

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Block = [Address, number];

const MOST_SPECIFIC_FIRST = Object.entries(BLOCKS)
  .map(([cidr, name]) => ({ block: ipaddr.parseCIDR(cidr), name }))
  .sort((a, b) => b.block[1] - a.block[1]);

/** Reachable blocks that carry an IPv4 address, and the byte at which it starts: NAT64 and 6to4 (RFC 3056). */
const CARRIERS: [Block, number][] = [
  [ipaddr.parseCIDR("64:ff9b::/96"), 12],
  [ipaddr.parseCIDR("2002::/16"), 2],
];

function isWithin(address: Address, block: Block): boolean {
  return address.kind() === block[0].kind() && address.match(block);
}

function reservationOf(address: Address): string | undefined {
  const name = MOST_SPECIFIC_FIRST.find(({ block }) => isWithin(address, block))?.name;
  if (name) return name;
  const start = CARRIERS.find(([block]) => isWithin(address, block))?.[1];
  return start === undefined
    ? undefined
    : reservationOf(ipaddr.fromByteArray(address.toByteArray().slice(start, start + 4)));
}

/** What an address is reserved for, or undefined when it is public. Anything unreadable counts as reserved. */
export function reservedFor(address: string): string | undefined {
  if (!isIP(address) || address.includes("%") || !ipaddr.isValid(address)) return "not a routable address";
  return reservationOf(ipaddr.parse(address));
}

export type Vetting =
  { readonly vetted: readonly Vetted[] } | { readonly refused: string; readonly reservedFor: string };

/** One reserved answer refuses them all, since the name's owner chooses the order. */
export function vet(addresses: readonly string[]): Vetting {
  for (const address of addresses) {
    const purpose = reservedFor(address);
    if (purpose) return { refused: address, reservedFor: purpose };
  }
  return { vetted: addresses as readonly Vetted[] };
}

/** The address that a host stands for with no lookup: a literal, or loopback for `localhost` (RFC 6761). */
export function literalAddress(host: string): string | undefined {
  const bare = host.replace(/^\[|\]$/g, "");
  if (isIP(bare)) return bare;
  return /(?:^|\.)localhost\.*$/.test(host) ? "127.0.0.1" : undefined;
}
