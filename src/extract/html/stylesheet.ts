import { addDeclarations, MAY_CONCEAL, type Style } from "./style.js";
import { attribute, type Node, textOf } from "./tree.js";

interface Rule {
  selector: string;
  declarations: string;
  order: number;
  /** Inside `@media` or the like, so that it applies only at times. */
  conditional: boolean;
}

/** Tags, classes and ids joined by spaces or ">". Anything else depends on a state that we do not know. */
const PLAIN_SELECTOR = /^[\w\s.#>-]{1,200}$/;
/** Bounds the work for one element, whatever the sheet. */
const MAX_RULES_PER_KEY = 24;
const MAX_KEYS = 24;
const SEPARATES = /display\s*:\s*(?:block|flex|grid)|white-space\s*:\s*pre/;
const SHOWS =
  /display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*(?:1|0?\.[1-9])|animation|(?:height|clip|left)\s*:\s*(?:auto|none|unset|[2-9]|1\d)|font-size\s*:\s*(?:[3-9]|1[\d.re])/;

/** The page's `style` elements, read just far enough to tell what they hide. */
export class Stylesheet {
  /** Whether the page also has style sheets that we cannot see. */
  readonly isPartial: boolean;
  /** The classes (".name") and ids ("#name") that a rule may hide. */
  readonly concealing = new Set<string>();
  /** The classes that a rule may set on a line of their own. */
  readonly separating = new Set<string>();
  private readonly rules: Rule[] = [];
  private index: Map<string, Rule[]> | undefined;

  constructor(resources: readonly Node[]) {
    this.isPartial = resources.some((node) => node.tag === "link" && /stylesheet/i.test(attribute(node, "rel") ?? ""));
    for (const node of resources) {
      if (node.tag !== "style" || node.parent?.tag === "noscript" || node.parent?.tag === "template") continue;
      this.readRules(textOf(node), !/^(?:all|screen|)$/i.test(attribute(node, "media") ?? ""));
    }
  }

  private readRules(source: string, conditional: boolean): void {
    const css = source.includes("/*") ? source.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, "") : source;
    let depth = 0;
    let start = 0;
    let close = -1;
    for (let open = css.indexOf("{"); open >= 0; ) {
      if (close < start) close = css.indexOf("}", start);
      for (; close >= 0 && close < open; close = css.indexOf("}", start)) {
        depth = Math.max(0, depth - 1);
        start = close + 1;
      }
      if (close < 0) return;
      const nextOpen = css.indexOf("{", open + 1);
      if (nextOpen >= 0 && nextOpen < close) {
        depth++;
        start = open + 1;
      } else {
        this.addRule(css.slice(start, open), css.slice(open + 1, close), conditional || depth > 0);
        start = close + 1;
      }
      open = nextOpen;
    }
  }

  private addRule(selectors: string, declarations: string, conditional: boolean): void {
    const selector = selectors.includes(";") ? selectors.slice(selectors.lastIndexOf(";") + 1) : selectors;
    this.rules.push({ selector, declarations, order: this.rules.length, conditional });
    if (conditional) return;
    const setsColor = /(?<![\w-])color\s*:/.test(declarations) && !this.isPartial;
    if (MAY_CONCEAL.test(declarations) || setsColor || sameColorTwice(declarations)) addKeys(selector, this.concealing);
    else if (SEPARATES.test(declarations)) addKeys(selector, this.separating);
  }

  /** What the rules that certainly apply to an element say, in the order written. */
  styleOf(element: Node): Style {
    const style: Style = new Map();
    const rules = this.rulesFor(element).filter((rule) => !rule.conditional && matches(element, rule.selector));
    for (const rule of rules.sort((a, b) => a.order - b.order)) addDeclarations(style, rule.declarations);
    return style;
  }

  /** Whether some rule shows the element on another screen or in another state, such as `.panel.open`. */
  mayShow(element: Node): boolean {
    return this.rulesFor(element).some(
      (rule) =>
        /^[.#]/.test(keyOf(rule.selector)) &&
        SHOWS.test(rule.declarations) &&
        (rule.conditional || !matches(element, rule.selector)),
    );
  }

  private rulesFor(element: Node): Rule[] {
    if (this.rules.length === 0) return [];
    this.index ??= indexRules(this.rules);
    const keys = [element.tag, `#${element.id}`, ...classesOf(element).map((name) => `.${name}`)];
    return keys.slice(0, MAX_KEYS).flatMap((key) => this.index?.get(key) ?? []);
  }
}

function sameColorTwice(declarations: string): boolean {
  return (
    declarations.length < 200 &&
    /color\s*:\s*(#fff|white)[^}]*background|background[^}]*[;\s]color\s*:\s*(#fff|white)/.test(declarations) &&
    /background(?:-color)?\s*:\s*(?:#fff|white)/.test(declarations)
  );
}

export const classesOf = (element: Node): string[] => (element.className ? element.className.split(/\s+/) : []);

/** The last part of a selector, which describes the element itself. */
function subjectOf(selector: string): string {
  let start = selector.length;
  while (start > 0 && selector.charCodeAt(start - 1) > 32 && !">+~".includes(selector[start - 1] as string)) start--;
  return selector.slice(start);
}

const KEY = /[.#](?:[\w-]|\\.)+/g;

function keyOf(selector: string): string {
  const subject = subjectOf(selector);
  return subject.match(KEY)?.[0] ?? subject;
}

function addKeys(selectors: string, keys: Set<string>): void {
  for (const selector of selectors.split(",")) if (PLAIN_SELECTOR.test(selector)) keys.add(keyOf(selector.trim()));
}

function indexRules(rules: readonly Rule[]): Map<string, Rule[]> {
  const index = new Map<string, Rule[]>();
  for (const { selector: selectors, declarations, order, conditional } of rules) {
    for (const written of selectors.split(",")) {
      const selector = written.trim();
      const subject = subjectOf(selector);
      if (/:(?:before|after|:)/.test(subject)) continue;
      for (const escaped of subject.match(KEY) ?? [subject]) {
        const key = escaped.replaceAll("\\", "");
        const rule = { selector, declarations, order, conditional };
        const known = index.get(key);
        if (!known) index.set(key, [rule]);
        else if (known.length < MAX_RULES_PER_KEY) known.push(rule);
      }
    }
  }
  return index;
}

function matches(element: Node, selector: string): boolean {
  if (!PLAIN_SELECTOR.test(selector)) return false;
  const parts = selector.match(/>|[^\s>]+/g) ?? [];
  if (!matchesPart(element, parts.pop() ?? "")) return false;
  let at = element.parent;
  for (let part = parts.pop(); part; part = parts.pop()) {
    const isChild = part === ">";
    const wanted = isChild ? (parts.pop() ?? "") : part;
    while (at && !isChild && !matchesPart(at, wanted)) at = at.parent;
    if (!at || !matchesPart(at, wanted)) return false;
    at = at.parent;
  }
  return true;
}

function matchesPart(element: Node, part: string): boolean {
  return part.split(/(?=[.#])/).every((name) => {
    if (name[0] === "#") return element.id === name.slice(1);
    if (name[0] !== ".") return element.tag === name.toLowerCase();
    return element.className.includes(name.slice(1)) && classesOf(element).includes(name.slice(1));
  });
}
