// The level of an address, by its host and its path.
import { highest, type Label, type Level, lowest } from "../core/labels.js";
import { compileDomainPattern, type DomainPattern, hostOf } from "./domains.js";
import { matchesGlob } from "./glob.js";
import { percentDecode, withoutDotSegments } from "./urls.js";

export interface Classified {
  readonly classification: Level;
  /** The highest taint that may be sent there. */
  readonly clearance: Level;
  /** What it returns holds no third party's text, so it does not expose the session. */
  readonly trusted: boolean;
}

interface Place {
  readonly pattern: DomainPattern;
  /** A glob, decoded. Left out, the entry is for the whole host. */
  readonly path?: string;
}

export interface Classification extends Classified, Place {}

type Classifications = { readonly classifications: readonly Classification[] };

const UNLISTED: Classified = { classification: "PUBLIC", clearance: "PUBLIC", trusted: false };
const SEPARATORS = /[/\\]+/;

/** Reads `wiki.example` or `wiki.example/hr/*`, and throws on anything else. */
export function compilePlace(source: string): Place {
  const [, host = "", path] = /^([^/]*)(\/.*)?$/s.exec(source.trim()) ?? [];
  if (path === undefined) return { pattern: compileDomainPattern(host) };
  if (host === "" || host.endsWith(":"))
    throw new Error(`"${source}" is not a host pattern. Write a host and any path, like "example.com/hr/*".`);
  const decoded = percentDecode(path);
  if (/[?#]/.test(path) || /\\|\/\/|\/\.\.?(?:\/|$)/.test(decoded))
    throw new Error(`"${source}" would never match. Write a plain path, with no query, fragment, // or dot segment.`);
  return { pattern: compileDomainPattern(host), path: decoded };
}

/** Java servers drop what follows a semicolon, and Windows ones the dots and spaces that end a name. */
function asLenientServersRead(segment: string): string {
  const name = segment.split(";", 1)[0] as string;
  let end = name.length;
  while (name[end - 1] === "." || name[end - 1] === " ") end--;
  return end === 0 ? name.trimEnd() : name.slice(0, end);
}

/** Each path that some server would take this one for. */
function readingsOf({ pathname }: URL): string[] {
  const decoded = percentDecode(pathname);
  // Some servers split before they decode, and a proxy in front of another makes two decodings.
  const splitFirst = pathname.split("/").map((part) => percentDecode(part).replaceAll("/", "%2F"));
  const readings = [splitFirst, decoded.split(SEPARATORS), percentDecode(decoded).split(SEPARATORS)]
    .map((segments) => segments.slice(1))
    .flatMap((segments) => [segments, segments.map(asLenientServersRead)])
    .flatMap((segments) => [segments, withoutDotSegments(segments), withoutDotSegments(segments.filter(Boolean))]);
  return [...new Set(readings.map((segments) => `/${segments.join("/")}`))];
}

/** A closing slash makes no difference, so `/hr/*` takes `/hr` too. */
export function fitsPath(glob: string, path: string): boolean {
  return [path, path.endsWith("/") ? path.slice(0, -1) : `${path}/`].some((each) => matchesGlob(glob, each));
}

function stricter(a: Classified, b: Classified): Classified {
  return {
    classification: highest(a.classification, b.classification),
    clearance: lowest(a.clearance, b.clearance),
    trusted: a.trusted && b.trusted,
  };
}

/** The first entry that fits, for each reading of the path, with and without regard to letter case. */
export function entriesFor(all: readonly Classification[], url: URL): (Classification | undefined)[] {
  const host = hostOf(url);
  const first = all.find(({ pattern }) => pattern.matches(host));
  if (first?.path === undefined) return [first];
  const ofHost = all.filter(({ pattern }) => pattern.matches(host));
  return readingsOf(url).flatMap((reading) => [
    ofHost.find(({ path }) => path === undefined || fitsPath(path, reading)),
    ofHost.find(({ path }) => path === undefined || fitsPath(path.toLowerCase(), reading.toLowerCase())),
  ]);
}

/** Where a path can be read in several ways, the strictest of each label counts. */
export function classifyUrl({ classifications }: Classifications, url: URL): Classified {
  return entriesFor(classifications, url)
    .map((entry): Classified => entry ?? UNLISTED)
    .reduce(stricter);
}

/** The label of what this address answers. */
export function labelOf(policy: Classifications, url: URL): Label {
  const { classification: level, trusted } = classifyUrl(policy, url);
  const reason = `read ${url.origin}${url.pathname}`;
  return { level, reason, ...(!trusted && { exposure: reason }) };
}
