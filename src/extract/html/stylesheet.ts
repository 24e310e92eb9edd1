import { codeAt } from "../code-at.js";
import { classesOf, isPlain, matches, parseSelector, type Selector } from "./selector.js";
import {
  addDeclarations,
  type Declaration,
  MAY_CONCEAL,
  parseDeclarations,
  type Style,
  withoutComments,
} from "./style.js";
import { attribute, type Node, textOf } from "./tree.js";

interface Rule {
  written: string;
  declarations: string;
  order: number;
  /** Inside `@media` or the like, so that it applies only at times. */
  conditional: boolean;
  /** Worked out on first use, since most rules concern no element of the page. */
  selector: Selector | null | undefined;
  mayConceal: boolean | undefined;
  parsed: Declaration[] | undefined;
}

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
  private readonly byClass = new Map<string, Rule[]>();
  private readonly byId = new Map<string, Rule[]>();
  private readonly byTag = new Map<string, Rule[]>();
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
    for (let open = css.indexOf("{"); open >= 0; ) {
      if (close < start) close = css.indexOf("}", start);
      for (; close >= 0 && close < open; close = css.indexOf("}", start)) {
        conditional = outer.pop() ?? isSheetConditional;
        start = close + 1;
      }
      if (close < 0) return;
      const nextOpen = css.indexOf("{", open + 1);
      const written = css.slice(start, open);
      const prelude = written.includes(";") ? written.slice(written.lastIndexOf(";") + 1) : written;
      if (nextOpen >= 0 && nextOpen < close) {
        outer.push(conditional);
        conditional ||= !ALWAYS_APPLIES.test(prelude);
        start = open + 1;
      } else {
        const declarations = css.slice(open + 1, close);
        if (!prelude.includes(",")) this.addRule(prelude.trim(), declarations, conditional);
        else for (const selector of splitList(prelude)) this.addRule(selector.trim(), declarations, conditional);
        start = close + 1;
      }
      open = nextOpen;
    }
  }

  /** Files a rule under each class and id of its selector's last part, which describes the element itself. */
  private addRule(written: string, declarations: string, conditional: boolean): void {
    const order = this.ruleCount++;
    const rule: Rule = {
      written,
      declarations,
      order,
      conditional,
      selector: undefined,
      mayConceal: undefined,
      parsed: undefined,
    };
    let end = written.length;
    let at = end - 1;
    for (; at >= 0; at--) {
      const code = codeAt(written, at);
      if (code <= 32 || code === 62 || code === 43 || code === 126) break;
      if (code > 58 && code !== 91) continue;
      if (code === 46 || code === 35) file(code === 46 ? this.byClass : this.byId, written.slice(at + 1, end), rule);
      else if (code === 58 && /^:(?:before|after|:)/.test(written.slice(at, at + 7))) return;
      else if (code !== 58 && code !== 91 && code !== 41) continue;
      end = at;
    }
    if (end === written.length) file(this.byTag, written.slice(at + 1), rule);
  }

  /** The declarations that a class may bring, whatever the screen and the state. */
  declarationsOf(className: string): string {
    let declarations = "";
    for (const rule of this.byClass.get(className) ?? NO_RULES) {
      if (!rule.conditional && isPlain(rule.written)) declarations += `${rule.declarations};`;
    }
    return declarations;
  }

  mayConcealClass(className: string): boolean {
    return this.byClass.get(className)?.some((rule) => this.mayConceal(rule)) ?? false;
  }

  mayConcealId(id: string): boolean {
    return this.byId.size > 0 && (this.byId.get(id)?.some((rule) => this.mayConceal(rule)) ?? false);
  }

  private mayConceal(rule: Rule): boolean {
    const { conditional, declarations, written } = rule;
    rule.mayConceal ??= !conditional && isPlain(written) && (MAY_CONCEAL.test(declarations) || this.mayBlend(rule));
    return rule.mayConceal;
  }

  private mayBlend({ declarations }: Rule): boolean {
    const color = COLOR.exec(declarations)?.[1]?.trim();
    if (!color) return false;
    const isBackground = (text: string): boolean => text.includes("background") && text.split(color).length > 2;
    if (isBackground(declarations)) return true;
    if (NEARLY_WHITE.test(color)) return !this.isPartial || /background[^;]*(?:white|#fff)/i.test(declarations);
    return !this.isPartial && (this.byTag.get("body")?.some((rule) => setsBackground(rule, color)) ?? false);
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
    return this.namedRulesFor(element).concat(this.byTag.get(element.tag) ?? NO_RULES);
  }

  private namedRulesFor({ id, className }: Node): Rule[] {
    const rules = [...(this.byId.get(id) ?? NO_RULES)];
    for (const name of classesOf(className).slice(0, MAX_CLASSES)) rules.push(...(this.byClass.get(name) ?? NO_RULES));
    return rules;
  }
}

/** The commas inside `:is(…)` or `:not(…)` do not part selectors. */
function splitList(selectors: string): string[] {
  return (selectors.includes("(") ? selectors.replace(/\([^()]*\)/g, "()") : selectors).split(",");
}

function file(index: Map<string, Rule[]>, key: string, rule: Rule): void {
  if (key === "") return;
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
