import { matchesOf } from "../matches.js";
import { datelineOf } from "./dateline.js";
import { findDate } from "./dates.js";
import { type JsonLd, stringOf, typeOf } from "./json-ld.js";
import { findLocalDate } from "./local-dates.js";
import type { HtmlPage } from "./page.js";
import { attribute, type Node, textOf } from "./tree.js";

const MAX_SCRIPT_LENGTH = 20_000;

const META_NAME =
  /(?:^|[\W_])(?:published|created|issued|(?:pub|release|creation|create|post|content|display|article|first)[\W_]?(?:date|time)|date(?:[\W_]?(?:created|published|posted))?)(?:[\W_]?(?:at|on))?$/i;
const NOT_OF_PUBLICATION = /modif|updat|expir|revis|review|event|start|end|valid|build|index|last/i;
const IN_SCRIPT =
  /\b(?:date_?published|(?:first_?)?pub(?:lish(?:ed)?|lication)?_?(?:date|at|time))\\?["']? ?: ?\\?["']([^"']{8,40})/gi;
const DAY_IN_PATH = /[/_-]((?:19|20)\d\d)(?:([/_-])(\d\d?)\2(\d\d?)|[/-]?(\d\d)[/-]?(\d\d))(?=[/_.-]|$)/;
const MONTH_IN_PATH = /\/((?:19|20)\d\d)\/(0\d|1[0-2])\/./;

/**
 * The day of publication of a page that neither declares it in a usual way nor shows it by its headline. It is kept apart
 * from `page.metadata`, whose date content selection takes as a sign of an article: these sources are too weak for that.
 */
export function inferredDate(page: HtmlPage): string | undefined {
  const { resources, url, metadata, jsonLd } = page;
  const canonical = resources.find((node) => node.tag === "link" && attribute(node, "rel") === "canonical");
  const paths = [url, canonical && attribute(canonical, "href")].map(ownPathOf);
  if (isFrontPage(url) || isProduct(page)) return undefined;
  const month = paths.map((path) => MONTH_IN_PATH.exec(path)?.slice(1).join("-")).find(Boolean);
  return (
    dateInMeta(resources, metadata.language) ??
    dateInJsonLd(jsonLd) ??
    dateInScripts(resources) ??
    datelineOf(page, month) ??
    paths.map(dateInPath).find(Boolean)
  );
}

/** The dates on these are those of their entries, their reviews or their terms of sale. */
function isFrontPage(url = ""): boolean {
  const address = URL.parse(url);
  return address?.pathname === "/" && address.search === "";
}

const isProduct = ({ jsonLd, resources }: HtmlPage): boolean =>
  jsonLd.some((item) => /\bProduct/.test(typeOf(item))) ||
  resources.some(
    (node) => attribute(node, "property") === "og:type" && /product/.test(attribute(node, "content") ?? ""),
  );

/** An archive's address holds the day of the copy, and then the page's own address. */
function ownPathOf(address = ""): string {
  const path = address.slice(0, 2048).split(/[?#]/)[0] as string;
  return path.slice(path.lastIndexOf("//") + 1);
}

function dateInPath(path: string): string | undefined {
  const match = DAY_IN_PATH.exec(path);
  return match ? findDate(`${match[1]}-${match[3] ?? match[5]}-${match[4] ?? match[6]}`) : undefined;
}

function dateInMeta(resources: readonly Node[], language: string | undefined): string | undefined {
  for (const node of resources) {
    if (node.tag !== "meta") continue;
    const name = (attribute(node, "name") ?? attribute(node, "property") ?? "").slice(0, 60);
    if (!META_NAME.test(name) || NOT_OF_PUBLICATION.test(name)) continue;
    const date = findLocalDate((attribute(node, "content") ?? "").slice(0, 60), language);
    if (date) return date;
  }
  return undefined;
}

/** That of the one video, episode, data set or other work that the page describes. */
function dateInJsonLd(items: readonly JsonLd[]): string | undefined {
  const works = items.filter((item) => !/Review|Comment|Answer|Image|WebSite|Book|Movie/.test(typeOf(item)));
  const dates = new Set(works.flatMap((work) => findDate(stringOf(work.datePublished)) ?? []));
  return dates.size === 1 ? [...dates][0] : undefined;
}

/** Broken JSON-LD and the settings for a visit counter name the day too. Several days are those of other pages. */
function dateInScripts(resources: readonly Node[]): string | undefined {
  const dates = new Set<string>();
  for (const node of resources) {
    const text = node.tag === "script" ? textOf(node) : "";
    // A large script is the state of a whole application, and a shop's dates are those of reviews and stock.
    if (text.length > MAX_SCRIPT_LENGTH || !/ub(?:lis|lic|_?date)/i.test(text)) continue;
    if (/"(?:Review|Comment|Product|Book|Movie)"|"variants"/.test(text)) continue;
    for (const [, written = ""] of matchesOf(IN_SCRIPT, text)) {
      const date = findDate(written);
      if (date) dates.add(date);
    }
  }
  return dates.size === 1 ? [...dates][0] : undefined;
}
