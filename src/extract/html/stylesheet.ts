import { codeAt, isSpace } from "../code-at.js";
import { isPlain, matches, parseSelector, type Selector } from "./selector.js";
import {
  addDeclarations,
  type Declaration,
  MAY_CONCEAL,
  parseDeclarations,
  type Style,
  withoutComments,
} from "./style.js";
import { attribute, type Node, textOf } from "./tree.js";
import { hashOf } from "./words.js";

/** One selector with its declarations. Most concern no element of the page, so all is worked out on first use. */
class Rule {
  readonly order: number;
  /** Inside `@media` or the like, so that it applies only at times. */
  readonly conditional: boolean;
  selector: Selector | null | undefined = undefined;
  mayConceal: boolean | undefined = undefined;
  parsed: Declaration[] | undefined = undefined;
  private readonly block: RuleBlock;
  private readonly start: number;
  private readonly end: number;

  constructor(block: RuleBlock, start: number, end: number, order: number, conditional: boolean) {
    this.block = block;
    this.start = start;
    this.end = end;
    this.order = order;
    this.conditional = conditional;
  }

  get written(): string {
    return this.block.css.slice(this.start, this.end);
  }

  get declarations(): string {
    const { css, open, close } = this.block;
    return css.slice(open + 1, close);
  }
}

/** Where the braces of a rule stand in its sheet. */
interface RuleBlock {
  readonly css: string;
  readonly open: number;
  readonly close: number;
}

/** Rules by the hash of a name, which spares cutting the names out of the sheet. */
type Index = Map<number, Rule[]>;

/** These bound the work for one element, whatever the sheet. */
const MAX_RULES_PER_KEY = 24;
const MAX_CLASSES = 24;
const NO_RULES: readonly Rule[] = [];
const ALWAYS_APPLIES = /^\s*@(?:layer\b[^{]*|media\s+(?:only\s+)?(?:screen|all)\s*)$/i;
const SHOWS =
  /display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*(?:1|0?\.[1-9])|animation|(?:height|clip|left)\s*:\s*(?:auto|none|unset|[2-9]|1\d)|font-size\s*:\s*(?:[3-9]|1[\d.re])/;
const COLOR = /(?<![\w-])color\s*:\s*([^;!]+)/;
const NEARLY_WHITE = /^(?:white|snow|#f{3}\b|#(?:f[\da-f]){3}|rgba?\(\s*25\d)/i;

/** The page's `style` elements, read just far enough to tell what they hide and what they set apart. */
export class Stylesheet {
  /** Whether the page also has style sheets that we cannot see. */
  readonly isPartial: boolean;
  private readonly byClass: Index = new Map();
  private readonly byId: Index = new Map();
  private readonly byTag: Index = new Map();
  private ruleCount = 0;

  constructor(resources: readonly Node[]) {
    this.isPartial = resources.some((node) => node.tag === "link" && /stylesheet/i.test(attribute(node, "rel") ?? ""));
    for (const node of resources) {
      if (node.tag !== "style" || node.parent?.tag === "noscript" || node.parent?.tag === "template") continue;
      this.readRules(withoutComments(textOf(node)), !/^(?:all|screen|)$/i.test(attribute(node, "media") ?? ""));
    }
  }

  private readRules(css: string, isSheetConditional: boolean): void {
    const outer: boolean[] = [];
    let conditional = isSheetConditional;
    let start = 0;
    let close = -1;
    let comma = -1;
    for (let open = css.indexOf("{"); open >= 0; ) {
      if (close < start) close = css.indexOf("}", start);
      for (; close >= 0 && close < open; close = css.indexOf("}", start)) {
        conditional = outer.pop() ?? isSheetConditional;
        start = close + 1;
      }
      if (close < 0) return;
      const nextOpen = css.indexOf("{", open + 1);
      if (nextOpen >= 0 && nextOpen < close) {
        const written = css.slice(start, open);
        outer.push(conditional);
        conditional ||= !ALWAYS_APPLIES.test(written.slice(written.lastIndexOf(";") + 1));
        start = open + 1;
      } else {
        if (comma < start) comma = indexOrEnd(css, ",", start);
        const block = { css, open, close };
        while (isSpace(codeAt(css, start))) start++;
        // Most rules have one selector, and no statement such as `@import …;` before it.
        if (comma > open && !startsStatement(codeAt(css, start))) this.addRule(block, start, open, conditional, false);
        else this.addRules(block, start, conditional);
        start = close + 1;
      }
      open = nextOpen;
    }
  }

  /** The commas inside `:is(…)` or `:not(…)` do not part selectors. */
  private addRules(block: RuleBlock, from: number, conditional: boolean): void {
    const { css, open } = block;
    let start = from;
    let depth = 0;
    let isList = false;
    for (let at = from; at < open; at++) {
      const code = codeAt(css, at);
      if (code > 59) continue;
      if (code === 40) depth++;
      else if (code === 41) depth--;
      else if (code === 59) start = at + 1;
      else if (code === 44) {
        isList = true;
        if (depth > 0) continue;
        this.addRule(block, start, at, conditional, isList);
        start = at + 1;
      }
    }
    this.addRule(block, start, open, conditional, isList);
  }

  /** Files a rule under each class and id of its selector's last part, which describes the element itself. */
  private addRule(block: RuleBlock, from: number, to: number, conditional: boolean, isInList: boolean): void {
    const { css } = block;
    let start = from;
    let last = to;
    while (start < last && isSpace(codeAt(css, start))) start++;
    while (start < last && isSpace(codeAt(css, last - 1))) last--;
    const rule = new Rule(block, start, last, this.ruleCount++, conditional);
    let end = last;
    let at = end - 1;
    for (; at >= start; at--) {
      const code = codeAt(css, at);
      if (code <= 32 || code === 62 || code === 43 || code === 126) break;
      if (code > 58 && code !== 91) continue;
      if (code === 46 || code === 35) file(code === 46 ? this.byClass : this.byId, css, at + 1, end, rule);
      else if (code === 58 && isPseudoElement(css, at + 1)) return;
      else if (code !== 58 && code !== 91 && code !== 41) continue;
      end = at;
      if (code === 41 && isInList) while (at > start && codeAt(css, at) !== 40) at--;
    }
    if (end === last) file(this.byTag, css, at + 1, last, rule);
  }

  /** The declarations that a class may bring, whatever the screen and the state. */
  declarationsOf(classHash: number): string {
    let declarations = "";
    for (const rule of this.byClass.get(classHash) ?? NO_RULES) {
      if (!rule.conditional && isPlain(rule.written)) declarations += `${rule.declarations};`;
    }
    return declarations;
  }

  hasClass(classHash: number): boolean {
    return this.byClass.has(classHash);
  }

  mayConcealClass(classHash: number): boolean {
    return this.byClass.get(classHash)?.some((rule) => this.mayConceal(rule)) ?? false;
  }

  mayConcealId(id: string): boolean {
    return this.byId.size > 0 && (this.byId.get(hashOf(id))?.some((rule) => this.mayConceal(rule)) ?? false);
  }

  private mayConceal(rule: Rule): boolean {
    rule.mayConceal ??=
      !rule.conditional && isPlain(rule.written) && (MAY_CONCEAL.test(rule.declarations) || this.mayBlend(rule));
    return rule.mayConceal;
  }

  private mayBlend({ declarations }: Rule): boolean {
    const color = COLOR.exec(declarations)?.[1]?.trim();
    if (!color) return false;
    const isBackground = (text: string): boolean => text.includes("background") && text.split(color).length > 2;
    if (isBackground(declarations)) return true;
    if (NEARLY_WHITE.test(color)) return !this.isPartial || /background[^;]*(?:white|#fff)/i.test(declarations);
    return !this.isPartial && (this.byTag.get(hashOf("body"))?.some((rule) => setsBackground(rule, color)) ?? false);
  }

  /** What the rules that certainly apply to an element say. */
  styleOf(element: Node): Style {
    const rules = this.rulesFor(element).filter((rule) => applies(rule, element));
    const weight = (rule: Rule): number => rule.selector?.specificity ?? 0;
    rules.sort((a, b) => weight(a) - weight(b) || a.order - b.order);
    const style: Style = new Map();
    for (const rule of rules) {
      rule.parsed ??= parseDeclarations(rule.declarations);
      addDeclarations(style, rule.parsed);
    }
    return style;
  }

  /** Whether a rule that may hide something applies to the element. Far cheaper than its whole style. */
  isSuspect(element: Node): boolean {
    return this.namedRulesFor(element).some((rule) => this.mayConceal(rule) && applies(rule, element));
  }

  /** Whether some rule shows the element on another screen or in another state, such as `.panel.open`. */
  mayShow(element: Node): boolean {
    return this.namedRulesFor(element).some((rule) => SHOWS.test(rule.declarations) && !applies(rule, element));
  }

  private rulesFor(element: Node): Rule[] {
    return this.namedRulesFor(element).concat(this.byTag.get(hashOf(element.tag)) ?? NO_RULES);
  }

  private namedRulesFor({ id, className }: Node): Rule[] {
    const rules = [...(this.byId.get(hashOf(id)) ?? NO_RULES)];
    const { length } = className;
    for (let start = 0, end = 0, count = 0; start < length && count < MAX_CLASSES; start = ++end) {
      while (end < length && codeAt(className, end) > 32) end++;
      if (end === start) continue;
      count++;
      for (const rule of this.byClass.get(hashOf(className, start, end)) ?? NO_RULES) rules.push(rule);
    }
    return rules;
  }
}

const startsStatement = (code: number): boolean => code === 64 || code === 59;

function indexOrEnd(css: string, sign: string, from: number): number {
  const at = css.indexOf(sign, from);
  return at < 0 ? css.length : at;
}

const isPseudoElement = (css: string, at: number): boolean =>
  codeAt(css, at) === 58 || css.startsWith("before", at) || css.startsWith("after", at);

function file(index: Index, css: string, start: number, end: number, rule: Rule): void {
  if (start === end) return;
  const key = hashOf(css, start, end);
  const rules = index.get(key);
  if (!rules) index.set(key, [rule]);
  else if (rules.length < MAX_RULES_PER_KEY) rules.push(rule);
}

function applies(rule: Rule, element: Node): boolean {
  if (rule.conditional) return false;
  if (rule.selector === undefined) rule.selector = parseSelector(rule.written);
  return rule.selector !== null && matches(element, rule.selector);
}

const setsBackground = ({ declarations }: Rule, color: string): boolean =>
  /background(?:-color)?\s*:\s*([^;!]+)/.exec(declarations)?.[1]?.trim() === color;
