import { isAscii } from "node:buffer";
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";

/** What a piece of the source holds. The first three keep it from being text as it stands. */
const NOT_ASCII = 1;
const ENTITY = 2;
const RETURN = 4;
const NOT_BLANK = 8;
const TRAITS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte === 13) return RETURN;
  if (byte === 32 || byte === 10 || byte === 9 || byte === 12) return 0;
  return NOT_BLANK | (byte > 127 ? NOT_ASCII : byte === 38 ? ENTITY : 0);
});

/** In bytes. Over a shorter stretch, a loop ends sooner than a call into Node. */
const MIN_NATIVE_SEARCH = 64;
const MIN_NATIVE_CUT = 512;
const WINDOW_BYTES = 8192;
const MAX_SHARED_SLOTS = 1024;

export const withNewlines = (text: string): string => text.replace(/\r\n?/g, "\n");

/** A page's UTF-8. Most of it is scripts and markup, so strings are made only of the pieces that are kept. */
export class Source {
  readonly bytes: Buffer;
  readonly length: number;
  /** Those of the bytes that `scanTo` last passed. */
  private traits = 0;
  /** A stretch of the source with a character for each byte. Slicing it is far quicker than decoding each piece. */
  private window = "";
  private windowStart = 0;
  /** The values that `shareValue` gave, and where each was first written. */
  private readonly shared: string[];
  private readonly sharedStarts: number[];

  constructor(html: string | Buffer) {
    this.bytes = typeof html === "string" ? Buffer.from(html) : html;
    this.length = this.bytes.length;
    // A power of two, and small for the many scraps of markup that a page's scripts may hold.
    const slots = Math.min(MAX_SHARED_SLOTS, 1 << (32 - Math.clz32(this.length >> 5)));
    this.shared = new Array(slots).fill("");
    this.sharedStarts = new Array(slots).fill(0);
  }

  /** 0 past the end. */
  byteAt(at: number): number {
    return at < this.length ? (this.bytes[at] as number) : 0;
  }

  /** Whether the ASCII `text` stands at `start`. */
  has(text: string, start: number): boolean {
    for (let i = 0; i < text.length; i++) if (this.byteAt(start + i) !== text.charCodeAt(i)) return false;
    return true;
  }

  /** Where the byte next occurs, or else the source's length. */
  find(byte: number, from: number): number {
    const { bytes, length } = this;
    const near = Math.min(length, from + MIN_NATIVE_SEARCH);
    for (let at = from; at < near; at++) if (bytes[at] === byte) return at;
    const at = bytes.indexOf(byte, near);
    return at < 0 ? length : at;
  }

  findText(text: string, from: number): number {
    let at = this.find(text.charCodeAt(0), from);
    while (at < this.length && !this.has(text, at)) at = this.find(text.charCodeAt(0), at + 1);
    return at;
  }

  /** As `find`, and notes what the bytes on the way hold, for `isBlank`, `scannedText` and `scannedValue`. */
  scanTo(byte: number, from: number): number {
    const { bytes, length } = this;
    let traits = 0;
    let at = from;
    for (; at < length; at++) {
      const next = bytes[at] as number;
      if (next === byte) break;
      traits |= TRAITS[next] as number;
    }
    this.traits = traits;
    return at;
  }

  scan(start: number, end: number): void {
    const { bytes } = this;
    let traits = 0;
    for (let at = start; at < end; at++) traits |= TRAITS[bytes[at] as number] as number;
    this.traits = traits;
  }

  get isBlank(): boolean {
    return (this.traits & NOT_BLANK) === 0;
  }

  /** The text between two tags. */
  scannedText(start: number, end: number): string {
    const written = this.decodeScanned(start, end);
    const text = this.traits & ENTITY ? decodeHTML(written) : written;
    const mayHaveReturn = this.traits & RETURN || (this.traits & ENTITY && text.includes("\r"));
    return mayHaveReturn ? withNewlines(text) : text;
  }

  /** The value of an attribute. */
  scannedValue(start: number, end: number): string {
    const written = this.decodeScanned(start, end);
    return this.traits & ENTITY ? decodeHTMLAttribute(written) : written;
  }

  /**
   * As `scannedValue`, but a value that comes again is mostly the very same string. The engine then hashes it once, and
   * compares it by pointer, however often it is looked up.
   */
  shareValue(start: number, end: number): string {
    const { bytes } = this;
    const length = end - start;
    if (length === 0 || this.traits & (NOT_ASCII | ENTITY)) return this.scannedValue(start, end);
    let hash = length;
    for (let at = end - 1, step = 1 + (length >> 3); at >= start; at -= step)
      hash = (Math.imul(hash, 31) + (bytes[at] as number)) | 0;
    const slot = hash & (this.shared.length - 1);
    const known = this.shared[slot] as string;
    const knownStart = this.sharedStarts[slot] as number;
    let same = 0;
    if (known.length === length) while (same < length && bytes[start + same] === bytes[knownStart + same]) same++;
    if (same === length) return known;
    const value = this.latin1(start, end);
    this.shared[slot] = value;
    this.sharedStarts[slot] = start;
    return value;
  }

  /** A piece as it is written. */
  cut(start: number, end: number): string {
    if (end - start >= MIN_NATIVE_CUT)
      return this.bytes.toString(isAscii(this.bytes.subarray(start, end)) ? "latin1" : "utf8", start, end);
    this.scan(start, end);
    return this.decodeScanned(start, end);
  }

  /** A piece with a character for each byte. */
  latin1(start: number, end: number): string {
    if (start < this.windowStart || end > this.windowStart + this.window.length) {
      this.window = this.bytes.toString("latin1", start, Math.max(end, start + WINDOW_BYTES));
      this.windowStart = start;
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }

  private decodeScanned(start: number, end: number): string {
    return this.traits & NOT_ASCII ? this.bytes.toString("utf8", start, end) : this.latin1(start, end);
  }
}
