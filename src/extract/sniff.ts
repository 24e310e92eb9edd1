import { containerOf, gzippedStart } from "./containers.js";

export const SNIFF_BYTES = 1024;

export interface Sniffed {
  /** "zip" and "ole" are the containers that may hold an Office file or a book. */
  kind: "html" | "pdf" | "zip" | "ole" | "notebook" | "sitemap" | "feed" | "markdown" | "text" | "binary";
  /** What the body is, which may not be what the server called it. Always a well-formed type. */
  mediaType: string;
  /** Set when the text is in UTF-16, which it may not declare. */
  charset?: Utf16;
}

type Utf16 = "utf-16le" | "utf-16be";

interface Source {
  contentType?: string | undefined;
  url?: string | undefined;
}

/** How binary formats begin, read as Latin-1. */
const SIGNATURES: [start: string, mediaType: string, offset?: number][] = [
  ["\x89PNG", "image/png"],
  ["\xff\xd8\xff", "image/jpeg"],
  ["GIF8", "image/gif"],
  ["WEBP", "image/webp", 8],
  ["ftypavif", "image/avif", 4],
  ["ftyp", "video/mp4", 4],
  ["\x1aE\xdf\xa3", "video/webm"],
  ["WAVE", "audio/wav", 8],
  ["ID3", "audio/mpeg"],
  ["OggS", "application/ogg"],
  ["wOF2", "font/woff2"],
  ["wOFF", "font/woff"],
  ["PK\x03\x04", "application/zip"],
  ["\x1f\x8b", "application/gzip"],
  ["\xfd7zXZ", "application/x-xz"],
  ["(\xb5/\xfd", "application/zstd"],
  ["7z\xbc\xaf", "application/x-7z-compressed"],
  ["\x7fELF", "application/x-executable"],
  ["\0asm", "application/wasm"],
  ["SQLite format 3", "application/vnd.sqlite3"],
];

const SITEMAP: Sniffed = { kind: "sitemap", mediaType: "application/xml" };

const MEDIA_TYPE = /^[a-z\d][\w.+-]{0,40}\/[a-z\d][\w.+-]{0,100}$/;
const MEANINGLESS_TYPE = /\/(?:octet-stream|unknown|(?:x-|force-)?download|binary)$/;
const BINARY_TYPE =
  /^(?:image|audio|video|font)\/|^application\/(?:(?:x-)?(?:g?zip|tar|bzip2|xz|7z|rar)|wasm|epub|msword|vnd\.(?:ms-|openxml|oasis))/;
const TEXT_TYPE = /^text\/|[/+](?:json|xml)$|mpegurl$/;
/** Random bytes have about one control code in ten; text has a stray one at most. */
const MAX_CONTROL_SHARE = 0.03;

/** What may precede the root element: white space, processing instructions and comments. */
const PROLOGUE = /^(?:\s|<\?[^>]*>|<!--[\s\S]*?-->)*/;
const HTML_DOCUMENT = /^<(?:!doctype\s+html|html|head|body)[\s>]/i;
const HTML_FRAGMENT =
  /^<(?:title|meta|link|script|style|iframe|h[1-6]|div|p|a|b|br|span|font|center|table|[uod]l|pre|img|form|main|article|section|header|nav|blockquote|figure)[\s/>]/i;
const FEED_ROOT = /^(?:<!doctype[^>]*>\s*)?<(?:(rss)|(?:\w+:)?(feed)|rdf:RDF(?=[^>]*purl\.org\/rss))[\s>]/i;
const SITEMAP_ROOT = /^<(?:\w+:)?(?:urlset|sitemapindex)[\s>]/;
const NOTEBOOK_START = /^\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:/;
const NOTEBOOK_KEY = /"(?:cells|nbformat|kernelspec|language_info|worksheets)"\s*:/;
const JSON_START = /^\s*(?:\{\s*(?:"|\}\s*$)|\[\s*(?:[{["]|-?[\d.]+\s*,|\]\s*$))/;
const MARKDOWN_START = /^(?:---\r?\n[\s\S]*?\n---\s+)?# \S[\s\S]*(?:\n\r?\n#{2,3} \S|\n```|\]\(\S+\))/;
const MARKDOWN_FILE = /\.(?:md|mdx|markdown|mdown|mkd)$|\/llms(?:-\w+)?\.txt$/i;
const NON_PAGE_FILE = /\.(?!(?:[sx]?html?|php|aspx?|jsp|cgi|xml|rss|atom)$)[a-z][a-z\d]{0,9}$/i;
const RAW_FILE_ADDRESS =
  /^(?:raw|cdn)\.|^[^/]*usercontent\.|\/(?:raw|plain|blob_plain)(?:\/|$)|[?&](?:raw|format=raw)\b/i;

/** What a body is, from its first `SNIFF_BYTES` bytes (fewer only if it is shorter), its header and its address. */
export function sniff(head: Uint8Array, { contentType, url }: Source): Sniffed {
  const bytes = Buffer.from(head.buffer, head.byteOffset, Math.min(head.length, SNIFF_BYTES));
  const declared = declaredType(contentType);
  const latin1 = bytes.toString("latin1");
  if (isPdf(latin1, declared)) return { kind: "pdf", mediaType: "application/pdf" };
  const address = addressOf(url);
  if (SITEMAP_ROOT.test(gzippedStart(bytes, SNIFF_BYTES).replace(PROLOGUE, ""))) return { ...SITEMAP };

  const charset = utf16Order(bytes, contentType);
  const text = charset ? decodeUtf16(bytes, charset) : latin1.replace(/^\xef\xbb\xbf/, "");
  const markup = text.replace(PROLOGUE, "");
  const controls = countControls(text);
  const signature = SIGNATURES.find(([start, , offset]) => latin1.startsWith(start, offset));
  const declaredBinary = BINARY_TYPE.test(declared) && !TEXT_TYPE.test(declared);
  const isBinary = signature
    ? controls > 0 || /^[\x7f-\xff]/.test(signature[0])
    : controls > Math.max(1, text.length * MAX_CONTROL_SHARE);
  const container =
    isBinary || bytes.length === 0 ? containerOf(bytes, signature ? "" : declared, address.path) : undefined;
  if (container) return container;
  if (isBinary && !HTML_DOCUMENT.test(markup)) {
    const fallback = declared === "" || TEXT_TYPE.test(declared) ? "application/octet-stream" : declared;
    const isPicture = signature?.[1].startsWith("image/");
    return { kind: "binary", mediaType: declaredBinary && !isPicture ? declared : (signature?.[1] ?? fallback) };
  }
  if (SITEMAP_ROOT.test(markup)) return { ...SITEMAP, ...(charset && { charset }) };
  if (isNotebook(text, declared, address))
    return { kind: "notebook", mediaType: "application/json", ...(charset && { charset }) };
  // An error page often keeps the type of the file that was asked for.
  if (declaredBinary || declared === "application/pdf") {
    if (HTML_DOCUMENT.test(markup)) return { kind: "html", mediaType: "text/html" };
    if (JSON_START.test(text)) return { kind: "text", mediaType: "application/json" };
    // Windows servers give Excel's type to every CSV file.
    if (declaredBinary && declared !== "application/vnd.ms-excel") return { kind: "binary", mediaType: declared };
  }
  const sniffed = sniffText(text, markup, declared, address);
  return charset ? { ...sniffed, charset } : sniffed;
}

function sniffText(text: string, markup: string, declared: string, { path, full }: Address): Sniffed {
  const isPlain = declared === "text/plain";
  const isHtml = declared === "text/html" || declared === "application/xhtml+xml";
  const isXml = /[/+]xml$/.test(declared);
  const isVague = isPlain || declared === "";
  if (/^text\/(?:x-)?(?:markdown|mdx)$/.test(declared) || (isVague && MARKDOWN_FILE.test(path))) {
    return { kind: "markdown", mediaType: "text/markdown" };
  }
  if (isPlain && RAW_FILE_ADDRESS.test(full)) return { kind: "text", mediaType: declared };

  const feed = FEED_ROOT.exec(markup);
  if (feed && (isVague || isHtml || isXml)) {
    return { kind: "feed", mediaType: feed[2] ? "application/atom+xml" : "application/rss+xml" };
  }
  if (JSON_START.test(text) && (isVague || isHtml)) return { kind: "text", mediaType: "application/json" };
  if (isHtml) return { kind: "html", mediaType: declared };

  const isSourceFile = NON_PAGE_FILE.test(path);
  const mayBePage = isVague ? !isSourceFile : isXml || declared === "application/json";
  if (mayBePage && HTML_DOCUMENT.test(markup) && !(isXml && /^<(?:head|body)/i.test(markup))) {
    return { kind: "html", mediaType: "text/html" };
  }
  // A comment that outlasts the sniffed bytes hides the root element.
  if (declared === "" && !isSourceFile && !text.startsWith("<?xml") && isHtmlFragment(markup)) {
    return { kind: "html", mediaType: "text/html" };
  }
  if (/^application\/(?:rss|atom)\+xml$/.test(declared)) return { kind: "feed", mediaType: declared };
  if (isVague && (!isSourceFile || path.endsWith(".txt")) && MARKDOWN_START.test(text)) {
    return { kind: "markdown", mediaType: "text/markdown" };
  }
  return { kind: "text", mediaType: declared === "" || declared === "application/pdf" ? "text/plain" : declared };
}

function isNotebook(text: string, declared: string, { path }: Address): boolean {
  if (path.endsWith(".ipynb") || declared.includes("ipynb")) return JSON_START.test(text);
  return NOTEBOOK_START.test(text) && NOTEBOOK_KEY.test(text);
}

function isHtmlFragment(markup: string): boolean {
  return HTML_FRAGMENT.test(markup) || markup.startsWith("<!--");
}

/** Empty when the header is missing, malformed or says nothing. */
function declaredType(contentType: string | undefined): string {
  const type = contentType?.split(/[;,]/, 1)[0]?.trim().toLowerCase() ?? "";
  return MEDIA_TYPE.test(type) && !MEANINGLESS_TYPE.test(type) ? type : "";
}

/** Readers accept junk before the header, but a text that merely mentions it is no PDF. */
function isPdf(latin1: string, declared: string): boolean {
  if (/^(?:\xef\xbb\xbf)?\s*%PDF-\d/.test(latin1)) return true;
  return (declared === "" || declared.endsWith("pdf")) && /%PDF-\d\.\d\s*[\r\n]/.test(latin1);
}

function utf16Order(bytes: Buffer, contentType: string | undefined): Utf16 | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return undefined;
  // In Latin script every other byte is zero.
  const zeros = [0, 0];
  for (let at = bytes.indexOf(0); at >= 0; at = bytes.indexOf(0, at + 1)) zeros[at % 2] = (zeros[at % 2] ?? 0) + 1;
  const [even = 0, odd = 0] = zeros;
  if (odd > bytes.length * 0.4 && even === 0) return "utf-16le";
  if (even > bytes.length * 0.4 && odd === 0) return "utf-16be";
  const label = /charset\s*=\s*"?utf-16(be)?/i.exec(contentType ?? "");
  if (!label) return undefined;
  return label[1] ? "utf-16be" : "utf-16le";
}

function decodeUtf16(bytes: Buffer, charset: Utf16): string {
  const units = Buffer.from(bytes.subarray(0, bytes.length & ~1));
  if (charset === "utf-16be") units.swap16();
  return units.toString("utf16le").replace(/^\ufeff/, "");
}

/** Codes that text does not use. Bell, backspace, form feed and escape occur in logs and in ISO-2022-JP. */
function countControls(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x07 || (code > 0x0d && code < 0x20 && code !== 0x1b)) count++;
  }
  return count;
}

interface Address {
  path: string;
  /** Host, path and query. */
  full: string;
}

function addressOf(url: string | undefined): Address {
  const { host = "", pathname = "", search = "" } = URL.parse(url ?? "") ?? {};
  return { path: pathname, full: host + pathname + search };
}
