import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import { textOfBlock } from "../select/outline.js";
import type { Survey } from "../select/survey.js";

export const BUY =
  /\badd to (?:my |your |shopping )*(?:cart|bag|basket|trolley)|\bbuy (?:it )?now|warenkorb|einkaufswagen|au panier|al carrito|a la cesta|ao carrinho|(?:al|nel) carrello|winkel(?:wagen|mand)|do koszyka|do košíku|varukorg|\bi kurv|handlekurv|ostoskoriin|kosárba|[îi]n co[sș](?!\p{L})|sepete ekle|στο καλάθι|в корзину|в кошик|купить|купити|^\W*(?:comprar|acheter|kaufen|acquista|köp)\W*$|カートに|[购購]物[车車]|장바구니|vào giỏ|keranjang|السلة|سبد خرید|לסל/iu;

/** How many blocks around a product's name its offer may stand in. */
export const BLOCKS_BEFORE = 30;
export const BLOCKS_AFTER = 70;
/** A price this close after the name needs no button to show that the page sells something. */
export const UNDER_NAME = 4;
const MAX_LABEL_SIZE = 60;

export const isBuyButton = (block: Block): boolean =>
  block.size <= MAX_LABEL_SIZE && block.size > 3 && BUY.test(textOfBlock(block).trim());

/** Whether one button to buy follows the name. A listing has one for each offer. */
export function isForSale({ blocks, boxes }: Survey, name: number): boolean {
  const after = blocks.slice(name + 1, name + BLOCKS_AFTER);
  if (!after.some(({ digits }) => digits > 0)) return false;
  const paths = after.filter(isBuyButton).map(({ box }) => box.path);
  if (paths.length > 0) return paths.lastIndexOf(paths[0] as number) === 0;
  // The words of a button may be in an attribute, and then only the form tells.
  return boxes.some((box) => isOrderForm(box) && box.end > name + 1 && box.first < name + BLOCKS_AFTER);
}

const isOrderForm = ({ node: { tag, id, className } }: Box): boolean =>
  tag === "form" && /cart|basket|buy|product/i.test(id + className);

/** A quick test of whether a price could stand right under the name. */
export const mayHavePriceUnder = ({ blocks }: Survey, name: number): boolean =>
  blocks
    .slice(name + 1, name + 1 + UNDER_NAME)
    .some(
      ({ digits, size, currencies, box, inlineFamilies }) =>
        digits > 0 &&
        size <= MAX_LABEL_SIZE &&
        (currencies > 0 || ((box.markup.families | inlineFamilies) & Family.product) !== 0),
    );
