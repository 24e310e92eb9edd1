import { FOR_SCREEN_READERS, HIDDEN, SHOWN_ON_WIDE_SCREENS, STYLED } from "./hints.js";
import type { Openable } from "./openable.js";
import {
  addDeclarations,
  type Color,
  type Concealment,
  concealmentOf,
  looksTheSame,
  MAY_CONCEAL,
  parseColor,
  parseDeclarations,
  type Style,
} from "./style.js";
import type { Stylesheet } from "./stylesheet.js";
import { attribute, hasText, type Node } from "./tree.js";

const SETS_COLOR = /(?<![\w-])color\s*:/i;
const WHITE: Color = [255, 255, 255, 1];
/** Matching rules costs far more than the rest of the walk, so a huge page gets it for this many elements. */
const MAX_STYLED_ELEMENTS = 20_000;

interface InlineStyle {
  readonly concealment: Concealment | undefined;
  readonly setsColor: boolean;
}

const NO_STYLE: InlineStyle = { concealment: undefined, setsColor: false };

/** Tells what a reader sees or could open from what no reader ever will. */
export class Visibility {
  private readonly sheet: Stylesheet;
  private readonly openable: Openable;
  private readonly backgrounds = new Map<Node, Color | undefined>();
  /** By `style` attribute, of which a page has few that differ. */
  private readonly inlineStyles = new Map<string, InlineStyle>();
  private styledElements = 0;

  constructor(sheet: Stylesheet, openable: Openable) {
    this.sheet = sheet;
    this.openable = openable;
  }

  /** `previous` and `next` are the elements beside it. */
  concealment(element: Node, hints: number, previous?: Node, next?: Node): Concealment | undefined {
    const concealment = this.asLoaded(element, hints);
    return concealment === "closed" && this.openable.includes(element, previous, next) ? undefined : concealment;
  }

  private asLoaded(element: Node, hints: number): Concealment | undefined {
    const isStyled = (hints & STYLED) !== 0 || (element.id !== "" && this.sheet.mayConcealId(element.id));
    if (element.attributes.length === 0 && !isStyled && !(hints & (HIDDEN | FOR_SCREEN_READERS))) return undefined;
    const hidden = attribute(element, "hidden");
    if (hidden !== undefined && hidden !== "until-found") return "closed";
    const inline = attribute(element, "style") ?? "";
    const written = inline === "" ? NO_STYLE : this.inlineStyleOf(inline);
    if (written.concealment) {
      const concealment = fadesIn(element) ? concealmentOnceShown(inline) : written.concealment;
      if (concealment) return concealment;
    }
    if (hints & SHOWN_ON_WIDE_SCREENS) return undefined;
    if (hints & FOR_SCREEN_READERS) return "offscreen";
    if (hints & HIDDEN && !/display\s*:/.test(inline)) return "closed";
    const setsColor = written.setsColor || (element.tag === "font" && attribute(element, "color"));
    if ((!isStyled && !setsColor) || !hasText(element)) return undefined;
    const isSuspect = isStyled && this.styledElements++ < MAX_STYLED_ELEMENTS && this.sheet.isSuspect(element);
    if (!isSuspect && !setsColor) return undefined;
    const style = this.styleOf(element, isSuspect);
    const concealment = isSuspect ? concealmentOf(style) : undefined;
    if (concealment && !this.sheet.mayShow(element)) return concealment;
    return this.blendsIn(element, style) ? "faint" : undefined;
  }

  private inlineStyleOf(inline: string): InlineStyle {
    let style = this.inlineStyles.get(inline);
    if (!style) {
      const concealment = MAY_CONCEAL.test(inline)
        ? concealmentOf(addDeclarations(new Map(), parseDeclarations(inline)))
        : undefined;
      style = { concealment, setsColor: SETS_COLOR.test(inline) };
      this.inlineStyles.set(inline, style);
    }
    return style;
  }

  private styleOf(element: Node, withSheet: boolean): Style {
    const style: Style =
      withSheet && this.styledElements++ < MAX_STYLED_ELEMENTS ? this.sheet.styleOf(element) : new Map();
    const inline = attribute(element, "style");
    return inline ? addDeclarations(style, parseDeclarations(inline)) : style;
  }

  private blendsIn(element: Node, style: Style): boolean {
    const color = parseColor(style.get("color") ?? attribute(element, "color")?.toLowerCase() ?? "");
    const background = color && this.backgroundOf(element, style);
    return color !== undefined && background !== undefined && looksTheSame(color, background);
  }

  /** Undefined where it cannot be known: over a picture, or where a style sheet that we lack may set it. */
  private backgroundOf(element: Node, known?: Style): Color | undefined {
    if (this.backgrounds.has(element)) return this.backgrounds.get(element);
    const style = known && this.sheet.isPartial ? known : this.styleOf(element, !this.sheet.isPartial);
    const written = style.get("background-color") ?? style.get("background") ?? attribute(element, "bgcolor");
    let color = parseColor(written?.toLowerCase() ?? "");
    const mayBeOverPicture =
      style.has("background-image") ||
      attribute(element, "background") ||
      /absolute|fixed/.test(style.get("position") ?? "");
    if (mayBeOverPicture && !known) color = undefined;
    else if (written === undefined || color?.[3] === 0) {
      // Without the whole style sheet, a class may bring a background; so may a picture beside the text.
      const isUnknown = mayBeOverPicture || (element.className !== "" && (this.sheet.isPartial || isUtility(element)));
      if (isUnknown) color = undefined;
      else if (element.parent) color = this.backgroundOf(element.parent);
      else color = this.sheet.isPartial ? undefined : WHITE;
    }
    this.backgrounds.set(element, color);
    return color;
  }
}

/** What hides an element even after it has faded in. */
function concealmentOnceShown(inline: string): Concealment | undefined {
  const style = addDeclarations(new Map(), parseDeclarations(inline));
  style.delete("opacity");
  return concealmentOf(style);
}

/** These attributes and names hand an element to an animation library. */
const fadesIn = (element: Node): boolean =>
  (attribute(element, "data-w-id") ?? attribute(element, "data-aos")) !== undefined ||
  /(?<![a-z])(?:fade-?in|reveal|animate|appear|show_)/i.test(element.className);

const isUtility = (element: Node): boolean => /(?:^|\s)bg-/.test(element.className);
