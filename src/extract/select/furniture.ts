import { find } from "../html/tree.js";
import { type Block, type Box, headingLevel } from "./block.js";
import { Cue } from "./cues.js";
import { Family } from "./markup.js";
import { textOfBlock } from "./outline.js";
import type { Selection } from "./selection.js";

const MAX_BYLINE_SIZE = 120;
const BYLINE_START = /^\s*(?:[Bb]y|BY|[Vv]on|[Pp]ar|[Pp]or|(?:Written|Posted|Words) by):?\s+\p{Lu}/u;
const PERSON_LINK = /\/(?:authors?|by|people|profiles?|staff)\//;
const MAX_BIOGRAPHY_BLOCKS = 4;
const MAX_CAPTION_SIZE = 300;
const CREDIT =
  /©|\b(?:Getty Images|AP Photo)|[(/] ?(?:iStock|Shutterstock|Unsplash|Pixabay|Alamy|Imago)|(?:^|[.(|/])\s*(?:(?:photo(?:graph)?|foto|image|picture|(?:titel|symbol)?bild|credit)s?(?: credits?| source)? ?:|(?:photo(?:graph)?|image) (?:by|courtesy) )/i;
const PULL_QUOTE = /pull[-_]*(?:out[-_]*)?quote/i;
const MAX_PULL_QUOTE_SIZE = 400;
/** Each is sought in the whole text. */
const MAX_PULL_QUOTES = 30;
const MIN_COPY_SIZE = 60;
const SECTION_NUMBER = /^\s*\d+(?:\.\d+)+\.?\s/;
const PLAYER = /video|(?:media|audio|jw)[-_]?player/i;
const DATE = /\b(?:19|20)\d\d\b/;

/** The title is returned as metadata. A headline that says something else stays. */
export function dropHeadline({ survey, blocks, kept }: Selection): void {
  const { headline, titleMatch, claims } = survey;
  if (headline < 0 || (titleMatch[headline] as number) < 0.6) return;
  // A manual's cross-references go by the numbers of its sections.
  if (SECTION_NUMBER.test(textOfBlock(blocks[headline] as Block)) && !claims.hasNumberedTitle) return;
  const { hash } = blocks[headline] as Block;
  kept[headline] = 0;
  for (let i = 0; i < headline; i++) if ((blocks[i] as Block).hash === hash) kept[i] = 0;
}

/**
 * Pages hold a copy of their text for narrow screens or for browsers without scripts, and a card may link its name
 * twice in a row. A refrain comes again at the same place in the template, and stays. So do a quotation, and all that a
 * manual repeats.
 */
export function dropCopies(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  if (survey.claims.manual > 0) return;
  const firstPlaces = new Map<number, number>();
  let last = -1;
  for (const [i, block] of blocks.entries()) {
    if (!kept[i]) continue;
    const before = blocks[last];
    if (before && isBareLink(block) && isBareLink(before) && block.hash === before.hash && block.href === before.href)
      kept[before.headingLevel > 0 ? i : last] = 0;
    else if (block.size >= MIN_COPY_SIZE && block.codeSize === 0 && !selection.isIn(i, Family.quote)) {
      const firstPlace = firstPlaces.get(block.hash) ?? block.box.path;
      firstPlaces.set(block.hash, firstPlace);
      if (firstPlace !== block.box.path) kept[i] = 0;
    }
    if (kept[i]) last = i;
  }
}

const isBareLink = ({ links, linkSize, size, box }: Block): boolean =>
  links === 1 && linkSize === size && !/^(?:li|dt|dd|td|th|ul|ol|table|pre)$/.test(box.node.tag);

/** Where a page marks its main part and that part has content, the menus and footers outside it are not content. */
export function dropSurroundings(selection: Selection): void {
  const { survey, kept } = selection;
  const keptSize = selection.keptSize();
  const mains = survey.boxes.filter((box) => box.markup.families & Family.main);
  const main = mains[0];
  if (!main || mains.some((box) => box.first >= main.end) || keptSize.within(main) === 0) return;
  for (const box of survey.boxes) {
    const isOutside = box.end <= main.first || box.first >= main.end;
    if (isOutside && (box.node.tag === "nav" || box.node.tag === "footer")) kept.fill(0, box.first, box.end);
  }
}

/** The captions and credits of an article's pictures. In a manual, a shop or a gallery they are content. */
export function dropCaptions(selection: Selection): void {
  const { isArticle, manual, product, listing } = selection.survey.claims;
  if (!isArticle && manual + product + listing > 0) return;
  selection.dropIfMinor(
    (block, i) =>
      isCredited(selection, i) ||
      isInPlayer(selection, i) ||
      (selection.isIn(i, Family.caption) && isBesidePicture(block.box)),
  );
}

function isInPlayer(selection: Selection, index: number): boolean {
  if (!selection.genre.isReport || !selection.isIn(index, Family.figure)) return false;
  let box: Box | null = (selection.blocks[index] as Block).box;
  while (box && box.size <= MAX_CAPTION_SIZE && !PLAYER.test(box.node.className)) box = box.parent;
  return box !== null && box.size <= MAX_CAPTION_SIZE;
}

function isCredited({ survey, blocks, genre }: Selection, index: number): boolean {
  const block = blocks[index] as Block;
  if (!genre.isArticle || block.size > (block.followsPicture ? MAX_CAPTION_SIZE : MAX_BYLINE_SIZE)) return false;
  if (block.lines > 2 || block.codeSize > 0 || block.headingLevel > 0) return false;
  return (block.followsPicture || survey.cues.count(index, Cue.credit) > 0) && CREDIT.test(textOfBlock(block));
}

function isBesidePicture(start: Box): boolean {
  if (start.node.tag === "table" || start.node.tag === "pre" || headingLevel(start.node) > 0) return false;
  for (let box: Box | null = start; box && box.end - box.first <= 4; box = box.parent) {
    if (box.images > 0) return true;
    if (box.node.tag === "figure") return !find(box.node, ({ tag }) => /^(?:table|pre|blockquote|math)$/.test(tag));
  }
  return false;
}

/** The author and date that stand above an article's first paragraph are returned as metadata. */
export function dropBylines(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  if (!selection.genre.isArticle) return;
  const start = Math.max(0, survey.headline);
  for (let i = start, paragraphs = 0; i < blocks.length && paragraphs < 2; i++) {
    const block = blocks[i] as Block;
    if (!kept[i] || i === survey.headline) continue;
    const isParagraph = block.size > MAX_BYLINE_SIZE || (block.endsSentence && block.words > 8);
    if (isParagraph || i > start + 30) paragraphs++;
    else if (isByline(selection, i)) kept[i] = 0;
  }
}

/** A box about the author, after an article's text. */
export function dropBiography(selection: Selection): void {
  const { survey, kept } = selection;
  if (!selection.genre.isArticle) return;
  const keptSize = selection.keptSize();
  for (const box of survey.boxes) {
    if (!(box.markup.families & Family.author) || box.end - box.first > MAX_BIOGRAPHY_BLOCKS) continue;
    const isAtEnd = keptSize.between(box.first, kept.length) * 4 < keptSize.total && box.alike < 3;
    const isInQuote = selection.isIn(box.first, Family.quote | Family.review);
    if (isAtEnd && !isInQuote) kept.fill(0, box.first, box.end);
  }
}

/** A pull quote repeats words of the article in large type. One that says something new stays. */
export function dropPullQuotes({ survey, blocks, kept, genre }: Selection): void {
  if (!genre.isArticle) return;
  const quotes = survey.boxes.filter(
    ({ node, size }) => size <= MAX_PULL_QUOTE_SIZE && PULL_QUOTE.test(node.className),
  );
  if (quotes.length === 0 || quotes.length > MAX_PULL_QUOTES) return;
  const letters = blocks.map((block, i) =>
    kept[i]
      ? textOfBlock(block)
          .toLowerCase()
          .replace(/\P{L}+/gu, "")
      : "",
  );
  for (const { first, end } of quotes) {
    const quote = letters.slice(first, end).reduce((longest, text) => (text.length > longest.length ? text : longest));
    const isRepeated = letters.some((text, i) => kept[i] && (i < first || i >= end) && text.includes(quote));
    if (quote !== "" && isRepeated) kept.fill(0, first, end);
  }
}

function isByline(selection: Selection, index: number): boolean {
  const block = selection.blocks[index] as Block;
  const level = headingLevel(block.box.node);
  // The smallest headings are often used for their looks.
  if (block.lines > 2 || block.codeSize > 0 || (level > 0 && level < 5)) return false;
  if (selection.isIn(index, Family.author | Family.meta)) return true;
  if ((selection.survey.authorMatch[index] as number) >= 0.5) return true;
  const text = textOfBlock(block);
  const isDate = DATE.test(text) && block.words <= 10 && block.digits >= 5 && block.digits * 6 > block.size;
  if (BYLINE_START.test(text)) return true;
  const isStamp = DATE.test(text) || (block.digits > 0 && block.words <= 6);
  if (isStamp && selection.survey.cues.count(index, Cue.filing) > 0) return true;
  if (block.words <= 4 && block.linkSize === block.size && PERSON_LINK.test(block.href)) return true;
  return isDate && !block.endsSentence && (index <= selection.survey.headline + 3 || selection.score(index) < 0.7);
}
