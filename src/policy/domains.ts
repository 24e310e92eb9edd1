import { matchesGlob } from "./glob.js";

export interface DomainPattern {
  /** As the operator wrote it. */
  readonly source: string;
  /** Takes a host from `hostOf`. */
  matches(host: string): boolean;
}

/** The one spelling of a URL's host that patterns see: lower case, punycode, no trailing dot. */
export function hostOf(url: URL): string {
  const { hostname } = url;
  let end = hostname.length;
  while (hostname[end - 1] === ".") end--;
  return hostname.slice(0, end);
}

/** URL parsing alone would take quotes and separators too, and make a pattern that never matches. */
const HOST_CHARACTERS = /^[\p{L}\p{M}\p{N}*._:[\]。．｡-]+$/u;

/** Spelt as `hostOf` spells a host. Throws on what is no pattern. */
export function canonicalPattern(source: string): string {
  const written = source.trim();
  const isBareIpv6 = /^[\da-f:.]+$/i.test(written) && written.split(":").length > 2;
  const address = `http://${isBareIpv6 ? `[${written}]` : written}`;
  const url = HOST_CHARACTERS.test(written) && URL.parse(address);
  const host = url ? hostOf(url) : "";
  const labels = host.replaceAll("%2A", "*").split(".");
  // A star inside an international label is scrambled by punycode, and would never match.
  if (labels.some((label) => label === "" || (label.startsWith("xn--") && label.includes("*")))) {
    throw new Error(`"${source}" is not a host pattern. Write one host name, like "example.com" or "*.example.com".`);
  }
  return labels.join(".");
}

/**
 * `example.com` is exact. `*.example.com` takes the apex and any depth below it. Elsewhere a star is one or more
 * characters of one label, and a bare star is every host. Ports are ignored.
 */
export function compileDomainPattern(source: string): DomainPattern {
  const pattern = canonicalPattern(source);
  if (pattern === "*") return { source, matches: () => true };
  const anyDepth = pattern.startsWith("*.");
  const apex = anyDepth ? pattern.slice(2) : pattern;
  if (!apex.includes("*")) {
    const suffix = `.${apex}`;
    return { source, matches: (host) => host === apex || (anyDepth && host.endsWith(suffix)) };
  }
  const labels = apex.split(".");
  const ending = apex.slice(apex.lastIndexOf("*") + 1);
  const matches = (host: string): boolean => {
    if (!host.endsWith(ending)) return false;
    const hostLabels = host.split(".");
    const extra = hostLabels.length - labels.length;
    if (extra < 0 || (extra > 0 && !anyDepth)) return false;
    return labels.every((label, index) => matchesGlob(label, hostLabels[extra + index] ?? "", 1));
  };
  return { source, matches };
}
