import { collapseSpaces } from "../html/invisible.js";
import { attribute, type Node, TEXT } from "../html/tree.js";
import type { Block } from "../select/block.js";

/** A text node, and where it starts in its line. */
export interface Piece {
  readonly node: Node;
  readonly at: number;
}

/** A line as a reader sees it, with its white space collapsed. */
export interface Line {
  text: string;
  readonly pieces: Piece[];
}

/** The lines of a block. A list or a table has one for each item or cell. */
export function linesOf({ box, from, to }: Block): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  let endsInSpace = false;
  // Kept apart, since reading the end of a line that is still growing would copy all of it.
  let endsInDigit = false;
  const visit = (node: Node): void => {
    const breaks = node.block || node.tag === "br";
    if (breaks) line = undefined;
    if (node.tag !== TEXT) for (const child of node.children) visit(child);
    else if (/\S/.test(node.text)) {
      if (!line) {
        line = { text: "", pieces: [] };
        lines.push(line);
        endsInDigit = false;
      }
      // Two elements side by side are two numbers: a day and an hour, or dollars and cents.
      if (endsInDigit && isDigit(node.text[0]) && line.pieces.at(-1)?.node.parent !== node.parent) line.text += " ";
      line.pieces.push({ node, at: line.text.length });
      line.text += collapseSpaces(endsInSpace ? node.text.trimStart() : node.text);
      endsInSpace = /\s/.test(node.text.at(-1) as string);
      endsInDigit = isDigit(node.text.at(-1));
    } else if (line && !endsInSpace) {
      line.text += " ";
      endsInSpace = true;
      endsInDigit = false;
    }
    if (breaks) line = undefined;
  };
  for (let i = from; i < to; i++) visit(box.node.children[i] as Node);
  return lines;
}

const isDigit = (character = ""): boolean => character >= "0" && character <= "9";

/** The text node that holds the character at an offset. */
export const nodeAt = ({ pieces }: Line, offset: number): Node =>
  (pieces.findLast(({ at }) => at <= offset) as Piece).node;

const MAX_WRAPPERS = 10;

/** The elements around a text node of a block, from the inside out, up to the last box of at most `maxSize`. */
export function wrappersOf(node: Node, block: Block, maxSize: number): Node[] {
  const wrappers: Node[] = [];
  for (let at = node.parent; at && at !== block.box.node && wrappers.length < MAX_WRAPPERS; at = at.parent)
    wrappers.push(at);
  for (let { box } = block; box.parent && box.size <= maxSize && wrappers.length < MAX_WRAPPERS; box = box.parent)
    wrappers.push(box.node);
  return wrappers;
}

const MAX_NAMES_LENGTH = 200;
/** Classes that describe a look, such as `text-muted` and `user-select-none`, and not a purpose. */
const STYLING = /(?<!\S)(?:(?:text|font|bg|border|align|justify|user-select|has|no|with|is-not)-\S*|\S*[:[]\S*)/g;

/** What an element is called in its markup, as lower-case words with a space on either side of each. */
function namesOf(element: Node): string {
  const { className, id, attributes, tag } = element;
  let names = `${tag.includes("-") ? tag : ""} ${className.slice(0, MAX_NAMES_LENGTH).replace(STYLING, "")} ${id}`;
  if (attributes.length > 0)
    names += ` ${attribute(element, "itemprop") ?? ""} ${attribute(element, "data-testid") ?? ""}`;
  const words = names.slice(0, 2 * MAX_NAMES_LENGTH).replace(/([a-z])(?=[A-Z])/g, "$1 ");
  return ` ${words} `.toLowerCase().replace(/[^a-z]+/g, " ");
}

const hasOnlyClasses = (element: Node): boolean =>
  element.id === "" &&
  !element.tag.includes("-") &&
  (attribute(element, "itemprop") ?? attribute(element, "data-testid")) === undefined;

/** Remembers `namesOf` for the elements of one page. */
export class Names {
  /** Most elements have only classes, which many share, and are known by those. */
  private readonly known = new Map<Node | string, string>();

  of(element: Node): string {
    const key = hasOnlyClasses(element) ? element.className : element;
    let names = this.known.get(key);
    if (names === undefined) {
      names = namesOf(element);
      this.known.set(key, names);
    }
    return names;
  }

  ofAll(elements: readonly Node[]): string {
    return elements.map((element) => this.of(element)).join("|");
  }
}
