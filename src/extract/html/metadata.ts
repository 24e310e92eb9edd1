import type { Metadata } from "../document.js";
import { asName, shownAuthor, shownDate } from "./byline.js";
import { findDate, otherDayAt } from "./dates.js";
import { oneLine } from "./invisible.js";
import { type JsonLd, listOf, objectsOf, stringOf, typeOf } from "./json-ld.js";
import { type Nearby, nearbyOf } from "./nearby.js";
import type { ParsedHtml } from "./parse.js";
import { namesOfHome, siteTest } from "./site-name.js";
import { chooseTitle } from "./title.js";
import { decodeEntities } from "./tokenizer.js";
import { attribute, closest, type Node, textOf } from "./tree.js";

const MAX_TITLE_LENGTH = 300;
const MAX_NAME_LENGTH = 120;
const MAX_AUTHORS = 10;
const AUTHOR_KEYS = "citation_author dc.creator author article:author parsely-author sailthru.author".split(" ");
const DATE_KEYS = `article:published_time datepublished citation_publication_date citation_date dc.date.issued
  dcterms.issued dc.date dcterms.created date pubdate parsely-pub-date sailthru.date`.split(/\s+/);

interface Sources {
  /** The `meta` contents under each name, property or itemprop. */
  meta: Map<string, string[]>;
  jsonLd: readonly JsonLd[];
  /** The JSON-LD items that describe the page itself, the most specific first. */
  works: JsonLd[];
  nearby: () => Nearby;
}

/** `headings` are those that a reader sees, so that no hidden heading or byline gets in. */
export function readMetadata(
  { root, body, resources }: ParsedHtml,
  headings: Node[],
  links: readonly Node[],
  jsonLd: readonly JsonLd[],
  url: string | undefined,
): Metadata {
  const meta = metaOf(resources);
  const first = (key: string): string | undefined => meta.get(key)?.[0];
  const works = [/Article|Posting|Report|Recipe|Review|Question/, /Page/].flatMap((type) =>
    jsonLd.filter((item) => type.test(typeOf(item))),
  );
  const site = clean(
    first("og:site_name") ?? siteOfJsonLd(jsonLd, works) ?? first("application-name"),
    MAX_NAME_LENGTH,
  );
  const isSite = siteTest(site, url);
  const documentTitle = resources.find((node) => node.tag === "title");
  const declared = [
    first("og:title"),
    documentTitle && textOf(documentTitle),
    stringOf(works[0]?.headline),
    first("twitter:title"),
  ].map((text) => clean(text, 1000));
  const { title, heading } = chooseTitle(
    declared.filter(Boolean),
    { body, headings, links },
    siteTest(site, url, namesOfHome(links, url)),
  );
  let nearby: Nearby | undefined;
  const sources = { meta, jsonLd, works, nearby: () => (nearby ??= nearbyOf(body, heading)) };
  const author = oneLine(authorOf(sources, isSite), MAX_NAME_LENGTH);
  const date = dateOf(sources, url);
  const tag =
    attribute(root, "lang") ||
    attribute(root, "xml:lang") ||
    first("content-language") ||
    first("og:locale") ||
    stringOf(works[0]?.inLanguage);
  const language = /^[a-z]{2,3}(?:-[a-z\d]{2,8}){0,3}(?![a-z])/i.exec(tag.trim().replaceAll("_", "-"))?.[0];
  return {
    title: oneLine(title, MAX_TITLE_LENGTH),
    ...(author && { author }),
    ...(date && { date }),
    ...(site && { site }),
    ...(language && { language }),
  };
}

/** Many sites escape their metadata twice. */
const clean = (text = "", maxLength = 400): string => oneLine(decodeEntities(text.slice(0, 5000)), maxLength);

/** Its properties are a reader's, not the page's. */
const isResponse = (node: Node): boolean =>
  /^(?:reviews?|comment|(?:accepted|suggested)Answer)\b/.test(attribute(node, "itemprop") ?? "");

function metaOf(resources: readonly Node[]): Map<string, string[]> {
  const meta = new Map<string, string[]>();
  for (const node of resources) {
    const content = node.tag === "meta" ? attribute(node, "content")?.trim() : undefined;
    if (!content || (attribute(node, "itemprop") && closest(node.parent, isResponse))) continue;
    for (const kind of ["name", "property", "itemprop", "http-equiv"]) {
      const key = attribute(node, kind)?.toLowerCase();
      if (key && !meta.get(key)?.push(content)) meta.set(key, [content]);
    }
  }
  return meta;
}

function siteOfJsonLd(jsonLd: readonly JsonLd[], works: JsonLd[]): string | undefined {
  const holders = [...jsonLd.filter((item) => typeOf(item) === "WebSite"), ...objectsOf(works[0]?.publisher)];
  return holders.map((item) => stringOf(item.name)).find(Boolean);
}

function authorOf({ meta, jsonLd, works, nearby }: Sources, isSite: (text: string) => boolean): string {
  const nameOf = (author: unknown): string => {
    const [item] = objectsOf(author);
    if (!item) return stringOf(author);
    return stringOf(item.name ?? jsonLd.find((other) => item["@id"] && other["@id"] === item["@id"])?.name);
  };
  const declared = [...works.slice(0, 5).map((work) => listOf(work.author)), ...AUTHOR_KEYS.map((key) => meta.get(key))]
    .map((authors = []) => authors.slice(0, MAX_AUTHORS).map((author) => asName(clean(nameOf(author)))))
    .map((names) => [...new Set(names)].filter(Boolean))
    .map((names) => names.join(names.some((name) => name.includes(",")) ? "; " : ", "))
    .filter(Boolean);
  // A publishing system declares the site or an account where the page shows the writer.
  const person = declared.find((name) => name.includes(" ") && !isSite(name));
  return person ?? (shownAuthor(nearby()) || (declared[0] ?? ""));
}

function dateOf({ meta, works, nearby }: Sources, url: string | undefined): string | undefined {
  const otherKeys = [...meta.keys()].filter((key) => /publi(?:sh|cat)\w*[-_.:]?(?:date|time)/.test(key));
  const inPath = url?.match(/\/(\d{4}[/-]\d\d[/-]\d\d)[/-]/)?.[1];
  const stated = [
    ...works.map((work) => stringOf(work.datePublished ?? work.dateCreated)),
    ...[...DATE_KEYS, ...otherKeys].map((key) => meta.get(key)?.[0]),
    inPath,
  ].filter((written): written is string => Boolean(written && findDate(written)));
  const [first] = stated;
  if (!first) return shownDate(nearby());
  // Many systems declare the time in UTC, where it may be another day than the one in the address or a local time.
  const local = otherDayAt(first);
  const isLocal = (written: string): boolean => written === inPath || /:\d\d[+-](?!00)\d\d:?\d\d$/.test(written);
  return local && stated.some((written) => isLocal(written) && findDate(written) === local) ? local : findDate(first);
}
