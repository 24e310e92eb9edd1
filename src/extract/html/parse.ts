import { TreeBuilder } from "./builder.js";
import { DRAWING_SOURCE } from "./drawing.js";
import { BLOCK, LEAVES_FOREIGN, type Name, RAW_TEXT, RESOURCE, VOID } from "./names.js";
import { withNewlines } from "./source.js";
import { decodeEntities, isLetter, Tokenizer } from "./tokenizer.js";
import { append, attribute, Node, setAttribute, TEXT } from "./tree.js";

/** Bounds memory. A 20 MB table of short cells stays under it. */
const MAX_NODES = 4_000_000;
/** The `tag` of the only comments that are kept: those with which React marks a part that it streams later. */
export const STREAM_MARK = "#stream";

export interface ParsedHtml {
  /** The `html` element. Its only child is `body`. */
  root: Node;
  body: Node;
  /** The title, meta, link, base, script and style elements. Each knows its parent, but is not among its children. */
  resources: Node[];
  /** The text of each script but JSON-LD, "" for one that is loaded from elsewhere. It is decoded only when asked for. */
  scripts: () => Iterable<string>;
  /** Lets a step skip a walk that would find nothing. */
  hasTemplates: boolean;
  /** Whether the page had more than `maxNodes` nodes, and its end was left out. */
  truncated: boolean;
}

export interface ParseOptions {
  /** In XHTML any tag can close itself, and CDATA sections are text. */
  xhtml?: boolean;
  maxNodes?: number;
}

/** Parses in one pass, to the structure that a browser without scripts would give. Bytes are UTF-8. */
export function parseHtml(html: string | Buffer, options: ParseOptions = {}): ParsedHtml {
  return new Parser(html, options.xhtml ?? false).parse(options.maxNodes ?? MAX_NODES);
}

class Parser {
  private readonly tokenizer: Tokenizer;
  private readonly builder = new TreeBuilder();
  private readonly root = new Node("html", "", true);
  private readonly resources: Node[] = [];
  private readonly scriptRanges: [start: number, end: number][] = [];
  private readonly xhtml: boolean;
  private inMath = false;
  private hasTemplates = false;

  constructor(html: string | Buffer, xhtml: boolean) {
    this.tokenizer = new Tokenizer(html);
    this.xhtml = xhtml;
  }

  parse(maxNodes: number): ParsedHtml {
    const { tokenizer, builder, root, resources } = this;
    const { source } = tokenizer;
    while (tokenizer.position < source.length && builder.nodeCount + resources.length < maxNodes) {
      const start = tokenizer.position;
      const markup = tokenizer.scanText(start);
      // The indentation of the source is a third of all nodes, and beside a block it means nothing.
      const isIndentation = source.isBlank && (source.byteAt(start) === 10 || source.byteAt(start) === 13);
      if (markup > start && !(isIndentation && builder.isBesideBlock))
        builder.addText(source.scannedText(start, markup));
      if (markup < source.length) this.readMarkup(markup);
      else tokenizer.position = markup;
    }
    append(root, builder.body);
    return {
      root,
      body: builder.body,
      resources,
      scripts: () => this.scripts(),
      hasTemplates: this.hasTemplates,
      truncated: tokenizer.position < source.length,
    };
  }

  private *scripts(): Iterable<string> {
    for (const [start, end] of this.scriptRanges) yield this.tokenizer.source.cut(start, end);
  }

  private readMarkup(at: number): void {
    const { tokenizer } = this;
    const { source } = tokenizer;
    const next = source.byteAt(at + 1);
    if (isLetter(next)) this.readStartTag(tokenizer.readTagName(at + 1), at);
    else if (next === 47 && isLetter(source.byteAt(at + 2))) this.readEndTag(tokenizer.readTagName(at + 2));
    else if (source.has("!--", at + 1)) this.readComment(at + 4);
    else if ((this.xhtml || this.inMath) && source.has("![CDATA[", at + 1)) {
      this.builder.addText(withNewlines(tokenizer.readUntil("]]>", at + 9)));
    } else if (this.xhtml && /^<!DOCTYPE[^>]*\[/.test(source.latin1(at, at + 300))) tokenizer.readUntil("]>", at);
    else tokenizer.readUntil(">", at + 2);
  }

  private readComment(start: number): void {
    const end = this.tokenizer.skipComment(start);
    const text = end - start <= 2 ? this.tokenizer.source.latin1(start, end) : "";
    if (!/^(?:\$[?!~]?|\/\$)$/.test(text)) return;
    this.builder.nodeCount++;
    append(this.builder.current, new Node(STREAM_MARK, text));
  }

  private readStartTag(tag: Name, start: number): void {
    const { tokenizer, builder } = this;
    const { name, flags } = tag;
    if (name === "html" || name === "body" || name === "head" || name === "frameset") {
      tokenizer.readAttributes(name === "html" ? this.root : name === "body" ? builder.body : null);
      return;
    }
    const element = new Node(name === "image" ? "img" : name, "", (flags & BLOCK) !== 0);
    if (!tokenizer.readAttributes(element)) return;
    const isEmpty = (flags & VOID) !== 0 || (tokenizer.selfClosing && this.mayCloseItself(element));
    if (flags & RAW_TEXT && !isEmpty) this.readRawText(element);
    if (flags & RESOURCE && !(name === "script" && attribute(element, "type")?.startsWith("math/"))) {
      element.parent = builder.current;
      this.resources.push(element);
      return;
    }
    if (name === "template") this.hasTemplates = true;
    builder.addElement(element, tag, !isEmpty && !(flags & RAW_TEXT) && name !== "svg");
    if (isEmpty) return;
    if (name === "svg") {
      if (this.skipSvg(element)) setAttribute(element, DRAWING_SOURCE, tokenizer.source.cut(start, tokenizer.position));
    } else if (name === "math") this.inMath = true;
    else if (name === "pre" || name === "listing") this.skipNewline();
  }

  private mayCloseItself(element: Node): boolean {
    const name = element.tag;
    // An XHTML file that was saved or served as HTML would lose all that follows its first script.
    if (name === "script" && attribute(element, "src") && attribute(this.root, "xmlns")) return true;
    if (this.inMath) this.inMath = this.builder.isOpen("math");
    return this.xhtml || this.inMath || name === "svg" || name === "math";
  }

  private readEndTag(tag: Name): void {
    if (!this.tokenizer.readAttributes(null) || tag.name === "body" || tag.name === "html") return;
    if (tag.name === "br") this.builder.addElement(new Node("br"), tag, false);
    else this.builder.close(tag);
    if (tag.name === "math") this.inMath = false;
  }

  private readRawText(element: Node): void {
    const { tag } = element;
    const start = this.tokenizer.position;
    const end = this.tokenizer.skipRawText(tag, this.builder.isOpen("noscript"));
    const isProgram = tag === "script" && !/ld\+json|^math\//i.test(attribute(element, "type") ?? "");
    if (isProgram) this.scriptRanges.push([start, end]);
    if (isProgram || tag === "iframe" || tag === "noembed" || end === start) return;
    const text = this.tokenizer.source.cut(start, end);
    this.builder.nodeCount++;
    append(element, new Node(TEXT, tag === "title" || tag === "textarea" ? decodeEntities(text) : text));
  }

  private skipNewline(): void {
    const { tokenizer } = this;
    if (tokenizer.source.byteAt(tokenizer.position) === 13) tokenizer.position++;
    if (tokenizer.source.byteAt(tokenizer.position) === 10) tokenizer.position++;
  }

  /**
   * Moves past an image's shapes, taking its `title` as its label, and tells whether it has text. It stops where a
   * browser would end the image.
   */
  private skipSvg(svg: Node): boolean {
    const { tokenizer } = this;
    const { source } = tokenizer;
    const open = ["svg"];
    let hasText = false;
    while (open.length > 0 && tokenizer.position < source.length) {
      const at = tokenizer.findMarkup(tokenizer.position);
      const isEnd = source.byteAt(at + 1) === 47;
      const nameStart = at + (isEnd ? 2 : 1);
      if (!isLetter(source.byteAt(nameStart))) {
        if (source.has("<!--", at)) tokenizer.skipComment(at + 4);
        else tokenizer.readUntil(source.has("<![CDATA[", at) ? "]]>" : ">", at);
        continue;
      }
      const { name, flags } = tokenizer.readTagName(nameStart);
      const depth = isEnd ? open.lastIndexOf(name) : -1;
      const leaves = isEnd ? depth < 0 && this.builder.isOpen(name) : flags & LEAVES_FOREIGN;
      if (leaves && !open.some(holdsHtml)) {
        tokenizer.position = at;
        break;
      }
      hasText ||= name === "text" || name === "foreignobject";
      if (name === "use" && !isEnd) this.readSprite(svg);
      else tokenizer.readAttributes(null);
      if (depth >= 0) open.length = depth;
      if (isEnd || tokenizer.selfClosing || flags & VOID) continue;
      if (
        (name === "title" || (name === "desc" && open.length === 1)) &&
        open.length <= 2 &&
        attribute(svg, "aria-label") === undefined
      ) {
        const title = tokenizer.source.cut(tokenizer.position, tokenizer.findMarkup(tokenizer.position));
        if (!/^Created with/.test(title)) setAttribute(svg, "aria-label", decodeEntities(title));
      }
      if (open.length < 64) open.push(name);
    }
    return hasText;
  }

  /** An icon that is drawn from a sprite has its name in the reference. */
  private readSprite(svg: Node): void {
    const use = new Node("use");
    this.tokenizer.readAttributes(use);
    const reference = attribute(use, "href") ?? attribute(use, "xlink:href");
    if (reference && attribute(svg, "data-icon") === undefined) setAttribute(svg, "data-icon", reference);
  }
}

const holdsHtml = (name: string): boolean => name === "foreignobject" || name === "desc" || name === "title";
