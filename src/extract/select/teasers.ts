import type { Block, Box } from "./block.js";
import { isLocal } from "./claims.js";
import type { Selection } from "./selection.js";
import { isTitleLink } from "./story.js";
import { RunningSum } from "./table.js";

const MIN_CARDS = 3;
/** Advertisements may stand between the cards. Where more does, they are links amid the text. */
const MIN_DENSITY = 0.5;
const MAX_CARD_SIZE = 1500;
/** A picture's caption or a section's name may come before a card's title. */
const TITLE_REACH = 3;

/**
 * After a story comes a feed of cards, each a link to another story over its summary. It can be many times as long as
 * the story. On a page that does not clearly claim to be an article, such cards may be the content.
 */
export function dropFeeds(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { claims, boxes, headline } = survey;
  if (!claims.isArticle || claims.article + claims.news < 2 || claims.listing > 0 || headline < 0) return;
  let story = blocks.find((block, i) => i > headline && kept[i] && block.proseSize > 0)?.box;
  while (story?.parent && story.end - story.first < 2) story = story.parent;
  if (!story) return;
  // Cards within the article's own element are its parts, as in a list of the ten best restaurants.
  let article: Box | null = story;
  while (article && article.node.tag !== "article") article = article.parent;
  const storyEnd = (article ?? story).end;
  const titles = new RunningSum(blocks, (block) =>
    Number(isTitleLink(block) || (isLinkedHeading(block) && isLocal(block.href, claims))),
  );
  const feeds = new Map<Box, Box[]>();
  for (const box of boxes) {
    const { first, end, alike, size, parent } = box;
    if (!parent || first < storyEnd || alike < MIN_CARDS || size > MAX_CARD_SIZE || end - first < 2) continue;
    if (titles.between(first, Math.min(end, first + TITLE_REACH)) === 0) continue;
    const cards = feeds.get(parent) ?? [];
    feeds.set(parent, cards);
    cards.push(box);
  }
  const keptProse = new RunningSum(blocks, (block, i) => (kept[i] ? block.proseSize : 0));
  for (const [feed, cards] of feeds) {
    const [first, end] = [(cards[0] as Box).first, (cards.at(-1) as Box).end];
    const inCards = cards.reduce((count, card) => count + card.end - card.first, 0);
    if (cards.length < MIN_CARDS || inCards < MIN_DENSITY * (end - first) || keptProse.between(feed.first, first) > 0)
      continue;
    kept.fill(0, first, end);
  }
}

const isLinkedHeading = ({ headingLevel, linkSize, jumpSize, size }: Block): boolean =>
  headingLevel > 0 && linkSize === size && jumpSize === 0;
