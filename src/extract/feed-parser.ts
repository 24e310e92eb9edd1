import { decodeHTML, escapeText } from "entities";
import { Parser } from "htmlparser2";
import { webLink } from "./urls.js";

export interface Field {
  text: string;
  isHtml: boolean;
  /** What its relative links are resolved against. */
  base: string | undefined;
}

/** A feed's channel, or one of its entries. */
export interface FeedRecord {
  /** The first child element of each name, by its name in lower case. */
  fields: Map<string, Field>;
  /** Atom's link to the entry's own page. */
  alternate?: string | undefined;
  /** The link to the older entries of a feed that comes in pages (RFC 5005). */
  next?: string | undefined;
  enclosures: string[];
  links: string[];
}

const MAX_DEPTH = 256;
/** A longer base would let a small feed of short links grow without bound. */
const MAX_BASE_CHARS = 2048;
const CONTAINERS = new Set(["rss", "channel", "feed", "rdf:rdf", "media:group"]);
const ATOM = /^https?:\/\/(?:www\.w3\.org\/2005\/Atom|purl\.org\/atom\/ns#)$/;
const XHTML = "http://www.w3.org/1999/xhtml";
const VOID = /^(?:br|hr|img|wbr)$/;
const TEXT_FIELDS = new Set(["content", "summary", "subtitle"]);
const HTML_FIELDS = new Set(["description", "content:encoded"]);

export function parseFeed(xml: string, url: string | undefined): { channel: FeedRecord; entries: FeedRecord[] } {
  const channel: FeedRecord = { fields: new Map(), enclosures: [], links: [] };
  const entries: FeedRecord[] = [];
  let record = channel;
  let field: (Field & { name: string; depth: number }) | undefined;
  let inCdata = false;
  const open: { name: string; base: string | undefined }[] = [];
  // A feed may give Atom and XHTML any prefix.
  const ownPrefixes = new Set(["atom", "a10", "xhtml"]);

  const parser = new Parser(
    {
      onopentag(qualifiedName, attributes) {
        for (const [key, value] of Object.entries(attributes)) {
          if (key.startsWith("xmlns:") && (value === XHTML || ATOM.test(value)))
            ownPrefixes.add(key.slice(6).toLowerCase());
        }
        const colon = qualifiedName.indexOf(":");
        const name =
          colon > 0 && ownPrefixes.has(qualifiedName.slice(0, colon)) ? qualifiedName.slice(colon + 1) : qualifiedName;
        const base = baseWithin(open.at(-1)?.base ?? url, attributes["xml:base"]);
        if (open.push({ name, base }) > MAX_DEPTH) parser.pause();
        if (field?.name === "author") {
          if (name === "name") field = { name: "author/name", text: "", isHtml: false, base, depth: open.length };
        } else if (field) {
          // Markup that stands in a field unescaped is markup, whatever type the field declares.
          if (!field.isHtml && TEXT_FIELDS.has(field.name))
            Object.assign(field, { isHtml: true, text: escapeText(field.text) });
          if (field.isHtml) field.text += startTag(name, attributes, base === field.base ? undefined : base);
        } else if (name === "item" || name === "entry") {
          record = { fields: new Map(), enclosures: [], links: [] };
          entries.push(record);
        } else if (
          name === "enclosure" ||
          (name === "link" && attributes.href) ||
          (name === "content" && attributes.src)
        ) {
          addLink(record, name, attributes, base);
        } else if (!CONTAINERS.has(name)) {
          const isHtml = HTML_FIELDS.has(name) || /html/.test(attributes.type ?? "");
          field = { name, text: "", isHtml, base, depth: open.length };
        }
      },
      ontext(text) {
        if (!field) return;
        // Careless feeds use HTML's entities in XML, so those are decoded too.
        const decoded = inCdata && field.isHtml ? text : decodeHTML(text);
        field.text += field.isHtml && open.length > field.depth ? escapeText(decoded) : decoded;
      },
      oncdatastart() {
        inCdata = true;
      },
      oncdataend() {
        inCdata = false;
      },
      onclosetag() {
        if (field?.depth === open.length) {
          if (!record.fields.has(field.name)) record.fields.set(field.name, field);
          field = undefined;
        }
        const name = open.pop()?.name ?? "";
        if (field?.isHtml && !VOID.test(name)) field.text += `</${name}>`;
        if (!field && (name === "item" || name === "entry")) record = channel;
      },
    },
    { xmlMode: true, lowerCaseTags: true, decodeEntities: false },
  );
  parser.end(xml);
  // Nested this deep it is no feed, and the parser's time would grow with the square of the depth.
  return { channel, entries: open.length > MAX_DEPTH ? [] : entries };
}

function baseWithin(outer: string | undefined, declared: string | undefined): string | undefined {
  const base = declared && webLink(decodeHTML(declared), outer);
  return base && base.length <= MAX_BASE_CHARS ? base : outer;
}

function addLink(record: FeedRecord, name: string, attributes: Record<string, string>, base: string | undefined): void {
  const link = webLink(decodeHTML(attributes.href ?? attributes.url ?? attributes.src ?? ""), base);
  if (!link) return;
  const relation = name === "link" ? (attributes.rel ?? "alternate") : "enclosure";
  if (relation === "next" || relation === "prev-archive") record.next ??= link;
  if (relation === "enclosure") record.enclosures.push(link);
  else if (relation === "alternate") record.alternate ??= link;
  else record.links.push(link);
}

/**
 * Atom's XHTML content is turned back into markup, so that it is read like any other entry's HTML. `ownBase` is set
 * where an element has another base than its field.
 */
function startTag(name: string, attributes: Record<string, string>, ownBase: string | undefined): string {
  for (const key of ownBase ? ["href", "src"] : []) {
    const link = webLink(decodeHTML(attributes[key] ?? ""), ownBase);
    if (link) attributes[key] = escapeText(link);
  }
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${value.replaceAll('"', "&quot;")}"`);
  return `<${name}${written.join("")}>`;
}
