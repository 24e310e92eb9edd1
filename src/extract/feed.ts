import { decodeText } from "./decode.js";
import type { Reading, ReadOptions } from "./document.js";
import { type FeedRecord, htmlParagraphs, parseFeed } from "./feed-parser.js";
import { dropInvisible } from "./html/invisible.js";
import { escapeLineStart } from "./line-start.js";
import { webLink, webLinks } from "./urls.js";

/** An RSS, Atom or RDF feed as a list of its entries. Undefined when it has none, so that it can be shown as it is. */
export function readFeed(bytes: Uint8Array, options: ReadOptions): Reading | undefined {
  const { channel, entries } = parseFeed(
    decodeText(bytes, { contentType: options.contentType, kind: "xml" }),
    options.url,
  );
  if (entries.length === 0) return undefined;
  const markdown = options.format !== "text";
  const asBlock = (paragraph: string): string => (markdown ? escapeLineStart(escapeTags(paragraph)) : paragraph);

  const blocks = paragraphs(channel, "description", "subtitle").map(asBlock);
  for (const entry of entries) {
    const title = line(entry, "title") || "Untitled";
    const link = linkOf(entry);
    const details = [dateOf(entry), authorOf(entry), markdown ? undefined : link, ...entry.enclosures];
    blocks.push(markdown ? heading(title, link) : title);
    if (details.some(Boolean)) blocks.push(asBlock(details.filter(Boolean).join(" · ")));
    const body = paragraphs(entry, "description", "summary", "content:encoded", "content", "media:description");
    for (const paragraph of body) blocks.push(asBlock(paragraph));
  }
  return {
    title: line(channel, "title"),
    author: authorOf(channel),
    date: dateOf(channel),
    language: line(channel, "language", "dc:language") || undefined,
    content: blocks.join("\n\n"),
    warnings: [],
    syntax: markdown ? "markdown" : "verbatim",
    anchors: new Map(),
    links: webLinks([channel, ...entries].flatMap((record) => [linkOf(record), ...record.enclosures, ...record.links])),
  };
}

/** The text of the first of these fields that has any. */
function paragraphs({ fields }: FeedRecord, ...names: string[]): string[] {
  for (const name of names) {
    const field = fields.get(name);
    if (!field) continue;
    const found = (field.isHtml ? htmlParagraphs(field.text) : field.text.split(/\n[ \t\r]*\n/))
      .map((paragraph) => dropInvisible(paragraph).replace(/\s+/g, " ").trim())
      .filter(Boolean);
    if (found.length > 0) return found;
  }
  return [];
}

function line(record: FeedRecord, ...names: string[]): string {
  return paragraphs(record, ...names).join(" ");
}

function linkOf(record: FeedRecord): string | undefined {
  return record.alternate ?? webLink(line(record, "link"), record.base) ?? webLink(line(record, "guid", "id"));
}

function authorOf(record: FeedRecord): string | undefined {
  return line(record, "dc:creator", "author/name", "author", "itunes:author") || undefined;
}

/** The day as the feed wrote it, whatever the time zone. */
function dateOf(record: FeedRecord): string | undefined {
  const written = line(record, "published", "pubdate", "dc:date", "updated", "lastbuilddate");
  const day = /^\d{4}-\d\d-\d\d|\d{1,2} [a-z]{3,9} \d{2,4}/i.exec(written)?.[0];
  const time = Date.parse(`${day} 00:00 UTC`);
  return day === undefined || Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

function escapeTags(text: string): string {
  return text.replace(/<(?=[a-z/!?])|\](?=\()/gi, "\\$&");
}

function heading(title: string, link: string | undefined): string {
  const text = title.replace(/[\\[\]`*]|<(?=[a-z/!?])/gi, "\\$&");
  return link ? `## [${text}](${link.replaceAll("(", "%28").replaceAll(")", "%29")})` : `## ${text}`;
}
