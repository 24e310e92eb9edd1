import type { Metadata } from "../document.js";
import { findDate } from "./dates.js";
import { oneLine } from "./invisible.js";
import { type JsonLd, listOf, objectsOf, stringOf, typeOf } from "./json-ld.js";
import type { ParsedHtml } from "./parse.js";
import { decodeEntities } from "./tokenizer.js";
import { attribute, closest, find, findAll, type Node, TEXT, textOf } from "./tree.js";

const MAX_TITLE_LENGTH = 300;
const MAX_NAME_LENGTH = 120;
const SEPARATOR = /\s+(?:[|•·»«–—/-]|::)\s+|\s*[|｜]\s*/;
/** A byline or a date is looked for this many elements into the content. */
const MAX_ELEMENTS_SEARCHED = 400;

interface Sources {
  /** The first `meta` content under each name, property or itemprop. */
  meta: Map<string, string>;
  jsonLd: readonly JsonLd[];
  /** The JSON-LD items that describe the page itself, the most specific first. */
  works: JsonLd[];
  /** The elements around and after the main heading. */
  nearTitle: Node[];
}

/** Reads metadata from the tree as a reader sees it, so that no hidden heading or byline gets in. */
export function readMetadata(
  { root, body, resources }: ParsedHtml,
  jsonLd: readonly JsonLd[],
  url: string | undefined,
): Metadata {
  const meta = metaOf(resources);
  const works = [/Article|Posting|Report|Recipe|Review|Question/, /Page/].flatMap((type) =>
    jsonLd.filter((item) => type.test(typeOf(item))),
  );
  const headings = findAll(body, (node) => node.tag === "h1").slice(0, 10);
  const site = clean(
    meta.get("og:site_name") ?? siteOfJsonLd(jsonLd, works) ?? meta.get("application-name") ?? "",
    MAX_NAME_LENGTH,
  );
  const documentTitle = resources.find((node) => node.tag === "title");
  const declared = [
    meta.get("og:title"),
    documentTitle && textOf(documentTitle),
    stringOf(works[0]?.headline),
    meta.get("twitter:title"),
  ];
  const { title, heading } = chooseTitle(
    declared.map((text) => clean(text ?? "", 1000)).filter(Boolean),
    headings,
    site,
    url,
  );
  const sources = { meta, jsonLd, works, nearTitle: elementsFrom(body, heading ?? headings[0]) };
  const author = authorOf(sources);
  const date = dateOf(sources, url);
  const tag =
    attribute(root, "lang") ||
    attribute(root, "xml:lang") ||
    meta.get("content-language") ||
    meta.get("og:locale") ||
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

const clean = (text: string, maxLength: number): string => oneLine(decodeEntities(text.slice(0, 5000)), maxLength);
const comparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function metaOf(resources: readonly Node[]): Map<string, string> {
  const meta = new Map<string, string>();
  for (const node of resources) {
    const content = node.tag === "meta" ? attribute(node, "content")?.trim() : undefined;
    if (!content) continue;
    for (const kind of ["name", "property", "itemprop", "http-equiv"]) {
      const key = attribute(node, kind)?.toLowerCase();
      if (key && !meta.has(key)) meta.set(key, content);
    }
  }
  return meta;
}

function siteOfJsonLd(jsonLd: readonly JsonLd[], works: JsonLd[]): string | undefined {
  const holders = [...jsonLd.filter((item) => typeOf(item) === "WebSite"), ...objectsOf(works[0]?.publisher)];
  return holders.map((item) => stringOf(item.name)).find(Boolean);
}

/** The heading that a declared title confirms; else a declared title without the site's name. */
function chooseTitle(
  declared: string[],
  headings: Node[],
  site: string,
  url: string | undefined,
): { title: string; heading?: Node } {
  const host = comparable(url?.split("/")[2] ?? "");
  const isSite = (text: string): boolean => {
    const name = comparable(text);
    return name === comparable(site) || (name.length > 2 && host.includes(name));
  };
  const keys = declared.map(comparable);
  const shown = headings
    .map((heading) => ({ heading, title: oneLine(textOf(heading), 1000) }))
    .filter(({ title }) => title && !isSite(title));
  const confirmed = shown.filter(({ title }) =>
    keys.some((key) => key.includes(comparable(title)) && comparable(title) !== ""),
  );
  const best = confirmed.sort((a, b) => b.title.length - a.title.length)[0];
  if (best) return best;
  const words = new Set(
    declared
      .join(" ")
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u),
  );
  const akin = shown.find(({ title }) => {
    const own = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    return title.length <= MAX_TITLE_LENGTH && own.filter((word) => words.has(word)).length * 3 >= own.length;
  });
  if (akin) return akin;
  const title = declared.find((text) => !isSite(text)) ?? declared[0];
  return title === undefined ? (shown[0] ?? { title: "" }) : { title: withoutSite(title, isSite) };
}

function withoutSite(title: string, isSite: (text: string) => boolean): string {
  const parts = title.split(SEPARATOR);
  const [first, last] = [parts[0] as string, parts.at(-1) as string];
  if (parts.length === 1 || first === "" || last === "") return title;
  if (isSite(last)) return title.slice(0, -last.length).replace(/[\s|｜•·»«–—/:-]+$/, "");
  return isSite(first) ? title.slice(first.length).replace(/^[\s|｜•·»«–—/:-]+/, "") : title;
}

/** The elements after the heading in document order, then the few just before it. Menus and asides are left out. */
function elementsFrom(body: Node, heading: Node | undefined): Node[] {
  const elements: Node[] = [];
  let start = heading ? -1 : 0;
  const visit = (element: Node): void => {
    if (element === heading) start = elements.length;
    elements.push(element);
    for (const child of element.children) {
      if (start >= 0 && elements.length > start + MAX_ELEMENTS_SEARCHED) return;
      if (child.tag !== TEXT && child.tag !== "nav") visit(child);
    }
  };
  visit(body);
  const [near, far] = [Math.max(start, 0), Math.max(start, 0) + 60];
  return [
    ...elements.slice(near, far),
    ...elements.slice(Math.max(0, near - 20), near),
    ...elements.slice(far, near + MAX_ELEMENTS_SEARCHED),
  ];
}

function authorOf({ meta, jsonLd, works, nearTitle }: Sources): string | undefined {
  const nameOf = (author: unknown): string => {
    const [item] = objectsOf(author);
    if (!item) return stringOf(author);
    return stringOf(item.name ?? jsonLd.find((other) => item["@id"] && other["@id"] === item["@id"])?.name);
  };
  const named = [
    ...works
      .slice(0, 5)
      .map((work) => [...new Set(listOf(work.author).slice(0, 10).map(nameOf).map(asName))].filter(Boolean).join(", ")),
    ...["author", "article:author", "citation_author", "dc.creator", "parsely-author", "sailthru.author"].map((key) =>
      asName(meta.get(key) ?? ""),
    ),
  ].find(Boolean);
  if (named) return oneLine(named, MAX_NAME_LENGTH);
  for (const element of nearTitle) {
    const marks = `${element.className} ${attribute(element, "rel") ?? ""} ${attribute(element, "itemprop") ?? ""}`;
    const isByline = /author|byline|username/i.test(marks) || /\/authors?\/./.test(attribute(element, "href") ?? "");
    if (!isByline || element.children.length > 12 || closest(element, isComment)) continue;
    const inner = find(
      element,
      (node) =>
        (node.tag === "a" || /name/i.test(node.className + attribute(node, "itemprop"))) && asName(textOf(node)) !== "",
    );
    const name = asName(textOf(inner ?? element));
    if (name) return name;
  }
  return undefined;
}

const isComment = (node: Node): boolean => /^comments?$|^comment-list/.test(node.id || node.className);

function asName(written: string): string {
  const name = clean(written, 400)
    .replace(/^(?:(?:written|posted|published|story|words) )?(?:by|von|par|por|author|autor(?:in)?)\b:? ?/i, "")
    .replace(/ (?:[|•·–—-]|on|am) .*/, "");
  const isName = name.length > 1 && name.length <= 80 && name.split(" ").length <= 8 && /\p{L}/u.test(name);
  return isName && !/^https?:|^www\.|\/\/|\b\d{4}$|^(?:about|authors?|admin|unknown|null)\b/i.test(name) ? name : "";
}

const DATE_KEYS =
  "article:published_time datepublished citation_publication_date citation_date dc.date.issued dcterms.issued dc.date dcterms.created date pubdate publishdate publish-date publish_date published_time parsely-pub-date sailthru.date og:published_time".split(
    " ",
  );

function dateOf({ meta, works, nearTitle }: Sources, url: string | undefined): string | undefined {
  for (const written of [
    ...works.map((work) => stringOf(work.datePublished ?? work.dateCreated)),
    ...DATE_KEYS.map((key) => meta.get(key)),
  ]) {
    const date = written && findDate(written);
    if (date) return date;
  }
  for (const element of nearTitle) {
    const marks = `${element.className} ${attribute(element, "itemprop") ?? ""}`;
    const isDated = element.tag === "time" || /(?<!up|vali|candi)date|publish|byline|posted|meta(?!l)/i.test(marks);
    if (!isDated || element.children.length > 12 || closest(element, isComment)) continue;
    const text = attribute(element, "datetime") ?? attribute(element, "content") ?? textOf(element);
    const date = text.length < 1000 ? findDate(oneLine(text)) : undefined;
    if (date) return date;
  }
  const inPath = url?.match(/\/(\d{4}[/-]\d\d[/-]\d\d)[/-]/)?.[1];
  return inPath && findDate(inPath);
}
