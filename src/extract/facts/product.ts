import type { HtmlPage } from "../html/page.js";
import { createElement, Node, TEXT } from "../html/tree.js";
import type { Block } from "../select/block.js";
import { Family } from "../select/markup.js";
import { textOfBlock } from "../select/outline.js";
import type { Selection } from "../select/selection.js";
import { type Declared, declarationsOf } from "./declared.js";
import { type Additions, factLine, leaveBlockToText } from "./edits.js";
import { linesOf } from "./lines.js";
import { amountsIn } from "./money.js";
import { choosePrice, type Price } from "./price.js";
import { BLOCKS_AFTER, BLOCKS_BEFORE, BUY, isBuyButton, isForSale, mayHavePriceUnder, UNDER_NAME } from "./sale.js";
import { type Shown, shownPrices } from "./shown.js";

const STOCK: readonly [words: string, declared: RegExp, shown?: RegExp][] = [
  [
    "in stock",
    /^(?:instock|limitedavailability|onlineonly)$/,
    /^(?:(?:only )?\d+ (?:left )?)?(?:in stock|auf lager|en stock|op voorraad|em estoque|в наличии|在庫あり|有货)$/iu,
  ],
  [
    "out of stock",
    /^(?:outofstock|soldout|oos)$/,
    /^(?:out of stock|sold out|currently unavailable|ausverkauft|nicht auf lager|rupture de stock|épuisé|agotado|esgotado|esaurito|uitverkocht|нет в наличии|在庫切れ|缺货)$/iu,
  ],
  ["on pre-order", /^pre(?:order|sale)$/],
  ["on back order", /^backorder$/],
  ["in shops only", /^instoreonly$/],
  ["discontinued", /^discontinued$/],
];
const SHOWN_RATING =
  /^(?:rated |rating:? )?([1-5](?:[.,]\d\d?)?) ?(?:out of|\/|von|sur|de|su|из) ?5(?: stars?)?(?!\d|[.,/]\d)/i;
const MAX_LABEL_SIZE = 60;
/** How far from the name or the price its stock and rating are looked for. */
const NEAR = 6;

/** Opens a product's page with its price, old price, stock and rating. */
export function headProduct(
  page: HtmlPage,
  selection: Selection,
  isStruck: (element: Node) => boolean,
  additions: Additions,
): void {
  const { blocks, survey, kept } = selection;
  const { claims } = survey;
  if (claims.isThread && claims.product === 0) return;
  const declarations = declarationsOf(page, survey.boxes);
  const isDeclared = declarations.some(({ offers }) => offers.some(({ price }) => price !== undefined));
  // A shop's front page and its categories often declare one product among the many that they show.
  if (
    claims.listing > claims.product + Number(isDeclared) ||
    (claims.news > 0 && claims.isArticle && claims.product === 0)
  )
    return;
  const isClaimed = isDeclared || (claims.product > 0 && claims.product >= claims.article);
  let shown: Shown[] = [];
  let name = survey.headline;
  for (const candidate of nameBlocksOf(selection)) {
    const isSold = isClaimed || isForSale(survey, candidate);
    if (!isSold && (claims.article > 0 || candidate !== survey.headline || !mayHavePriceUnder(survey, candidate)))
      continue;
    const isUnderName = ({ block, isMarked, isAlone }: Shown): boolean =>
      block > candidate && block <= candidate + UNDER_NAME && (isMarked || isAlone);
    shown = shownPrices(selection, candidate, isStruck).filter((price) => isSold || isUnderName(price));
    name = candidate;
    if (shown.length > 0) break;
  }
  if (!isClaimed && shown.length === 0) return;
  if (claims.article > claims.product && claims.isArticle && !isForSale(survey, name)) return;
  const price = choosePrice(shown, declarations, name, isClaimed);
  if (!price && !(claims.product > 0 && declarations.some(({ offers }) => offers.length > 0))) {
    if (isSoldOut(selection, name)) additions.atStart(factLine("p", ["Out of stock"]));
    return;
  }

  const around = nearBlocks(selection, name, price?.block);
  const stock = stockOf(declarations, price, around);
  const rating = ratingOf(declarations, around);
  if (!price && !stock && !rating) return;
  const old = price?.old ? [new Node(TEXT, "was "), createElement("s", false, [new Node(TEXT, price.old)])] : "";
  const facts = price ? [`Price: ${price.text}`, old, stock, rating] : [stock, rating].filter(Boolean);
  if (!price) facts[0] = (facts[0] as string).replace(/^./, (first) => first.toUpperCase());
  additions.atStart(factLine("p", facts));
  if (price?.block !== undefined && (blocks[price.block] as Block).size <= MAX_LABEL_SIZE) kept[price.block] = 1;
  for (const i of new Set(shown.map(({ block }) => block)))
    if (price && kept[i] && saysOnly(price, blocks[i] as Block)) leaveBlockToText(blocks[i] as Block);
  for (const { index, text } of around)
    if (kept[index] && stock !== "" && stockIn(text) === stock && !/\d/.test(text))
      leaveBlockToText(blocks[index] as Block);
}

/** The headline, and a few other blocks that give the page's title, since a logo or a trail may have been taken for it. */
function nameBlocksOf({ survey: { headline, titleMatch }, blocks }: Selection): number[] {
  const others: number[] = [];
  for (let i = 0; i < blocks.length && others.length < 3; i++)
    if (i !== headline && (titleMatch[i] as number) > 0.6 && (blocks[i] as Block).linkSize === 0) others.push(i);
  return headline < 0 ? others : [headline, ...others];
}

interface Label {
  readonly index: number;
  readonly text: string;
}

function nearBlocks(selection: Selection, name: number, price = name): Label[] {
  const labels: Label[] = [];
  if (name < 0) return labels;
  for (let index = Math.min(name, price); index < Math.max(name, price) + NEAR; index++) {
    const block = selection.blocks[index];
    if (!block || block.size > MAX_LABEL_SIZE || selection.isIn(index, Family.related | Family.navigation)) continue;
    labels.push({ index, text: textOfBlock(block).replace(/\s+/g, " ").trim() });
  }
  return labels;
}

const stockIn = (text: string): string =>
  STOCK.find(([, , shown]) => shown?.test(text.replace(/^[^:]{0,20}: ?|[.!]$/g, "")))?.[0] ?? "";

/** Themes hold a label for each state and show one by script, so the page's words count only where they agree. */
function stockOf(declarations: readonly Declared[], price: Price | undefined, around: readonly Label[]): string {
  for (const { offers } of declarations) {
    const own = offers.filter((offer) => price?.values.length === 1 && offer.price === price.values[0]);
    const states = new Set(
      (own.length > 0 ? own : offers).map(
        ({ availability }) => STOCK.find(([, declared]) => declared.test(availability))?.[0],
      ),
    );
    states.delete(undefined);
    if (states.size > 1) return states.has("in stock") ? "some variants in stock" : "";
    if (states.size === 1) return [...states][0] as string;
  }
  const shown = shownStock(around);
  return shown === "out of stock" && around.some(({ text }) => BUY.test(text)) ? "" : shown;
}

/** The state that the labels name, or "" if they name none or disagree. */
function shownStock(labels: readonly Label[]): string {
  const states = new Set(labels.map(({ text }) => stockIn(text)).filter(Boolean));
  return states.size === 1 ? ([...states][0] as string) : "";
}

/** A shop may take the price and the button away, and leave a label in their box, on either side of the name. */
function isSoldOut(selection: Selection, name: number): boolean {
  const { blocks, survey } = selection;
  if (name < 0 || survey.claims.product === 0) return false;
  const first = Math.max(0, name - BLOCKS_BEFORE);
  const labels = nearBlocks(selection, first, name).filter(({ index }) => !selection.isIn(index, Family.card));
  return shownStock(labels) === "out of stock" && !blocks.slice(first, name + BLOCKS_AFTER).some(isBuyButton);
}

function ratingOf(declarations: readonly Declared[], around: readonly Label[]): string {
  const rating = declarations.find((declared) => declared.rating)?.rating;
  if (rating) {
    const count = rating.count ? ` (${rating.count} ${rating.count === 1 ? "review" : "reviews"})` : "";
    return `rated ${Math.round(rating.value * 100) / 100} of ${rating.best}${count}`;
  }
  // "1 / 5" is as likely to count the pictures of a gallery.
  const shown = around
    .map(({ text }) => SHOWN_RATING.exec(text))
    .find((match) => match && /[.,]|out of/.test(match[0]));
  return shown ? `rated ${shown[1]} of 5` : "";
}

/** Whether a block has no more to say than the line that we add. */
function saysOnly({ values, oldValue }: Price, block: Block): boolean {
  return linesOf(block).every((line) => {
    const amounts = amountsIn(line);
    const rest = amounts.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), line.text);
    const isSaid = amounts.every(({ value }) => values.includes(value) || value === oldValue);
    return isSaid && !/\p{L}/u.test(rest.replace(/price|regular|sale|from|was|now|preis|prix|precio/gi, ""));
  });
}
