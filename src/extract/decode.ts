import { Buffer, isAscii, isUtf8 } from "node:buffer";
import { createRequire } from "node:module";

export interface DecodeOptions {
  /** The Content-Type header. */
  contentType?: string | undefined;
  /** Which declarations inside the document count: a meta tag, an XML declaration, or none. */
  kind: "html" | "xml" | "text";
}

const UTF8 = "utf-8";
const WESTERN = "windows-1252";
/** Central European, Turkish and Baltic. */
const OTHER_LATIN = /^(?:ISO-8859-[29]|windows-125[047])$/;
/** A browser also obeys a meta tag past the first kilobyte, by reading the page again. */
const DECLARATION_BYTES = 256 * 1024;
const SAMPLE_BYTES = 64 * 1024;

// Nearly every page is UTF-8, so the other encodings' tables are loaded on first use.
const require = createRequire(import.meta.url);
const encodings = (): typeof import("@exodus/bytes/encoding.js") => require("@exodus/bytes/encoding.js");
const detector = (): typeof import("chardet") => require("chardet");

/** Decodes by a browser's order of evidence: byte order mark, header, the document's own declaration, a guess. */
export function decodeText(bytes: Uint8Array, options: DecodeOptions): string {
  return decodeUnlessUtf8(bytes, options).toString();
}

/** Leaves UTF-8 as bytes, less its byte order mark, for a reader that needs only some of the text. */
export function decodeUnlessUtf8(bytes: Uint8Array, { contentType, kind }: DecodeOptions): string | Buffer {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const encoding = fromByteOrderMark(buffer) ?? fromParameter(contentType) ?? declared(buffer, kind) ?? guess(buffer);
  if (encoding !== UTF8) return encodings().legacyHookDecode(bytes, encoding);
  return buffer.subarray(fromByteOrderMark(buffer) ? 3 : 0);
}

function fromByteOrderMark(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return UTF8;
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return undefined;
}

function fromLabel(label: string | undefined): string | undefined {
  if (!label) return undefined;
  return /^utf-?8$/i.test(label) ? UTF8 : (encodings().normalizeEncoding(label) ?? undefined);
}

function fromParameter(text: string | undefined): string | undefined {
  return fromLabel(text?.match(/charset\s*=\s*(?:["']\s*)?([\w.:-]+)/i)?.[1]);
}

function declared(bytes: Buffer, kind: DecodeOptions["kind"]): string | undefined {
  if (kind === "text") return undefined;
  if (bytes[0] === 0x3c && bytes[1] === 0 && bytes[3] === 0) return "utf-16le";
  if (bytes[0] === 0 && bytes[1] === 0x3c && bytes[2] === 0) return "utf-16be";
  const start = bytes.toString("latin1", 0, 2048);
  const inXml = fromLabel(start.match(/^\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)/)?.[1]);
  const encoding =
    kind === "html" ? (fromMeta(start) ?? fromMeta(bytes.toString("latin1", 0, DECLARATION_BYTES)) ?? inXml) : inXml;
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  if (encoding?.startsWith("utf-16")) return UTF8;
  // Western text is never valid UTF-8 by chance: the page was converted, and its declaration forgotten.
  if (encoding === WESTERN && isUtf8(bytes)) return UTF8;
  return encoding === "x-user-defined" ? WESTERN : encoding;
}

function fromMeta(html: string): string | undefined {
  const markup = /<!--[\s\S]*?(?:-->|$)|<(script|style|textarea)\b[\s\S]*?(?:<\/\1|$)|<meta[\s/]([^<>]{0,1000})>/gi;
  for (const [, , attributes] of html.matchAll(markup)) {
    if (!attributes || !/charset/i.test(attributes)) continue;
    const names = attributes.replace(/"[^"]*"|'[^']*'/g, "");
    const declares = /charset/i.test(names) || /http-equiv\s*=\s*["']?content-type/i.test(attributes);
    const encoding = declares ? fromParameter(attributes) : undefined;
    if (encoding) return encoding;
  }
  return undefined;
}

function guess(bytes: Buffer): string {
  if (isUtf8(bytes)) return isAscii(bytes) && bytes.includes("\x1b$B") ? "iso-2022-jp" : UTF8;
  const first = bytes.findIndex((byte) => byte > 0x7f);
  const sample = bytes.subarray(Math.max(0, first - 64), first + SAMPLE_BYTES);
  // A stray byte, or a download cut inside a character, does not make a page any less UTF-8.
  const asUtf8 = sample.toString("utf8");
  const broken = asUtf8.split("\ufffd").length - 1;
  if (asUtf8.replace(/[\0-\x7f\ufffd]+/g, "").length >= 3 * broken) return UTF8;
  // Accented letters stand alone among ASCII ones; other scripts come in runs, which a detector can tell apart.
  const words = sample.toString("latin1").replace(/<[^<>]*>/g, " ");
  const inRuns = (words.match(/[\x80-\xff]{3,}/g) ?? []).join("").length;
  const guesses = detector().analyse(Buffer.from(words, "latin1"));
  if (inRuns * 3 >= words.replace(/[^\x80-\xff]+/g, "").length) return fromLabel(guesses[0]?.name) ?? WESTERN;
  const [best] = guesses.filter(({ name }) => OTHER_LATIN.test(name));
  const western = guesses.find(({ name }) => fromLabel(name) === WESTERN)?.confidence ?? 0;
  return (best && best.confidence > Math.max(20, 1.5 * western) && fromLabel(best.name)) || WESTERN;
}
