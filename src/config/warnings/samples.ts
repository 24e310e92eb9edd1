// Examples of what patterns match. Trying a condition on them shows how two conditions relate, by the very code that
// judges real calls. Each star is filled with letters that no other pattern will name, so it stands for any text.
import { hostOf } from "../../policy/domains.js";

/** All that a rule can see in a parameter, for those that have few values. `undefined` is "left out". */
export type ParameterValues = Readonly<Record<string, readonly (string | number | undefined)[]>>;

const FILLER = "zqx";
export const UNNAMED_HOST = `${FILLER}.invalid`;

/** Beyond these, long lists are not compared, so that they cannot slow the start. */
const MAX_MERGED_GLOBS = 12;
const MAX_PATTERNS = 500;
const MAX_URLS = 2_000;

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** The hosts that stand for a domain pattern. One with a leading star has three depths. */
export function hostsFitting(pattern: string): string[] {
  const written = pattern.trim();
  const depths = written === "*" ? [written, "*.*"] : [written];
  if (written.startsWith("*.")) depths.push(written.slice(2), `*.${written}`);
  return depths.flatMap((host) => {
    const filled = host.replaceAll("*", FILLER);
    const url = URL.parse(`http://${filled}`) ?? URL.parse(`http://[${filled}]`);
    return url ? [hostOf(url)] : [];
  });
}

/** Texts that fit each glob, and each two of them at once where any text can. None, if there are too many. */
export function textsFitting(globs: readonly string[]): string[] {
  if (globs.length > MAX_PATTERNS) return [];
  const starred = unique(globs.filter((glob) => glob.includes("*"))).map((glob) => glob.split("*"));
  const merged = (starred.length > MAX_MERGED_GLOBS ? [] : starred).flatMap((a) =>
    starred.flatMap((b) => [a.at(-1), b.at(-1)].map((end) => [...a.slice(0, -1), ...b.slice(1, -1), end].join(FILLER))),
  );
  const filled = globs.flatMap((glob) => [glob.replaceAll("*", FILLER), glob.replaceAll("*", "")]);
  return unique([FILLER, ...filled, ...merged]);
}

/** The parts of a `url` glob. One that starts with a star runs over the whole URL, unless the star begins a host. */
export function partsOf(glob: string): { scheme?: string; host?: string; port?: string; path: string } {
  if (/^\*(?!\.[^/]+\/|:\/\/)/.test(glob)) return { path: glob };
  const [, scheme, host = "", port, path] = /^(?:([a-z*]+):\/\/)?([^/]*?)(:\d+)?(\/.*)?$/is.exec(glob) ?? [];
  return { scheme, host: host.replace(/(?<=[^*.])\*$/, "") || undefined, port, path: path ?? "*" };
}

/** Every mix of the schemes, hosts, ports and paths that the patterns name. None, if there would be too many. */
export function urlsFitting(domains: readonly string[], globs: readonly string[]): URL[] {
  if (domains.length > MAX_PATTERNS) return [];
  const parts = globs.map((glob) => partsOf(glob.trim()));
  const schemes = parts.some(({ scheme }) => scheme) ? ["https", "http"] : ["https"];
  const named = unique([...domains, ...parts.flatMap(({ host }) => host ?? [])]);
  const hosts = unique([UNNAMED_HOST, ...named.flatMap(hostsFitting)]);
  const ports = unique(["", ...parts.flatMap(({ port }) => port ?? [])]);
  const paths = unique(textsFitting(parts.map(({ path }) => path)).map((path) => path.replace(/^\/?/, "/")));
  if (schemes.length * hosts.length * ports.length * paths.length > MAX_URLS) return [];
  const origins = schemes.flatMap((scheme) =>
    hosts.flatMap((host) => ports.map((port) => `${scheme}://${host}${port}`)),
  );
  return origins.flatMap((origin) => paths.flatMap((path) => URL.parse(origin + path) ?? []));
}

/** The whole numbers at and beside each bound. */
export function numbersNear(bounds: readonly string[]): number[] {
  const numbers = bounds.map(Number).filter(Number.isFinite).map(Math.round);
  return numbers.flatMap((number) => [number - 1, number, number + 1]);
}
