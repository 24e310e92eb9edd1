import { gunzipSync } from "node:zlib";
import { Parser } from "htmlparser2";
import { codeOf } from "../core/errors.js";
import { damagedError, swollenError } from "./archive/errors.js";
import { decodeText } from "./decode.js";
import type { Reading, ReadOptions } from "./document.js";
import { findDate } from "./html/dates.js";
import { oneLine } from "./html/invisible.js";
import { destination, escapeText } from "./markdown/escape.js";
import type { Sniffed } from "./sniff.js";
import { webLink } from "./urls.js";
import { readVerbatim } from "./verbatim.js";

/** The sitemap protocol's own limit. */
const MAX_UNPACKED_MB = 50;
const MAX_DEPTH = 32;
const MAX_TITLE_LENGTH = 300;
/** Paths below an entry. An image's or a video's own `loc` and `title` lie deeper, and so are not among them. */
const FIELDS = new Set(["loc", "lastmod", "news/title", "news/publication_date"]);

type Entry = Map<string, string>;

/** A sitemap or an index of sitemaps, perhaps gzipped, as a list of links. One without links is shown as it is. */
export function readSitemap(body: Uint8Array, options: ReadOptions, sniffed: Sniffed): Reading {
  const bytes = body[0] === 0x1f && body[1] === 0x8b ? unpack(body) : body;
  if (options.raw) return readVerbatim(bytes, options, sniffed);
  const { entries, isIndex, isWhole } = parseSitemap(
    decodeText(bytes, { contentType: options.contentType, kind: "xml" }),
  );
  const isMarkdown = options.format !== "text";
  const lines = new Map<string, string>();
  // A path is resolved only against the origin, since a long base would let a small file grow without bound.
  const origin = URL.parse("/", options.url)?.href;
  for (const entry of entries) {
    const written = entry.get("loc")?.trim();
    const link = webLink(written, written?.startsWith("/") ? origin : undefined);
    if (link) lines.set(link, lineOf(link, entry, isMarkdown));
  }
  if (lines.size === 0) return readVerbatim(bytes, options, sniffed);
  return {
    title: isIndex ? "Sitemap index" : "Sitemap",
    content: [...lines.values()].join("\n"),
    warnings: isWhole
      ? []
      : [{ code: "truncated", message: "This sitemap is damaged or incomplete, so links may be missing." }],
    syntax: isMarkdown ? "markdown" : "verbatim",
    anchors: new Map(),
    links: options.skipLinks ? [] : [...lines.keys()],
  };
}

function unpack(bytes: Uint8Array): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_MB * 2 ** 20 });
  } catch (cause) {
    if (codeOf(cause) !== "ERR_BUFFER_TOO_LARGE") throw damagedError("gzipped sitemap", cause);
    throw swollenError(`unpacks to more than the limit of ${MAX_UNPACKED_MB} MB`, cause);
  }
}

function parseSitemap(xml: string): { entries: Entry[]; isIndex: boolean; isWhole: boolean } {
  const sitemap = { entries: [] as Entry[], isIndex: false, isWhole: false };
  const open: string[] = [];
  let entry: Entry = new Map();
  let text = "";
  const parser = new Parser(
    {
      onopentag(tag) {
        if (open.push(tag.slice(tag.indexOf(":") + 1)) > MAX_DEPTH) parser.pause();
        if (open.length === 2) entry = new Map();
        text = "";
      },
      ontext(piece) {
        text += piece;
      },
      onclosetag(_tag, isImplied) {
        const path = open.slice(2).join("/");
        // An address that was cut off is a wrong one.
        if (FIELDS.has(path) && !isImplied) entry.set(path, text);
        if (open.length === 2 && entry.has("loc")) sitemap.entries.push(entry);
        sitemap.isIndex = open[0] === "sitemapindex";
        sitemap.isWhole = open.length === 1 && !isImplied;
        open.pop();
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return sitemap;
}

function lineOf(link: string, entry: Entry, isMarkdown: boolean): string {
  const title = oneLine(entry.get("news/title") ?? "", MAX_TITLE_LENGTH);
  const date = findDate(entry.get("lastmod") ?? entry.get("news/publication_date") ?? "");
  if (!isMarkdown) return [link, title, date].filter(Boolean).join(" ");
  const label = escapeText(title, { atLineStart: false, inLink: true, paragraph: title });
  return `- ${title ? `[${label}](${destination(link)})` : `<${link}>`}${date ? ` ${date}` : ""}`;
}
