import { compileDomainPattern, hostOf } from "./domains.js";
import { matchesGlob } from "./glob.js";

/** Decodes every percent escape, and never throws. */
export function percentDecode(text: string): string {
  return text.replace(/(?:%[\da-f]{2}){1,4096}/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/** The URL as it is sent, which is without its fragment. */
export function withoutFragment(url: URL): string {
  const mark = url.href.indexOf("#");
  return mark < 0 ? url.href : url.href.slice(0, mark);
}

/** The path and query as a server would route them, so that `/%61dmin` and `//admin` are both `/admin`. */
function routeOf(url: URL): string {
  if (last.href !== url.href) last = { href: url.href, route: decodeRoute(url) };
  return last.route;
}

/** Every rule of a decision asks about the same URL. */
let last = { href: "", route: "" };

function decodeRoute(url: URL): string {
  const segments: string[] = [];
  for (const segment of percentDecode(url.pathname)
    .split(/[/\\]+/)
    .slice(1)) {
    if (segment === "..") segments.pop();
    else if (segment !== ".") segments.push(segment);
  }
  return `/${segments.join("/")}${percentDecode(url.search)}`;
}

/** The one spelling of a URL that rules see. */
export function canonicalUrl(url: URL): string {
  return `${url.protocol}//${hostOf(url)}${url.port && `:${url.port}`}${routeOf(url)}`;
}

/**
 * A glob over a URL, blind to letter case. The host is matched apart from the path, so that
 * `https://*.example.com/*` is not met by `https://other.test/.example.com/`.
 */
export function compileUrlPattern(source: string): (url: URL) => boolean {
  const pattern = source.trim().toLowerCase();
  if (pattern.startsWith("^")) {
    throw new Error(`"${source}" is read as a glob. For a regular expression write { field: url, operator: matches }.`);
  }
  if (/^\*(?:\.[\w-]+){2,}$/.test(pattern)) {
    throw new Error(`"${source}" could be a host or a file name. Write domain: "${source}" or url: "/${source}".`);
  }
  // A query added to a URL must not take it out of a rule's reach.
  const fits = (glob: string, text: string): boolean =>
    [text, text.split("?", 1)[0] as string].some((spelling) => matchesGlob(glob, spelling.toLowerCase()));
  if (/^\*(?!\.[^/]+\/|:\/\/)/.test(pattern)) return (url) => fits(pattern, canonicalUrl(url));
  const [, scheme = "*", authority = "", path = ""] = /^(?:([a-z*]+):\/\/)?([^/]*)(.*)$/s.exec(pattern) ?? [];
  const host = compileDomainPattern(authority.replace(/(?<=[^*.])\*$/, "") || "*");
  const port = /:(\d+)$/.exec(authority)?.[1];
  const route = percentDecode(path) || "*";
  return (url) =>
    host.matches(hostOf(url)) &&
    matchesGlob(scheme, url.protocol.slice(0, -1)) &&
    (port === undefined || port === (url.port || (url.protocol === "https:" ? "443" : "80"))) &&
    fits(route, routeOf(url));
}
