import type { Block, Box } from "./block.js";
import { Family } from "./markup.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";

// The corpus's labels often take a shop's prose for its content, and leave out what is on sale and for how much.

const MAX_PRICE_SIZE = 60;
const MIN_OFFERS = 6;
const MAX_OFFER_SIZE = 400;
const ELSEWHERE = Family.navigation | Family.footer | Family.dialog | Family.related | Family.carousel | Family.sidebar;

const isPrice = ({ currencies, digits, size, words }: Block): boolean =>
  currencies > 0 && digits > 0 && size <= MAX_PRICE_SIZE && words <= 4 * currencies + 1;

/** On a shop's listing, each offer in the largest grid keeps its name and price. */
export function keepOffers(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { claims, boxes, headline } = survey;
  if (claims.listing === 0 || claims.product > claims.listing || claims.isArticle || claims.isThread) return;
  const prices = new RunningSum(blocks, (block) => (isPrice(block) ? 1 : 0));
  const grids = new Map<Box | null, Box[]>();
  let offers: Box[] = [];
  for (const box of boxes) {
    const isCard = box.alike >= MIN_OFFERS && box.end - box.first > 1 && box.size <= MAX_OFFER_SIZE && box.linkSize > 0;
    if (!isCard || box.first < headline || prices.within(box) === 0 || selection.isIn(box.first, ELSEWHERE)) continue;
    const grid = grids.get(box.parent) ?? [];
    grids.set(box.parent, grid);
    if (grid.push(box) > offers.length) offers = grid;
  }
  if (offers.length < MIN_OFFERS) return;
  for (const { first, end } of offers) {
    const parts = blocks.slice(first, end);
    kept[first + parts.findIndex(isPrice)] = 1;
    const name = parts.reduce((best, block) => (nameRank(block) > nameRank(best) ? block : best));
    const isNamed = parts.some((block, i) => kept[first + i] && block.hash === name.hash);
    if (!isNamed) kept[first + parts.indexOf(name)] = 1;
  }
}

/** A heading, else the longest link. */
const nameRank = (block: Block): number =>
  isPrice(block) ? -1 : (block.headingLevel > 0 ? MAX_OFFER_SIZE : 0) + block.linkSize;
