import type { Block, Box } from "./block.js";
import { Family } from "./markup.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";

const MAX_NAME_SIZE = 90;
const PROFILE_LINK = /(?:^|[/?&])(?:u|users?|members?|memberlist|profiles?|people)[/.=?]|\/[@~]\w|action=profile/i;
const NOT_A_POST = Family.footer | Family.sidebar | Family.related | Family.form | Family.promotion | Family.navigation;

/** On a thread, replies are content however much they look like an article's comments, and however short. */
export function keepReplies(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { thread, article, news } = survey.claims;
  const keptSize = selection.keptSize();
  const posts = postsOf(selection);
  const isThread = thread > 0 && thread >= article + news;
  const keptPosts = new Set(posts.filter(({ box }) => keptSize.within(box) > 0).map(({ kind }) => kind));
  for (const { box, author, kind } of isThread ? posts : []) {
    const isReply = selection.isIn(author, Family.comment | Family.post) || keptPosts.has(kind);
    if (!isReply || author < survey.headline || keptSize.within(box) > 0) continue;
    let best = -1;
    for (let i = box.first; i < box.end; i++) {
      if (i === author || !mayBeMessage(selection, i)) continue;
      if (best < 0 || selection.score(i) > selection.score(best)) best = i;
    }
    if (best < 0) continue;
    const { path } = (blocks[best] as Block).box;
    for (let i = box.first; i < box.end; i++) if ((blocks[i] as Block).box.path === path && i !== author) kept[i] = 1;
  }
}

function mayBeMessage(selection: Selection, index: number): boolean {
  const { linkSize, controlSize, digits, size } = selection.blocks[index] as Block;
  return (linkSize + controlSize + digits) * 3 < size && !selection.isIn(index, NOT_A_POST | Family.author);
}

/** Each post that is kept keeps the name of its author. */
export function keepAuthors(selection: Selection): void {
  const { survey, kept } = selection;
  const keptSize = selection.keptSize();
  const posts = postsOf(selection).filter(({ box }) => keptSize.within(box) > 0);
  if (posts.length < 2 && survey.claims.thread === 0) return;
  for (const { author } of posts) kept[author] = 1;
}

interface Post {
  box: Box;
  /** The index of the block with the author's name. */
  author: number;
  /** The same for the posts that one template made. */
  kind: number;
}

/** A post is the smallest box around an author's name that has a message too. */
function postsOf(selection: Selection): Post[] {
  const { blocks, kept, survey } = selection;
  const names = [...blocks.keys()].filter((i) => nameRank(selection, i) > 0);
  if (names.length === 0) return [];
  const isMessage = (block: Block, i: number): boolean =>
    mayBeMessage(selection, i) && nameRank(selection, i) === 0 && (block.endsSentence || block.words > 7 || isSure(i));
  const isSure = (i: number): boolean => kept[i] === 1 && selection.isIn(i, Family.content);
  const messages = new RunningSum(blocks, (block, i) => (isMessage(block, i) ? 1 : 0));
  const posts = new Map<Box, Post>();
  for (const author of names) {
    const start = (blocks[author] as Block).box;
    let box = start;
    while (box.parent && messages.within(box) === 0 && !isPostSized(box)) box = box.parent;
    const known = posts.get(box);
    if (!box.parent || (known && nameRank(selection, known.author) >= nameRank(selection, author))) continue;
    posts.set(box, { box, author, kind: start.markup.shape ^ box.markup.shape });
  }
  const counts = new Map<number, number>();
  for (const { kind } of posts.values()) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...posts.values()].filter(({ kind }) => survey.claims.thread > 0 || (counts.get(kind) as number) > 1);
}

/** One of several alike boxes, marked as a post: its message may be a single word. */
const isPostSized = ({ alike, markup, first, end }: Box): boolean =>
  alike > 1 && end - first > 1 && (markup.families & (Family.post | Family.comment | Family.article)) !== 0;

/** 2 for a short block that links to a profile, 1 for one that is only marked as an author's, else 0. */
function nameRank(selection: Selection, index: number): number {
  const { size, href, inlineFamilies, words, digits } = selection.blocks[index] as Block;
  if (size > MAX_NAME_SIZE || size < 2 || words === 0 || digits === size) return 0;
  if (href !== "" && PROFILE_LINK.test(href)) return 2;
  return inlineFamilies & Family.author || selection.isIn(index, Family.author) ? 1 : 0;
}
