import { decodeHTML } from "entities/decode";
import { ATTRIBUTES, BLOCK, hasNameAt, type Name, TAGS } from "./names.js";
import { Source } from "./source.js";
import { attribute, interned, type Node } from "./tree.js";

const SLASH = 47;
const LESS = 60;
const EQUALS = 61;
const GREATER = 62;
/** A custom element gets its layout from a script, so its name is all that says it is a box. */
const CUSTOM_BOX = /-(?:panel|card|alert|callout|section|accordion|details|comment|post|row)$/;

const isSpace = (code: number): boolean =>
  code <= 32 && (code === 32 || code === 10 || code === 9 || code === 13 || code === 12);
export const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;
const endsName = (code: number): boolean => code === GREATER || code === SLASH || isSpace(code);

export const decodeEntities = (text: string): string => (text.includes("&") ? decodeHTML(text) : text);

/** Reads the pieces of markup as the HTML Standard's tokenizer does, jumping over what nothing needs. */
export class Tokenizer {
  readonly source: Source;
  position = 0;
  /** Whether the last tag ended in "/>". */
  selfClosing = false;
  private readonly otherTags = new Map<string, Name>();

  constructor(html: string | Buffer) {
    this.source = new Source(html);
  }

  /** Where the next tag, comment or declaration starts, or else the source's length. */
  findMarkup(from: number): number {
    const { source } = this;
    let at = source.find(LESS, from);
    while (at < source.length && !this.startsMarkup(at)) at = source.find(LESS, at + 1);
    return at;
  }

  /** As `findMarkup`, and scans the text on the way. */
  scanText(from: number): number {
    const { source } = this;
    const at = source.scanTo(LESS, from);
    if (at === source.length || this.startsMarkup(at)) return at;
    const end = this.findMarkup(at);
    source.scan(from, end);
    return end;
  }

  private startsMarkup(at: number): boolean {
    const next = this.source.byteAt(at + 1);
    return next === SLASH || isLetter(next) || next === 33 || next === 63;
  }

  readTagName(start: number): Name {
    const { source } = this;
    const { bytes, length } = source;
    let end = start + 1;
    while (end < length && !endsName(bytes[end] as number)) end++;
    this.position = end;
    return TAGS.find(bytes, start, end) ?? this.otherTag(source.latin1(start, end).toLowerCase());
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
    const { source } = this;
    const { bytes, length } = source;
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
          valueEnd = name ? source.scanTo(code, valueStart) : source.find(code, valueStart);
          if (valueEnd === length) break;
          at = valueEnd + 1;
        } else {
          valueStart = at;
          while (at < length && bytes[at] !== GREATER && !isSpace(bytes[at] as number)) at++;
          valueEnd = at;
          source.scan(valueStart, valueEnd);
        }
      }
      if (!name) continue;
      if (name.name === "class") element.className ||= source.shareValue(valueStart, valueEnd);
      else if (name.name === "style") addAttribute(element, "style", source.shareValue(valueStart, valueEnd));
      else addAttribute(element, name.name, source.scannedValue(valueStart, valueEnd));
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
    for (let at = source.find(LESS, this.position); at < source.length; at = source.find(LESS, at + 1)) {
      const next = source.byteAt(at + 1);
      if (next === SLASH) {
        if (inNoscript && this.hasTagName(at + 2, "noscript")) return at;
        if (!this.hasTagName(at + 2, name)) continue;
        if (!nested || at > commentEnd) return at;
        nested = false;
      } else if (name !== "script") continue;
      else if (next === 33 && at > commentEnd && source.has("--", at + 2)) {
        commentEnd = this.findCommentEnd(at + 2);
        nested = false;
      } else if (at < commentEnd && this.hasTagName(at + 1, name)) nested = true;
    }
    return source.length;
  }

  private lastCommentEnd = -1;

  /** Remembers its answer, or many scripts with an open comment would each search the whole page. */
  private findCommentEnd(from: number): number {
    if (this.lastCommentEnd < from) this.lastCommentEnd = this.source.findText("-->", from);
    return this.lastCommentEnd;
  }

  private hasTagName(at: number, name: string): boolean {
    return endsName(this.source.byteAt(at + name.length)) && hasNameAt(this.source.bytes, at, name);
  }

  /** Moves past a comment whose text begins at `start`, and returns where that text ends. */
  skipComment(start: number): number {
    const { source } = this;
    for (let end = source.find(GREATER, start); end < source.length; end = source.find(GREATER, end + 1)) {
      // "<!-->" and "<!--->" are whole comments, and "--!>" ends one too.
      const closed = source.has("--", end - 2) || (end - 3 >= start && source.has("--!", end - 3));
      if (!closed) continue;
      this.position = end + 1;
      return Math.max(start, end - 2);
    }
    this.position = source.length;
    return start;
  }

  /** Reads from `start` up to `terminator`, and moves past that. */
  readUntil(terminator: string, start: number): string {
    const { source } = this;
    const end = source.findText(terminator, start);
    this.position = Math.min(source.length, end + terminator.length);
    return source.cut(Math.min(start, end), end);
  }
}

/** Of two attributes with one name, the first counts. */
function addAttribute(element: Node, name: string, value: string): void {
  const { attributes } = element;
  if (name === "id") element.id ||= value;
  else if (attributes.length === 0) element.attributes = [name, value];
  else if (attribute(element, name) !== undefined) return;
  // A push reserves room for many more, which few elements would use.
  else if (attributes.length === 2)
    element.attributes = [attributes[0] as string, attributes[1] as string, name, value];
  else (attributes as string[]).push(name, value);
}
