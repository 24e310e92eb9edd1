import { addAnchors, collectAnchors, isHeadingControl } from "./anchors.js";
import { applyAttributes, revealEmail } from "./attributes.js";
import { codeCells, flattenCode, isGutter } from "./code.js";
import { isCodeBlock, isListOfLinks } from "./code-block.js";
import { EMBED, EMBED_TAGS, readEmbed, readViewer, showsFallback } from "./embeds.js";
import {
  CLONE,
  type ClassHints,
  CONTROL,
  ICON_FONT,
  KEEPS_LINES,
  LOWERED,
  MATH,
  OWN_LINE,
  RAISED,
  SET_APART,
  SETS_CHILDREN_APART,
  SIDE_NOTE,
  SIGNATURE,
} from "./hints.js";
import { oneLine } from "./invisible.js";
import { hasTexSource, isCopyOfScript, readFormula } from "./math.js";
import { isMeantToBeSeen, sourceOf } from "./media.js";
import { removeScriptNotice } from "./noscript.js";
import { STREAM_MARK } from "./parse.js";
import { comparable } from "./title.js";
import {
  attribute,
  closest,
  createElement,
  find,
  findAll,
  GAP,
  hasText,
  isHeading,
  Node,
  setAttribute,
  setChildren,
  TEXT,
  textLength,
  textOf,
} from "./tree.js";
import type { Visibility } from "./visibility.js";
import type { Hidden } from "./withheld.js";

const NEVER_SHOWN = new Set([STREAM_MARK, ..."template noembed select datalist canvas rp map".split(" ")]);
const MAX_LABEL_LENGTH = 80;
/** A class may also raise an icon or a badge, to line it up. */
const MAX_SCRIPT_LENGTH = 6;

/**
 * One walk that leaves the tree as a reader finds the page. It removes what cannot be seen, reduces code to `pre` and
 * formulas to `math`, each with a single text node, and gives elements the tags that their ARIA roles stand for.
 */
export class Normalizer {
  /** Whether a `noscript` element asked the reader to turn scripts on. */
  asksForScripts = false;
  /** The `h1`, `h2` and `h3` elements that are shown. */
  readonly headings: Node[] = [];
  readonly codeBlocks: Node[] = [];
  /** The pictures, drawings, embeds and `figcaption` elements that are shown. */
  readonly media: Node[] = [];
  /** The blocks that were removed, and that a script could show. */
  readonly hidden: Hidden[] = [];
  private readonly hints: ClassHints;
  private readonly visibility: Visibility;
  /** The ids of removed or empty elements, which pass to the next element. */
  private looseIds: string[] = [];

  constructor(hints: ClassHints, visibility: Visibility) {
    this.hints = hints;
    this.visibility = visibility;
  }

  visitChildren(parent: Node, inCode: boolean): void {
    const { children } = parent;
    let kept: Node[] | undefined;
    let previous: Node | undefined;
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as Node;
      let result = child.tag === TEXT ? child : this.visit(child, children, i, previous, inCode);
      if (result && previous && !inCode && isCopyOf(result, previous)) {
        const isShown = (kept ?? children.slice(Math.max(0, i - 2), i)).slice(-2).includes(previous);
        result = isShown ? undefined : new Node(TEXT, ` ${oneLine(textOf(previous))} `);
      }
      if (
        result &&
        result.tag === previous?.tag &&
        previous === children[i - 1] &&
        joinScripts(kept?.at(-1) ?? previous, result)
      )
        result = undefined;
      if (result !== child) kept ??= children.slice(0, i);
      if (result) kept?.push(result);
      if (child.tag !== TEXT) previous = child;
    }
    if (kept) setChildren(parent, kept);
  }

  private visit(
    element: Node,
    siblings: readonly Node[],
    index: number,
    previous: Node | undefined,
    inCode: boolean,
  ): Node | undefined {
    if (element.tag === "amp-img") {
      element.tag = "img";
      setChildren(element, []);
    }
    const { tag } = element;
    if (NEVER_SHOWN.has(tag) || (tag === "dialog" && attribute(element, "open") === undefined)) return undefined;
    const hints = this.hints.of(element.className);
    if (hints & CLONE || (hints & MATH && isCopyOfScript(siblings, index))) return undefined;
    if (
      hints & CONTROL ||
      ((tag === "a" || tag === "span" || tag === "button") && isHeadingControl(element, previous))
    ) {
      const heading = previous && isHeading(previous) ? previous : closest(element, (node) => node.block);
      if (heading) addAnchors(heading, collectAnchors(element, []));
      return undefined;
    }
    const isPlain = hints === 0 && element.attributes.length === 0 && element.id === "";
    const concealment = isPlain
      ? undefined
      : this.visibility.concealment(element, hints, previous, nextElement(siblings, index));
    if (concealment === "closed" && tag !== "script") {
      if (element.block && !inCode && element.children.length > 0) this.hidden.push({ element, siblings });
      return undefined;
    }
    if (EMBED_TAGS.has(tag) && !showsFallback(element))
      return inCode || concealment === "offscreen" ? undefined : this.addMedia(readEmbed(element));
    if (concealment === "offscreen" && tag === "math") return readFormula(element);
    if (concealment === "offscreen" || hints & ICON_FONT) return asLabel(element);
    if (concealment === "faint") dropInheritingText(element);
    if (hints & MATH || tag === "math" || tag === "script" || tag === "mjx-container" || hasTexSource(element)) {
      const formula = readFormula(element);
      if (formula) formula.id = element.id;
      if (formula || tag === "script" || tag === "math") return formula;
    }
    if (this.looseIds.length > 0 && element.children.length > 0) {
      addAnchors(element, this.looseIds);
      this.looseIds = [];
    }
    if (inCode) {
      revealEmail(element);
      const isInLines = element.parent?.tag === "code" || element.parent?.tag === "pre";
      if (isInLines && (hints & OWN_LINE || /display\s*:\s*block/.test(attribute(element, "style") ?? "")))
        element.block = true;
      this.visitChildren(element, true);
      return element;
    }
    return this.visitShown(element, hints, siblings[index + 1]);
  }

  private visitShown(element: Node, hints: number, next: Node | undefined): Node | undefined {
    const { tag } = element;
    const style = element.attributes.length > 0 ? applyAttributes(element) : "";
    if (element.children.length === 0) return this.visitEmpty(element, next);
    if (tag === "pre" && isListOfLinks(element)) {
      element.tag = "div";
      keepLines(element);
    }
    const cells = tag === "table" ? codeCells(element) : undefined;
    if (cells || isCodeBlock(element, hints, style)) {
      if (isGutter(element) && element.parent?.children.length !== 1) return undefined;
      this.visitChildren(element, true);
      flattenCode(element, cells);
      this.codeBlocks.push(element);
      return element;
    }
    if (tag === "textarea") return undefined;
    if (tag === "figcaption") this.media.push(element);
    if (next && (next.tag === "pre" || next.tag === "code") && isGutter(element)) return undefined;
    this.visitChildren(element, false);
    if (tag === "noscript" || tag === "noframes") return this.visitFallback(element);
    const layout = style === "" ? hints : hints | this.hints.ofStyle(style);
    if (layout & (RAISED | LOWERED) && tag === "span" && (style !== "" || textLength(element) <= MAX_SCRIPT_LENGTH))
      element.tag = layout & RAISED ? "sup" : "sub";
    if (layout & KEEPS_LINES) keepLines(element);
    if (layout & SETS_CHILDREN_APART) element.children.forEach(setApart);
    if (hints & SIGNATURE && tag === "dt") setChildren(element, [createElement("code", false, element.children)]);
    if (hints & SIDE_NOTE && !element.block)
      setChildren(element, [new Node(TEXT, " ("), ...element.children, new Node(TEXT, ")")]);
    if (layout & SET_APART) setApart(element);
    if (element.block && isHeading(element) && element.tag <= "h3") this.headings.push(element);
    return element;
  }

  /** An empty anchor would be pruned with the boilerplate, so the element after it takes its id. */
  private visitEmpty(element: Node, next: Node | undefined): Node | undefined {
    if (element.tag === "img" && /^[01](?:px)?$/.test(attribute(element, "width") ?? "")) return undefined;
    if (element.tag === "img" || element.tag === "svg") this.media.push(element);
    const viewer = element.tag === "div" && element.attributes.length > 0 ? readViewer(element) : undefined;
    if (viewer) return this.addMedia(viewer);
    const isBeforeText = next?.tag === TEXT && next.text.trim() !== "";
    const isAnchor = element.tag === "a" || element.tag === "span" || element.tag === "div";
    if (isAnchor && !isBeforeText && !(element.parent && isHeading(element.parent)))
      collectAnchors(element, this.looseIds);
    return element;
  }

  private visitFallback(element: Node): Node | undefined {
    if (element.tag === "noframes") removeScriptNotice(element);
    else if (removeScriptNotice(element)) this.asksForScripts = true;
    element.block = true;
    if (hasText(element)) return element;
    // What a lazy loader would show in its place. The copy inside is out of the tree, and so no figure.
    const inner = new Set(findAll(element, (node) => node.tag === "img" || node.tag === EMBED));
    const [copy] = inner;
    while (inner.has(this.media.at(-1) as Node)) this.media.pop();
    const lazy = this.media.at(-1);
    const isBeside = lazy && (lazy.parent === element.parent || lazy.parent?.parent === element.parent);
    if (!copy || inner.size > 1) return undefined;
    // With no lazy loader beside it, one that has neither a name nor a size is there to count visitors.
    if (!isBeside) return sourceOf(copy) !== "" && isMeantToBeSeen(copy) ? this.addMedia(copy) : undefined;
    if (lazy.tag === "img" && sourceOf(lazy) === "") setAttribute(lazy, "data-src", sourceOf(copy));
    return undefined;
  }

  private addMedia(element: Node | undefined): Node | undefined {
    if (element) this.media.push(element);
    return element;
  }
}

function nextElement(siblings: readonly Node[], index: number): Node | undefined {
  const next = siblings[index + 1];
  return next?.tag === TEXT ? siblings[index + 2] : next;
}

/** Text for screen readers is no part of the prose, but it may be all that names an icon in a link or a cell. */
function asLabel(element: Node): Node | undefined {
  const text = oneLine(textOf(element));
  // An empty cell keeps the columns after it in place.
  if (element.tag === "td" || element.tag === "th") return new Node(element.tag, "", true);
  // A stacked fraction has its bar only as a border.
  if (/^[/⁄+]$/.test(text) && /frac|tion/.test(element.parent?.className ?? "")) return new Node(TEXT, text);
  if (text === "" || text.length > MAX_LABEL_LENGTH || findAll(element, (node) => node.block).length > 1)
    return undefined;
  const label = new Node("span");
  setAttribute(label, "aria-label", text);
  return label;
}

/** Text that is typeset for the eye, as a price in pieces, often follows the same text in one piece. */
function isCopyOf(element: Node, previous: Node): boolean {
  if (element.attributes.length === 0 || element.children.length === 0 || previous.tag !== "span") return false;
  if (attribute(element, "aria-hidden") !== "true" || attribute(previous, "aria-hidden") === "true") return false;
  if (textLength(element) > 300 || textLength(previous) > 300) return false;
  const letters = comparable(textOf(element));
  return letters.length > 1 && letters === comparable(textOf(previous));
}

/** Word processors cut an exponent into pieces: `10<sup>-</sup><sup>3</sup>`. */
function joinScripts(first: Node, second: Node): boolean {
  if ((second.tag !== "sup" && second.tag !== "sub") || first.tag !== second.tag || first.children.length > 4)
    return false;
  if ([first, second].some((script) => script.className !== "" || find(script, (node) => node.tag === "a")))
    return false;
  setChildren(first, [...first.children, ...second.children]);
  return true;
}

/** Drops text of no size or colour. A child with a class or a font of its own may well be readable. */
function dropInheritingText(element: Node): void {
  element.children = element.children.filter((child) => child.tag !== TEXT || child.text.trim() === "");
  for (const child of element.children) {
    const hasOwnLook =
      child.className !== "" || /font|color/i.test(attribute(child, "style") ?? "") || attribute(child, "color");
    if (child.tag !== TEXT && !hasOwnLook) dropInheritingText(child);
  }
}

function keepLines(element: Node): void {
  const children = element.children.flatMap((child) => {
    if (child.tag === TEXT && child.text.includes("\n")) {
      return child.text
        .split("\n")
        .flatMap((line, i) => (i === 0 ? [new Node(TEXT, line)] : [new Node("br"), new Node(TEXT, line)]));
    }
    if (child.tag !== TEXT && !child.block && child.tag !== "code") keepLines(child);
    return child;
  });
  setChildren(element, children);
}

/** Puts spaces around an element that has a box of its own, unless it is one letter of an animated word. */
function setApart(element: Node): void {
  if (element.block || element.tag === TEXT || element.tag === "math" || !hasText(element)) return;
  if (element.tag === "sup" || element.tag === "sub" || textOf(element).length === 1) return;
  setChildren(element, [new Node(TEXT, GAP), ...element.children, new Node(TEXT, GAP)]);
}
