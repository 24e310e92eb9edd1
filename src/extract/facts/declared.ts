import { oneLine } from "../html/invisible.js";
import { type JsonLd, listOf, objectsOf, stringOf, typeOf } from "../html/json-ld.js";
import type { HtmlPage } from "../html/page.js";
import { isShorter } from "../html/surroundings.js";
import { comparable } from "../html/title.js";
import { attribute, closest, findAll, type Node, textOf } from "../html/tree.js";
import type { Box } from "../select/block.js";
import { amountValue } from "./money.js";

export interface Offer {
  readonly price: number | undefined;
  readonly currency: string;
  /** The name of a schema.org availability, in lower case and without spaces. */
  readonly availability: string;
}

/** What a page tells programs about the product that it sells. */
export interface Declared {
  /** One for each variant or seller, or for each end of a range. */
  readonly offers: readonly Offer[];
  readonly oldPrice?: number | undefined;
  readonly rating?: { value: number; best: number; count: number | undefined } | undefined;
}

const MAX_OFFERS = 200;
const MAX_PROPERTY_LENGTH = 3000;
const PRODUCT = /Product|\b(?:Book|Vehicle|Car|SoftwareApplication|VideoGame)\b/;
const OLD_PRICE = /ListPrice|Strikethrough|MSRP|SRP/i;

/** From JSON-LD, microdata and `meta` elements: the surest first. */
export function declarationsOf(page: HtmlPage, boxes: readonly Box[]): Declared[] {
  const microdata = hasMicrodata(page, boxes) ? fromMicrodata(page) : undefined;
  return [fromJsonLd(page), microdata, fromMeta(page)].filter((declared) => declared !== undefined);
}

function numberOf(value: unknown): number | undefined {
  const written = typeof value === "number" ? String(value) : stringOf(value).slice(0, 40);
  if (/^-|\de[-+]?\d/.test(written)) return undefined;
  // The standard asks for a plain decimal, but many shops write the price as they show it.
  const number = /^\d+\.\d+$/.test(written)
    ? Number(written)
    : amountValue(/\d(?:[\d.,'\s]*\d)?/.exec(written)?.[0] ?? "");
  return number > 0 && number < 1e12 ? Math.round(number * 1000) / 1000 : undefined;
}

function offerOf(price: unknown, currency: unknown, availability: unknown): Offer {
  const code = stringOf(currency).trim().toUpperCase();
  const state = stringOf(availability).slice(-40).split("/").at(-1) as string;
  return {
    price: numberOf(price),
    currency: /^(?:[A-Z]{3}|\p{Sc})$/u.test(code) ? code : "",
    availability: state.toLowerCase().replace(/[^a-z]/g, ""),
  };
}

function ratingOf(value: unknown, scale: unknown, count: unknown): Declared["rating"] {
  const [stars, best = 5] = [numberOf(value), numberOf(scale)];
  return stars && stars <= best ? { value: stars, best, count: numberOf(count) } : undefined;
}

/** Of several products, the page's own is the one named in its title. A listing has no such one. */
function ownOf<Item>(items: readonly Item[], nameOf: (item: Item) => string, title: string): Item[] {
  const names = items.map((item) => comparable(nameOf(item).slice(0, 300)));
  if (new Set(names.filter(Boolean)).size <= 1) return [...items];
  const sought = comparable(title);
  const same = items.filter((_, i) => names[i] === sought);
  if (same.length > 0) return same;
  const within = items.filter((_, i) => (names[i] as string).length > 3 && sought.includes(names[i] as string));
  if (within.length > 0) return within;
  // Variants add their size or colour to the product's name.
  return sought.length > 8 && names.every((name) => name.startsWith(sought)) ? [...items] : [];
}

function fromJsonLd({ jsonLd, metadata }: HtmlPage): Declared | undefined {
  const all = jsonLd.filter((item) => PRODUCT.test(typeOf(item)));
  const products = ownOf(all, ({ name }) => stringOf(name), metadata.title);
  if (products.length === 0) return undefined;
  const written = [...products, ...products.flatMap(({ hasVariant }) => objectsOf(hasVariant))]
    .flatMap((product) => listOf(product.offers ?? product.Offers).flatMap(objectsOf))
    .flatMap((offer) =>
      offer.price === undefined && objectsOf(offer.offers).length > 0 ? objectsOf(offer.offers) : [offer],
    )
    .slice(0, MAX_OFFERS);
  const isOld = (item: JsonLd): boolean => OLD_PRICE.test(stringOf(item.priceType));
  const offers = written.flatMap((offer) => {
    const detail = objectsOf(offer.priceSpecification).find((item) => !isOld(item) && !item.validForMemberTier);
    const price = numberOf(offer.price) ?? detail?.price;
    const prices = price === undefined ? [offer.lowPrice, offer.highPrice] : [price];
    return prices.map((each) => offerOf(each, offer.priceCurrency ?? detail?.priceCurrency, offer.availability));
  });
  const [rated] = products.flatMap(({ aggregateRating }) => objectsOf(aggregateRating));
  return {
    offers,
    oldPrice: written.length === 1 ? numberOf(objectsOf(written[0]?.priceSpecification).find(isOld)?.price) : undefined,
    rating: ratingOf(rated?.ratingValue, rated?.bestRating, rated?.reviewCount ?? rated?.ratingCount),
  };
}

const typeOfScope = (node: Node): string => attribute(node, "itemtype") ?? "";
const isScope = (node: Node): boolean => typeOfScope(node) !== "";
const isProduct = (node: Node): boolean => isScope(node) && PRODUCT.test(typeOfScope(node));

/** This is far quicker than walking the tree. */
const hasMicrodata = ({ body, resources }: HtmlPage, boxes: readonly Box[]): boolean =>
  closest(body, isProduct) !== undefined ||
  boxes.some(({ node }) => isScope(node) && (isProduct(node) || typeOfScope(node).endsWith("Offer"))) ||
  resources.some((node) => attribute(node, "itemprop")?.toLowerCase().includes("price"));

/** Properties may be nested, and each would be read whole. */
const shortTextOf = (node: Node): string => (isShorter(node, MAX_PROPERTY_LENGTH) ? textOf(node) : "");

function fromMicrodata(page: HtmlPage): Declared | undefined {
  const properties = new Map<Node | undefined, Map<string, string[]>>();
  const add = (node: Node): false => {
    const name = node.attributes.length > 0 ? attribute(node, "itemprop") : undefined;
    if (
      name === undefined ||
      !/^(?:name|(?:low|high)?[pP]rice|priceCurrency|availability|(?:rating|review)(?:Value|Count)|bestRating)$/.test(
        name,
      )
    )
      return false;
    const scope = closest(node.parent, isScope);
    if (scope && !/Product|Offer|PriceSpec|Aggregate|Book/i.test(typeOfScope(scope))) return false;
    const product = closest(node.parent, isProduct);
    const own = properties.get(product) ?? new Map<string, string[]>();
    properties.set(product, own);
    const value = attribute(node, "content") ?? attribute(node, "href") ?? shortTextOf(node);
    if (!own.get(name)?.push(oneLine(value, 300))) own.set(name, [oneLine(value, 300)]);
    return false;
  };
  findAll(page.body, add);
  page.resources.forEach(add);
  const scopes = [...properties].filter(
    ([product, own]) => product ?? (properties.size === 1 && own.get("price")?.length === 1),
  );
  const candidates = ownOf(scopes, ([, own]) => own.get("name")?.[0] ?? "", page.metadata.title);
  // Cards without names cannot be told apart.
  const own = candidates.length <= 2 ? candidates.find(([, each]) => each.size > 1)?.[1] : undefined;
  if (!own) return undefined;
  const first = (name: string): string | undefined => own.get(name)?.[0];
  const prices = own.get("price")?.slice(0, MAX_OFFERS) ?? [first("lowPrice"), first("highPrice")];
  return {
    offers: prices.map((price, i) =>
      offerOf(price, first("priceCurrency"), own.get("availability")?.[i] ?? first("availability")),
    ),
    rating: ratingOf(first("ratingValue"), first("bestRating"), first("reviewCount") ?? first("ratingCount")),
  };
}

function fromMeta({ resources }: HtmlPage): Declared | undefined {
  const meta = new Map<string, string | undefined>();
  for (const node of resources) {
    const key = node.tag === "meta" ? (attribute(node, "property") ?? attribute(node, "name")) : undefined;
    const name = key && /^(?:og:|product:)+(.*(?:price.*|availability))$/.exec(key.slice(0, 60))?.[1];
    if (name && !meta.has(name)) meta.set(name, attribute(node, "content"));
  }
  const price = meta.get("sale_price:amount") || meta.get("price:amount");
  if (!price) return undefined;
  return {
    offers: [offerOf(price, meta.get("price:currency"), meta.get("availability"))],
    oldPrice: numberOf(meta.get("price:standard_amount") ?? meta.get("original_price:amount")),
  };
}
