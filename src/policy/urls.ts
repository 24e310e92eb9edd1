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

interface Route {
  readonly origin: string;
  /** Servers differ on whether an encoded `..` climbs, so there may be two readings. The first has it resolved. */
  readonly paths: readonly string[];
  readonly query: string;
}

/** Cached, since every rule of a decision asks about the same URL. */
let last: { href: string; route: Route } | undefined;

/** A URL as a server would route it, so that `/%61dmin` and `//admin` are both `/admin`. */
function routeOf(url: URL): Route {
  if (last?.href !== url.href) last = { href: url.href, route: decodeRoute(url) };
  return last.route;
}

export function withoutDotSegments(segments: readonly string[]): string[] {
  const resolved: string[] = [];
  for (const segment of segments) {
    if (segment === "..") resolved.pop();
    else if (segment !== ".") resolved.push(segment);
  }
  return resolved;
}

function decodeRoute(url: URL): Route {
  const written = percentDecode(url.pathname)
    .split(/[/\\]+/)
    .slice(1);
  return {
    origin: `${url.protocol}//${hostOf(url)}${url.port && `:${url.port}`}`,
    paths: [...new Set([withoutDotSegments(written), written].map((segments) => `/${segments.join("/")}`))],
    query: percentDecode(url.search),
  };
}

/** The one spelling of a URL that rules see. */
export function canonicalUrl(url: URL): string {
  const { origin, paths, query } = routeOf(url);
  return origin + paths[0] + query;
}

type RouteTest = (glob: string, paths: readonly string[], query: string) => boolean;

/** A query added to a URL must not take it out of a rule's reach. */
const mayFit: RouteTest = (glob, paths, query) =>
  paths.some((path) =>
    [path + query, path.split("?", 1)[0] as string].some((text) => matchesGlob(glob, text.toLowerCase())),
  );

/** An added query must not bring a URL within an exception: `/admin?x=.pdf` is no `*.pdf`. */
const mustFit: RouteTest = (glob, paths, query) => {
  const [pathGlob = "", queryGlob = "*"] = glob.split(/(?=\?)(.*)/s);
  return (
    matchesGlob(queryGlob, query.toLowerCase()) && paths.every((path) => matchesGlob(pathGlob, path.toLowerCase()))
  );
};

/**
 * A glob over a URL, blind to letter case. The host is matched apart from the path, so that
 * `https://*.example.com/*` is not met by `https://other.test/.example.com/`. A URL that can be read
 * in several ways needs only one to match, unless the match would make an exception for it.
 */
export function compileUrlPattern(source: string, isException: boolean): (url: URL) => boolean {
  const pattern = source.trim().toLowerCase();
  if (pattern.startsWith("^")) {
    throw new Error(`"${source}" is read as a glob. For a regular expression write { field: url, operator: matches }.`);
  }
  if (/^\*(?:\.[\w-]+){2,}$/.test(pattern)) {
    throw new Error(`"${source}" could be a host or a file name. Write domain: "${source}" or url: "/${source}".`);
  }
  const fits = isException ? mustFit : mayFit;
  if (/^\*(?!\.[^/]+\/|:\/\/)/.test(pattern)) {
    return (url) => {
      const { origin, paths, query } = routeOf(url);
      return fits(
        pattern,
        paths.map((path) => origin + path),
        query,
      );
    };
  }
  const [, scheme = "*", authority = "", path = ""] = /^(?:([a-z*]+):\/\/)?([^/]*)(.*)$/s.exec(pattern) ?? [];
  const host = compileDomainPattern(authority.replace(/(?<=[^*.])\*$/, "") || "*");
  const port = /:(\d+)$/.exec(authority)?.[1];
  const route = percentDecode(path) || "*";
  return (url) =>
    host.matches(hostOf(url)) &&
    matchesGlob(scheme, url.protocol.slice(0, -1)) &&
    (port === undefined || port === (url.port || (url.protocol === "https:" ? "443" : "80"))) &&
    fits(route, routeOf(url).paths, routeOf(url).query);
}
