import { EMBED } from "../html/embeds.js";
import { FIGURE, isFigure, WRAPPED } from "../html/figures.js";
import { NOTE_REFERENCE } from "../html/footnotes.js";
import { oneLine } from "../html/invisible.js";
import { isLinkToPage } from "../html/pictures.js";
import { attribute, closest, find, GAP, hasText, isHeading, type Node, TEXT, textOf } from "../html/tree.js";
import { defuseTex, destination, escapeText } from "./escape.js";
import { altText, iconLabel, isEmoji, nameWithin } from "./labels.js";
import { BOLD, ITALIC, STRUCK } from "./line.js";
import { scriptText } from "./scripts.js";
import type { Targets } from "./targets.js";
import type { Writer } from "./writer.js";

const MARK_BY_TAG = new Map(
  Object.entries({ b: BOLD, strong: BOLD, i: ITALIC, em: ITALIC, s: STRUCK, strike: STRUCK, del: STRUCK }),
);

const CARD_TITLE = /(?<!sub-?)(?:title|headline|heading)(?:\s|$)/i;
const REFUSAL = /^(?:✗|no|not (?:included|available|supported)|unavailable|excluded)\W*$/i;

/** Renders the elements that stand inside a paragraph. */
export class Phrases {
  /** The labels of the footnotes referred to so far. */
  readonly citedNotes = new Set<string>();
  /** The link around the heading that is yet to come, which is the part of a card that names its target. */
  private cardUrl: string | undefined;
  /** In a card without a heading, the element that is named as its title. */
  private cardTitle: Node | undefined;
  private codeDepth = 0;
  private linkChars = 0;
  private readonly writer: Writer;
  private readonly targets: Targets;
  private readonly renderChildren: (parent: Node) => void;

  constructor(writer: Writer, targets: Targets, renderChildren: (parent: Node) => void) {
    this.writer = writer;
    this.targets = targets;
    this.renderChildren = renderChildren;
  }

  get isInCode(): boolean {
    return this.codeDepth > 0;
  }

  addText(text: string): void {
    this.writer.line.add(this.codeDepth > 0 ? "code" : "text", text);
  }

  render(element: Node, next: Node | undefined): void {
    const { writer } = this;
    if (element === this.cardTitle && this.cardUrl !== undefined) {
      this.withCardLink(() => this.render(element, next));
      return;
    }
    if (element.children.length === 0 && writer.line.runs.length === 0 && !writer.oneLineOf) this.addRefusal(element);
    switch (element.tag) {
      case "br":
        writer.breakLine();
        break;
      case "a":
        this.renderLink(element);
        break;
      case "code":
      case "kbd":
      case "samp":
      case "tt":
        this.renderCode(element);
        break;
      case "img":
        this.renderImage(element);
        break;
      case "sup":
      case "sub":
        this.renderScript(element, next);
        break;
      case "math":
        this.renderFormula(element);
        break;
      case "q":
        this.renderBetween("“", element, "”");
        break;
      case "rt":
        this.renderBetween("(", element, ")");
        break;
      case "button":
      case "label":
        this.renderBetween(GAP, element, GAP);
        break;
      case EMBED:
        this.renderEmbed(element);
        break;
      case "svg":
        if (isFigure(element)) this.renderDrawing(element);
        else this.renderControl(element);
        break;
      case "input":
        this.renderControl(element);
        break;
      default:
        this.renderMarked(element, markOf(element));
    }
  }

  renderMarked(element: Node, mark: number): void {
    const { line } = this.writer;
    const { marks } = line;
    if (this.writer.isMarkdown && this.codeDepth === 0)
      line.marks |= this.writer.oneLineOf === "heading" ? mark & ~BOLD : mark;
    this.renderChildren(element);
    line.marks = marks;
  }

  /** Runs `render` with the link of the card that a heading stands in. */
  withCardLink(render: () => void): void {
    const url = this.cardUrl;
    this.cardUrl = undefined;
    if (url === undefined) render();
    else this.withLink(url, render);
  }

  private withLink(url: string, render: () => void, isCard = false): void {
    const { line } = this.writer;
    const outer = line.link;
    const last = line.runs.at(-1)?.link;
    if (last?.url !== url && this.targets.isRepeat(url)) {
      render();
      return;
    }
    this.countAddress(url);
    const link = last?.url === url ? last : { url, isUsed: false, isWritten: false, isCard };
    line.link = link;
    render();
    if (link.isUsed) this.targets.addWritten(url);
    line.link = outer;
  }

  /** One paragraph of short links to long addresses could fill the memory before it is written. */
  private countAddress(url: string): void {
    const { output } = this.writer;
    this.linkChars += url.length;
    if (this.linkChars > output.room + output.length) output.isFull = true;
  }

  private renderBetween(open: string, element: Node, close: string): void {
    // A button around a figure enlarges it.
    if (!hasText(element) && !(element.tag === "button" && find(element, isFigure))) return;
    this.writer.line.add("text", open);
    this.renderChildren(element);
    this.writer.line.add("text", close);
  }

  private renderLink(link: Node): void {
    const { line, isMarkdown } = this.writer;
    const note = attribute(link, NOTE_REFERENCE);
    if (note !== undefined) {
      this.citedNotes.add(note);
      line.add("markup", isMarkdown ? `[^${note}]` : `[${note}]`);
      return;
    }
    const href = attribute(link, "href");
    const url = isMarkdown && href !== undefined && this.codeDepth === 0 ? this.targets.urlOf(href) : "";
    if (url === "") this.renderChildren(link);
    else if (!this.writer.oneLineOf && this.hasTitle(link)) {
      this.cardUrl = url;
      this.renderChildren(link);
      this.cardUrl = undefined;
    } else if (hasText(link))
      this.withLink(url, () => this.renderChildren(link), find(link, (node) => node.block) !== undefined);
    else if (this.targets.hasWordedLink(url) || this.targets.isRepeat(url)) this.renderChildren(link);
    // A figure's link to a larger copy of itself says nothing new.
    else if (find(link, isFigure))
      isLinkToPage(link) ? this.withLink(url, () => this.renderChildren(link)) : this.renderChildren(link);
    else this.withLink(url, () => this.addApart(nameWithin(link)));
  }

  private hasTitle(link: Node): boolean {
    if (find(link, (node) => isHeading(node) && hasText(node))) return true;
    this.cardTitle = find(
      link,
      (node) => (node.tag === "div" || node.tag === "p") && CARD_TITLE.test(node.className) && hasText(node),
    );
    return this.cardTitle !== undefined;
  }

  /** In a list of features, the icon before an item may be all that says it is missing. */
  private addRefusal(icon: Node): void {
    if (!/^(?:svg|i|span)$/.test(icon.tag) || !this.writer.isMarkdown || this.writer.line.link) return;
    const item = closest(icon, (node) => node.tag === "li" || node.tag === "button");
    const label = item?.tag === "li" && this.writer.output.isAtItemStart ? iconLabel(icon) : "";
    if (REFUSAL.test(label)) this.addApart(label);
  }

  private renderCode(code: Node): void {
    // A link that is all of the code can go around it; one inside would break it up.
    const only = code.children.length === 1 ? code.children[0] : undefined;
    const href =
      only?.tag === "a" && this.codeDepth === 0 && this.writer.isMarkdown ? attribute(only, "href") : undefined;
    const url = href === undefined ? "" : this.targets.urlOf(href);
    if (this.codeDepth++ === 0) this.writer.line.atSeam = true;
    if (url === "") this.renderChildren(code);
    else this.withLink(url, () => this.renderChildren(code));
    this.codeDepth--;
  }

  private renderImage(image: Node): void {
    const alt = altText(image);
    const url = this.writer.isMarkdown ? this.addressOf(image) : "";
    if (isEmoji(alt)) this.addText(alt);
    else if (url !== "") {
      const text = escapeText(repeatsNearbyText(image, alt) ? "" : alt, {
        atLineStart: false,
        inLink: true,
        paragraph: undefined,
      });
      this.countAddress(url);
      this.writer.line.add("markup", ` ![${text}](${destination(url)})`);
      this.writer.line.addSpace();
    } else if (!this.writer.isMarkdown || alt === "" || repeatsNearbyText(image, alt)) this.writer.line.addSpace();
    else {
      const { line } = this.writer;
      const { link } = line;
      if (link?.isCard) line.link = undefined;
      this.addApart(alt);
      line.link = link;
    }
  }

  private renderEmbed(embed: Node): void {
    const url = this.addressOf(embed);
    const title = attribute(embed, "title");
    if (url === "" || this.writer.line.link) this.writer.line.addSpace();
    else if (this.writer.isMarkdown)
      this.withLink(url, () => this.addApart(`${attribute(embed, "type")}${title ? `: ${title}` : ""}`));
    // Plain text has no addresses, but here it would have nothing else.
    else if (attribute(embed, WRAPPED) !== undefined) this.addApart(url);
    else this.writer.line.addSpace();
  }

  private renderDrawing(svg: Node): void {
    const label = oneLine(attribute(svg, "aria-label") ?? "", 500).replace(/\.$/, "");
    const words = [label, attribute(svg, FIGURE)].filter(Boolean).join(". ");
    if (this.writer.isMarkdown) this.addApart(words === "" ? "[Diagram]" : `[Diagram: ${words}]`);
    else this.writer.line.addSpace();
  }

  private addressOf(figure: Node): string {
    const address = this.codeDepth === 0 ? attribute(figure, FIGURE) : undefined;
    return address ? this.targets.urlOf(address) : "";
  }

  private addApart(text: string): void {
    if (text === "") return;
    this.writer.line.add("text", ` ${text}`);
    this.writer.line.addSpace();
  }

  private renderControl(control: Node): void {
    const { line, isMarkdown, oneLineOf } = this.writer;
    const startsItem = line.runs.length === 0 && !oneLineOf && closest(control, (node) => node.block)?.tag === "li";
    if (isMarkdown && startsItem && attribute(control, "type") === "checkbox" && hasText(control.parent as Node)) {
      line.add("markup", attribute(control, "checked") === undefined ? "[ ] " : "[x] ");
    } else if (attribute(control, "type") !== "hidden") line.addSpace();
  }

  private renderScript(script: Node, next: Node | undefined): void {
    const { line, isMarkdown } = this.writer;
    const text = oneLine(nestedScriptText(script));
    const link = find(script, (node) => node.tag === "a");
    if (
      text === "" ||
      text.length > 200 ||
      find(script, (node) => node.block || node.tag === "math" || attribute(node, NOTE_REFERENCE) !== undefined)
    ) {
      this.renderChildren(script);
    } else if (link) {
      const url = isMarkdown ? this.targets.urlOf(attribute(link, "href") ?? "#") : undefined;
      // Without its target, the number of a citation would read as part of the sentence.
      const isBare = url !== undefined && /^\d+$/.test(text) && (url === "" || this.targets.isRepeat(url));
      line.addSpace();
      if (isBare) this.addText(`[${text}]`);
      else this.renderChildren(script);
    } else {
      const written = textOf(script);
      const before = line.isInWord ? line.tail.slice(-12) : "";
      const after = /\s$/.test(written)
        ? " "
        : next && !next.block && next.tag !== "sup" && next.tag !== "sub"
          ? firstSign(textOf(next))
          : "";
      line.atSeam = false;
      this.addText(scriptText(script.tag, text, before, after, isMarkdown));
      if (/\s$/.test(written)) line.add("text", " ");
    }
  }

  renderFormula(formula: Node): void {
    const { writer } = this;
    const tex = writer.isMarkdown ? defuseTex(textOf(formula)) : textOf(formula);
    if (formula.block && !writer.oneLineOf) {
      writer.endParagraph();
      writer.writeBlock(writer.isMarkdown ? `$$${tex}$$` : tex);
    } else writer.line.add("markup", writer.isMarkdown ? `$${tex}$` : tex);
  }
}

function markOf(element: Node): number {
  const mark = MARK_BY_TAG.get(element.tag);
  if (mark !== undefined) return mark;
  const isStruck = element.className.includes("line-through") || attribute(element, "style")?.includes("line-through");
  return isStruck ? STRUCK : 0;
}

/** A slash with an element after it is the bar of a fraction; one before a word is "per", as in 10^6/ml. */
const firstSign = (text: string): string => (/^\/(?:$|\d{1,2}(?![\d.,]))/.test(text) ? "⁄" : text.slice(0, 1));

function nestedScriptText(node: Node): string {
  if (node.tag === TEXT) return node.text;
  return node.children
    .map((child) => (child.tag === "sup" ? "^" : child.tag === "sub" ? "_" : "") + nestedScriptText(child))
    .join("");
}

/** A card's picture is often described by the card's own title, and a figure's by its caption. */
function repeatsNearbyText(image: Node, alt: string): boolean {
  for (let at = image.parent, n = 0; at && n < 4 && at.children.length <= 8; at = at.parent, n++) {
    if (hasText(at)) return oneLine(textOf(at).slice(0, 2000)).includes(alt);
  }
  return false;
}
