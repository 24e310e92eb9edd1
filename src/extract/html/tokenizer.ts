import { isAscii } from "node:buffer";
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { ATTRIBUTES, BLOCK, hasNameAt, type Name, TAGS } from "./names.js";
import { attribute, interned, type Node } from "./tree.js";

const SLASH = 47;
const EQUALS = 61;
const GREATER = 62;
/** A custom element gets its layout from a script, so its name is all that says it is a box. */
const CUSTOM_BOX = /-(?:panel|card|alert|callout|section|accordion|details|comment|post|row)$/;

/** What keeps a piece of the source from being text as it stands, for each byte. */
const [NOT_ASCII, ENTITY, RETURN] = [1, 2, 4];
const OBSTACLES = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte > 127 ? NOT_ASCII : byte === 38 ? ENTITY : byte === 13 ? RETURN : 0,
);

/** In bytes. Over a shorter piece, a loop ends sooner than a call into Node. */
const MIN_NATIVE_SCAN = 256;

const isSpace = (code: number): boolean =>
  code <= 32 && (code === 32 || code === 10 || code === 9 || code === 13 || code === 12);
export const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;
const endsName = (code: number): boolean => code === GREATER || code === SLASH || isSpace(code);

export const decodeEntities = (text: string): string => (text.includes("&") ? decodeHTML(text) : text);

export const withNewlines = (text: string): string => text.replace(/\r\n?/g, "\n");

/** Reads the pieces of markup as the HTML Standard's tokenizer does, jumping over what nothing needs. */
export class Tokenizer {
  /** The markup, with a character for each byte of its UTF-8, so text must be taken out with `cut`. */
  readonly source: string;
  /** The same, for loops: a byte is read far quicker than a character. */
  private readonly bytes: Buffer;
  position = 0;
  /** Whether the last tag ended in "/>". */
  selfClosing = false;
  private readonly otherTags = new Map<string, Name>();

  /** Most of a page is scripts and markup, so only the pieces that are kept are decoded. */
  constructor(html: string | Buffer) {
    this.bytes = typeof html === "string" ? Buffer.from(html) : html;
    this.source = this.bytes.toString("latin1");
  }

  cut(start: number, end: number): string {
    if (end - start < MIN_NATIVE_SCAN) return this.decode(start, end, this.obstaclesIn(start, end));
    return this.decode(start, end, isAscii(this.bytes.subarray(start, end)) ? 0 : NOT_ASCII);
  }

  /** The text between two tags. */
  cutText(start: number, end: number): string {
    const obstacles = this.obstaclesIn(start, end);
    const written = this.decode(start, end, obstacles);
    const text = obstacles & ENTITY ? decodeHTML(written) : written;
    return obstacles & (ENTITY | RETURN) ? withNewlines(text) : text;
  }

  private cutValue(start: number, end: number): string {
    const obstacles = this.obstaclesIn(start, end);
    const written = this.decode(start, end, obstacles);
    return obstacles & ENTITY ? decodeHTMLAttribute(written) : written;
  }

  private obstaclesIn(start: number, end: number): number {
    const { bytes } = this;
    let obstacles = 0;
    for (let at = start; at < end; at++) obstacles |= OBSTACLES[bytes[at] as number] as number;
    return obstacles;
  }

  private decode(start: number, end: number, obstacles: number): string {
    return obstacles & NOT_ASCII ? this.bytes.toString("utf8", start, end) : this.source.slice(start, end);
  }

  readTagName(start: number): Name {
    const { source, bytes } = this;
    let end = start + 1;
    while (end < bytes.length && !endsName(bytes[end] as number)) end++;
    this.position = end;
    return TAGS.find(bytes, start, end) ?? this.otherTag(source.slice(start, end).toLowerCase());
  }

  private otherTag(name: string): Name {
    let tag = this.otherTags.get(name);
    if (!tag) {
      // Journals and office programs write MathML with a namespace prefix.
      const local = name.replace(/^(?:mml|m):/, "");
      const flags = CUSTOM_BOX.test(name) ? BLOCK : 0;
      tag = local === "math" ? (TAGS.get(local) as Name) : { name: interned(local[0] === "m" ? local : name), flags };
      this.otherTags.set(name, tag);
    }
    return tag;
  }

  /** Reads to the end of a tag, giving its attributes to `element`. False if the source ends first. */
  readAttributes(element: Node | null): boolean {
    const { source, bytes } = this;
    const { length } = bytes;
    let at = this.position;
    this.selfClosing = false;
    while (at < length) {
      let code = bytes[at] as number;
      if (code === GREATER) {
        this.position = at + 1;
        return true;
      }
      if (code === SLASH || isSpace(code)) {
        at++;
        this.selfClosing = code === SLASH;
        continue;
      }
      this.selfClosing = false;
      const nameStart = at;
      for (at++; at < length; at++) {
        code = bytes[at] as number;
        if (code <= GREATER && (code === EQUALS || endsName(code))) break;
      }
      const name = element && ATTRIBUTES.find(bytes, nameStart, at);
      while (at < length && isSpace(bytes[at] as number)) at++;
      let valueStart = at;
      let valueEnd = at;
      if (at < length && bytes[at] === EQUALS) {
        for (at++; at < length && isSpace(bytes[at] as number); ) at++;
        code = at < length ? (bytes[at] as number) : 0;
        if (code === 34 || code === 39) {
          valueStart = at + 1;
          valueEnd = source.indexOf(code === 34 ? '"' : "'", valueStart);
          if (valueEnd < 0) break;
          at = valueEnd + 1;
        } else {
          valueStart = at;
          while (at < length && bytes[at] !== GREATER && !isSpace(bytes[at] as number)) at++;
          valueEnd = at;
        }
      }
      if (name) addAttribute(element, name.name, this.cutValue(valueStart, valueEnd));
    }
    this.position = length;
    return false;
  }

  /**
   * Moves past the contents and end tag of an element such as `script`, and returns where the contents end. To a
   * browser that runs scripts a `noscript` element is text itself, so nothing left open inside it outlasts it.
   */
  skipRawText(name: string, inNoscript: boolean): number {
    const end = name === "plaintext" ? this.source.length : this.findEndTag(name, inNoscript);
    this.position = end;
    if (this.hasTagName(end + 2, name)) {
      this.position = end + 2 + name.length;
      this.readAttributes(null);
    }
    return end;
  }

  private findEndTag(name: string, inNoscript: boolean): number {
    const { source } = this;
    // In a script, "<!-- <script>" makes the next "</script>" part of the text, up to "-->".
    let commentEnd = -1;
    let nested = false;
    for (let at = source.indexOf("<", this.position); at >= 0; at = source.indexOf("<", at + 1)) {
      const next = source.charCodeAt(at + 1);
      if (next === SLASH) {
        if (inNoscript && this.hasTagName(at + 2, "noscript")) return at;
        if (!this.hasTagName(at + 2, name)) continue;
        if (!nested || at > commentEnd) return at;
        nested = false;
      } else if (name !== "script") continue;
      else if (next === 33 && at > commentEnd && source.startsWith("--", at + 2)) {
        commentEnd = this.findCommentEnd(at + 2);
        nested = false;
      } else if (at < commentEnd && this.hasTagName(at + 1, name)) nested = true;
    }
    return source.length;
  }

  private lastCommentEnd = -1;

  /** Remembers its answer, or many scripts with an open comment would each search the whole page. */
  private findCommentEnd(from: number): number {
    if (this.lastCommentEnd < from) this.lastCommentEnd = this.indexOrEnd("-->", from);
    return this.lastCommentEnd;
  }

  private hasTagName(at: number, name: string): boolean {
    return hasNameAt(this.bytes, at, name) && endsName(this.source.charCodeAt(at + name.length));
  }

  /** Reads a comment whose text begins at `start`. */
  readComment(start: number): string {
    const { source } = this;
    for (let end = source.indexOf(">", start); end >= 0; end = source.indexOf(">", end + 1)) {
      // "<!-->" and "<!--->" are whole comments, and "--!>" ends one too.
      const closed = source.startsWith("--", end - 2) || (end - 3 >= start && source.startsWith("--!", end - 3));
      if (!closed) continue;
      this.position = end + 1;
      return source.slice(start, Math.max(start, end - 2));
    }
    this.position = source.length;
    return "";
  }

  /** Reads from `start` up to `terminator`, and moves past that. */
  readUntil(terminator: string, start: number): string {
    const end = this.indexOrEnd(terminator, start);
    this.position = Math.min(this.source.length, end + terminator.length);
    return this.cut(start, end);
  }

  indexOrEnd(text: string, from: number): number {
    const at = this.source.indexOf(text, from);
    return at < 0 ? this.source.length : at;
  }
}

/** Of two attributes with one name, the first counts. */
function addAttribute(element: Node, name: string, value: string): void {
  const { attributes } = element;
  if (name === "class") element.className ||= value;
  else if (name === "id") element.id ||= value;
  else if (attributes.length === 0) element.attributes = [name, value];
  else if (attribute(element, name) !== undefined) return;
  // A push reserves room for many more, which few elements would use.
  else if (attributes.length === 2)
    element.attributes = [attributes[0] as string, attributes[1] as string, name, value];
  else (attributes as string[]).push(name, value);
}
