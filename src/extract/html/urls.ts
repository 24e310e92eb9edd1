import { refreshTarget } from "../refresh.js";
import { attribute, type Node } from "./tree.js";

/** A longer base would let a small page of short links grow without bound. */
const MAX_BASE_LENGTH = 2048;

function parseUrl(href: string, base: string | undefined): URL | undefined {
  return URL.parse(href, base) ?? undefined;
}

const isWeb = (url: URL | undefined): url is URL => url?.protocol === "https:" || url?.protocol === "http:";

/** What relative links are resolved against: the first `base` element, itself resolved against the page's URL. */
export function baseOf(resources: readonly Node[], pageUrl: string | undefined): string | undefined {
  const page = pageUrl === undefined ? undefined : parseUrl(pageUrl, undefined)?.href;
  const element = resources.find((node) => node.tag === "base" && attribute(node, "href") !== undefined);
  const base = element && parseUrl(attribute(element, "href") as string, page);
  return isWeb(base) && base.href.length <= MAX_BASE_LENGTH ? base.href : page;
}

const WEB_ADDRESS = /^https?:\/\//;
const MAX_NORMAL_LENGTH = 500;
/** Most links are already as the URL parser would write them, or lack only the origin. */
const NORMAL_LINK =
  /^(?:https?:\/\/(?:(?!xn--)[a-z\d-]+\.)+[a-z]+|(?!\/\/))(?:\/(?:[\w-][\w.,+=~-]*)?)+(?:\?[\w.,+=&%/-]*)?(?:#[\w.-]*)?$/;

/** Resolves each of a page's links once. */
export class LinkResolver {
  private readonly base: string | undefined;
  private readonly origin: string;
  private readonly known = new Map<string, string>();

  constructor(base: string | undefined) {
    this.base = base;
    this.origin = /^https?:\/\/[^/]+/.exec(base ?? "")?.[0] ?? "";
  }

  /** The absolute URL; a relative one as written if there is no base; "" for a script, data or nonsense. */
  resolve(href: string): string {
    const isFromRoot = href[0] === "/";
    if (href.length <= MAX_NORMAL_LENGTH && NORMAL_LINK.test(href) && (!isFromRoot || this.origin))
      return isFromRoot ? this.origin + href : href;
    let resolved = this.known.get(href);
    if (resolved === undefined) {
      const url = parseUrl(href, this.base);
      if (url) resolved = /^(?:https?|mailto|tel|ftp):$/.test(url.protocol) ? url.href : "";
      else
        resolved = this.base === undefined && !href.includes(":") ? href.trim().replace(/[^!-~]+/g, encodeSafely) : "";
      this.known.set(href, resolved);
    }
    return resolved;
  }

  /** The distinct http(s) URLs among `hrefs`, up to `maxChars` in all. */
  webLinks(hrefs: readonly string[], maxChars: number): string[] {
    const links = new Set<string>();
    let chars = 0;
    for (const href of hrefs) {
      const url = this.resolve(href);
      if (WEB_ADDRESS.test(url)) links.add(url);
      chars += url.length;
      if (chars > maxChars) break;
    }
    return [...links];
  }
}

const encodeSafely = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

/** Where a meta refresh leads. One inside `noscript` counts only on a page with nothing else to read. */
export function refreshOf(
  resources: readonly Node[],
  base: string | undefined,
  pageUrl: string | undefined,
  isEmpty: boolean,
): string | undefined {
  for (const meta of resources) {
    if (meta.tag !== "meta" || attribute(meta, "http-equiv")?.trim().toLowerCase() !== "refresh") continue;
    if (meta.parent?.tag === "template" || (meta.parent?.tag === "noscript" && !isEmpty)) continue;
    const target = refreshTarget(attribute(meta, "content"), { pageUrl, base, isEmpty });
    if (target) return target;
  }
  return undefined;
}
