import { addAnchors } from "./anchors.js";
import { isPre, languageOf } from "./code-language.js";
import { attribute, find, findAll, hasText, Node, setAttribute, setChildren, TEXT, textOf } from "./tree.js";

const GUTTER = /gutter|line-?_?n(?:o|um)|(?<![a-z])(?:ln[tso]?|gl|n[or]|nums|lnum)(?![a-z])|hljs-ln-n|select-none/i;
const LINE = /(?:^|\s)(?:line|code-line|token-line|ec-line|highlight-line|giallo-l|cm-line|ql-code-block)(?:\s|$)/;
const FURNITURE =
  /(?:^|[\s_-])(?:copy|toolbar|tools|clipboard|tooltip|popup|code-?header|language-label)(?:$|[\s_-])|twoslash-popup|CodeMirror-(?:measure|cursors)/i;

/** Turns an element into a `pre` with one text node, the code as shown, and its language in `data-lang`. */
export function flattenCode(element: Node, cells: readonly Node[] | undefined): void {
  const language = languageOf(element);
  const code = new CodeText(element.tag !== "pre" && !find(element, (node) => node.tag === "pre"));
  if (cells) for (const cell of cells) code.addElement(cell, true);
  else for (const part of framedCode(element) ?? element.children) code.add(part);
  addAnchors(element, code.anchors);
  setAttribute(element, "data-lang", language);
  element.tag = "pre";
  element.block = true;
  setChildren(element, [new Node(TEXT, code.finish())]);
}

/** Some sites put a whole frame in the `pre`, with a title bar above the box for the code. */
function framedCode(pre: Node): readonly Node[] | undefined {
  const frame = pre.children.length === 1 ? (pre.children[0] as Node) : undefined;
  if (frame?.tag !== "div" || frame.children.length > 4) return undefined;
  const codes = findAll(frame, (node) => node.tag === "code");
  const isLast = codes.length === 1 && textOf(frame.children.at(-1) as Node).trim() === textOf(codes[0] as Node).trim();
  return isLast && find(frame, (node) => node.tag === "button") ? codes : undefined;
}

export const isLine = (element: Node): boolean =>
  (element.className !== "" && LINE.test(element.className)) ||
  (element.attributes.length > 0 && attribute(element, "data-line") !== undefined);

class CodeText {
  readonly anchors: string[] = [];
  private readonly pieces: string[] = [];
  private hasNumbers = false;
  /** Outside a `pre`, the newline after a `br` is only the source's layout. */
  private readonly collapses: boolean;
  private atLineStart = true;
  /** A line element has ended, and no newline of the source has followed it yet. */
  private owesNewline = false;
  private previous: Node | undefined;

  constructor(collapses: boolean) {
    this.collapses = collapses;
  }

  add(node: Node): void {
    const { previous } = this;
    if (node.tag === TEXT) {
      this.write(this.collapses && previous?.tag === "br" ? node.text.replace(/^\n[ \t]*/, "") : node.text);
    } else if (node.tag === "br") this.write(this.owesNewline && previous?.block ? "\n\n" : "\n");
    else if (node.tag !== "button" && !this.isNumber(node) && !(node.className && isFurniture(node))) {
      this.addElement(node, (node.block && node.tag !== "td" && node.tag !== "th") || isLine(node));
    }
    this.previous = node;
  }

  private isNumber(element: Node): boolean {
    const isNumber = (this.atLineStart || this.owesNewline || element.block) && isGutter(element);
    this.hasNumbers ||= isNumber && !element.block && hasText(element);
    return isNumber;
  }

  finish(): string {
    const code = this.pieces.join("").replaceAll("\u00a0", " ");
    // The one space that parted each number from its line is no indentation.
    return this.hasNumbers && /^ \S/m.test(code) && !/^\S/m.test(code) ? code.replace(/^ /gm, "") : code;
  }

  addElement(element: Node, asLine: boolean): void {
    if (element.id !== "") this.anchors.push(element.id);
    if (asLine && (this.owesNewline || !this.atLineStart)) this.write("\n");
    const before = this.pieces.length;
    for (const child of element.children) this.add(child);
    if (!asLine) return;
    const isBlankLine = this.pieces.length === before && (element.tag !== "div" || /line/i.test(element.className));
    if (isBlankLine || !this.atLineStart) this.owesNewline = true;
  }

  private write(text: string): void {
    if (text === "") return;
    if (this.owesNewline && text[0] !== "\n") this.pieces.push("\n");
    this.pieces.push(text);
    this.owesNewline = false;
    this.atLineStart = text.endsWith("\n");
  }
}

const isFurniture = (node: Node): boolean =>
  FURNITURE.test(node.className) && !find(node, (inner) => inner.tag === "code" && !node.className.includes("popup"));

/** Line numbers: named so, or kept from being selected, and nothing but digits. */
export function isGutter(node: Node): boolean {
  if (node.className === "" && node.attributes.length === 0) return false;
  const isMarked =
    GUTTER.test(node.className) ||
    (node.tag === "a" && /^#?[\w-]*L\d+$/i.test(attribute(node, "href") ?? node.id)) ||
    (/^num(?:ber)?$/.test(node.className) && isBesideCode(node)) ||
    attribute(node, "aria-hidden") === "true" ||
    /user-select\s*:\s*none/.test(attribute(node, "style") ?? "");
  return isMarked && holdsOnlyNumbers(node) && !LINE.test(node.className);
}

/** Inside code, the same names mark a literal number. */
function isBesideCode({ parent }: Node): boolean {
  const next = parent?.children.length === 2 ? parent.children[1] : undefined;
  return next !== undefined && (isPre(next) || (next.tag === "td" && find(next, isPre) !== undefined));
}

function holdsOnlyNumbers(node: Node): boolean {
  if (node.tag === TEXT) return !/[^\d\s.:|]/.test(node.text);
  return node.children.every(holdsOnlyNumbers);
}

/** If a table only sets line numbers beside code, its rows' cells of code. */
export function codeCells(table: Node): Node[] | undefined {
  const cells: Node[] = [];
  for (const section of table.children) {
    for (const row of section.children) {
      const [gutter, ...rest] = row.children.filter((cell) => cell.tag === "td" || cell.tag === "th");
      const code = rest.at(-1);
      if (!gutter || !code || !rest.slice(0, -1).every(isGutter) || !holdsOnlyNumbers(gutter)) return undefined;
      const isMarked = isGutter(gutter) || attribute(gutter, "data-line-number");
      const isNamed =
        isMarked &&
        (/code|content|line|source/i.test(code.className) ||
          /highlight|code/i.test(`${table.className} ${table.parent?.className}`));
      const numbersLines = (isMarked || find(gutter, isPre)) && find(code, isPre);
      if (!isNamed && !numbersLines) return undefined;
      cells.push(code);
    }
  }
  return cells.length > 0 ? cells : undefined;
}
