import { decodeText } from "./decode.js";
import type { Reading, ReadOptions, Warning } from "./document.js";
import { type FeedRecord, type Field, parseFeed } from "./feed-parser.js";
import { oneLine } from "./html/invisible.js";
import { loadPage } from "./html/load.js";
import { MAX_ADDRESS_LENGTH } from "./html/page-address.js";
import { destination, escapeText } from "./markdown/escape.js";
import { render } from "./markdown/render.js";
import { findUrls, webLink, webLinks } from "./urls.js";

type Format = "markdown" | "text";

interface Text {
  content: string;
  truncated: boolean;
}

const BODY_FIELDS = ["description", "summary", "content:encoded", "content", "media:description"];
/** A full reading takes an entry's whole text where it also has a summary. */
const FULL_BODY_FIELDS = ["content:encoded", "content", ...BODY_FIELDS];
const TRUNCATED: Warning = { code: "truncated", message: "Some entries of this feed were too large and were cut." };

/** Only markup that is built to swell comes near this. */
const maxOutputLength = (html: string): number => 2000 + 8 * html.length;

/** An RSS, Atom or RDF feed as a list of its entries. Undefined when it has none, so that it can be shown as it is. */
export function readFeed(bytes: Uint8Array, options: ReadOptions): Reading | undefined {
  const { url, contentType, format = "markdown", skipLinks } = options;
  const { channel, entries } = parseFeed(decodeText(bytes, { contentType, kind: "xml" }), url);
  if (entries.length === 0) return undefined;

  const blocks = [firstText(channel, ["description", "subtitle"], format).content];
  let truncated = false;
  for (const entry of entries) {
    const title = line(entry, "title") || "Untitled";
    const link = linkOf(entry);
    const details = [dateOf(entry), authorOf(entry), format === "text" ? link : undefined, ...entry.enclosures];
    const body = firstText(entry, options.full ? FULL_BODY_FIELDS : BODY_FIELDS, format);
    blocks.push(format === "text" ? title : heading(title, link));
    blocks.push(paragraph(details.filter(Boolean).join(" · "), format), body.content);
    truncated ||= body.truncated;
  }
  const content = blocks.filter(Boolean).join("\n\n");
  const linked = [channel, ...entries].flatMap((record) => [linkOf(record), ...record.links]);
  const nextPage = nextPageOf(channel, url);
  return {
    title: line(channel, "title"),
    author: authorOf(channel),
    date: dateOf(channel),
    language: line(channel, "language", "dc:language") || undefined,
    ...(nextPage && { nextPage }),
    content,
    warnings: truncated ? [{ ...TRUNCATED }] : [],
    syntax: format === "text" ? "verbatim" : "markdown",
    anchors: new Map(),
    links: skipLinks ? [] : webLinks([...linked, ...findUrls(content).map((found) => found.url)]),
  };
}

/** A feed is often served from another host than its pages, so the next page may be on any. */
function nextPageOf({ next }: FeedRecord, url: string | undefined): string | undefined {
  const [there, here] = [next, webLink(url)].map((address) => address?.split("#")[0]);
  return there && there !== here && there.length <= MAX_ADDRESS_LENGTH && !new URL(there).username ? there : undefined;
}

/** The text of the first of these fields that has any. */
function firstText({ fields }: FeedRecord, names: string[], format: Format): Text {
  for (const name of names) {
    const field = fields.get(name);
    const text = field && textOf(field, format);
    if (text?.content) return text;
  }
  return { content: "", truncated: false };
}

function textOf({ text, isHtml, base }: Field, format: Format): Text {
  if (!isHtml || !/[<&]/.test(text)) {
    const paragraphs = text.split(/\n[ \t\r]*\n/).map((written) => paragraph(oneLine(written), format));
    return { content: paragraphs.filter(Boolean).join("\n\n"), truncated: false };
  }
  // An entry's own headings go below its title.
  const html = text.replace(/(?<=<\/?h)[12](?=[\s>])/gi, "3");
  const { body, footnotes } = loadPage(
    Buffer.from(html),
    { contentType: "text/html; charset=utf-8" },
    { isPart: true },
  );
  const resolve = (href: string): string => webLink(href, base) ?? "";
  const { content, truncated } = render(body, { format, resolve, footnotes, maxLength: maxOutputLength(html) });
  return { content: content.trim(), truncated };
}

function paragraph(text: string, format: Format): string {
  return format === "text" ? text : escapeText(text, { atLineStart: true, inLink: false, paragraph: text });
}

function heading(title: string, link: string | undefined): string {
  const text = escapeText(title, { atLineStart: false, inLink: link !== undefined, paragraph: title });
  return link ? `## [${text}](${destination(link)})` : `## ${text}`;
}

function line(record: FeedRecord, ...names: string[]): string {
  return oneLine(firstText(record, names, "text").content);
}

function linkOf(record: FeedRecord): string | undefined {
  return (
    record.alternate ??
    webLink(line(record, "link"), record.fields.get("link")?.base) ??
    webLink(line(record, "guid", "id"))
  );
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
