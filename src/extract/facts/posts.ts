import { attribute, closest, type Node } from "../html/tree.js";
import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import type { Selection } from "../select/selection.js";
import type { RunningSum } from "../select/table.js";
import { addDateBars, type Frame, framesOf, POST_FAMILIES, trimmingsOf } from "./frames.js";
import { Names } from "./lines.js";
import { dayLeftToScript } from "./post-dates.js";
import { type Sign, SignReader } from "./signs.js";
import { tally, unmarkedAuthors } from "./unmarked.js";
import { acceptanceOf, type Score, scoreOf } from "./votes.js";

/** A post with what the page says about it. */
export interface SignedPost {
  readonly frame: Frame;
  readonly author: Sign | undefined;
  readonly date: Sign | undefined;
  /** The date's text, or the day that the markup gives where none is shown. */
  readonly day: string | undefined;
  readonly score: Score | undefined;
  readonly isAccepted: boolean;
  /** Every name and date in it that could have been its own. */
  readonly signs: readonly Sign[];
  readonly trimmings: readonly Node[];
}

/** The posts of a thread, or the comments and reviews on another kind of page, in document order. */
export function signedPostsOf(selection: Selection, messages: RunningSum): SignedPost[] {
  const { blocks } = selection;
  const names = new Names();
  const { authors, dates } = new SignReader(selection, messages, names);
  const keptSize = selection.keptSize();
  const byBlock = new Array<Sign[] | undefined>(blocks.length);
  for (const sign of [...authors, ...dates]) if (!byBlock[sign.block]?.push(sign)) byBlock[sign.block] = [sign];
  const framesBy = (signs: readonly Sign[]): Frame[] =>
    framesOf(selection, signs, byBlock, messages).filter(({ first, end }) => keptSize.between(first, end) > 0);
  const byAuthor = framesBy(authors);
  // Where some posts have no marked name, the dates find them.
  const usualDates = repeated(dates, Math.max(2, byAuthor.length / 2));
  const byBoth =
    usualDates.length > byAuthor.length ? framesBy([...authors, ...usualDates].sort((a, b) => a.block - b.block)) : [];
  const frames = byBoth.length > byAuthor.length ? byBoth : byAuthor;
  addDateBars(frames, dates, selection, messages);

  const authorsIn = withoutLabels(within(frames, authors));
  const datesIn = within(frames, dates);
  const isUnmarked = authorsIn.filter((own) => own.length > 0).length * 2 < frames.length;
  const unmarked = isUnmarked ? unmarkedAuthors(frames, selection, messages) : [];
  const trimmings = frames.map((frame) => trimmingsOf(frame, blocks, messages));
  const accepted = acceptedOf(frames.map((frame, i) => acceptanceOf(frame, trimmings[i] as Node[], names)));
  const posts = frames.map((frame, i) => {
    const isOwn = ownTest(frame, blocks, messages);
    const ownAuthors = unmarked[i] ? [unmarked[i]] : (authorsIn[i] as Sign[]).filter(isOwn);
    const ownDates = (datesIn[i] as Sign[]).filter(isOwn);
    const date = likeliest(ownDates, frame);
    return {
      frame,
      author: likeliest(ownAuthors, frame),
      date,
      day: date?.text ?? dayLeftToScript(trimmings[i] as Node[]),
      score: scoreOf(frame, selection, messages, names),
      isAccepted: i === accepted,
      signs: [...ownAuthors, ...ownDates],
      trimmings: trimmings[i] as Node[],
    };
  });
  return credible(selection.survey.claims.isThread ? withoutPreviews(posts, selection, messages) : posts, selection);
}

/** Some forums put an undated copy of a post over each reply to it. It is dropped, lest it read as a second post. */
function withoutPreviews(
  posts: readonly SignedPost[],
  { blocks, kept }: Selection,
  messages: RunningSum,
): SignedPost[] {
  const writers = new Map<number, string>();
  return posts.filter(({ frame: { first, end }, author, day }) => {
    if (!author) return true;
    const written = blocks.slice(first, end).filter((_, i) => messages.between(first + i, first + i + 1) > 0);
    if (day) for (const { hash } of written) writers.set(hash, author.text);
    const copies = day ? [] : written.filter(({ hash }) => writers.get(hash) === author.text);
    const isPreview = copies.length > 0.7 * written.length;
    if (isPreview) kept.fill(0, first, end);
    return !isPreview;
  });
}

/** Fails the signs of comments under a post that is not itself one, where they were too slight to be found as posts. */
function ownTest(
  { box: frame, first, end }: Frame,
  blocks: readonly Block[],
  messages: RunningSum,
): (sign: Sign) => boolean {
  const isInComments = (index: number): boolean => {
    for (let box: Box | null = (blocks[index] as Block).box; box; box = box.parent) {
      if (box.markup.families & Family.comment) return true;
      if (box.depth <= frame.depth) break;
    }
    return false;
  };
  let message = first;
  while (message < end - 1 && messages.between(message, message + 1) === 0) message++;
  const isComment = isInComments(message);
  return ({ block }) => isComment || block < message || !isInComments(block);
}

function repeated(signs: readonly Sign[], times: number): Sign[] {
  const slots = tally(signs.map(({ slot }) => slot));
  return signs.filter(({ slot }) => (slots.get(slot) as number) >= times);
}

/** The signs of each frame. Both lists are in document order. */
function within(frames: readonly Frame[], signs: readonly Sign[]): Sign[][] {
  let next = 0;
  return frames.map(({ first, end }) => {
    const own: Sign[] = [];
    for (let sign = signs[next]; sign && sign.block < end; sign = signs[++next])
      if (sign.block >= first) own.push(sign);
    return own;
  });
}

/** Words that every post has, such as "Send a message", are no name, unless one person plainly wrote them all. */
function withoutLabels(authorsIn: Sign[][]): Sign[][] {
  const counts = tally(authorsIn.flatMap((own) => [...new Set(own.map(({ text }) => text))]));
  const isEverywhere = ({ text }: Sign): boolean => authorsIn.length > 2 && counts.get(text) === authorsIn.length;
  return authorsIn.map((own) => own.filter((sign) => sign.rank > 2 || !isEverywhere(sign) || isInOwnAddress(sign)));
}

function isInOwnAddress({ node, text }: Sign): boolean {
  const link = closest(node, ({ tag }) => tag === "a");
  const lastPart = (link && attribute(link, "href"))?.split(/[/=@~]/).findLast(Boolean);
  return lastPart?.toLowerCase() === text.toLowerCase();
}

function likeliest(signs: readonly Sign[], { core }: Frame): Sign | undefined {
  const rankOf = ({ rank, block }: Sign): number => rank + (core.first <= block && block < core.end ? 0.5 : 0);
  return signs.reduce<Sign | undefined>(
    (best, sign) => (best && rankOf(best) >= rankOf(sign) ? best : sign),
    undefined,
  );
}

/** The index of the accepted answer. A mark that several posts have is one that a style sheet hides. */
function acceptedOf(acceptances: readonly number[]): number {
  // A question may say that it has an accepted answer, or show that answer's opening.
  const ofAnswers = acceptances.map((acceptance, i) => (i === 0 ? 0 : acceptance));
  const surest = ofAnswers.includes(2) ? 2 : 1;
  return ofAnswers.indexOf(surest) === ofAnswers.lastIndexOf(surest) ? ofAnswers.indexOf(surest) : -1;
}

/** Articles, teasers and testimonials have names too. */
function credible(posts: readonly SignedPost[], selection: Selection): SignedPost[] {
  const { isThread, thread, article } = selection.survey.claims;
  const slotIn = ({ author, date }: SignedPost): number | undefined => (author ?? date)?.slot;
  const slots = tally(posts.map(slotIn));
  const isReply = (post: SignedPost): boolean => {
    const { author, date, frame } = post;
    if ((slots.get(slotIn(post)) as number) < 2 || !(author ?? date)) return false;
    if (isThread) return true;
    const isComment = selection.isIn((author ?? (date as Sign)).block, Family.comment);
    if (!isComment && hasLinkedTitle(frame, selection.blocks, author)) return false;
    if (!author) return false;
    const isLinked =
      author.rank > 2 || (author.rank === 2 && (slots.get(author.slot) as number) > 2 && isInLink(author));
    const isMarked = selection.isIn(author.block, POST_FAMILIES);
    // An undated link to a profile may be the credit of a picture.
    return isComment || (date ? isLinked || isMarked : isLinked && isInLink(author) && (isMarked || author.rank > 2));
  };
  const replies = new Set(posts.filter(isReply));
  if (!isThread && replies.size < 2) return [];
  const paths = new Set([...replies].map(({ frame }) => frame.box.path));
  const isLone = ({ author, date }: SignedPost, i: number): boolean => {
    if (!author || (article > 0 && posts.length === 1 && thread < 2)) return false;
    return isThread
      ? date !== undefined || author.rank > 2
      : i === 0 && !selection.genre.isArticle && date !== undefined;
  };
  const found = posts.filter((post, i) => replies.has(post) || paths.has(post.frame.box.path) || isLone(post, i));
  return found.filter(({ author, date }) => author ?? date).length * 2 > found.length ? found : [];
}

const isInLink = ({ node }: Sign): boolean => closest(node, ({ tag }) => tag === "a") !== undefined;

function hasLinkedTitle({ first, end }: Frame, blocks: readonly Block[], author: Sign | undefined): boolean {
  return blocks
    .slice(first, end)
    .some(
      (block, i) =>
        first + i !== author?.block &&
        block.linkSize * 2 > block.size &&
        (block.headingLevel > 0 || (block.words > 4 && block.links === 1 && i < 3)),
    );
}
