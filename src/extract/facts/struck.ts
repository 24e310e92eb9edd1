import { matches, parseSelector, type Selector } from "../html/selector.js";
import { attribute, findAll, type Node, textOf } from "../html/tree.js";
import type { Block } from "../select/block.js";
import type { Selection } from "../select/selection.js";

const MAX_PRICE_SIZE = 80;
const MAX_RULES = 40;
const MAX_SELECTORS = 120;
const MAX_RULE_LENGTH = 600;
const STRUCK_TAGS = new Set(["s", "strike", "del"]);

/** Tells whether an element is struck through: by its tag, its own style, or a rule in a `style` element. */
export function strikeTest(resources: readonly Node[]): (element: Node) => boolean {
  let selectors: Selector[] | undefined;
  return (element) => {
    if (STRUCK_TAGS.has(element.tag) || element.className.includes("line-through")) return true;
    if (attribute(element, "style")?.includes("line-through")) return true;
    selectors ??= strikingSelectors(resources);
    return selectors.some((selector) => matches(element, selector));
  };
}

/** Gives the tag `s` to what a rule strikes in the prices that are kept, so that Markdown shows which is the old one. */
export function strikeOldPrices({ blocks, kept }: Selection, isStruck: (element: Node) => boolean): void {
  for (let i = 0; i < blocks.length; i++) {
    const { box, from, to, currencies, size } = blocks[i] as Block;
    if (!kept[i] || currencies === 0 || size > MAX_PRICE_SIZE) continue;
    const isPart = (node: Node): boolean =>
      (node.tag === "span" || node.tag === "div" || node.tag === "p") && isStruck(node);
    const roots = box.end - box.first === 1 ? [box.node] : box.node.children.slice(from, to);
    for (const part of roots.flatMap((node) => (isPart(node) ? [node] : findAll(node, isPart)))) part.tag = "s";
  }
}

function strikingSelectors(resources: readonly Node[]): Selector[] {
  const selectors: Selector[] = [];
  let rules = 0;
  for (const style of resources) {
    const css = style.tag === "style" ? textOf(style) : "";
    for (
      let at = css.indexOf("line-through");
      at >= 0 && rules++ < MAX_RULES;
      at = css.indexOf("line-through", at + 1)
    ) {
      const before = css.slice(Math.max(0, at - MAX_RULE_LENGTH), at);
      const open = before.lastIndexOf("{");
      if (open < 0 || !/text-decoration(?:-line)?\s*:[^;}]*$/.test(before.slice(open))) continue;
      const list = before
        .slice(0, open)
        .split(/[{};]|\*\//)
        .at(-1) as string;
      for (const written of list.includes("(") ? [] : list.split(",")) {
        const selector = parseSelector(written.trim());
        if (selector) selectors.push(selector);
      }
    }
  }
  return selectors.slice(0, MAX_SELECTORS);
}
