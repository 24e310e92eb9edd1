import type { HtmlPage } from "../html/page.js";
import { pageAddressOf } from "../html/page-address.js";
import { hasText, interned, isHeading, type Node } from "../html/tree.js";
import { nameWithin } from "../markdown/labels.js";
import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import { textOfBlock } from "../select/outline.js";
import type { Selection } from "../select/selection.js";
import type { RunningSum } from "../select/table.js";
import { withDeclaredAnswer } from "./accepted.js";
import { type Additions, factLine, leaveBlockToText, leaveToText } from "./edits.js";
import { type Frame, partOf } from "./frames.js";
import { messagesOf } from "./messages.js";
import { type SignedPost, signedPostsOf } from "./posts.js";

const TOP_LEVEL = 2;
const DEEPEST_LEVEL = 6;
const MAX_HEADER_SIZE = 160;
const MAX_DATE_SIZE = 24;
/** Elements that would indent a post, or set it in a cell, and so keep its heading from being one. */
const LAYOUT = new Set(["li", "ul", "ol", "table", "blockquote", "dt", "p"]);

/** Opens each post with a heading that gives its author, date and score, in place of the page's own header. */
export function headPosts(page: HtmlPage, selection: Selection, additions: Additions): SignedPost[] {
  if (!mayHavePosts(selection)) return [];
  const messages = messagesOf(selection);
  const posts = withDeclaredAnswer(signedPostsOf(selection, messages), page.jsonLd, selection.blocks);
  unquoteMessages(posts, selection.blocks, messages);
  const repliedTo: SignedPost[] = [];
  for (const post of posts) {
    const { frame, author, day, score, isAccepted } = post;
    while (repliedTo.length > 0 && (repliedTo.at(-1) as SignedPost).frame.box.end <= frame.first) repliedTo.pop();
    const level = Math.min(TOP_LEVEL + repliedTo.length, DEEPEST_LEVEL);
    const parent = TOP_LEVEL + repliedTo.length > level ? repliedTo.at(-1)?.author?.text : undefined;
    const facts = [author?.text, day, score?.text, isAccepted && "accepted", parent && `reply to ${parent}`];
    const line = factLine(interned(`h${level}`), [author || day ? "" : "Unsigned", ...facts.map((fact) => fact || "")]);
    replaceHeader(post, selection, messages);
    if (place(line, frame, selection, additions) && posts.length > 1) lowerHeadings(frame, level, selection.blocks);
    // Every post answers the first, so that says nothing.
    const holdsAll = post === posts[0] && (posts.at(-1) as SignedPost).frame.first < frame.box.end;
    if (!frame.isShared && !holdsAll) repliedTo.push(post);
  }
  return posts;
}

/** Who began a thread, where the page credits nobody or the name found near its title is that of a later post. */
export function starterOf({ metadata, url }: HtmlPage, posts: readonly SignedPost[]): string | undefined {
  const address = URL.parse(url ?? "");
  const isLaterPage = Number(address && (pageAddressOf(address).marker?.value ?? 0)) > 1;
  const isMistaken = !metadata.author || posts.slice(1).some(({ author }) => author?.text === metadata.author);
  return isMistaken && !isLaterPage ? posts[0]?.author?.text : undefined;
}

function mayHavePosts(selection: Selection): boolean {
  const { claims, posts } = selection.survey;
  if (claims.thread > 0) return true;
  if (posts.length < 2) return false;
  const keptSize = selection.keptSize();
  return posts.filter(({ alike, box, end }) => alike > 1 && keptSize.between(box.first, end) > 0).length > 1;
}

/** Some forums set every message in a `blockquote`, which would make the poster's own words read as another's. */
function unquoteMessages(posts: readonly SignedPost[], blocks: readonly Block[], messages: RunningSum): void {
  const quotes = posts.flatMap(({ frame: { first, end, core } }) => {
    let start = first;
    while (start < end - 1 && messages.between(start, start + 1) === 0) start++;
    let quote: Box | undefined;
    for (let box = blocks[start]?.box ?? null; box && box.depth > core.depth; box = box.parent)
      if (box.node.tag === "blockquote") quote = box;
    return quote && messages.within(quote) * 2 >= messages.between(first, end) ? [quote] : [];
  });
  if (quotes.length > 1 && quotes.length > 0.8 * posts.length) for (const { node } of quotes) node.tag = "div";
}

/** Plain text keeps the page's own name and date. Both formats lose the ranks and counts around them. */
function replaceHeader(post: SignedPost, selection: Selection, messages: RunningSum): void {
  const { blocks, kept } = selection;
  const { frame, author, date, score } = post;
  const isHeader = (i: number): boolean =>
    messages.between(i, i + 1) === 0 && (blocks[i] as Block).size <= MAX_HEADER_SIZE;
  const said = new Set(score && isHeader(score.block) ? [score.block] : []);
  for (const sign of [author, date]) {
    if (!sign) continue;
    // Without a name of ours, the date's line may still show one.
    if (!isHeader(sign.block) || (!author && (blocks[sign.block] as Block).size > MAX_DATE_SIZE))
      leaveToText(sign.node);
    else said.add(sign.block);
    if (isHeader(sign.block) && sign === author) kept[sign.block] = 1;
  }
  for (const i of said) leaveBlockToText(blocks[i] as Block);
  if (!author) return;
  for (const i of aroundSigns(post, blocks, messages))
    if (kept[i] && !said.has(i) && isHeader(i) && !isTitle(i, selection, author.text)) kept[i] = 0;
  for (let i = frame.first; i < frame.end && messages.between(i, i + 1) === 0; i++)
    if (kept[i] && !said.has(i) && isEcho(i, selection) && i !== selection.survey.headline)
      leaveBlockToText(blocks[i] as Block);
  for (const node of post.trimmings) if (isAvatar(node, author.text)) leaveToText(node);
}

/** The blocks of the largest boxes that hold a name or a date, and no message. */
function aroundSigns({ frame, signs }: SignedPost, blocks: readonly Block[], messages: RunningSum): Set<number> {
  const around = new Set<number>();
  for (const { block } of signs) {
    if (around.has(block)) continue;
    let [first, end] = [block, block + 1];
    for (let { box } = blocks[block] as Block; box.parent && messages.within(box) === 0; box = box.parent)
      ({ first, end } = box);
    for (let i = Math.max(first, frame.first); i < Math.min(end, frame.end); i++) around.add(i);
  }
  return around;
}

/** A review or a comment may have a title of its own. */
function isTitle(index: number, selection: Selection, author: string): boolean {
  const block = selection.blocks[index] as Block;
  const { className } = block.box.node;
  if ((block.headingLevel === 0 && !/title|subject/i.test(className)) || /user|rank/i.test(className)) return false;
  return textOfBlock(block).trim() !== author && !selection.isIn(index, Family.author);
}

/** Many forums repeat the thread's title over each post. */
function isEcho(index: number, { survey, blocks }: Selection): boolean {
  const block = blocks[index] as Block;
  return (
    (survey.titleMatch[index] as number) > 0.8 ||
    (block.size <= MAX_HEADER_SIZE && /^\s*(?:re|aw):/i.test(textOfBlock(block)))
  );
}

/** A picture in a link is written as its description, which here is the name again. */
function isAvatar(node: Node, author: string): boolean {
  if (node.tag === "img") return /avatar/i.test(node.className) || nameWithin(node).includes(author);
  return node.tag === "a" && !hasText(node) && nameWithin(node).includes(author);
}

function place(line: Node, frame: Frame, { blocks, kept }: Selection, additions: Additions): boolean {
  let first = frame.isShared ? frame.first : Math.max(frame.first, frame.box.first);
  while (first < frame.end && !kept[first]) first++;
  const block = blocks[first];
  if (!block || first === frame.end) return false;
  for (let box: Box | null = frame.core; box; box = box.parent) if (LAYOUT.has(box.node.tag)) box.node.tag = "div";
  if (!frame.isShared && frame.box.end - frame.box.first > 1) additions.atStartOf(frame.box.node, line);
  else if (!frame.isShared) additions.ahead(frame.box.node, line);
  else additions.ahead(partOf(frame.box, block)?.node ?? (frame.box.node.children[block.from] as Node), line);
  return true;
}

/** A heading that the poster wrote must not read as the start of another post. */
function lowerHeadings({ first, end }: Frame, level: number, blocks: readonly Block[]): void {
  const headings = blocks
    .slice(first, end)
    .map(({ box }) => box.node)
    .filter(isHeading);
  const shift = level + 1 - headings.reduce((top, { tag }) => Math.min(top, Number(tag[1])), level + 1);
  for (const heading of headings) {
    const lowered = Number(heading.tag[1]) + shift;
    heading.tag = lowered > DEEPEST_LEVEL ? "dt" : interned(`h${lowered}`);
  }
}
