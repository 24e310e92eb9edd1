import { oneLine } from "../html/invisible.js";
import { type JsonLd, listOf, stringOf, typeOf } from "../html/json-ld.js";
import type { HtmlPage } from "../html/page.js";
import { decodeEntities } from "../html/tokenizer.js";
import { attribute, createElement, markdownOnly, Node, TEXT } from "../html/tree.js";
import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import { textOfBlock } from "../select/outline.js";
import type { Selection } from "../select/selection.js";
import type { Additions } from "./edits.js";

const HEADING =
  /^(?:(?:les |the )?ingr[eé]di[eë]n\p{L}*|zutaten|składniki|suroviny|ainekset|hozzávalók|malzemeler|bahan|υλικά|ингредиенты|інгредієнти|材料|食材|用料|재료|(?:what )?you(?:['’]ll| will)? need)(?!\p{L})/iu;
const MARKED = /ingredient|zutaten/i;
const SERVINGS = /^(?:serves|makes|yields?|servings?|für|pour|para|per)\b.{0,12}\d|^\d+ (?:servings|portion|person)/i;
const ELSEWHERE = Family.navigation | Family.footer | Family.related | Family.comment | Family.dialog;
const MAX_HEADING_SIZE = 40;
const MAX_LINE_SIZE = 160;
const MAX_BLOCKS = 150;

/** A recipe's ingredients look like a menu, and often stand in a side column. All their groups are kept. */
export function keepIngredients(page: HtmlPage, selection: Selection, additions: Additions): void {
  const { blocks, kept } = selection;
  const { product, article } = selection.survey.claims;
  const recipes = page.jsonLd.filter((item) => typeOf(item).includes("Recipe"));
  // On a shop's page, the numbers under "Ingredients" are a table of nutrients.
  if (recipes.length === 0 && product > article) return;
  let isFound = false;
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i] as Block;
    if (!opensIngredients(block) || selection.isIn(i, ELSEWHERE)) continue;
    const end = endOfIngredients(blocks, i);
    if (!hasQuantities(blocks.slice(i, end))) continue;
    if (
      i > 0 &&
      (blocks[i - 1] as Block).size <= MAX_HEADING_SIZE &&
      SERVINGS.test(textOfBlock(blocks[i - 1] as Block).trim())
    )
      kept[i - 1] = 1;
    for (; i < end; i++) if (!isControl(blocks[i] as Block)) kept[i] = 1;
    i--;
    isFound = true;
  }
  if (!isFound && recipes.length === 1) addDeclared(recipes[0] as JsonLd, selection, additions);
}

const isMark = (name = ""): boolean => name !== "" && MARKED.test(name);
const hasMark = (node: Node): boolean => isMark(node.className) || isMark(attribute(node, "itemprop"));
const isMarked = ({ node }: Box): boolean => hasMark(node);

function opensIngredients(block: Block): boolean {
  const { size, linkSize, box, headingLevel, boldSize } = block;
  if (box.node.tag === "ul" && box.node.children.slice(0, 2).some(hasMark)) return true;
  if (isMarked(box)) return true;
  const isHeading =
    size <= MAX_HEADING_SIZE && linkSize === 0 && (headingLevel > 0 || boldSize === size || block.words <= 2);
  return isHeading && HEADING.test(textOfBlock(block).trim());
}

/** They run to the first sentence, numbered list, or heading as high as their own, within the box that they start in. */
function endOfIngredients(blocks: readonly Block[], start: number): number {
  const opening = blocks[start] as Block;
  let { box } = opening;
  let searchedTo = start;
  let hasAny = false;
  for (; box.parent; box = box.parent) {
    const limit = Math.min(box.end, start + MAX_BLOCKS);
    // Nested boxes often end together.
    if (limit > searchedTo) hasAny = hasQuantities(blocks.slice(start, limit));
    searchedTo = limit;
    if (hasAny && !isMarked(box.parent)) break;
  }
  if (box.end === start + 1 && box.parent) box = box.parent;
  let end = start + 1;
  for (let i = end; i < Math.min(box.end, start + MAX_BLOCKS); i++) {
    const block = blocks[i] as Block;
    const isHigh = block.headingLevel > 0 && block.headingLevel <= opening.headingLevel;
    const isText = block.size > MAX_LINE_SIZE * block.lines || (block.endsSentence && block.words > 12 * block.lines);
    if (
      !isMarked(block.box) &&
      (isHigh || isText || block.box.node.tag === "ol" || (block.linkSize === block.size && block.lines > 2))
    )
      break;
    if (block.headingLevel === 0) end = i + 1;
  }
  return end;
}

/** What a cream or a snack is made of is listed without amounts. */
function hasQuantities(blocks: readonly Block[]): boolean {
  const lines = blocks.filter(
    (block) =>
      block.digits > 0 && block.currencies === 0 && block.size <= MAX_LINE_SIZE * block.lines && !isControl(block),
  );
  return lines.reduce((count, { lines, digits }) => count + Math.min(lines, digits), 0) >= 2;
}

const isControl = ({ controlSize, size, lines, box }: Block): boolean =>
  (controlSize * 2 > size && lines === 1 && box.node.tag !== "li" && size < 20) ||
  (box.markup.families & (Family.button | Family.promotion | Family.share)) !== 0;

/** A script may fill the list in, from what the page declares. */
function addDeclared(recipe: JsonLd, { blocks, kept }: Selection, additions: Additions): void {
  const lines = listOf(recipe.recipeIngredient)
    .slice(0, MAX_BLOCKS)
    .map((line) => oneLine(decodeEntities(stringOf(line).slice(0, 1000)).replace(/<[^<>]*>/g, ""), 2 * MAX_LINE_SIZE))
    .filter(Boolean);
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}]+/gu, "");
  const said = letters(blocks.map((block, i) => (kept[i] && block.digits > 0 ? textOfBlock(block) : "")).join(""));
  if (lines.filter((line) => said.includes(letters(line))).length * 2 >= lines.length) return;
  const element = (tag: string, text: string): Node => createElement(tag, true, [new Node(TEXT, text)]);
  const list = createElement(
    "ul",
    true,
    lines.map((line) => element("li", line)),
  );
  additions.atStart(markdownOnly(createElement("div", true, [element("h2", "Ingredients"), list])));
}
