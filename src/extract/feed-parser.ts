import { decodeHTML, escapeText } from "entities";
import { Parser } from "htmlparser2";
import { webLink } from "./urls.js";

export interface Field {
  text: string;
  isHtml: boolean;
}

/** A feed's channel, or one of its entries. */
export interface FeedRecord {
  /** The first child element of each name, by its name in lower case. */
  fields: Map<string, Field>;
  base: string | undefined;
  /** Atom's link to the entry's own page. */
  alternate?: string | undefined;
  enclosures: string[];
  links: string[];
}

const MAX_DEPTH = 256;
/** A longer base would let a small feed of short links grow without bound. */
const MAX_BASE_CHARS = 2048;
const CONTAINERS = new Set(["rss", "channel", "feed", "rdf:rdf", "media:group"]);
const HTML_FIELDS = new Set(["description", "content:encoded"]);

export function parseFeed(xml: string, url: string | undefined): { channel: FeedRecord; entries: FeedRecord[] } {
  const channel: FeedRecord = { fields: new Map(), base: url, enclosures: [], links: [] };
  const entries: FeedRecord[] = [];
  let record = channel;
  let field: (Field & { name: string; depth: number }) | undefined;
  let inCdata = false;
  const open: string[] = [];

  const parser = new Parser(
    {
      onopentag(qualifiedName, attributes) {
        const name = qualifiedName.replace(/^(?:atom|a10):/, "");
        if (open.push(name) > MAX_DEPTH) parser.pause();
        const declaredBase = webLink(attributes["xml:base"], record.base);
        const base = declaredBase && declaredBase.length <= MAX_BASE_CHARS ? declaredBase : record.base;
        if (field?.name === "author") {
          if (name === "name") field = { name: "author/name", text: "", isHtml: false, depth: open.length };
        } else if (field) {
          if (field.isHtml) field.text += startTag(name, attributes);
        } else if (name === "item" || name === "entry") {
          record = { fields: new Map(), base, enclosures: [], links: [] };
          entries.push(record);
        } else if (CONTAINERS.has(name)) {
          record.base = base;
        } else if (name === "enclosure" || (name === "link" && attributes.href)) {
          addLink(record, name, attributes, base);
        } else {
          const isHtml = HTML_FIELDS.has(name) || /html/.test(attributes.type ?? "");
          field = { name, text: "", isHtml, depth: open.length };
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
        const name = open.pop();
        if (field?.isHtml && name !== "br") field.text += `</${name}>`;
        if (!field && (name === "item" || name === "entry")) record = channel;
      },
    },
    { xmlMode: true, lowerCaseTags: true, decodeEntities: false },
  );
  parser.end(xml);
  // Nested this deep it is no feed, and the parser's time would grow with the square of the depth.
  return { channel, entries: open.length > MAX_DEPTH ? [] : entries };
}

function addLink(record: FeedRecord, name: string, attributes: Record<string, string>, base: string | undefined): void {
  const link = webLink(decodeHTML(attributes.href ?? attributes.url ?? ""), base);
  if (!link) return;
  const relation = name === "enclosure" ? name : (attributes.rel ?? "alternate");
  if (relation === "enclosure") record.enclosures.push(link);
  else if (relation === "alternate") record.alternate ??= link;
  else record.links.push(link);
}

/** Atom's XHTML content is turned back into markup, so that it is read like any other entry's HTML. */
function startTag(name: string, attributes: Record<string, string>): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${value.replaceAll('"', "&quot;")}"`);
  return `<${name}${written.join("")}>`;
}
