import { webLink } from "../urls.js";
import { typeOf } from "./json-ld.js";
import type { HtmlPage } from "./page.js";
import {
  isSamePlace,
  MAX_ADDRESS_LENGTH,
  MAY_HAVE_MARKER,
  type NumberStep,
  numberStep,
  type PageAddress,
  pageAddressOf,
} from "./page-address.js";
import {
  followsCurrent,
  followsTeasers,
  hasRelNext,
  isDisabled,
  isOfAnotherList,
  type Label,
  labelOf,
  precedesCurrent,
} from "./pager.js";
import { attribute, find, type Node } from "./tree.js";

const MAX_CANDIDATES = 1000;
/** Each of these costs a look at what stands around it. */
const MAX_FINALISTS = 6;

const RESPONSES = /comment[-_]?page|[?&](?:cpage|replytocom)=|[/#](?:comment|review)/i;
const THREAD = /forum|thread|topic|discuss|question|communit|\bboards?\b|\bbbs\b|\/comments\/|\/t\//i;
const ARTICLES = /\/(?:blog|news|article)s?\/(?!categor|tag|topic|author)/;
const MANUAL = /\/(?:doc|documentation|manual|guide|book|tutorial|reference)s?\/|\/\d+\.\d+$/;
const RANGE = /\/(\d{1,6})-(\d{1,6})(?=\/|$)/;
const DATED = /\/(?:19|20)\d\d[/-]\d\d?(?:[/-]\d\d?)?\/?$/;

/** How sure it is that a link leads to the next page. */
const [NO, BY_ADDRESS, BY_LABEL, BY_PAGER] = [0, 1, 2, 3];

interface Here {
  address: PageAddress;
  /** The address, and the canonical one: a pager often spells the path in another way than the reader did. */
  places: PageAddress[];
  base: string;
  /** The longest word of its path. */
  word: string;
  title: string;
  isArticle: boolean;
  /** What the page declares to come before it. */
  previous: PageAddress | undefined;
}

/**
 * The address at which a split article, thread or listing goes on. Blogs and manuals also call the next post or chapter
 * "next", so a label alone never decides: the address must be that of a later page of the same thing.
 */
export function nextPageOf(page: HtmlPage): string | undefined {
  const declared = page.resources.filter((node) => node.tag === "link");
  const here = whereIs(page, declared);
  if (!here) return undefined;
  const found: { link: Node; url: URL; certainty: number; offset: number }[] = [];
  let candidates = 0;
  for (const link of [...declared.filter(hasRelNext), ...page.links]) {
    const href = attribute(link, "href") ?? "";
    if (href.length > MAX_ADDRESS_LENGTH || !/[\d=]/.test(href)) continue;
    const mayHaveMarker = MAY_HAVE_MARKER.test(href);
    // Without a marker, only an address that is much like the page's own can be its next page.
    if (!mayHaveMarker && !href.includes(here.word) && /^(?:\/|http|#)/.test(href)) continue;
    const label = labelOf(link);
    if (!label.isNext && label.number === undefined && !mayHaveMarker) continue;
    if (++candidates > MAX_CANDIDATES) break;
    const there = addressOf(link, here);
    const certainty = there && !isDisabled(link) ? certaintyOf(link, label, here, there) : NO;
    const offset = there?.marker?.kind === "offset" ? Number(there.marker.value) : 0;
    if (there && certainty > NO) found.push({ link, url: there.url, certainty, offset });
  }
  if (found.length === 0) return undefined;

  const headline = find(page.body, (node) => node.tag === "h1");
  const isThread = THREAD.test(here.address.url.href) || page.jsonLd.some((item) => /Forum|QAPage/.test(typeOf(item)));
  const isOfResponses = isThread || (/comment|review/i.test(here.address.url.pathname) && !here.isArticle);
  // "»" leads to the next page on one site and to the last on another, so the nearer offset goes first.
  const next = found
    .sort((a, b) => b.certainty - a.certainty || a.offset - b.offset)
    .slice(0, MAX_FINALISTS)
    .find(({ link, url }) => {
      if (!isOfResponses && RESPONSES.test(url.href) && !RESPONSES.test(here.address.url.href)) return false;
      if (link.tag === "link") return true;
      return (
        !isOfAnotherList(link, headline, isOfResponses) &&
        !(here.isArticle && !isThread && followsTeasers(link, headline))
      );
    });
  // What follows "#" is not sent, and as a fragment it would make a fetch show one section only.
  return next?.url.href.split("#")[0];
}

function whereIs({ url, base, jsonLd, resources, metadata }: HtmlPage, declared: Node[]): Here | undefined {
  const hrefAs = (rel: string): string | undefined => {
    const link = declared.find((node) => attribute(node, "rel") === rel);
    return webLink(link && attribute(link, "href"), base);
  };
  const [own, canonical, previous] = [webLink(url), hrefAs("canonical"), hrefAs("prev")].map((href) =>
    href && href.length <= MAX_ADDRESS_LENGTH ? pageAddressOf(new URL(href)) : undefined,
  );
  const places = [own, canonical].filter((place) => place !== undefined);
  // A link to one post does not say which page of the thread it is on. The canonical address does.
  const isPermalink =
    canonical?.marker &&
    canonical.path !== "" &&
    canonical.url.host === own?.url.host &&
    canonical.marker.kind !== own.marker?.kind;
  const address = isPermalink ? canonical : places[0];
  if (!address) return undefined;
  const isSlug = address.path.slice(address.path.lastIndexOf("/")).split("-").length > 2;
  const isArticle =
    jsonLd.some((item) => /Article|BlogPosting/.test(typeOf(item))) ||
    resources.some((node) => attribute(node, "property") === "article:published_time") ||
    (isSlug && (ARTICLES.test(address.path) || resources.some((node) => attribute(node, "content") === "article")));
  const words =
    address.url.pathname.match(/[a-z]+/gi)?.filter((word) => address.path.includes(word.toLowerCase())) ?? [];
  const word = words.reduce((longest, next) => (next.length > longest.length ? next : longest), "");
  const title = metadata.title.toLowerCase();
  return { address, places, base: base ?? address.url.href, word, title, isArticle, previous };
}

function addressOf(link: Node, { base, address }: Here): PageAddress | undefined {
  const url = URL.parse(attribute(link, "href") ?? "", base);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  const siteOf = ({ host }: URL): string => host.replace(/^(?:www|m)\./, "");
  return url.href.length <= MAX_ADDRESS_LENGTH && siteOf(url) === siteOf(address.url) ? pageAddressOf(url) : undefined;
}

function certaintyOf(link: Node, label: Label, here: Here, there: PageAddress): number {
  const { address, places } = here;
  const isHere = (other: PageAddress | undefined): boolean =>
    other !== undefined &&
    isSamePlace(address, other) &&
    (other.marker?.value === address.marker?.value || (!address.marker && Number(other.marker?.value) === 0));
  if (isHere(there) || DATED.test(there.url.pathname + there.url.search)) return NO;
  const isSame = places.some((place) => isSamePlace(place, there));
  const { marker } = there;
  const step = numberStep(address, there);
  const [from, to] = [Number(address.marker?.value ?? 0), Number(marker?.value)];

  if (label.number !== undefined && label.number > 1) {
    // An address without a page's number may still show a later page, as one that asks for the last post does.
    if (!address.marker && precedesCurrent(link)) return NO;
    const isOfListing =
      !here.isArticle && marker?.kind === "page" && to === label.number && to === Math.max(from, 1) + 1;
    const isAkin = step !== undefined || (isSame && to > from) || isOfListing;
    if (isAkin && followsCurrent(link, label.number, (other) => isHere(addressOf(other, here)))) return BY_PAGER;
  }
  if (marker?.kind === "cursor")
    return label.isNext && !here.isArticle && (isSame || label.isNextPage || /^\/search/.test(there.path))
      ? BY_LABEL
      : NO;
  if (marker?.kind === "offset")
    return label.isNext && to > from && (isSame || (hasRelNext(link) && !here.isArticle)) ? BY_LABEL : NO;
  // On many blogs ?p=12 is a post, and ?p=13 the next one.
  const mayBePost = address.marker !== undefined && /^\?p=\d+$/.test(address.url.search) && address.path === "";
  if (marker && !mayBePost) {
    // A first page with no number is page 1, or on some sites page 0.
    const follows = to === from + 1 || (!address.marker && to === 2);
    const isDeclared = link.tag === "link" && (to > 1 || there.path.startsWith(address.path));
    if (!follows || !(isSame || (!here.isArticle && (isDeclared || (to > 1 && label.isNextPage))))) return NO;
    return label.isNext ? BY_LABEL : to > 1 && isSame ? BY_ADDRESS : NO;
  }
  if (hasRelNext(link) && (isNextRange(address, there) || isBetween(here, step))) return BY_LABEL;
  return step && label.isNext && turnsPage(step, label, here, there) ? BY_LABEL : NO;
}

/** /list/1-10/ goes on at /list/11-20/. */
function isNextRange(here: PageAddress, there: PageAddress): boolean {
  const [, first, last] = RANGE.exec(here.path)?.map(Number) ?? [];
  if (first === undefined || last === undefined || last - first < 4) return false;
  return there.path === here.path.replace(RANGE, `/${last + 1}-${2 * last - first + 1}`);
}

/** /topic/88 shows its page 5 if it declares /topic/88/4 before it and /topic/88/6 after it. */
function isBetween({ address, previous }: Here, step: NumberStep | undefined): boolean {
  const back = previous && numberStep(address, previous);
  return step?.from === 0 && back?.from === 0 && back.to + 2 === step.to;
}

/** A bare number may as well count posts or products. After the name of this very article, it counts its pages. */
function turnsPage({ from, to, stem }: NumberStep, label: Label, here: Here, there: PageAddress): boolean {
  if (to !== Math.max(from, 1) + 1) return false;
  // A manual calls its next chapter the "next page".
  if (label.isNextPage && !MANUAL.test(there.path)) return true;
  const name = /([^/]*)[/_]\d{1,3}$/.exec(there.path.slice(-200))?.[1];
  if (name === undefined || /^(?:19|20)\d\d$/.test(stem)) return false;
  return from === 0 || /-|\d{3}/.test(name) || (stem.length > 3 && here.title.includes(stem));
}
