import { decodeText } from "./decode.js";
import type { Reading, ReadOptions } from "./document.js";
import type { Sniffed } from "./sniff.js";
import { structureOf } from "./structure.js";
import { linksIn } from "./urls.js";

/** A title is looked for only this near the top. */
const TITLE_SEARCH_CHARS = 4000;
const FRONT_MATTER_TITLE = /^---\r?\n(?:(?!---).*\r?\n)*?title: *(["']?)([^>|\s].*?)\1\r?\n/;

/** Markdown, JSON, CSV, XML, source and plain text: decoded, and otherwise as they came. */
export function readVerbatim(bytes: Uint8Array, options: ReadOptions, { kind, mediaType }: Sniffed): Reading {
  const isXml = mediaType.endsWith("xml") || String.fromCharCode(...bytes.subarray(0, 5)) === "<?xml";
  const content = decodeText(bytes, { contentType: options.contentType, kind: isXml ? "xml" : "text" });
  const isMarkdown = kind === "markdown";
  return {
    title: isMarkdown ? markdownTitle(content.slice(0, TITLE_SEARCH_CHARS)) : "",
    content,
    warnings: [],
    syntax: isMarkdown ? "markdown" : "verbatim",
    anchors: new Map(),
    links: options.skipLinks ? [] : linksIn(unescaped(content, isXml, mediaType), isMarkdown, options.url),
  };
}

/** Undoes the escapes that XML and JSON put into URLs. */
function unescaped(content: string, isXml: boolean, mediaType: string): string {
  if (isXml) return content.replaceAll("&amp;", "&");
  return mediaType.endsWith("json") ? content.replaceAll("\\/", "/").replaceAll("\\u0026", "&") : content;
}

function markdownTitle(content: string): string {
  const [first] = structureOf({ content, syntax: "markdown" }).headings;
  return FRONT_MATTER_TITLE.exec(content)?.[2] ?? (first?.level === 1 ? first.title : "");
}
