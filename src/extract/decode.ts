import { Buffer, isAscii, isUtf8 } from "node:buffer";
import { createRequire } from "node:module";

export interface DecodeOptions {
  /** The Content-Type header. */
  contentType?: string | undefined;
  /** Which declarations inside the document count: a meta tag, an XML declaration, or none. */
  kind: "html" | "xml" | "text";
}

const UTF8 = "UTF-8";
const WESTERN = "windows-1252";
const XML_DECLARATION = /^\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)/;
/** Meta tags, and what may hold text that only looks like one. */
const META_TAG = /<!--[\s\S]*?(?:-->|$)|<(script|style|textarea)\b[\s\S]*?(?:<\/\1|$)|<meta[\s/]([^<>]{0,1000})>/gi;
/** Browsers obey a late meta tag too. In a page that is valid UTF-8, a late one can only be stale. */
const META_BYTES = { inUtf8: 1024, otherwise: 256 * 1024 };
const SAMPLE_BYTES = 64 * 1024;

const require = createRequire(import.meta.url);
const sniffer: (bytes: Uint8Array, options: object) => string = require("html-encoding-sniffer");
// Nearly every page is UTF-8, so the other encodings' tables and the detector are loaded on first use.
const encodings = (): typeof import("@exodus/bytes/encoding.js") => require("@exodus/bytes/encoding.js");
const detector = (): typeof import("chardet") => require("chardet");

/** Decodes by a browser's order of evidence: byte order mark, header, the document's own declaration, a guess. */
export function decodeText(bytes: Uint8Array, options: DecodeOptions): string {
  return decodeUnlessUtf8(bytes, options).toString();
}

/** Leaves UTF-8 as bytes, less its byte order mark, for a reader that needs only some of the text. */
export function decodeUnlessUtf8(bytes: Uint8Array, { contentType, kind }: DecodeOptions): string | Buffer {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const encoding =
    byMarkOrLabel(buffer, charsetIn(contentType)) || (kind !== "text" && declared(buffer, kind)) || guess(buffer);
  if (encoding !== UTF8) return encodings().legacyHookDecode(bytes, encoding);
  return buffer.subarray(byMarkOrLabel(buffer, undefined) ? 3 : 0);
}

function charsetIn(text: string | undefined): string | undefined {
  return text?.match(/charset\s*=\s*(?:["']\s*)?([\w.:-]+)/i)?.[1];
}

/** The encoding's standard name, or "" when there is no byte order mark and the label is unknown. */
function byMarkOrLabel(bytes: Uint8Array, label: string | undefined): string {
  return sniffer(bytes, { xml: true, transportLayerEncodingLabel: label, defaultEncoding: "" });
}

/** The sniffer's own search for a tag throws on an empty `charset=`, obeys tags in scripts and misses sloppy ones. */
function byMeta(bytes: Buffer): string {
  const start = bytes.toString("latin1", 0, isUtf8(bytes) ? META_BYTES.inUtf8 : META_BYTES.otherwise);
  for (const [, , attributes = ""] of start.matchAll(META_TAG)) {
    const names = attributes.replace(/"[^"]*"|'[^']*'/g, "");
    const declares = /charset/i.test(names) || /http-equiv\s*=\s*["']?content-type/i.test(attributes);
    const encoding = declares && byMarkOrLabel(bytes, charsetIn(attributes));
    if (encoding) return encoding;
  }
  return "";
}

function declared(bytes: Buffer, kind: "html" | "xml"): string {
  if (bytes[0] === 0x3c && bytes[1] === 0 && bytes[3] === 0) return "UTF-16LE";
  if (bytes[0] === 0 && bytes[1] === 0x3c && bytes[2] === 0) return "UTF-16BE";
  const inXml = XML_DECLARATION.exec(bytes.toString("latin1", 0, 2048))?.[1];
  const encoding = (kind === "html" && byMeta(bytes)) || byMarkOrLabel(bytes, inXml);
  // A declaration that can be read as ASCII is not in UTF-16. Western text is never valid UTF-8 by chance: such a page
  // was converted, and its declaration forgotten.
  if (encoding.startsWith("UTF-16") || (encoding === WESTERN && isUtf8(bytes))) return UTF8;
  return encoding === "x-user-defined" ? WESTERN : encoding;
}

function guess(bytes: Buffer): string {
  if (isUtf8(bytes)) return isAscii(bytes) && bytes.includes("\x1b$B") ? "ISO-2022-JP" : UTF8;
  const first = bytes.findIndex((byte) => byte > 0x7f);
  const sample = bytes.subarray(Math.max(0, first - 64), first + SAMPLE_BYTES);
  // A stray byte, or a download cut inside a character, does not make a page any less UTF-8. The detector is stricter.
  const asUtf8 = sample.toString("utf8");
  if (asUtf8.replace(/[\0-\x7f\ufffd]+/g, "").length >= 3 * (asUtf8.split("\ufffd").length - 1)) return UTF8;
  // Tags are left out, or their ASCII names would make the detector guess English.
  const words = Buffer.from(sample.toString("latin1").replace(/<[^<>]*>/g, " "), "latin1");
  return byMarkOrLabel(bytes, detector().detect(words) ?? undefined) || WESTERN;
}
