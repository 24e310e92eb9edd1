import { type Block, type Box, headingLevel } from "./block.js";
import { Family } from "./markup.js";
import type { Outline } from "./outline.js";
import { RunningSum } from "./table.js";

const MAX_NAME_SIZE = 90;
/** A box no larger than this is one part of a post, so its names describe all that is in it. */
const MAX_PART_SIZE = 300;
const PROFILE_LINK = /(?:^|[/?&])(?:u|users?|members?|memberlist|profiles?|people)[/.=?]|\/[@~]\w|action=profile/i;
const POST_FAMILIES = Family.post | Family.comment | Family.article;

/** A message with its author's name: in a thread, among an article's comments, or in a list of reviews. */
export interface Post {
  readonly box: Box;
  /** Where its own blocks end, and any replies nested in it begin. */
  end: number;
  /** The index of the block with the author's name. */
  readonly author: number;
  /** The same for the posts that one template made. */
  readonly kind: number;
  /** How many posts are of its kind. */
  alike: number;
}

/** In document order. A post is the smallest box around an author's name that has a message too. */
export function postsOf({ blocks }: Outline): Post[] {
  const ranks = blocks.map(nameRank);
  const names = [...ranks.keys()].filter((i) => ranks[i] !== 0);
  if (names.length === 0) return [];
  const texts = new RunningSum(blocks, (block) => (mayBeMessage(block) ? 1 : 0));
  const messages = new RunningSum(blocks, (block, i) =>
    block.endsSentence || block.words > 7 ? texts.between(i, i + 1) : 0,
  );
  const boxAround = (name: number, isPost: (box: Box) => boolean): Box => {
    let { box } = blocks[name] as Block;
    while (box.parent && messages.within(box) === 0 && !(box.end - box.first > 1 && isPost(box))) box = box.parent;
    return box;
  };
  // A message may be a single word. Then its box is known by its marks, or by its likeness to the other posts.
  const isMarked = (box: Box): boolean => (box.markup.families & POST_FAMILIES) !== 0;
  const shapes = new Set(names.map((name) => boxAround(name, () => false).markup.shape));
  const isPost = (box: Box): boolean =>
    isMarked(box) && texts.within(box) > 0 && (box.alike > 1 || shapes.has(box.markup.shape));
  const byBox = new Map<Box, Post>();
  for (const author of names) {
    const box = boxAround(author, isPost);
    const known = byBox.get(box);
    if (!box.parent || (known && (ranks[known.author] as number) >= (ranks[author] as number))) continue;
    const kind = (blocks[author] as Block).box.markup.shape ^ (box.markup.shape >> 1);
    byBox.set(box, { box, end: box.end, author, kind, alike: 0 });
  }
  const posts = [...byBox.values()].sort((a, b) => a.box.index - b.box.index);
  const counts = new Map<number, number>();
  for (const { kind } of posts) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  for (const [i, post] of posts.entries()) {
    const next = posts[i + 1];
    post.alike = counts.get(post.kind) as number;
    if (next && next.box.first < post.end) post.end = Math.max(next.box.first, post.box.first);
  }
  return posts;
}

export function mayBeMessage(block: Block): boolean {
  const { linkSize, controlSize, digits, size } = block;
  return (linkSize + controlSize + digits) * 3 < size && !isAboutAuthor(block) && nameRank(block) === 0;
}

/** 2 for a short block that links to a profile, 1 for one that is only marked as an author's, else 0. */
function nameRank(block: Block): number {
  const { size, href, words, digits } = block;
  if (size > MAX_NAME_SIZE || size < 2 || digits === size || headingLevel(block.box.node) === 1) return 0;
  if (href !== "" && !(block.endsSentence && words > 4) && PROFILE_LINK.test(href)) return 2;
  if (block.endsSentence && words > 2) return 0;
  return block.inlineFamilies & Family.author || isAboutAuthor(block) ? 1 : 0;
}

function isAboutAuthor(block: Block): boolean {
  for (let box: Box | null = block.box; box && box.size <= MAX_PART_SIZE; box = box.parent) {
    // "userContent" holds what a user wrote.
    const { families } = box.markup;
    if (families & Family.author) return !(families & Family.content);
  }
  return false;
}
