import { FOR_SCREEN_READERS, HIDDEN, SHOWN_ON_WIDE_SCREENS, STYLED } from "./hints.js";
import {
  addDeclarations,
  type Color,
  type Concealment,
  concealmentOf,
  looksTheSame,
  MAY_CONCEAL,
  parseColor,
  type Style,
} from "./style.js";
import type { Stylesheet } from "./stylesheet.js";
import { fragmentOf, type Survey } from "./survey.js";
import { attribute, find, findAll, hasText, type Node, TEXT, textLength } from "./tree.js";

const PANEL =
  /accordion|collaps|expand|spoiler|faq|toggle|disclos|carousel|swiper|slick|slider?(?![a-z])|(?<![a-z])tab(?:s|bed|pane|panel|content|item)?(?![a-z])|(?:read|show|see|view)[-_]?more|more[-_]?(?:text|content|info)|full[-_]?(?:text|desc)|transcript/i;
const OVERLAY = /modal|popup|dialog|tooltip|dropdown|menu|nav/i;
const WHITE: Color = [255, 255, 255, 1];
/** Matching rules costs far more than the rest of the walk, so a huge page gets it for this many elements. */
const MAX_STYLED_ELEMENTS = 20_000;

/** Tells what a reader sees or could open from what no reader ever will. */
export class Visibility {
  private readonly sheet: Stylesheet;
  private readonly survey: Survey;
  private readonly body: Node;
  private readonly styledIds: Set<string>;
  private readonly backgrounds = new Map<Node, Color | undefined>();
  private styledElements = 0;
  private linked: Set<string> | undefined;
  private shell: Set<Node> | undefined;

  constructor(body: Node, sheet: Stylesheet, survey: Survey) {
    this.body = body;
    this.sheet = sheet;
    this.survey = survey;
    this.styledIds = new Set([...sheet.concealing].filter((key) => key[0] === "#").map((key) => key.slice(1)));
  }

  /** `previous` is the element before it, which may be the control that opens it. */
  concealment(element: Node, hints: number, previous: Node | undefined): Concealment | undefined {
    const concealment = this.asLoaded(element, hints);
    if (concealment === "closed" && (this.canBeOpened(element, previous) || this.isWholePage(element)))
      return undefined;
    return concealment;
  }

  private asLoaded(element: Node, hints: number): Concealment | undefined {
    const isStyled = hints & STYLED || (element.id !== "" && this.styledIds.has(element.id));
    if (element.attributes.length === 0 && !isStyled && !(hints & (HIDDEN | FOR_SCREEN_READERS))) return undefined;
    const hidden = attribute(element, "hidden");
    if (hidden !== undefined && hidden !== "until-found") return "closed";
    const inline = attribute(element, "style") ?? "";
    if (MAY_CONCEAL.test(inline)) {
      const style = addDeclarations(new Map(), inline);
      // These attributes hand the element to an animation library.
      if ((attribute(element, "data-w-id") ?? attribute(element, "data-aos")) !== undefined) style.delete("opacity");
      const concealment = concealmentOf(style);
      if (concealment) return concealment;
    }
    if (hints & SHOWN_ON_WIDE_SCREENS) return undefined;
    if (hints & FOR_SCREEN_READERS) return "offscreen";
    if (hints & HIDDEN && !/display\s*:/.test(inline)) return "closed";
    const setsColor = /(?<![\w-])color\s*:/i.test(inline) || attribute(element, "color") !== undefined;
    if ((!isStyled && !setsColor) || !hasText(element)) return undefined;
    const style = this.styleOf(element, Boolean(isStyled));
    const concealment = isStyled ? concealmentOf(style) : undefined;
    if (concealment && !this.sheet.mayShow(element)) return concealment;
    return this.blendsIn(element, style) ? "faint" : undefined;
  }

  private styleOf(element: Node, withSheet: boolean): Style {
    const style: Style =
      withSheet && this.styledElements++ < MAX_STYLED_ELEMENTS ? this.sheet.styleOf(element) : new Map();
    return addDeclarations(style, attribute(element, "style") ?? "");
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

  private canBeOpened(element: Node, previous: Node | undefined): boolean {
    const role = attribute(element, "role") ?? "";
    if (role === "tabpanel") return true;
    const names = `${element.className} ${element.id}`;
    if (OVERLAY.test(role) || (OVERLAY.test(names) && !PANEL.test(names))) return false;
    if (role === "region" && attribute(element, "aria-labelledby")) return true;
    if (/closed|inactive/.test(attribute(element, "data-state") ?? "")) return true;
    if ((attribute(element, "x-show") ?? attribute(element, "x-collapse")) !== undefined) return true;
    if (element.id !== "") {
      this.linked ??= new Set(this.survey.fragmentLinks.map(fragmentOf));
      if (this.survey.controlled.has(element.id) || this.linked.has(element.id)) return true;
    }
    if (PANEL.test(names) || (previous && isToggle(previous))) return true;
    // A nameless element is not taken for a panel just because it lies in one.
    return element.block && names !== " " && PANEL.test(element.parent?.className.slice(0, 200) ?? "");
  }

  /** Some pages hide everything until their script has run. Such a wrapper holds the only title and most of the text. */
  private isWholePage(element: Node): boolean {
    if (!this.shell) {
      const titles = findAll(this.body, (node) => node.tag === "h1");
      const landmarks = titles.length > 0 ? titles : findAll(this.body, (node) => node.tag === "main");
      this.shell = new Set();
      const [first, last] = [ancestorsOf(landmarks[0]), ancestorsOf(landmarks.at(-1))];
      for (const ancestor of first) if (last.includes(ancestor)) this.shell.add(ancestor);
    }
    return this.shell.has(element) && textLength(element) * 2 > textLength(this.body);
  }
}

const isUtility = (element: Node): boolean => /(?:^|\s)bg-/.test(element.className);

function ancestorsOf(node: Node | undefined): Node[] {
  const ancestors: Node[] = [];
  for (let at = node ?? null; at; at = at.parent) ancestors.push(at);
  return ancestors;
}

function isToggle(element: Node): boolean {
  const expands = (node: Node): boolean => node.tag !== TEXT && attribute(node, "aria-expanded") !== undefined;
  if (expands(element) || element.tag === "button" || element.tag === "dt") return true;
  return (
    /toggle|trigger|question|accordion/i.test(element.className) ||
    (element.children.length <= 3 && textLength(element) < 300 && find(element, expands) !== undefined)
  );
}
