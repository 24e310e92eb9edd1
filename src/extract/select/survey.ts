import type { HtmlPage } from "../html/page.js";
import { type Block, headingLevel } from "./block.js";
import { type Claims, claimsOf } from "./claims.js";
import { Cues } from "./cues.js";
import { type Outline, outlineOf } from "./outline.js";
import { type Post, postsOf } from "./posts.js";
import { askReadability } from "./readability.js";
import { tallyOf } from "./tally.js";

const MIN_KNOWN_POSTS = 3;

/** All that is known about a page before the model is asked. */
export interface Survey extends Outline {
  readonly claims: Claims;
  readonly cues: Cues;
  readonly posts: readonly Post[];
  /** For each block, 1 if Mozilla Readability kept it. */
  readonly picked: Uint8Array;
  /** The index of the block that is the page's headline, or -1. */
  readonly headline: number;
  /** For each block, from 0 to 1, how much of its start is found in the page's title. */
  readonly titleMatch: Float32Array;
  readonly descriptionMatch: Float32Array;
  readonly authorMatch: Float32Array;
}

/** With `isComplete`, as for training, Readability is asked even where the rules will make up for its absence. */
export function surveyOf(page: HtmlPage, { isComplete = false } = {}): Survey {
  const outline = outlineOf(page.body);
  const claims = claimsOf(page);
  const titleMatch = matchesWith(claims.title, outline);
  const posts = postsOf(outline);
  // Readability takes one post for the article, and the posts of such a thread are known by their authors.
  const isKnownThread = claims.isThread && posts.some(({ alike }) => alike >= MIN_KNOWN_POSTS);
  // No spread: in Node 20 a literal that opens with one gets a new shape each time, which slows all that reads it.
  return {
    blocks: outline.blocks,
    boxes: outline.boxes,
    claims,
    cues: new Cues(outline.blocks),
    posts,
    picked: isKnownThread && !isComplete ? new Uint8Array(outline.blocks.length) : askReadability(outline),
    headline: findHeadline(outline.blocks, titleMatch),
    titleMatch,
    descriptionMatch: matchesWith(claims.description, outline),
    authorMatch: matchesWith(claims.author, outline),
  };
}

/** The overlap of each block's first words with those of the text, as a share of the longer of the two. */
function matchesWith(text: string, { blocks }: Outline): Float32Array {
  const matches = new Float32Array(blocks.length);
  const sought = tallyOf(text);
  if (sought.size === 0) return matches;
  const words = sought.leadingWords;
  // A bit for each word rules out most others without a search.
  let bits = 0;
  for (const word of words) bits |= 1 << (word & 31);
  for (let i = 0; i < blocks.length; i++) {
    const { leadingWords, hash } = blocks[i] as Block;
    const { length } = leadingWords;
    const isComparable = length * 3 >= sought.leadingWords.length && length <= 10 + sought.leadingWords.length;
    let shared = 0;
    for (let at = 0; isComparable && at < length; at++) {
      const word = leadingWords[at] as number;
      if (bits & (1 << (word & 31)) && words.includes(word)) shared++;
    }
    matches[i] = hash === sought.hash ? 1 : shared / Math.max(1, length, sought.leadingWords.length);
  }
  return matches;
}

function findHeadline(blocks: readonly Block[], titleMatch: Float32Array): number {
  let headline = -1;
  let best = 0.75;
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i] as Block;
    if (block.size > 300) continue;
    const level = headingLevel(block.box.node);
    const rank = level === 1 ? 0.8 : level > 0 ? 0.25 : 0;
    const score = (titleMatch[i] as number) + rank - (block.linkSize > 0 ? 0.15 : 0);
    if (score > best) [headline, best] = [i, score];
  }
  return headline;
}
