import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { ATTRIBUTES, BLOCK, hasNameAt, type Name, TAGS } from "./names.js";
import type { Node } from "./tree.js";

const SLASH = 47;
const EQUALS = 61;
const GREATER = 62;
const NOT_ASCII = /[\x80-\xff]/;
/** A custom element gets its layout from a script, so its name is all that says it is a box. */
const CUSTOM_BOX = /-(?:panel|card|alert|callout|section|accordion|details|comment|post|row)$/;

const isSpace = (code: number): boolean =>
  code <= 32 && (code === 32 || code === 10 || code === 9 || code === 13 || code === 12);
export const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;
const endsName = (code: number): boolean => code === GREATER || code === SLASH || isSpace(code);

export const decodeEntities = (text: string): string => (text.includes("&") ? decodeHTML(text) : text);

/** Reads the pieces of markup as the HTML Standard's tokenizer does, jumping over what nothing needs. */
export class Tokenizer {
  /** The markup. Of UTF-8 it has a character for each byte, so text must be taken out with `cut`. */
  readonly source: string;
  private readonly utf8: Buffer | undefined;
  position = 0;
  /** Whether the last tag ended in "/>". */
  selfClosing = false;
  private readonly otherTags = new Map<string, Name>();

  /** Most of a page is scripts and markup, so only the pieces that are kept are decoded. */
  constructor(html: string | Buffer) {
    this.source = typeof html === "string" ? html : html.toString("latin1");
    this.utf8 = typeof html === "string" ? undefined : html;
  }

  cut(start: number, end: number): string {
    const piece = this.source.slice(start, end);
    return this.utf8 !== undefined && NOT_ASCII.test(piece) ? this.utf8.toString("utf8", start, end) : piece;
  }

  readTagName(start: number): Name {
    const { source } = this;
    let end = start + 1;
    while (end < source.length && !endsName(source.charCodeAt(end))) end++;
    this.position = end;
    return TAGS.find(source, start, end) ?? this.otherTag(source.slice(start, end).toLowerCase());
  }

  private otherTag(name: string): Name {
    let tag = this.otherTags.get(name);
    if (!tag) {
      // Journals and office programs write MathML with a namespace prefix.
      const local = name.replace(/^(?:mml|m):/, "");
      const flags = CUSTOM_BOX.test(name) ? BLOCK : 0;
      tag = local === "math" ? (TAGS.find(local, 0, 4) as Name) : { name: local[0] === "m" ? local : name, flags };
      this.otherTags.set(name, tag);
    }
    return tag;
  }

  /** Reads to the end of a tag, giving its attributes to `element`. False if the source ends first. */
  readAttributes(element: Node | null): boolean {
    const { source } = this;
    const { length } = source;
    let at = this.position;
    this.selfClosing = false;
    while (at < length) {
      let code = source.charCodeAt(at);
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
        code = source.charCodeAt(at);
        if (code <= GREATER && (code === EQUALS || endsName(code))) break;
      }
      const name = element && ATTRIBUTES.find(source, nameStart, at);
      while (at < length && isSpace(source.charCodeAt(at))) at++;
      let valueStart = at;
      let valueEnd = at;
      if (at < length && source.charCodeAt(at) === EQUALS) {
        for (at++; at < length && isSpace(source.charCodeAt(at)); ) at++;
        code = at < length ? source.charCodeAt(at) : 0;
        if (code === 34 || code === 39) {
          valueStart = at + 1;
          valueEnd = source.indexOf(code === 34 ? '"' : "'", valueStart);
          if (valueEnd < 0) break;
          at = valueEnd + 1;
        } else {
          valueStart = at;
          while (at < length && source.charCodeAt(at) !== GREATER && !isSpace(source.charCodeAt(at))) at++;
          valueEnd = at;
        }
      }
      if (name) addAttribute(element, name.name, this.cut(valueStart, valueEnd));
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
    return hasNameAt(this.source, at, name) && endsName(this.source.charCodeAt(at + name.length));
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
function addAttribute(element: Node, name: string, written: string): void {
  const value = written.includes("&") ? decodeHTMLAttribute(written) : written;
  const { attributes } = element;
  if (name === "class") element.className ||= value;
  else if (name === "id") element.id ||= value;
  else if (attributes.length === 0) element.attributes = [name, value];
  else {
    for (let i = 0; i < attributes.length; i += 2) if (attributes[i] === name) return;
    (attributes as string[]).push(name, value);
  }
}
