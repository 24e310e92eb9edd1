import type { Block, Box } from "./block.js";
import { Family } from "./markup.js";
import { mayBeMessage, type Post } from "./posts.js";
import type { Selection } from "./selection.js";

const NOT_A_POST = Family.footer | Family.sidebar | Family.related | Family.form | Family.promotion | Family.navigation;
const MAX_OPENING_SIZE = 200;
const MIN_DISCUSSION_POSTS = 3;
const MAX_HEADER_SIZE = 60;

/** On a thread, replies are content however much they look like an article's comments, and however short. */
export function keepReplies(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const { posts, headline, claims } = survey;
  const hasMessage = messageTest(selection);
  const isThread = claims.isThread || isDiscussion(selection);
  const keptOfKind = new Map<number, number>();
  for (const { kind } of posts.filter(hasMessage)) keptOfKind.set(kind, (keptOfKind.get(kind) ?? 0) + 1);
  for (const post of posts) {
    const { box, end, author, kind, alike } = post;
    const keptAlike = keptOfKind.get(kind) ?? 0;
    const isMarked = selection.isIn(author, Family.comment | Family.post);
    const isReply = isThread ? isMarked || keptAlike > 0 : isMarked && keptAlike * 2 >= alike && !claims.isArticle;
    if (!isReply || author < headline || (!isThread && hasMessage(post))) continue;
    let best = -1;
    for (let i = box.first; i < end; i++) {
      if (i === author || !mayBeMessage(blocks[i] as Block) || selection.isIn(i, NOT_A_POST)) continue;
      if (best < 0 || selection.score(i) > selection.score(best)) best = i;
    }
    if (best < 0 || (blocks[best] as Block).box.node.tag === "dt") continue;
    const { path } = (blocks[best] as Block).box;
    for (let i = box.first; i < end; i++) if ((blocks[i] as Block).box.path === path && i !== author) kept[i] = 1;
  }
}

/** Comments under little more than a title and a link are what the page is for. */
function isDiscussion(selection: Selection): boolean {
  const { posts, headline, claims } = selection.survey;
  if (headline < 0 || claims.product + claims.listing + claims.news > 0) return false;
  const comments = posts.filter(({ author }) => author > headline && selection.isIn(author, Family.comment));
  if (comments.length < MIN_DISCUSSION_POSTS) return false;
  return selection.keptSize().between(headline + 1, (comments[0] as Post).box.first) < MAX_OPENING_SIZE;
}

/** Each post that is kept keeps the name of its author. */
export function keepAuthors(selection: Selection): void {
  const { survey, kept } = selection;
  const { posts, claims, headline } = survey;
  const isThread = claims.isThread || isMostlyPosts(selection);
  const isPost = ({ author, alike }: Post): boolean => {
    if (alike > 1) return isThread || selection.isIn(author, Family.comment | Family.post | Family.review);
    // A lone name above the headline is the visitor's own menu.
    return claims.isThread && author > headline && selection.score(author) > 0.01;
  };
  const withMessage = posts.filter(messageTest(selection));
  const signed = withMessage.filter(isPost);
  // The opening post often has a frame of its own, but is signed like the replies.
  const signatureOf = ({ author }: Post): number => (survey.blocks[author] as Block).box.markup.shape;
  const signatures = new Set(signed.map(signatureOf));
  for (const post of withMessage) {
    if (isPost(post) || (post.author > headline && signatures.has(signatureOf(post)))) kept[post.author] = 1;
  }
  if (claims.isThread && signed.length < 2) keepHeaders(selection);
}

function isMostlyPosts(selection: Selection): boolean {
  const keptSize = selection.keptSize();
  const sizes = selection.survey.posts
    .filter(({ alike }) => alike >= MIN_DISCUSSION_POSTS)
    .map(({ box, end }) => keptSize.between(box.first, end));
  const inPosts = sizes.reduce((sum, size) => sum + size, 0);
  return inPosts * 2 > keptSize.total && sizes.filter((size) => size > 0).length >= MIN_DISCUSSION_POSTS;
}

/** Where nothing marks the names, each stands in the short line that opens its post. */
function keepHeaders(selection: Selection): void {
  const { survey, blocks, kept } = selection;
  const keptSize = selection.keptSize();
  const isRecord = (box: Box): boolean => box.alike > 1 && box.end - box.first > 1 && keptSize.within(box) > 0;
  for (const { first } of survey.boxes.filter(isRecord)) {
    const { size, digits, controlSize } = blocks[first] as Block;
    if (size <= MAX_HEADER_SIZE && (digits + controlSize) * 2 < size && !selection.isIn(first, NOT_A_POST))
      kept[first] = 1;
  }
}

/** Tells whether anything of a post is kept at this moment, apart from its author's name. */
function messageTest(selection: Selection): (post: Post) => boolean {
  const keptSize = selection.keptSize();
  return ({ box, end, author }) =>
    keptSize.between(box.first, end) > (author < end ? keptSize.between(author, author + 1) : 0);
}
