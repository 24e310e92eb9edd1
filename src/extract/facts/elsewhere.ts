import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import type { Names } from "./lines.js";
import { tally } from "./unmarked.js";

const FURNITURE = Family.navigation | Family.footer | Family.related | Family.consent;
const ADVERT = / (?:sponsor\w*|advert\w*|ads?) /;
/** A smaller box may be called "more" or "menu" and still hold the product's own price. */
const MAX_PART_SIZE = 100;
const MAX_CARD_SIZE = 500;
const MAX_GRID_CARD_SIZE = 2500;
const MIN_GRID_CARDS = 4;

/**
 * Tells whether a block is apart from the product that the block `name` names: in a menu, in the page's own header,
 * in an advertisement, or on the card of another product.
 */
export function elsewhereTest(
  blocks: readonly Block[],
  name: number,
  names: Names,
  pricesByPath: ReadonlyMap<number, number>,
): (index: number) => boolean {
  return (index) => {
    const block = blocks[index] as Block;
    if (block.linkSize * 2 > block.size && isLinkAway(block)) return true;
    const isInGrid = (pricesByPath.get(block.box.path) ?? 0) >= MIN_GRID_CARDS;
    for (let box: Box | null = block.box; box && !(box.first <= name && name < box.end); box = box.parent) {
      const { families } = box.markup;
      const isLandmark = box.node.tag === "nav" || box.node.tag === "footer" || box.size > MAX_PART_SIZE;
      if ((families & FURNITURE && isLandmark) || (families & Family.header && index < name)) return true;
      if (box.linkSize === 0) continue;
      if (families & Family.promotion && ADVERT.test(names.of(box.node))) return true;
      if (isCard(box, blocks) || (isInGrid && isGridCard(box, blocks))) return true;
    }
    return false;
  };
}

/** How many prices stand at each place in the page's templates. */
export function countPrices(blocks: readonly Block[]): Map<number, number> {
  const prices = blocks.filter(({ digits, currencies, box }) => digits > 0 && (currencies > 0 || isPriceBox(box)));
  return tally([...new Set(prices.map(({ box }) => box))].map(({ path }) => path));
}

const isPriceBox = ({ markup, size }: Box): boolean => (markup.families & Family.product) !== 0 && size < 30;

const isLinkAway = ({ href }: Block): boolean => href !== "" && !/^(?:#|javascript:)|cart|basket/.test(href);

/** A card is little more than a picture, a linked name and a price. The more of them, the less their names must weigh. */
function isCard({ first, end, size, alike, images }: Box, blocks: readonly Block[]): boolean {
  if (size > MAX_CARD_SIZE || images === 0) return false;
  const isName = (block: Block): boolean =>
    isLinkAway(block) &&
    block.linkSize === block.size &&
    (alike > 1 ? block.size * (alike > 2 ? 8 : 3) > size : block.size * 1.5 > size && block.words > 6);
  return blocks.slice(first, end).some(isName);
}

/** Where many boxes have a price in the same place, any link shows that each is another page's. */
const isGridCard = ({ first, end, size, alike }: Box, blocks: readonly Block[]): boolean =>
  alike >= MIN_GRID_CARDS && size <= MAX_GRID_CARD_SIZE && blocks.slice(first, end).some(isLinkAway);
