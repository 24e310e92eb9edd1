import type { Node } from "../html/tree.js";
import type { Block } from "../select/block.js";
import { textOfBlock } from "../select/outline.js";
import type { Selection } from "../select/selection.js";
import { countPrices, elsewhereTest } from "./elsewhere.js";
import { type Line, linesOf, Names, wrappersOf } from "./lines.js";
import { type Amount, amountsIn } from "./money.js";
import { BLOCKS_AFTER, BLOCKS_BEFORE, isBuyButton } from "./sale.js";

/** A price that stands near a product's name, and is not plainly that of something else. */
export interface Shown extends Amount {
  readonly block: number;
  readonly isOld: boolean;
  /** Whether it is called the reduced price. */
  readonly isSale: boolean;
  /** Whether its line holds nothing but prices in one currency. */
  readonly isAlone: boolean;
  /** Whether its markup calls it a price. */
  readonly isMarked: boolean;
  /** Whether it stands at a button to buy that comes before the name, as in a side column. */
  readonly isAtButton: boolean;
  /** Whether many others stand in the same place of a template, as on a listing. */
  readonly isOneOfMany: boolean;
  /** Such as "from" or "per month", without which it would mislead. */
  readonly lead: string;
  readonly unit: string;
  /** The upper end, if it starts a range. */
  readonly upTo: Amount | undefined;
}

/** Further before the name, only a price at the button to buy counts. */
const JUST_BEFORE = 8;
const BEFORE_BUTTON = 6;
const MAX_LINE_LENGTH = 120;
const MAX_BLOCK_SIZE = 1000;
const MAX_PART_SIZE = 100;
const MAX_UNIT_SIZE = 12;
const MIN_LISTED = 8;

const PRICE = / \w*(?:price|pricing|preis|prix|precio|prezzo|preco|prijs|pris|cena|fiyat|money|amount)\w* /;
const COUNT = / (?:count|qty|quantity|rating|reviews?|percent\w*|discount|cents?|fraction|decimals?|points|amount) /;
const OLD =
  / (?:old|was|compare|strike\w*|struck|crossed|rrp|msrp|uvp|previous|former|(?:old|list|was|compare|retail|market)price|(?:list|retail|original|before|standard|market) price|price (?:list|retail|original|before|standard)) /;
const SALE =
  / (?:(?:sale|special|new|now|current|final|offer|promo|reduced|discounted|our) ?price|price (?:item )?(?:sale|special|new|now|current|final|reduced)) /;
const SALE_LABEL = /(?:\bnow|\bjetzt|(?:sale|special|our|your|offer) price)\W*$/i;
const OTHER =
  / (?:shipping|delivery|saving|savings|(?:you ?)?save|instal+ments?|financ\w+|klarna|afterpay|affirm|minicart|mini cart|subtotal|(?:unit|per) price|price per|ppu|warranty|addon|filters?|coupon|reward\w*) /;
const OLD_LABEL =
  /(?:\bwas|\brrp|\bmsrp|\buvp|\bpvp|\bm\.?r\.?p|list price|retail(?: price)?|compare at(?: price)?|(?:original|old|previous)(?: price)?|originally|\bstatt|\bavant|au lieu de|\bantes|\bprima|старая цена|原价|定価)\W*$/iu;
const OTHER_BEFORE =
  /(?:\bsav(?:e|ings?)|\bover|\babove|\bunder|up to|\bspend|\bearn|\bextra|shipping|delivery|postage|deposit|(?:payments|instal+ments) of|\d ?x(?: de)?|as low as|\bused(?: for| from)?|versand\p{L}*|spar(?:en|st)|livraison|économi\p{L}*|env[ií]o|ahorr\p{L}*|frete|spedizione|risparmi\p{L}*|доставка|экономия|送料|运费|\+|(?:^|[^\d\s] )[-–−](?!\s))[\s:(*]*$/iu;
const OTHER_AFTER =
  /^\W*(?:off\b|shipping|delivery|postage|discount|cashback|in rewards|gift|versand|rabatt|de r[ée]duction|de descuento|x ?\d|%)/i;
const FROM =
  /(?:^|\s)(?:from|starting (?:at|from)|ab|à partir de|dès|desde|a partir de|a partire da|vanaf|od|от)[\s:]*$/iu;
const UNIT = /^ ?(?:\/ ?|per |every |pro |par )(?:\d+ ?)?\p{L}[\p{L}²]{0,11}/u;

/** The prices around the block that names the product, in document order. */
export function shownPrices(selection: Selection, name: number, isStruck: (element: Node) => boolean): Shown[] {
  const { blocks } = selection;
  const names = new Names();
  const pricesByPath = countPrices(blocks);
  const isElsewhere = elsewhereTest(blocks, name, names, pricesByPath);
  const shown: Shown[] = [];
  const [first, end] = [Math.max(0, name - BLOCKS_BEFORE), Math.min(blocks.length, name + BLOCKS_AFTER)];
  let button = first;
  while (button < name && !(isBuyButton(blocks[button] as Block) && !isElsewhere(button))) button++;
  for (let i = first; i < end; i++) {
    const block = blocks[i] as Block;
    const isAtButton = button < name && i <= button && button - i <= BEFORE_BUTTON;
    if (i < name - JUST_BEFORE && !isAtButton) continue;
    if (block.digits === 0 || block.size > MAX_BLOCK_SIZE || isElsewhere(i)) continue;
    const lines = linesOf(block);
    if (lines.length === 1) joinParts(lines[0] as Line, blocks, i);
    for (const [n, line] of lines.entries()) {
      if (line.text.length > MAX_LINE_LENGTH) continue;
      const amounts = amountsIn(line);
      for (const [k, amount] of amounts.entries()) {
        const wrappers = wrappersOf(amount.node, block, MAX_PART_SIZE);
        const isMarked = PRICE.test(names.ofAll(wrappers));
        if (amount.value === 0 || !(amount.hasCurrency || (isMarked && isBare(amount, line, wrappers, names))))
          continue;
        const label = line.text.slice(amounts[k - 1]?.hasCurrency ? amounts[k - 1]?.end : 0, amount.start);
        const before = label.trim() === "" && k === 0 ? labelAbove(lines[n - 1], blocks[i - 1]) : label;
        const after = line.text.slice(amount.end);
        const near = names.ofAll(wrappers.slice(0, 3));
        if (OTHER_BEFORE.test(before) || (OTHER_AFTER.test(after) && !/^ ?\+/.test(after)) || OTHER.test(near))
          continue;
        if (!isMarked && line.text.length - amount.text.length > 60) continue;
        const next = amounts[k + 1];
        const isRange =
          next &&
          next.value > amount.value &&
          /^ ?(?:[-–—~]|to|bis|à) ?$/.test(line.text.slice(amount.end, next.start));
        shown.push({
          block: i,
          ...amount,
          isOld: wrappers.some(isStruck) || OLD.test(near) || OLD_LABEL.test(before),
          isSale: SALE.test(names.ofAll(wrappers.slice(0, 2))) || SALE_LABEL.test(before),
          isAlone:
            !/[\p{L}(]/u.test(line.text.replaceAll(currencyOf(amount), "")) &&
            amounts.every((other) => !other.hasCurrency || currencyOf(other) === currencyOf(amount)),
          isMarked,
          isAtButton,
          isOneOfMany: (pricesByPath.get(block.box.path) ?? 0) >= MIN_LISTED,
          lead: FROM.test(before) ? "from " : "",
          unit: UNIT.exec(after)?.[0] ?? "",
          upTo: isRange ? next : undefined,
        });
      }
    }
  }
  return shown;
}

/** A style sheet or an icon may draw the currency. A whole number could be a count, so its own element must be a price's. */
function isBare({ text, value, start, end }: Amount, line: Line, wrappers: readonly Node[], names: Names): boolean {
  if (/[\p{L}\d]/u.test(line.text.slice(0, start) + line.text.slice(end))) return false;
  const own = names.ofAll(wrappers.slice(0, 2));
  return /[.,]\d\d$/.test(text) || (value >= 10 && PRICE.test(own) && !COUNT.test(own) && line.text.trim() === text);
}

const currencyOf = ({ text }: Amount): string => text.replace(/[\d.,\s]+/g, "");

function labelAbove(line: Line | undefined, block: Block | undefined): string {
  const text = line?.text ?? (block && block.size < 20 && block.digits === 0 ? textOfBlock(block) : "");
  return text.length < 30 && /\p{L}[\s:]*$/u.test(text) && !/free/i.test(text) ? text : "";
}

/** A price may be laid out as a row of boxes: its sign, its whole part, its cents and its unit. */
function joinParts(line: Line, blocks: readonly Block[], index: number): void {
  if (!/^\s*\p{Sc}? ?\d[\d., ]*$/u.test(line.text)) return;
  const partAt = (i: number, maxSize = 5): string =>
    (blocks[i]?.size ?? Infinity) <= maxSize ? textOfBlock(blocks[i] as Block).trim() : "";
  const [previous, next] = [partAt(index - 1), partAt(index + 1)];
  const cents = /[.,]\d\d?\s*$/.test(line.text) ? undefined : /^[.,]?(\d\d ?\p{Sc}?)$/u.exec(next)?.[1];
  if (cents) line.text = `${line.text.replace(/[.,\s]+$/, "")}${line.text.includes(".") ? "," : "."}${cents}`;
  let following = index + (cents ? 2 : 1);
  if (!/\p{Sc}/u.test(line.text)) {
    const sign = [previous, partAt(following)].find((text) => /^\p{Sc}$/u.test(text));
    if (sign) line.text = `${line.text.trimEnd()} ${sign}`;
    if (sign && sign !== previous) following++;
  }
  if (UNIT.test(partAt(following, MAX_UNIT_SIZE)))
    line.text = line.text.trimEnd() + partAt(following, MAX_UNIT_SIZE).replace(/^(?!\/)/, " ");
}
