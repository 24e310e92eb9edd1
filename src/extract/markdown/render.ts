import { collectAnchors } from "../html/anchors.js";
import { NOTE } from "../html/footnotes.js";
import { dropInvisible } from "../html/invisible.js";
import {
  attribute,
  createElement,
  find,
  findAll,
  hasText,
  isMarkdownOnly,
  isTextOnly,
  type Node,
  TEXT,
  textLength,
  textOf,
} from "../html/tree.js";
import { codeBlock } from "./escape.js";
import { dataRows, isCell, moveLoneHeader, type Row } from "./grid.js";
import { iconLabel } from "./labels.js";
import { BOLD } from "./line.js";
import { BULLET, Counter, dropTypedBullet } from "./list.js";
import { Phrases } from "./phrases.js";
import { areTwoFields, areTwoLinks, isLeadIn, mayShareWord } from "./seams.js";
import { pipeTable, textTable } from "./table.js";
import { Targets } from "./targets.js";
import { Writer } from "./writer.js";

export interface RenderOptions {
  format: "markdown" | "text";
  /** Gives a link's URL, or "" for one that should be plain text. */
  resolve: (href: string) => string;
  /** Links to this page keep only their text. Default: what "#" resolves to. */
  pageUrl?: string | undefined;
  /** The page's footnotes by label. One that is cited in the content but lies outside it is added at the end. */
  footnotes: ReadonlyMap<string, Node>;
  maxLength: number;
}

export interface Rendered {
  content: string;
  anchors: Map<string, number>;
  truncated: boolean;
}

/** Renders a normalized tree in one walk. */
export function render(root: Node, options: RenderOptions): Rendered {
  return new Renderer(root, options).renderDocument(root);
}

/** A heading that holds blocks and more text than this was left open by mistake. */
const MAX_HEADING_LENGTH = 300;

interface List {
  counter: Counter;
  /** The output's length where the list began. */
  start: number;
  isNested: boolean;
}

class Renderer {
  private readonly writer: Writer;
  private readonly phrases: Phrases;
  private readonly footnotes: ReadonlyMap<string, Node>;
  private readonly writtenNotes = new Set<string>();
  private list: List | undefined;

  constructor(root: Node, { format, resolve, pageUrl, footnotes, maxLength }: RenderOptions) {
    this.writer = new Writer(format === "markdown", maxLength);
    this.phrases = new Phrases(this.writer, new Targets(root, resolve, pageUrl), (parent) =>
      this.renderChildren(parent),
    );
    this.footnotes = footnotes;
  }

  renderDocument(root: Node): Rendered {
    const { writer } = this;
    const { output } = writer;
    for (let at = root.parent; at; at = at.parent) collectAnchors(at, output.pendingIds);
    this.renderElement(root, undefined);
    writer.endParagraph();
    for (const label of writer.isMarkdown ? this.phrases.citedNotes : []) {
      if (!this.writtenNotes.has(label)) this.renderElement(this.footnotes.get(label) as Node, undefined);
    }
    return { content: output.finish(), anchors: output.anchors, truncated: output.isFull };
  }

  private renderChildren({ children }: Node): void {
    const { line, output } = this.writer;
    for (let i = 0; i < children.length && !output.isFull; i++) {
      const child = children[i] as Node;
      const previous = i > 0 ? (children[i - 1] as Node) : undefined;
      if (child.tag === TEXT) {
        if (previous && line.isInWord && isLeadIn(previous)) line.atSeam = true;
        this.phrases.addText(child.text);
        line.atSeam = false;
        continue;
      }
      if (previous?.tag === TEXT && line.isInWord && isLeadIn(child)) line.atSeam = true;
      if (previous && previous.tag !== TEXT && !child.block) {
        if (areTwoLinks(previous, child) && !this.phrases.isInCode) line.addSpace();
        line.atSeam = !mayShareWord(previous, child) && child.parent?.tag !== "dt";
        if (line.atSeam && line.isInWord && !this.phrases.isInCode && areTwoFields(previous, child, line.tail))
          line.addSpace();
      }
      this.renderElement(child, children[i + 1]);
      line.atSeam = false;
    }
  }

  private renderElement(element: Node, next: Node | undefined): void {
    const { writer } = this;
    if (element.block) writer.endParagraph();
    if (!writer.isMarkdown && isMarkdownOnly(element)) return;
    collectAnchors(element, writer.output.pendingIds);
    if (writer.isMarkdown && isTextOnly(element)) return;
    if (!element.block) this.phrases.render(element, next);
    else if (writer.oneLineOf) this.renderBlockOnOneLine(element, next);
    else this.renderBlock(element, next);
    if (element.block) writer.endParagraph();
  }

  private renderBlock(element: Node, next: Node | undefined): void {
    const note = attribute(element, NOTE);
    if (note !== undefined) {
      this.writtenNotes.add(note);
      this.renderInside(element, `[^${note}]: `, "    ", false);
      return;
    }
    switch (element.tag) {
      case "h1":
      case "h2":
      case "h3":
      case "h4":
      case "h5":
      case "h6":
        this.renderHeading(element);
        break;
      case "ul":
      case "ol":
      case "menu":
        this.renderList(element);
        break;
      case "li":
        this.renderItem(element);
        break;
      case "blockquote":
        this.renderInside(element, "> ", "> ", false);
        break;
      case "pre":
        this.renderCode(element);
        break;
      case "table":
        this.renderTable(element);
        break;
      case "hr":
        this.writer.addRule();
        break;
      case "dt":
      case "summary":
      case "legend":
        this.phrases.renderMarked(element, textLength(element) <= MAX_HEADING_LENGTH ? BOLD : 0);
        break;
      default:
        this.phrases.render(element, next);
    }
  }

  private renderBlockOnOneLine(element: Node, next: Node | undefined): void {
    const { line, isMarkdown, oneLineOf } = this.writer;
    if (element.tag === "pre") {
      for (const code of textOf(element).split("\n")) {
        line.add("code", code);
        this.writer.breakLine();
      }
    } else if (element.tag === "tr") {
      for (const [i, cell] of element.children.filter((node) => isCell(node) || hasText(node)).entries()) {
        if (i > 0 && line.runs.length > 0 && !line.endsInBreak) line.add("text", isMarkdown ? " · " : " ");
        if (isCell(cell)) this.renderChildren(cell);
        else this.renderChildren(createElement("div", true, [cell]));
      }
    } else if (element.tag === "ul" || element.tag === "ol") {
      const outer = this.list;
      this.list = { counter: new Counter(element), start: 0, isNested: false };
      this.renderChildren(element);
      this.list = outer;
    } else {
      if (element.tag === "li" && isMarkdown && oneLineOf === "cell" && hasText(element)) {
        const { sign, label } = this.list?.counter.next(element) ?? BULLET;
        line.prefix = label || sign;
      }
      this.phrases.render(element, next);
      if (element.tag === "li") line.prefix = "";
    }
  }

  private renderHeading(heading: Node): void {
    const { writer } = this;
    if (textLength(heading) > MAX_HEADING_LENGTH && find(heading, (node) => node.block || node.tag === "br")) {
      this.phrases.withCardLink(() => this.renderChildren(heading));
      return;
    }
    const { marks } = writer.line;
    writer.line.marks &= ~BOLD;
    writer.oneLineOf = "heading";
    let text = "";
    this.phrases.withCardLink(() => {
      this.renderChildren(heading);
      text = writer.takeOneLine();
    });
    writer.line.marks = marks;
    if (text === "") return;
    // A heading's last "#" would be read as a closing one.
    writer.writeBlock(
      writer.isMarkdown ? `${"#".repeat(Number(heading.tag[1]))} ${text.replace(/(^| )(#+)$/, "$1\\$2")}` : text,
    );
  }

  private renderList(element: Node): void {
    const outer = this.list;
    const { output } = this.writer;
    this.list = { counter: new Counter(element), start: output.length, isNested: outer !== undefined };
    // A list directly inside a list belongs to the item before it.
    const isStray = outer !== undefined && /^[ou]l$/.test(element.parent?.tag ?? "") && output.length > outer.start;
    const indent = isStray && this.writer.isMarkdown ? " ".repeat(outer.counter.last.sign.length) : "";
    if (isStray) output.open(indent, indent, attribute(element, "start") === undefined);
    this.renderChildren(element);
    this.writer.endParagraph();
    if (isStray) output.close();
    this.list = outer;
  }

  private renderItem(item: Node): void {
    const { list } = this;
    // An item with no text of its own only holds the list inside it.
    if (item.children.length === 1 && item.children[0]?.tag === "ul" && item.parent?.children.length === 1) {
      this.renderChildren(item);
      return;
    }
    const { sign, label } = list?.counter.next(item) ?? BULLET;
    dropTypedBullet(item);
    // Only a bullet or a 1 can start a list directly under a line of text.
    const isTight =
      list !== undefined &&
      (this.writer.output.length > list.start || (list.isNested && (sign === "- " || sign === "1. ")));
    this.writer.line.prefix = label;
    this.renderInside(item, sign, " ".repeat(sign.length), isTight);
    this.writer.line.prefix = "";
  }

  private renderInside(element: Node, marker: string, indent: string, isTight: boolean): void {
    const { writer } = this;
    writer.output.open(writer.isMarkdown ? marker : "", writer.isMarkdown ? indent : "", isTight);
    this.renderChildren(element);
    writer.endParagraph();
    writer.output.close();
  }

  private renderCode(pre: Node): void {
    const code = dropInvisible(textOf(pre))
      .replace(/\r\n?/g, "\n")
      .trimEnd()
      .replace(/^\s*\n/, "");
    if (code !== "")
      this.writer.writeBlock(this.writer.isMarkdown ? codeBlock(code, attribute(pre, "data-lang") ?? "") : code);
  }

  private renderTable(table: Node): void {
    if (moveLoneHeader(table)) return;
    const rows = dataRows(table);
    if (!rows) {
      this.renderChildren(table);
      return;
    }
    const { writer } = this;
    const { output } = writer;
    for (const caption of findAll(table, (node) => node.tag === "caption" || node.tag === "tr")) {
      if (caption.tag === "caption") this.renderElement(caption, undefined);
    }
    const [title, header] = rows;
    if (title?.cells.length === 1 && header?.isHeader && header.cells.length > 1)
      this.renderElement((rows.shift() as Row).element, undefined);
    // How many of the pending ids belong to each row and those before it.
    const idCounts: number[] = [];
    const ids = output.pendingIds;
    const texts = rows.map((row) => {
      const cells = this.renderCells(row);
      idCounts.push(ids.length);
      return cells;
    });
    let placed = 0;
    for (const [i, { text, row }] of (writer.isMarkdown ? pipeTable(rows, texts) : textTable(rows, texts)).entries()) {
      const count = idCounts[Math.max(0, row)] as number;
      output.pendingIds = ids.slice(placed, count);
      placed = count;
      writer.writeBlock(text, i > 0);
    }
  }

  private renderCells({ element, cells }: Row): string[] {
    const { writer } = this;
    collectAnchors(element, writer.output.pendingIds);
    return cells.map((cell) => {
      collectAnchors(cell, writer.output.pendingIds);
      writer.oneLineOf = "cell";
      // An icon's name is the value even where a footnote's mark stands beside it.
      const isMarkedIcon =
        cell.children.length > 1 &&
        cell.children.some(isScript) &&
        cell.children.every((node) => isScript(node) || (!hasText(node) && node.tag !== "img"));
      if (isMarkedIcon) writer.line.add("text", iconLabel(cell));
      this.renderChildren(cell);
      if (writer.line.runs.length === 0) writer.line.add("text", iconLabel(cell));
      return writer.takeOneLine();
    });
  }
}

const isScript = (node: Node): boolean => node.tag === "sup";
